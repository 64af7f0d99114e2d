//! A run's state on disk: safetensors, with the flat weights and the optimiser's moments as
//! tensors, and everything else as JSON under the metadata key `snurp-checkpoint`.

use std::path::Path;

use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::optimiser::Moments;
use crate::{Error, Record, Result};

const FORMAT: u64 = 1;
const KEY: &str = "snurp-checkpoint";

/// Everything that a run needs to go on as if it had never stopped.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub step: u64,
    /// Time on the clock so far.
    pub seconds: f64,
    /// The steps since the last record.
    pub since: Sums,
    pub history: Vec<Record>,
    #[serde(skip)]
    pub weights: Vec<f32>,
    #[serde(skip)]
    pub moments: Moments,
    /// The weights of the epoch to keep, unless that is simply the last.
    #[serde(skip)]
    pub best: Vec<f32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    pub steps: u64,
    pub loss: f64,
    pub accuracy: Option<f64>,
}

impl State {
    fn tensors(&mut self) -> [(&'static str, &mut Vec<f32>); 4] {
        [
            ("weights", &mut self.weights),
            ("first_moments", &mut self.moments.first),
            ("second_moments", &mut self.moments.second),
            ("best_weights", &mut self.best),
        ]
    }

    /// `identity` is a JSON object of all that must be the same for a run to resume from this.
    pub(crate) fn save(&mut self, path: &Path, identity: &Value) -> Result<()> {
        let header = serde_json::json!({ "format": FORMAT, "identity": identity, "state": self });
        // The tensors are written from where they lie: a large network's would not fit twice.
        let (tensors, mut end) = (self.tensors(), 0);
        let places = tensors.iter().map(|(name, values)| {
            let start = end;
            end += size_of_val(&values[..]);
            (
                name.to_string(),
                TensorInfo {
                    dtype: Dtype::F32,
                    shape: vec![values.len()],
                    data_offsets: (start, end),
                },
            )
        });
        let metadata = Metadata::new(
            Some([(KEY.into(), header.to_string())].into()),
            places.collect(),
        )
        .map_err(|error| refusal(path, error))?;
        let metadata = serde_json::to_vec(&metadata).map_err(|error| refusal(path, error))?;
        let parts = tensors
            .iter()
            .flat_map(|(_, values)| values.chunks(1 << 14));
        let parts = parts.map(|part| {
            part.iter()
                .map(|value| value.to_le_bytes())
                .collect::<Vec<_>>()
                .into_flattened()
        });
        Ok(crate::run::write(
            path,
            [(metadata.len() as u64).to_le_bytes().into(), metadata]
                .into_iter()
                .chain(parts),
        )?)
    }

    pub(crate) fn load(path: &Path, identity: &Value, weight_count: usize) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| snurp_seqio::Error::io(path, error))?;
        let damaged = || {
            refusal(
                path,
                "not a whole checkpoint; delete it and train from the start",
            )
        };
        let (_, metadata) = SafeTensors::read_metadata(&bytes).map_err(|_| damaged())?;
        let text = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(KEY))
            .ok_or_else(damaged)?;
        let header: Value = serde_json::from_str(text).map_err(|_| damaged())?;
        if header["format"].as_u64().ok_or_else(damaged)? > FORMAT {
            return Err(refusal(
                path,
                "written by a newer snurp; upgrade snurp to resume it",
            ));
        }
        let mut settings = identity.as_object().into_iter().flatten();
        if let Some((name, _)) = settings.find(|(name, value)| header["identity"][name] != **value)
        {
            return Err(refusal(
                path,
                format!(
                    "written by a run with another {name}; resume with the same one, or delete the checkpoint"
                ),
            ));
        }
        let mut state = Self::deserialize(&header["state"]).map_err(|_| damaged())?;
        let tensors = SafeTensors::deserialize(&bytes).map_err(|_| damaged())?;
        for (name, values) in state.tensors() {
            let tensor = tensors.tensor(name).map_err(|_| damaged())?;
            values.extend(
                tensor
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f32::from_le_bytes(bytes)),
            );
            if values.len() != weight_count && (name == "weights" || !values.is_empty()) {
                return Err(damaged());
            }
        }
        Ok(state)
    }
}

pub(crate) fn refusal(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Unsuited(format!("{}: {cause}", path.display()))
}
