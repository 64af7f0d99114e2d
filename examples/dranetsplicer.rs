//! DRANetSplicer (Liu et al. 2024) in brief: its donor data set, its recipe, its measures and its
//! explanation.
//!
//! `cargo run --release --example dranetsplicer [-- GENOME.fa GENES.gff3]`

use snurp::datasets::windows::{Dataset, GenomeSource, Part, Protocol};
use snurp::interpret::{Explainer, Method, Options, References, analyses};
use snurp::models::Architecture;
use snurp::train::{Length, Run, windows};
use snurp::{Device, Scanner, SiteKind};

fn main() -> anyhow::Result<()> {
    let genome = snurp_examples::genome()?;

    // 402 bases around each forward-strand donor, and around as many other GTs.
    let dataset = Dataset::builder(Protocol::Dranetsplicer {
        kind: Some(SiteKind::Donor),
    })
    .genome(GenomeSource::new("genome", &genome))
    .max_windows(6000)
    .build()?;

    // The paper's recipe, cut short. Its schedule shrinks with the run.
    let mut run = Run::new(Architecture::named("dranetsplicer")?);
    run.recipe.length = Length::Steps(120);
    let model = windows::train(&run, &dataset, &mut snurp_examples::progress)?;

    let models = [model];
    println!(
        "{}\n",
        windows::measure(&Scanner::new(&models, Device::Cpu)?, &dataset, Part::Test)?
    );

    // DeepSHAP against training windows, and Grad-CAM, on some test windows.
    let references =
        References::Windows(dataset.train.iter().take(20).flatten().copied().collect());
    let mut found = Vec::new();
    for method in [Method::DeepShap, Method::GradCam] {
        let explainer = Explainer::new(
            &models,
            Options {
                method: Some(method),
                references: references.clone(),
                ..Default::default()
            },
        )?;
        found.push(explainer.explain(&explainer.test_windows(&dataset, 100)?[0], &|_| {})?);
    }
    let importance = analyses::mean_absolute(found[0].scores.view());
    let mut indices: Vec<_> = (0..importance.len()).collect();
    indices.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
    println!(
        "the positions that matter most: {:?}",
        indices[..5]
            .iter()
            .map(|&index| found[0].position(index))
            .collect::<Vec<_>>()
    );
    std::fs::write(
        "dranetsplicer.html",
        snurp::report::explanation(&found, Default::default()).html(),
    )?;
    println!("the paper's Figure 5 is in dranetsplicer.html");
    Ok(())
}
