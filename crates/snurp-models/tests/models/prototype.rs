//! SnurpNet against the logits of an independent implementation, on that implementation's weights.

use safetensors::SafeTensors;
use snurp_core::{Device, Input, Predictor, Workspace};
use snurp_models::Purpose;
use snurp_models::architectures::snurpnet::Tokens;
use snurp_seqio::{Genome, Strand};

#[test]
fn the_prototypes_logits_are_reproduced_by_the_plan_and_by_plain_burn() {
    let Some(folder) = crate::data("weights/snurpnet") else {
        return;
    };
    let network = crate::published("snurpnet")
        .network(Purpose::Predict)
        .unwrap();
    let bytes = std::fs::read(folder.join("prototype.safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let mut weights = Vec::new();
    for parameter in network.parameters() {
        let tensor = tensors.tensor(&parameter.name).unwrap();
        assert_eq!(tensor.shape(), parameter.shape);
        weights.extend(
            tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes)),
        );
    }
    assert_eq!(weights.len(), 62_260);

    let genome = Genome::read(&folder.join("input.fa")).unwrap();
    let sequence = &genome.contigs()[0].sequence;
    let mut codes = vec![0; sequence.len() as usize];
    sequence.read(Strand::Forward, 0, &mut codes);
    let (mut tokens, mut inputs) = (Tokens::default(), <[Input; 4]>::default());
    tokens.find(&codes);
    tokens.encode(&mut inputs);

    let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let expected: Vec<Vec<_>> = expected
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(tokens.iter().len(), expected.len());
    for device in [Device::Cpu, Device::Reference] {
        let mut workspace = Workspace::default();
        let logits = Predictor::new(&network, &weights, device)
            .unwrap()
            .run(&inputs, &mut workspace)
            .unwrap()[0];
        let mut worst = 0f32;
        for ((token, row), logits) in tokens.iter().zip(&expected).zip(logits.chunks(2)) {
            assert_eq!([&token.offset.to_string(), token.kind.as_str()], row[..2]);
            worst = worst.max((logits[token.kind.index()] - row[2].parse::<f32>().unwrap()).abs());
        }
        eprintln!("{device}: the largest difference is {worst}");
        assert!(worst < 1e-3);
    }
}
