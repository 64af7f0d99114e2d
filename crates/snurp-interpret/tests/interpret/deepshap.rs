use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use snurp_core::{Device, Parity};
use snurp_interpret::{Explainer, Method, Options, References, shuffle};
use snurp_models::{Architecture, Card, Model, Scorer};
use snurp_seqio::base::N;

use crate::{explain, random_codes};

#[test]
fn scores_add_up_to_the_probability_less_the_references_mean() {
    let max_pooling =
        serde_json::from_str(r#"{"name": "dranetsplicer", "max_pooling": true}"#).unwrap();
    let others = ["snurpnet", "spliceai", "bilstm-gru", "lstm", "gru", "irnn"];
    for architecture in Architecture::all()
        .into_iter()
        .filter(|known| !others.contains(&known.name()))
        .chain([max_pooling])
    {
        let (name, card, mut largest) = (architecture.name(), Card::published(architecture), 0f32);
        let length = card.window.as_ref().unwrap().length;
        for seed in 0..3 {
            let (mut random, network) = (
                Pcg64Mcg::seed_from_u64(seed),
                card.network(snurp_models::Purpose::Train).unwrap(),
            );
            let weights =
                Parity::settled_weights(&network, &card.random_inputs(8, seed), seed).unwrap();
            let model = Model::with_weights(card.clone(), weights).unwrap();
            let mut windows = [
                random_codes(&mut random, length),
                random_codes(&mut random, length),
            ];
            windows[1][..length / 3].fill(N);
            // One reference differs from a window by a single base, and one not at all.
            let mut near = windows[0].clone();
            near[length / 2] ^= 1;
            let references = [
                random_codes(&mut random, 2 * length),
                near,
                windows[0].clone(),
            ]
            .concat();

            let scorer = Scorer::new(&model, Device::Cpu).unwrap();
            let (outputs, mean) = (
                scorer.classify(&windows.concat()).unwrap(),
                scorer
                    .classify(&references)
                    .unwrap()
                    .column(0)
                    .mean()
                    .unwrap(),
            );
            let found = explain(
                &model,
                Options {
                    references: References::Windows(references),
                    ..Default::default()
                },
                &windows,
            );
            assert_eq!(found.method, Method::DeepShap);
            for row in 0..2 {
                let (sum, change) = (found.scores.row(row).sum(), outputs[[row, 0]] - mean);
                assert!(
                    (sum - change).abs() < 1e-3,
                    "{name}, seed {seed}: {sum} and {change}"
                );
                assert!(
                    (found.probabilities[row] - found.baselines.as_ref().unwrap()[row] - change)
                        .abs()
                        < 1e-4
                );
                largest = largest.max(change.abs());
            }
        }
        assert!(
            largest > 3e-3,
            "{name}: no change was large enough to prove anything: {largest}"
        );
    }
}

#[test]
fn a_recurrent_model_gets_mutagenesis_and_is_told_so_otherwise() {
    let models = [Model::untrained(
        Card::published(Architecture::named("bilstm-gru").unwrap()),
        0,
    )
    .unwrap()];
    assert_eq!(
        Explainer::new(&models, Options::default())
            .unwrap()
            .method(),
        Method::Mutagenesis
    );
    for method in [Method::DeepShap, Method::GradCam] {
        let refusal = Explainer::new(
            &models,
            Options {
                method: Some(method),
                ..Default::default()
            },
        )
        .err()
        .unwrap();
        assert!(
            refusal.to_string().ends_with("use --method mutagenesis"),
            "{refusal}"
        );
    }
}

#[test]
fn shuffles_keep_every_pair_of_neighbours_and_the_site() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let pairs = |codes: &[u8]| {
        let mut pairs: Vec<[u8; 2]> = codes.array_windows().copied().collect();
        pairs.sort_unstable();
        pairs
    };
    for length in (2..60).chain([402]) {
        let (mut codes, site) = (random_codes(&mut random, length), length / 2 - 1);
        codes[length / 5] = N;
        let shuffled = shuffle(&codes, site, &mut random);
        assert_eq!(
            (pairs(&shuffled), &shuffled[site..site + 2]),
            (pairs(&codes), &codes[site..site + 2])
        );
        assert!(length < 40 || shuffled != codes);
    }
}

#[test]
fn a_spliceai_networks_scores_add_up_and_its_probability_is_that_of_mutagenesis() {
    // The scored bases reach beyond the first context, and lie well within the second.
    for context in [80, 2000] {
        let card = Card::published(
            serde_json::from_str(&format!(r#"{{"name": "spliceai", "context": {context}}}"#))
                .unwrap(),
        );
        let weights = Parity::settled_weights(
            &card.network(snurp_models::Purpose::Train).unwrap(),
            &card.random_inputs(2, 0),
            1,
        )
        .unwrap();
        let (models, codes) = (
            [Model::with_weights(card, weights).unwrap()],
            random_codes(&mut Pcg64Mcg::seed_from_u64(1), 3000),
        );
        for kind in snurp_seqio::SiteKind::ALL {
            let [shap, mutated] = [None, Some(Method::Mutagenesis)].map(|method| {
                let explainer = Explainer::new(
                    &models,
                    Options {
                        method,
                        flank: 50,
                        references: References::Shuffles(3),
                        ..Default::default()
                    },
                )
                .unwrap();
                let mut subjects =
                    snurp_interpret::Subjects::new(kind, explainer.extent(kind).unwrap());
                subjects.push_window("site", &codes, 1500, true);
                explainer.explain(&subjects, &|_| {}).unwrap()
            });
            let change = shap.probabilities[0] - shap.baselines.as_ref().unwrap()[0];
            assert!(
                change.abs() > 1e-3 && (shap.scores.sum() - change).abs() < 1e-4,
                "{change} and {}",
                shap.scores.sum()
            );
            assert!((shap.probabilities[0] - mutated.probabilities[0]).abs() < 1e-4);
        }
    }
}
