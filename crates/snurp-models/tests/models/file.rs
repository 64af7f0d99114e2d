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
            &replaced(&bytes, r#"format\":1"#, r#"format\":2"#),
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
