use snurp_models::Model;

use crate::published;

fn refusal(bytes: &[u8]) -> String {
    Model::from_bytes(bytes, "my.safetensors")
        .unwrap_err()
        .to_string()
}

fn replaced(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let at = bytes
        .windows(from.len())
        .position(|window| window == from.as_bytes())
        .unwrap();
    [&bytes[..at], to.as_bytes(), &bytes[at + from.len()..]].concat()
}

#[test]
fn a_model_comes_back_whole() {
    for name in ["snurpnet", "deep-splicer", "lstm", "splice2deep"] {
        let model = Model::untrained(published(name), 3).unwrap();
        let read = Model::from_bytes(&model.to_bytes().unwrap(), name).unwrap();
        assert_eq!((&read.card, read.weights()), (&model.card, model.weights()));
    }
}

#[test]
fn half_precision_halves_the_file_and_keeps_eleven_bits() {
    let model = Model::untrained(published("deep-splicer"), 3).unwrap();
    let (whole, mut half) = (model.to_bytes().unwrap(), model.to_half_bytes().unwrap());
    assert!(100 * half.len() < 51 * whole.len());
    let read = Model::from_bytes(&half, "half").unwrap();
    assert_eq!(read.card, model.card);
    assert_ne!(read.weights(), model.weights());
    for (rounded, exact) in read.weights().iter().zip(model.weights()) {
        assert!((rounded - exact).abs() <= (exact.abs() / 2048.0).max(3e-8));
    }
    assert_eq!(read.to_half_bytes().unwrap(), half);

    let says = |bytes: &[u8], text| String::from_utf8_lossy(bytes).contains(text);
    assert!(says(&whole, r#"format\":1"#) && says(&half, r#"format\":2"#));
    *half.last_mut().unwrap() ^= 1;
    assert!(refusal(&half).contains("checksum"));
}

#[test]
fn a_matrix_too_large_for_half_precision_stays_exact() {
    let model = Model::untrained(published("irnn"), 3).unwrap();
    let weights = vec![70_000.5; model.weights().len()];
    let model = Model::with_weights(model.card, weights).unwrap();
    assert_eq!(model.to_half_bytes().unwrap(), model.to_bytes().unwrap());
}

#[test]
fn damaged_files_are_refused_by_name_and_cause() {
    let bytes = Model::untrained(published("irnn"), 3)
        .unwrap()
        .to_bytes()
        .unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() - 400] ^= 1;
    let cases = [
        (&b""[..], "empty"),
        (b">chr1\nACGTACGT\n", "not a model file"),
        (&bytes[..bytes.len() - 1], "cut off"),
        (&bytes[..100], "cut off"),
        (&flipped, "checksum"),
        (
            &replaced(&bytes, r#"format\":1"#, r#"format\":3"#),
            "upgrade snurp",
        ),
        (
            &replaced(&bytes, r#"units\":70"#, r#"units\":71"#),
            "layer1.weight is F32 [4, 70], but the architecture needs",
        ),
        (
            &replaced(&bytes, "output.bias", "output.bios"),
            "output.bias is missing",
        ),
    ];
    for (bytes, cause) in cases {
        let message = refusal(bytes);
        assert!(
            message.starts_with("my.safetensors: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn an_architectures_name_gets_the_command_that_trains_it() {
    let message = Model::open("deep-splicer").unwrap_err().to_string();
    assert!(
        message.contains("snurp train --arch deep-splicer --dataset DIR"),
        "{message}"
    );
}

#[test]
fn the_default_model_is_small_fitted_and_has_not_seen_mouse_or_rice() {
    let model = Model::open(snurp_models::DEFAULT_MODEL).unwrap();
    assert!(model.to_bytes().unwrap().len() < 2 << 20 && model.card.fitted);
    let mut sources: Vec<_> = model
        .card
        .provenance
        .data
        .iter()
        .map(|file| file.source.as_str())
        .collect();
    sources.dedup();
    assert_eq!(
        sources,
        [
            "human pseudo-genes",
            "arabidopsis",
            "human",
            "fly",
            "worm",
            "zymoseptoria",
            "pombe",
            "cparvum"
        ]
    );
}
