//! Model files, ours and other programs'.

use snurp::models::{Card, Purpose};
use snurp::{Device, Model, Scanner};

use crate::accepted;

/// Scans a few bases, unless the model is so large that this would slow the search.
fn scan(model: Model) {
    if model.network().multiply_accumulates() < 20_000_000
        && model.network().largest_layer() < 100_000
    {
        accepted(
            Scanner::new(&[model], Device::Cpu)
                .and_then(|scanner| scanner.scan(b"CCAGGTAAGTCCNTTGCAGG")),
        );
    }
}

/// A model file's header. A checksum guards the weights, so the bytes are also tried as a bare card,
/// which gets weights that fit it.
pub fn model(bytes: &[u8]) -> bool {
    let Ok(card) = serde_json::from_slice::<Card>(bytes) else {
        return checkpoint(bytes);
    };
    let Some(network) = accepted(card.network(Purpose::Predict)) else {
        return false;
    };
    if network.weight_count() < 20_000 {
        let file = Model::untrained(card, 0)
            .and_then(|model| model.to_bytes())
            .unwrap();
        if let Some(model) = accepted(Model::from_bytes(&file, "file")) {
            scan(model);
        }
    }
    true
}

/// Any file that `--model` takes.
pub fn checkpoint(bytes: &[u8]) -> bool {
    accepted(Model::from_bytes(bytes, "file")).is_some()
}
