//! Training on the bundled Arabidopsis excerpt.

mod genomes;
mod windows;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use snurp_models::{Architecture, Model};
use snurp_train::{Error, Event, Length, Observer, Result, Run};

fn excerpt() -> [PathBuf; 2] {
    ["fa.gz", "gff3.gz"].map(|ending| {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../examples/data/arabidopsis")
            .with_extension(ending)
    })
}

fn run(architecture: &str, steps: u64) -> Run {
    let mut run = Run::new(Architecture::named(architecture).unwrap());
    run.recipe.length = Length::Steps(steps);
    run
}

fn quiet(_: Event) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn stop_at(last: u64) -> impl FnMut(Event) -> ControlFlow<()> {
    move |event| {
        if matches!(event, Event::Step { step, .. } if step == last) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// The same run gives the same file, stopped and resumed or not, and another seed another.
fn check_repeats(run: Run, stop: u64, train: impl Fn(&Run, Observer) -> Result<Model>) {
    let bytes = |run: &Run| train(run, &mut quiet).unwrap().to_bytes().unwrap();
    let whole = bytes(&run);
    assert!(
        bytes(&run) == whole
            && bytes(&Run {
                seed: 1,
                ..run.clone()
            }) != whole
    );

    let folder = tempfile::tempdir().unwrap();
    let run = Run {
        checkpoint: Some(folder.path().join("checkpoint")),
        ..run
    };
    assert!(
        matches!(train(&run, &mut stop_at(stop)), Err(Error::Stopped { step, .. }) if step == stop)
    );
    let refusal = |run: &Run| train(run, &mut quiet).unwrap_err().to_string();
    assert!(refusal(&run).contains("give --resume"));
    assert!(
        refusal(&Run {
            resume: true,
            seed: 1,
            ..run.clone()
        })
        .contains("another seed")
    );
    assert!(
        bytes(&Run {
            resume: true,
            ..run
        }) == whole
    );
}
