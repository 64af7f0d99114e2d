//! The model file: safetensors, with one named tensor a parameter, and the format version, the
//! weights' checksum and the card as JSON under the metadata key `snurp`.
//!
//! In format 1 every tensor is F32. Format 2 may hold F16 ones too, and only a file that does is
//! written as such. The checksum is always that of the weights as `f32`.

use std::borrow::Cow;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use snurp_core::Network;

use crate::{Card, Error, Model, Purpose};

/// The newest format that this release reads.
const FORMAT: u32 = 2;
const KEY: &str = "snurp";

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

fn little_endian(values: &[f32]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        bytemuck::cast_slice(values).into()
    } else {
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }
}

/// A stored tensor's bytes as F32.
fn widened(dtype: Dtype, bytes: &[u8]) -> Cow<'_, [u8]> {
    match dtype {
        Dtype::F16 => bytes
            .as_chunks()
            .0
            .iter()
            .flat_map(|&half| f16::from_le_bytes(half).to_f32().to_le_bytes())
            .collect(),
        _ => bytes.into(),
    }
}

fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    format!(
        "{:x}",
        parts
            .into_iter()
            .fold(Sha256::new(), Sha256::chain_update)
            .finalize()
    )
}

pub(crate) fn checksum(weights: &[f32]) -> String {
    digest([little_endian(weights)])
}

impl Model {
    /// The bytes of a file of about half the size, whose matrices are rounded to half precision.
    /// Biases, norms and any matrix with a value beyond ±65,504 stay as they are.
    pub fn to_half_bytes(&self) -> crate::Result<Vec<u8>> {
        let fits = |value: &f32| f16::from_f32(*value).is_finite();
        encode_with(self, |shape, values| {
            shape.len() > 1 && values.iter().all(fits)
        })
        .map_err(|cause| Error::Format {
            name: "the model".into(),
            cause,
        })
    }
}

pub(crate) fn encode(model: &Model) -> Result<Vec<u8>, String> {
    encode_with(model, |_, _| false)
}

/// `halves` says, by its shape and its values, whether a tensor is stored as F16.
fn encode_with(
    model: &Model,
    halves: impl Fn(&[usize], &[f32]) -> bool,
) -> Result<Vec<u8>, String> {
    let mut stored = Vec::new();
    for parameter in model.network().parameters() {
        let values = &model.weights()[parameter.range()];
        stored.push(if halves(&parameter.shape, values) {
            let bytes = values
                .iter()
                .flat_map(|&value| f16::from_f32(value).to_le_bytes());
            (parameter, Dtype::F16, bytes.collect())
        } else {
            (parameter, Dtype::F32, little_endian(values))
        });
    }
    let header = Header {
        format: if stored.iter().all(|(_, dtype, _)| *dtype == Dtype::F32) {
            1
        } else {
            FORMAT
        },
        sha256: digest(
            stored
                .iter()
                .map(|(_, dtype, bytes)| widened(*dtype, bytes)),
        ),
        card: &model.card,
    };
    let header = serde_json::to_string(&header).map_err(|error| error.to_string())?;
    let tensors = stored.iter().map(|(parameter, dtype, bytes)| {
        Ok((
            &parameter.name,
            TensorView::new(*dtype, parameter.shape.clone(), bytes)?,
        ))
    });
    tensors
        .collect::<Result<Vec<_>, _>>()
        .and_then(|tensors| safetensors::serialize(tensors, Some([(KEY.into(), header)].into())))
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
    let tensors = in_order(
        &network,
        &SafeTensors::deserialize(bytes).map_err(unreadable)?,
    )?;
    let flat = || {
        let mut weights = Vec::with_capacity(network.weight_count());
        tensors.iter().for_each(|tensor| {
            weights.extend(
                tensor
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f32::from_le_bytes(bytes)),
            )
        });
        Model::with_weights(header.card, weights)
    };
    // A small model is not worth waking a thread for.
    let (model, found) = if bytes.len() > 1 << 20 {
        rayon::join(flat, || digest(&tensors))
    } else {
        (flat(), digest(&tensors))
    };
    if found != header.sha256 {
        return Err("the weights do not match their checksum, so the file is damaged; copy or train it again".into());
    }
    let mut model = model.map_err(|error| error.to_string())?;
    model.checksum = found.into();
    Ok(model)
}

/// The F32 bytes of exactly the tensors that `network` declares.
fn in_order<'a>(
    network: &Network,
    tensors: &SafeTensors<'a>,
) -> Result<Vec<Cow<'a, [u8]>>, String> {
    let mut weights = Vec::new();
    for parameter in network.parameters() {
        let name = &parameter.name;
        let tensor = tensors
            .tensor(name)
            .map_err(|_| format!("the tensor {name} is missing"))?;
        let (data, expected) = (tensor.data(), &parameter.shape);
        match (tensor.dtype(), tensor.shape()) {
            (dtype @ (Dtype::F32 | Dtype::F16), found) if found == expected => {
                weights.push(widened(dtype, data))
            }
            (dtype, found) => {
                return Err(format!(
                    "the tensor {name} is {dtype} {found:?}, but the architecture needs F32 or F16 {expected:?}"
                ));
            }
        }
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
