use snurp_core::{Device, Parity};
use snurp_models::{Architecture, Card, Model, Purpose, Scorer, WindowSpec};
use snurp_seqio::SiteKind;

use crate::published;

fn with_window(name: &str, length: usize, kinds: &[SiteKind]) -> Card {
    let window = WindowSpec {
        length,
        offsets: [length / 2; 2],
        kinds: kinds.into(),
        gc_donors: false,
    };
    Card {
        window: Some(window),
        ..published(name)
    }
}

fn configured(settings: &str) -> Card {
    Card::published(serde_json::from_str(settings).unwrap())
}

/// The number of weights whose names start with `prefix`.
fn count(card: &Card, prefix: &str) -> usize {
    let network = card.network(Purpose::Predict).unwrap();
    network
        .parameters()
        .iter()
        .filter(|parameter| parameter.name.starts_with(prefix))
        .map(|parameter| parameter.range().len())
        .sum()
}

#[test]
fn parameter_counts_are_the_published_ones() {
    let counts = [
        ("snurpnet", 62_260),
        ("spliceai", 698_787),
        ("dranetsplicer", 2_657_192),
        ("resnet18", 11_190_082),
        ("resnet34", 21_309_378),
        ("resnet50", 23_585_538),
        ("deep-splicer", 489_491),
        ("bilstm-gru", 123_233),
        ("lstm", 39_233),
        ("gru", 29_543),
        ("irnn", 5_483),
        ("splicefinder", 2_002_253),
        ("splicerover", 1_381_778),
    ];
    for (name, expected) in counts {
        assert_eq!(count(&published(name), ""), expected, "{name}");
    }
    for (member, expected) in (1..).zip([378_818, 189_250, 138_138, 697_752]) {
        assert_eq!(
            count(&published("ensemblesplice"), &format!("member{member}")),
            expected
        );
    }
    assert_eq!(count(&published("splice2deep"), "member1"), 77_250);
}

