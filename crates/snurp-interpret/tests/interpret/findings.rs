use std::ops::ControlFlow;
use std::path::Path;

use ndarray::{Array1, s};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use snurp_datasets::windows::{Class, Dataset, Protocol, WindowFile};
use snurp_interpret::{Explainer, Method, Options, analyses};
use snurp_models::Model;
use snurp_seqio::{FastaReader, base};
use snurp_train::{Length, Run};

use crate::{explain, random_codes};

const MOTIF: [u8; 8] = [1, 0, 3, 3, 2, 1, 1, 0];

/// A random window with GT in the middle, and the motif somewhere in its first half.
fn window(random: &mut Pcg64Mcg, motif_at: Option<usize>) -> Vec<u8> {
    let mut codes = random_codes(random, 120);
    codes[60..62].copy_from_slice(&[base::G, base::T]);
    motif_at.inspect(|&start| codes[start..start + MOTIF.len()].copy_from_slice(&MOTIF));
    codes
}

#[test]
fn all_three_methods_find_a_planted_motif() {
    let (mut random, folder) = (Pcg64Mcg::seed_from_u64(1), tempfile::tempdir().unwrap());
    let mut builder = Dataset::builder(Protocol::FILES);
    for class in [Class::Donor, Class::Other] {
        let lines = (0..3000).flat_map(|_| {
            let start = (class == Class::Donor).then(|| random.random_range(10..45));
            window(&mut random, start)
                .into_iter()
                .map(base::to_ascii)
                .chain([b'\n'])
        });
        let path = folder.path().join(class.name());
        std::fs::write(&path, lines.collect::<Vec<_>>()).unwrap();
        builder = builder.file(WindowFile::new(path, class));
    }
    let small = r#"{"name": "dranetsplicer", "stem_filters": 32, "stages": [{"filters": 32, "width": 5, "pool": 2}]}"#;
    let mut run = Run::new(serde_json::from_str(small).unwrap());
    (run.recipe.length, run.recipe.rate) = (Length::Epochs(6), 0.05);
    let model = snurp_train::windows::train(&run, &builder.build().unwrap(), &mut |_| {
        ControlFlow::Continue(())
    })
    .unwrap();

    for start in [12, 40] {
        let windows: Vec<_> = (0..8).map(|_| window(&mut random, Some(start))).collect();
        for method in [Method::DeepShap, Method::GradCam, Method::Mutagenesis] {
            let mean = analyses::mean(
                explain(
                    &model,
                    Options {
                        method: Some(method),
                        ..Default::default()
                    },
                    &windows,
                )
                .scores
                .view(),
            );
            let peak = (0..mean.len())
                .max_by(|&a, &b| mean[a].total_cmp(&mean[b]))
                .unwrap();
            let inside = mean.slice(s![start..start + MOTIF.len()]).mean().unwrap();
            assert!(
                (start..start + MOTIF.len()).contains(&peak)
                    && inside > 3.0 * mean.abs().mean().unwrap(),
                "{method} at {start}: {mean}"
            );
        }
    }
}

#[test]
fn the_built_in_model_relies_on_the_donor_consensus_and_the_pyrimidine_tract() {
    let explainer = Explainer::new(
        &[Model::open("eukaryote").unwrap()],
        Options {
            flank: 30,
            ..Default::default()
        },
    )
    .unwrap();
    let fasta = FastaReader::open(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data/arabidopsis.fa.gz"),
    )
    .unwrap();
    let found: Vec<_> = explainer
        .best_calls(fasta, 60)
        .unwrap()
        .iter()
        .map(|subjects| explainer.explain(subjects, &|_| {}).unwrap())
        .collect();

    let (donors, boundary) = (&found[0], found[0].boundary);
    let means = analyses::mean_by_base(donors.windows.view(), donors.scores.view());
    let best = |index: usize| {
        (0..4)
            .max_by(|&a, &b| means[[index, a]].total_cmp(&means[[index, b]]))
            .unwrap()
    };
    assert_eq!(
        (boundary - 2..boundary + 6)
            .map(|index| char::from(base::to_ascii(best(index) as u8)))
            .collect::<String>(),
        "AGGTAAGT"
    );

    let profile = |letters: &[u8]| {
        analyses::base_profile(found[1].windows.view(), found[1].scores.view(), letters)
    };
    let (pyrimidines, purines) = (profile(b"CT"), profile(b"AG"));
    let mean =
        |profile: &Array1<f32>, start: usize| profile.slice(s![start..start + 12]).mean().unwrap();
    let (tract, exon) = (boundary - 16, boundary + 10);
    let [tract, exon, purines] = [
        mean(&pyrimidines, tract),
        mean(&pyrimidines, exon),
        mean(&purines, tract),
    ];
    eprintln!(
        "pyrimidines score {tract} in the tract and {exon} in the exon; purines {purines} in the tract"
    );
    assert!(tract > 3.0 * exon.abs() && tract > 1.5 * purines);
}

#[test]
fn mutants_scored_from_nearby_bases_agree_with_whole_scans() {
    let genome = snurp_seqio::Genome::read(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data/arabidopsis.fa.gz"),
    )
    .unwrap();
    let scorer =
        snurp_models::Scorer::new(&Model::open("eukaryote").unwrap(), snurp_core::Device::Cpu)
            .unwrap();
    let mut codes = vec![0; 40_000];
    genome.contigs()[0]
        .sequence
        .read(snurp_seqio::Strand::Forward, 0, &mut codes);
    let scan = |codes: &[u8]| {
        let tile = 0..codes.len();
        let stretch = snurp_models::Stretch {
            codes,
            tile: tile.clone(),
            wanted: std::slice::from_ref(&tile),
        };
        scorer.score(&stretch, Default::default(), 0.0).unwrap()
    };
    let all = scan(&codes);
    let likely = all
        .iter()
        .filter(|site| (0.2..0.9).contains(&site.probability))
        .take(4);
    for site in likely.chain([&all[0], &all[all.len() - 1]]) {
        let places =
            (site.offset.saturating_sub(190)..codes.len().min(site.offset + 190)).step_by(19);
        let changes: Vec<_> = places.map(|place| (place, codes[place] ^ 3)).collect();
        let found = scorer
            .mutants(&codes, site.offset, site.kind, &changes)
            .unwrap();
        for (logit, change) in found
            .into_iter()
            .zip([(0, codes[0])].into_iter().chain(changes))
        {
            let mut changed = codes.clone();
            changed[change.0] = change.1;
            let expected = scan(&changed)
                .into_iter()
                .find(|other| (other.offset, other.kind) == (site.offset, site.kind));
            let (found, expected) = (
                1.0 / (1.0 + (-logit).exp()),
                expected.map_or(0.0, |site| site.probability),
            );
            assert!(
                (found - expected).abs() < 0.01,
                "{site:?}, {change:?}: {found} and {expected}"
            );
        }
    }
}

#[test]
fn models_of_different_windows_are_refused_and_not_taken_to_have_no_calls() {
    let card = snurp_models::Card::published(snurp_models::Architecture::named("irnn").unwrap());
    let models = [
        Model::open("eukaryote").unwrap(),
        Model::untrained(card, 0).unwrap(),
    ];
    let explainer = Explainer::new(&models, Options::default()).unwrap();
    let refusal = explainer
        .best_calls(FastaReader::new(&b">a\nCAGGTAAGT"[..], "a.fa"), 1)
        .unwrap_err();
    assert!(
        refusal.to_string().contains("different windows"),
        "{refusal}"
    );
}
