//! An edit's fast track against that of the whole edited sequence.

use rand::{RngExt, SeedableRng};
use snurp_core::{Device, Parity};
use snurp_models::architectures::spliceai::Config;
use snurp_models::{Architecture, Card, Edit, Model, Purpose, Scorer};
use snurp_seqio::Strand;

use crate::{excerpt, probability, published};

#[track_caller]
fn check(model: &Model, edits: usize, tolerance: f32) {
    let (scorer, mut random) = (
        Scorer::new(model, Device::Cpu).unwrap(),
        rand_pcg::Pcg64Mcg::seed_from_u64(3),
    );
    let (mut codes, focus) = (vec![0; 60_000], 30_000..31_000);
    excerpt().read(Strand::Forward, 0, &mut codes);
    let (baseline, mut largest) = (scorer.baseline(&codes, focus.clone()).unwrap(), 0f32);
    for number in 0..edits {
        let [removed, added, before, after] =
            [(); 4].map(|()| [0, 1, 1, 3, 50, 300][random.random_range(0..6)]);
        // The first two lie at the focus's very ends.
        let room = focus.start + before..focus.end - removed - after;
        let start = [room.start, room.end - 1]
            .get(number)
            .copied()
            .unwrap_or_else(|| random.random_range(room));
        let bases: Vec<_> = (0..added).map(|_| random.random_range(0..4)).collect();
        let (edit, boundaries) = (
            Edit {
                replaced: start..start + removed,
                bases: &bases,
            },
            start - before..start + added + after + 1,
        );
        let found = baseline.edited(&edit, boundaries.clone()).unwrap();
        let expected = scorer
            .track(&edit.applied(&codes, 0..codes.len()), boundaries)
            .unwrap();
        assert_eq!(found.len(), expected.len());
        for (&found, &expected) in found.as_flattened().iter().zip(expected.as_flattened()) {
            assert!(
                found == expected || (found - expected).abs() < tolerance,
                "{edit:?}: {found} for {expected}"
            );
            largest = largest.max(probability(expected));
        }
    }
    assert!(largest > 0.01);
}

fn settled(card: Card) -> Model {
    let weights = Parity::settled_weights(
        &card.network(Purpose::Train).unwrap(),
        &card.random_inputs(2, 0),
        1,
    );
    Model::with_weights(card, weights.unwrap()).unwrap()
}

#[test]
fn spliceais_cone_is_all_that_an_edit_reaches() {
    for (context, edits) in [(80, 60), (400, 40), (2000, 10), (10_000, 6)] {
        check(
            &settled(Card::published(Architecture::SpliceAi(Config {
                context,
                ..Default::default()
            }))),
            edits,
            1e-3,
        );
    }
}

#[test]
fn snurpnet_loses_little_beyond_the_bases_that_it_reads_again() {
    check(&Model::open("eukaryote").unwrap(), 40, 0.01);
}

#[test]
fn a_window_classifier_scores_its_candidates() {
    check(&settled(published("irnn")), 20, 1e-6);
}

#[test]
fn an_edit_outside_the_focus_is_refused() {
    let (scorer, codes) = (
        Scorer::new(&Model::open("eukaryote").unwrap(), Device::Cpu).unwrap(),
        [0; 100],
    );
    let baseline = scorer.baseline(&codes, 10..20).unwrap();
    assert!(
        baseline
            .edited(
                &Edit {
                    replaced: 30..31,
                    bases: &[1]
                },
                10..20
            )
            .is_err()
            && baseline.unedited(5..15).is_err()
    );
}