#[test]
fn parameter_counts_follow_the_window_and_the_settings() {
    for (flank, expected) in [
        (128, 489_491),
        (130, 489_491),
        (500, 489_587),
        (1000, 489_779),
    ] {
        assert_eq!(
            count(
                &with_window("deep-splicer", 2 * flank + 1, &SiteKind::ALL),
                ""
            ),
            expected
        );
    }
    assert_eq!(
        count(&with_window("splicefinder", 402, &[SiteKind::Donor]), ""),
        2_012_152
    );
    assert_eq!(
        count(
            &with_window("splice2deep", 402, &[SiteKind::Donor]),
            "member1"
        ),
        53_250
    );
    assert_eq!(
        count(&with_window("bilstm-gru", 70, &[SiteKind::Donor]), ""),
        123_233 - 81
    );
    assert_eq!(
        count(&configured(r#"{"name": "bilstm-gru", "gru": 0}"#), ""),
        79_733
    );
}

#[test]
fn deep_splicer_costs_what_its_layers_imply() {
    assert_eq!(
        published("deep-splicer")
            .network(Purpose::Predict)
            .unwrap()
            .multiply_accumulates(),
        5_593_328
    );
}

#[test]
fn an_architectures_name_is_its_name_in_files() {
    for architecture in Architecture::all() {
        assert_eq!(
            serde_json::to_value(&architecture).unwrap()["name"],
            architecture.name()
        );
    }
}

#[test]
fn impossible_networks_are_refused_with_the_remedy() {
    let refusal = |card: Card| card.network(Purpose::Predict).unwrap_err().to_string();
    let too_deep = refusal(with_window("deep-splicer", 255, &SiteKind::ALL));
    assert!(
        too_deep.contains("too deep")
            && too_deep.contains("block4.second.conv")
            && too_deep.contains("longer window"),
        "{too_deep}"
    );
    assert!(refusal(with_window("ensemblesplice", 402, &SiteKind::ALL)).contains("--kind donor"));
    assert!(refusal(with_window("snurpnet", 402, &SiteKind::ALL)).contains("--genome"));
    for settings in [
        r#"{"name": "lstm", "layers": [0]}"#,
        r#"{"name": "dranetsplicer", "stem_filters": 0}"#,
        r#"{"name": "bilstm-gru", "lstm": 4000000000}"#,
    ] {
        assert!(
            refusal(configured(settings)).contains("settings give"),
            "{settings}"
        );
    }
}

#[test]
fn every_architectures_outputs_and_gradients_agree_with_plain_burn() {
    let max_pooling = configured(
        r#"{"name": "dranetsplicer", "max_pooling": true, "stages": [{"filters": 32, "width": 9, "pool": 3}]}"#,
    );
    for card in Architecture::all()
        .into_iter()
        .map(Card::published)
        // Plain burn takes a minute over SpliceAI's full context, whose layers are these with other sizes.
        .filter(|card| card.architecture.name() != "spliceai")
        .chain([
            max_pooling,
            configured(r#"{"name": "spliceai", "context": 400, "slope": 0.1}"#),
        ])
    {
        let name = card.architecture.name();
        let (network, inputs) = (
            card.network(Purpose::Train).unwrap(),
            card.random_inputs(3, 1),
        );
        let parity = Parity::measure(
            &network,
            &Parity::weights(&network, 1),
            &inputs,
            Device::Cpu,
        )
        .unwrap();
        eprintln!("{name}: {parity:?}");
        assert!(parity.holds(Parity::DEEP), "{name}: {parity:?}");
    }
}

#[test]
fn a_windows_probabilities_do_not_depend_on_its_batch() {
    for name in [
        "dranetsplicer",
        "deep-splicer",
        "bilstm-gru",
        "splicefinder",
    ] {
        let scorer =
            Scorer::new(&Model::untrained(published(name), 1).unwrap(), Device::Cpu).unwrap();
        let length = scorer.window().unwrap().length;
        let codes: Vec<_> = (0..61 * length).map(|at| (at * at / 7 % 4) as u8).collect();
        let all = scorer.classify(&codes).unwrap();
        assert!(
            all.rows()
                .into_iter()
                .all(|row| (row.sum() - 1.0).abs() < 1e-5)
        );
        assert_eq!(
            scorer
                .classify(&codes[37 * length..38 * length])
                .unwrap()
                .row(0),
            all.row(37),
            "{name}"
        );
    }
}

#[test]
fn windows_that_share_their_interiors_score_as_they_do_alone() {
    let cards = [401, 406, 1001].map(|length| with_window("deep-splicer", length, &SiteKind::ALL));
    for card in cards.into_iter().chain([published("splicerover")]) {
        let weights = Parity::settled_weights(
            &card.network(Purpose::Train).unwrap(),
            &card.random_inputs(8, 0),
            1,
        )
        .unwrap();
        let (spec, model) = (
            card.window.clone().unwrap(),
            Model::with_weights(card, weights).unwrap(),
        );
        let predictor =
            snurp_core::Predictor::new(model.network(), model.weights(), Device::Cpu).unwrap();
        let (mut codes, mut workspace) = (vec![0; spec.length + 100], Default::default());
        crate::excerpt().read(snurp_seqio::Strand::Forward, -20, &mut codes);
        let (overlapping, starts) = (
            predictor.overlapping(&codes, &mut workspace).unwrap(),
            Vec::from_iter(0..=100),
        );
        let shared = overlapping.run(&starts, &mut workspace).unwrap().concat();
        let windows = snurp_models::architectures::encode_windows(
            &Vec::from_iter(codes.windows(spec.length)).concat(),
            starts.len(),
        );
        let alone = predictor.run(&windows, &mut workspace).unwrap().concat();
        assert!(
            shared.len() == alone.len()
                && alone.iter().any(|logit| (logit - alone[0]).abs() > 0.01)
        );
        assert!(
            shared
                .iter()
                .zip(alone)
                .all(|(shared, alone)| (shared - alone).abs() < 1e-4),
            "{spec}"
        );
    }
}
