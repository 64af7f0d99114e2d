//! The model file: safetensors, with one named `f32` tensor a parameter, and the format version,
//! the weights' checksum and the card as JSON under the metadata key `snurp`.

use std::io::Read;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use snurp_core::Network;

use crate::{Card, Model, Purpose};

const FORMAT: u32 = 1;
const KEY: &str = "snurp";

/// No network has more weights than fit in this.
const LARGEST_FILE: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Header<C> {
    format: u32,
    sha256: String,
    card: C,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

pub(crate) fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    if file.metadata()?.len() > LARGEST_FILE {
        return Err(std::io::Error::other(
            "too large to be a model (over 1 GiB)",
        ));
    }
    file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn little_endian(values: &[f32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub(crate) fn checksum(weights: &[f32]) -> String {
    let hasher = weights.chunks(1 << 14).fold(Sha256::new(), |hasher, part| {
        hasher.chain_update(little_endian(part))
    });
    format!("{:x}", hasher.finalize())
}

pub(crate) fn encode(model: &Model) -> Result<Vec<u8>, String> {
    let bytes = little_endian(model.weights());
    let mut tensors = Vec::new();
    for parameter in model.network().parameters() {
        let range = parameter.range();
        let view = TensorView::new(
            Dtype::F32,
            parameter.shape.clone(),
            &bytes[4 * range.start..4 * range.end],
        );
        tensors.push((&parameter.name, view.map_err(|error| error.to_string())?));
    }
    let header = Header {
        format: FORMAT,
        sha256: model.checksum(),
        card: &model.card,
    };
    let header = serde_json::to_string(&header).map_err(|error| error.to_string())?;
    safetensors::serialize(tensors, Some([(KEY.into(), header)].into()))
        .map_err(|error| error.to_string())
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Model, String> {
    let unreadable = |error| match bytes.get(8) {
        None if bytes.is_empty() => "the file is empty, so it holds no model".to_string(),
        Some(b'{') => {
            format!("the model file is cut off or damaged ({error}); copy or train it again")
        }
        _ => "not a model file; give one that `snurp train` wrote".to_string(),
    };
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let text = metadata
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(KEY));
    let text = text.ok_or("a safetensors file, but not a snurp model: it has no model card")?;
    let damaged = |error: serde_json::Error| {
        format!("the model card is damaged or from a newer snurp: {error}")
    };
    let Version { format } = serde_json::from_str(text).map_err(damaged)?;
    if format > FORMAT {
        return Err(format!(
            "model format {format} is newer than this snurp reads ({FORMAT}); upgrade snurp"
        ));
    }
    let header: Header<Card> = serde_json::from_str(text).map_err(damaged)?;
    let network = header
        .card
        .network(Purpose::Predict)
        .map_err(|error| error.to_string())?;
    let weights = flatten(
        &network,
        &SafeTensors::deserialize(bytes).map_err(unreadable)?,
    )?;
    if checksum(&weights) != header.sha256 {
        return Err("the weights do not match their checksum, so the file is damaged; copy or train it again".into());
    }
    Model::with_weights(header.card, weights).map_err(|error| error.to_string())
}

/// The flat weights of `network`, from exactly the tensors that it declares.
fn flatten(network: &Network, tensors: &SafeTensors) -> Result<Vec<f32>, String> {
    // No more than the file can hold, whatever its card claims.
    let mut weights = Vec::with_capacity(
        network.weight_count().min(
            tensors
                .iter()
                .map(|(_, tensor)| tensor.data().len() / 4)
                .sum(),
        ),
    );
    for parameter in network.parameters() {
        let name = &parameter.name;
        let tensor = tensors
            .tensor(name)
            .map_err(|_| format!("the tensor {name} is missing"))?;
        if (tensor.dtype(), tensor.shape()) != (Dtype::F32, &parameter.shape) {
            let (dtype, found, expected) = (tensor.dtype(), tensor.shape(), &parameter.shape);
            return Err(format!(
                "the tensor {name} is {dtype} {found:?}, but the architecture needs F32 {expected:?}"
            ));
        }
        weights.extend(
            tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes)),
        );
    }
    let declared = |name: &&str| {
        network
            .parameters()
            .iter()
            .any(|parameter| parameter.name == *name)
    };
    match tensors
        .names()
        .into_iter()
        .filter(|name| !declared(name))
        .min()
    {
        Some(name) => Err(format!(
            "the tensor {name:?} is not part of the architecture"
        )),
        None => Ok(weights),
    }
}
