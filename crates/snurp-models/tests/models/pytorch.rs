use snurp_core::Device;
use snurp_models::{Model, Scorer};
use snurp_seqio::Strand;

use crate::{data, excerpt, probability};

#[test]
fn openspliceais_weights_give_pytorchs_probabilities() {
    let Some(folder) = data("weights/openspliceai") else {
        return;
    };
    let mut codes = vec![0; 6000];
    excerpt().read(Strand::Reverse, excerpt().len() as i64 - 7000, &mut codes);
    let rows: Vec<Vec<_>> = include_str!("../data/openspliceai.tsv")
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    let by_model = rows.chunk_by(|a, b| a[0] == b[0]);
    assert_eq!(by_model.clone().count(), 3);
    for rows in by_model {
        let track = Scorer::new(&Model::open(folder.join(rows[0][0])).unwrap(), Device::Cpu)
            .unwrap()
            .track(&codes, 0..codes.len() + 1)
            .unwrap();
        for row in rows {
            let base: usize = row[1].parse().unwrap();
            for (logit, expected) in [(track[base][1], row[2]), (track[base + 1][0], row[3])] {
                assert!(
                    (probability(logit) - expected.parse::<f32>().unwrap()).abs() < 1e-4,
                    "{row:?}: {logit}"
                );
            }
        }
    }
}

#[test]
fn a_cut_off_pytorch_file_is_refused() {
    let Some(path) = data("weights/openspliceai/arabidopsis_400nt_rs10.pt") else {
        return;
    };
    let bytes = std::fs::read(path).unwrap();
    for length in [8, 2000, bytes.len() / 2, bytes.len() - 100] {
        let message = Model::from_bytes(&bytes[..length], "a.pt")
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("a.pt: ") && message.contains("cut off"),
            "{length}: {message}"
        );
    }
}

#[test]
fn a_pickle_that_calls_a_function_is_refused_and_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let made = folder.path().join("made");
    let pickle = [
        b"\x80\x02cos\nmkdir\n(V",
        made.to_str().unwrap().as_bytes(),
        b"\ntR.",
    ]
    .concat();
    assert!(
        Model::from_bytes(&pickle, "a.pt")
            .unwrap_err()
            .to_string()
            .contains("PyTorch")
    );
    assert!(!made.exists());
}
