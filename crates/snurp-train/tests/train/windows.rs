use snurp_core::Device;
use snurp_datasets::windows::{Dataset, GenomeSource, Part, Protocol};
use snurp_models::Model;
use snurp_predict::Scanner;
use snurp_seqio::{AnnotatedGenome, SiteKind};
use snurp_train::windows::{measure, train};
use snurp_train::{Error, Keep, Length, Record, Run};

use crate::{check_repeats, excerpt, quiet, run, stop_at};

const DONORS: Protocol = Protocol::Dranetsplicer {
    kind: Some(SiteKind::Donor),
};

fn genome() -> AnnotatedGenome {
    let [fasta, annotation] = excerpt();
    AnnotatedGenome::read(&fasta, &annotation).unwrap()
}

fn dataset(protocol: Protocol) -> Dataset {
    Dataset::builder(protocol)
        .genome(GenomeSource::new("excerpt", &genome()))
        .build()
        .unwrap()
}

fn scanner(model: Model) -> Scanner {
    Scanner::new(&[model], Device::Cpu).unwrap()
}

/// Trains briefly on real donors against other GTs, of which half is chance.
fn check_learns(name: &str, length: usize, steps: u64, rate: Option<f32>) {
    let Some(data) = std::env::var_os("SNURP_DATA") else {
        return eprintln!("skipped: SNURP_DATA is not set");
    };
    let file = |name: &str, class: &str| {
        let path = std::path::Path::new(&data).join(format!(
            "windows/ensemblesplice-arabidopsis/donor_train_{name}.fa.gz"
        ));
        snurp_datasets::windows::WindowFile::new(path, class.parse().unwrap())
    };
    let crop = snurp_datasets::windows::Layout {
        length,
        donor_offset: length / 2,
        acceptor_offset: length / 2,
    };
    let protocol = Protocol::Files {
        donor_offset: None,
        acceptor_offset: None,
        crop: Some(crop),
    };
    let dataset = Dataset::builder(protocol)
        .file(file("positive", "donor"))
        .file(file("negative", "other"))
        .max_windows(4000)
        .build()
        .unwrap();
    let mut run = run(name, steps);
    (run.recipe.batch, run.recipe.rate) = (32, rate.unwrap_or(run.recipe.rate));
    if name == "resnet50" {
        // All fifty layers, but narrow ones: it needs more steps than the others.
        run.architecture = serde_json::from_str(r#"{"name": "resnet50", "filters": 16}"#).unwrap();
    }
    let model = train(&run, &dataset, &mut quiet).unwrap();
    let found = measure(&scanner(model), &dataset, Part::Test)
        .unwrap()
        .classification;
    let (accuracy, area) = (
        found.confusion.accuracy.unwrap(),
        found.macro_average.roc_auc.unwrap(),
    );
    eprintln!("{name}: accuracy {accuracy:.3} and ROC-AUC {area:.3} after {steps} steps");
    // On 400 windows, chance stays within 0.03 of a half two times in three.
    assert!(area > 0.7, "{name}: {area}");
}

/// Short windows keep the large networks quick. Splice2Deep's own rate needs many epochs to show.
macro_rules! learns {
    ($($test:ident: $name:literal, $length:literal, $steps:literal, $rate:expr;)*) => {
        $(#[test] fn $test() { check_learns($name, $length, $steps, $rate) })*
    };
}

learns! {
    dranetsplicer_learns: "dranetsplicer", 60, 60, None;
    resnet18_learns: "resnet18", 32, 40, None;
    resnet34_learns: "resnet34", 32, 60, Some(0.002);
    resnet50_learns: "resnet50", 32, 500, None;
    deep_splicer_learns: "deep-splicer", 261, 150, None;
    bilstm_gru_learns: "bilstm-gru", 30, 200, None;
    lstm_learns: "lstm", 30, 400, None;
    gru_learns: "gru", 30, 400, None;
    irnn_learns: "irnn", 16, 3000, None;
    splicefinder_learns: "splicefinder", 60, 200, None;
    splice2deep_learns: "splice2deep", 60, 100, Some(1e-3);
    ensemblesplice_learns: "ensemblesplice", 40, 60, None;
    splicerover_learns: "splicerover", 200, 400, None;
}

#[test]
fn runs_repeat_and_resume_exactly_with_batch_norm_dropout_and_a_best_epoch() {
    let (dataset, mut run) = (dataset(DONORS), run("deep-splicer", 20));
    run.architecture = serde_json::from_str(r#"{"name": "deep-splicer", "dropout": 0.1}"#).unwrap();
    run.recipe.keep = Keep::BestAccuracy;
    check_repeats(run, 11, |run, observer| train(run, &dataset, observer));
}

#[test]
fn each_epoch_is_recorded_and_the_best_is_kept() {
    let (dataset, mut run) = (dataset(DONORS), run("deep-splicer", 1));
    (run.recipe.length, run.recipe.keep) = (Length::Epochs(6), Keep::BestAccuracy);
    let model = train(&run, &dataset, &mut quiet).unwrap();
    let history = Record::history(&model.card);
    assert!(
        history
            .iter()
            .map(|record| record.epoch)
            .eq((1..=6).map(|epoch| Some(f64::from(epoch))))
    );
    assert!(
        history[5].loss < history[0].loss
            && history[5].figures["accuracy"] > history[0].figures["accuracy"]
    );
    let best = history
        .iter()
        .map(|record| record.figures["validation accuracy"])
        .reduce(f64::max);
    assert_eq!(
        measure(&scanner(model), &dataset, Part::Valid)
            .unwrap()
            .classification
            .confusion
            .accuracy,
        best
    );
}

#[test]
fn a_model_of_balanced_windows_does_not_flood_a_scan() {
    let model = train(
        &run("deep-splicer", 300),
        &dataset(Protocol::DEEP_SPLICER),
        &mut quiet,
    )
    .unwrap();
    assert!(model.card.fitted);
    let genome = genome();
    let start = [(
        genome.genome().contigs()[0].name.clone(),
        snurp_seqio::Interval::new(0, 60_000),
    )]
    .into_iter()
    .collect();
    let found = scanner(model).evaluate(&genome, Some(&start)).unwrap();
    let calls =
        found.genome.all.detection.true_positives + found.genome.all.detection.false_positives;
    assert!(
        (found.sites / 10..4 * found.sites).contains(&calls),
        "{calls} calls for {} sites",
        found.sites
    );
}

#[test]
fn a_loss_that_is_no_number_stops_the_run_and_keeps_the_checkpoint() {
    let (folder, dataset) = (tempfile::tempdir().unwrap(), dataset(Protocol::BILSTM_GRU));
    let path = folder.path().join("checkpoint");
    let mut run = Run {
        checkpoint: Some(path.clone()),
        resume: true,
        ..run("irnn", 50)
    };
    run.recipe.rate = 10.0;
    assert!(matches!(
        train(&run, &dataset, &mut stop_at(1)),
        Err(Error::Stopped { .. })
    ));
    let saved = std::fs::read(&path).unwrap();
    assert!(matches!(
        train(&run, &dataset, &mut quiet),
        Err(Error::Diverged {
            checkpoint: Some(_),
            ..
        })
    ));
    assert!(std::fs::read(&path).unwrap() == saved);
}

#[test]
fn a_model_is_not_measured_on_another_kind_of_data_set() {
    let model = train(&run("irnn", 1), &dataset(Protocol::BILSTM_GRU), &mut quiet).unwrap();
    let message = measure(&scanner(model), &dataset(DONORS), Part::Test)
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("70-base windows with donors at 30")
            && message.contains("402-base windows with donors at 200"),
        "{message}"
    );
}
