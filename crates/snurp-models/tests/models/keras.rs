use snurp_core::Device;
use snurp_models::{Model, Scorer};
use snurp_seqio::WindowReader;

use crate::data;

const WEIGHTS: &str = "weights/deep-splicer/deep_splicer_weights.h5";

#[test]
fn the_authors_weights_give_the_probabilities_of_an_independent_implementation() {
    let Some(weights) = data(WEIGHTS) else { return };
    let scorer = Scorer::new(&Model::open(&weights).unwrap(), Device::Cpu).unwrap();
    let expected = std::fs::read_to_string(weights.with_file_name("expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = expected
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect();
    let mut worst = 0f32;
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let windows = WindowReader::open(
            &data("windows/deep-splicer-species")
                .unwrap()
                .join(rows[0][0]),
        )
        .unwrap();
        let found = scorer
            .classify(
                &windows
                    .flat_map(|window| window.unwrap().codes)
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        assert_eq!(found.nrows(), rows.len());
        for row in rows {
            let pairs = found
                .row(row[1].parse().unwrap())
                .into_iter()
                .zip(&row[2..]);
            worst = pairs
                .map(|(found, expected)| (found - expected.parse::<f32>().unwrap()).abs())
                .fold(worst, f32::max);
        }
    }
    eprintln!("{} windows; the largest difference is {worst}", rows.len());
    assert!(rows.len() > 3800 && worst < 1e-4);
}

#[test]
fn a_cut_off_keras_file_is_refused() {
    let Some(weights) = data(WEIGHTS) else { return };
    let bytes = std::fs::read(weights).unwrap();
    for length in [8, 2000, bytes.len() / 2, bytes.len() - 100] {
        let message = Model::from_bytes(&bytes[..length], "ds.h5")
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("ds.h5: ") && message.contains("cut off"),
            "{length}: {message}"
        );
    }
}
