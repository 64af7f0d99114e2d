//! Checks a device against the plain definitions on the CPU: every architecture's outputs and
//! gradients, a long scan, and a short training run.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use snurp::models::{Architecture, Card, Purpose};
use snurp::seqio::Sequence;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Length, Run};
use snurp::{Device, Model, ScanOptions, Scanner, Strand};
use snurp_core::Parity;

/// Prints a line for each check, and fails if any did. `only` may name some architectures.
pub fn check(device: Device, only: &[String]) -> Result<()> {
    device.check()?;
    let chosen = only
        .iter()
        .map(|name| Architecture::named(name))
        .collect::<Result<Vec<_>, _>>()?;
    let mut failures = 0;
    let mut report = |work: &str, holds: bool, figures: String| {
        println!(
            "{:<6} {work:<16} {figures}",
            if holds { "ok" } else { "FAILED" }
        );
        failures += usize::from(!holds);
    };
    for architecture in if chosen.is_empty() {
        Architecture::all()
    } else {
        chosen
    } {
        let (name, card) = (architecture.name(), Card::published(architecture));
        let network = card.network(Purpose::Train)?;
        let parity = Parity::measure(
            &network,
            &Parity::weights(&network, 1),
            &card.random_inputs(if name == "spliceai" { 1 } else { 3 }, 1),
            device,
        )?;
        let Parity {
            prediction,
            training,
            gradients,
        } = parity;
        report(
            name,
            parity.holds(Parity::DEEP),
            format!(
                "prediction {prediction:.1e}, training {training:.1e}, gradients {gradients:.1e}"
            ),
        );
        if matches!(card.architecture, Architecture::SnurpNet(_)) {
            let worst = long_scan(device)?;
            report(
                "a long scan",
                worst <= 1e-4,
                format!("probabilities {worst:.1e}"),
            );
            let [expected, found] = [loss(Device::Cpu)?, loss(device)?];
            report(
                "a training run",
                (found / expected - 1.0).abs() < 1e-2,
                format!("loss {found:.5}, and on the CPU {expected:.5}"),
            );
        }
    }
    ensure!(failures == 0, "{failures} checks failed on {device}");
    Ok(())
}

/// The largest difference in a probability, over several tiles of each strand.
fn long_scan(device: Device) -> Result<f32> {
    let mut codes = vec![0; 300_000];
    crate::excerpt()?.genome().contigs()[0]
        .sequence
        .read(Strand::Forward, 0, &mut codes);
    let (models, every) = (
        [Model::open(snurp::DEFAULT_MODEL)?],
        ScanOptions {
            min_probability: Some(0.0),
            ..Default::default()
        },
    );
    let scan = |device| {
        Scanner::new(&models, device)?.scan_sequence(Sequence::from_codes(&codes.repeat(2)), &every)
    };
    let (expected, found) = (scan(Device::Cpu)?, scan(device)?);
    ensure!(
        found
            .iter()
            .map(|call| call.site)
            .eq(expected.iter().map(|call| call.site)),
        "the scans differ in their sites"
    );
    Ok(found
        .iter()
        .zip(expected)
        .map(|(found, expected)| (found.probability - expected.probability).abs())
        .fold(0.0, f32::max))
}

/// The last loss of three small steps.
fn loss(device: Device) -> Result<f64> {
    let [genome, annotation] = crate::excerpt_files();
    let sources = [SourceFiles {
        genome,
        annotation,
        ..Default::default()
    }
    .read()?];
    let (mut run, mut last) = (
        Run {
            device,
            ..Run::new(Architecture::named("snurpnet")?)
        },
        0.0,
    );
    (run.recipe.length, run.recipe.batch) = (Length::Steps(100), 2);
    let stopped = genomes::train(&run, &sources, &mut |event| match event {
        snurp::train::Event::Step { step: 3, loss, .. } => {
            last = loss;
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    match stopped {
        Err(snurp::train::Error::Stopped { .. }) | Ok(_) => Ok(last),
        Err(error) => Err(error.into()),
    }
}
