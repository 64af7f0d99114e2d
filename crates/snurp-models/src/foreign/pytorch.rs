//! OpenSpliceAI's weights, as PyTorch saves them: a state dictionary, alone or inside another.

use ndarray::ArrayViewD;
use pytorch_reader::{DType, PytorchReader};
use snurp_core::Parameter;

use super::{Result, spliceai_card};
use crate::Model;
use crate::architectures::spliceai::{Config, UNITS};

const STEM: &str = "initial_conv.weight";

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the PyTorch file is cut off or damaged ({error}); copy it again")
}

/// OpenSpliceAI's name for a parameter. Its list of units holds each group's skip tap too.
fn their_name(name: &str) -> Option<String> {
    let number = |text: &str, prefix| text.strip_prefix(prefix)?.parse::<usize>().ok();
    let (layer, part) = name.rsplit_once('.')?;
    let layer = match layer.split('.').collect::<Vec<_>>()[..] {
        ["stem"] => "initial_conv".into(),
        ["stem", "skip"] => "initial_skip.conv".into(),
        ["output"] => "final_conv".into(),
        [group, "skip"] => format!(
            "residual_units.{}.conv",
            number(group, "group")? * (UNITS + 1) - 1
        ),
        [group, unit, half, kind] => {
            let place = (number(group, "group")? - 1) * (UNITS + 1) + number(unit, "unit")? - 1;
            let kind = if kind == "norm" { "batchnorm" } else { kind };
            format!(
                "residual_units.{place}.{kind}{}",
                if half == "first" { 1 } else { 2 }
            )
        }
        _ => return None,
    };
    let part = match part {
        "gamma" => "weight",
        "beta" => "bias",
        "mean" => "running_mean",
        "variance" => "running_var",
        part => part,
    };
    Some(format!("{layer}.{part}"))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Model> {
    let other = "a PyTorch file, but not of OpenSpliceAI, the one PyTorch model that snurp reads";
    // The reader takes an archive only by its path.
    let copy =
        tempfile::NamedTempFile::new().and_then(|copy| std::fs::write(&copy, bytes).map(|()| copy));
    let copy = copy.map_err(|error| format!("a PyTorch file is read through the temporary folder, which failed ({error}); set TMPDIR"))?;
    let file = PytorchReader::new(&copy).map_err(damaged)?;
    let names = file.keys();
    let prefix = names
        .iter()
        .filter_map(|name| name.strip_suffix(STEM))
        .min()
        .ok_or(other)?;
    let norms = names
        .iter()
        .filter(|name| name.starts_with(prefix) && name.ends_with(".running_mean"))
        .count();
    let channels = file
        .get(&format!("{prefix}{STEM}"))
        .and_then(|stem| stem.shape().first())
        .ok_or(other)?;
    let config = Config {
        channels: *channels,
        slope: 0.1,
        epsilon: 1e-5,
        ..Default::default()
    };
    let card = spliceai_card(norms, config, "OpenSpliceAI").ok_or(other)?;
    let network = super::network(&card, bytes)?;

    let mut weights = Vec::new();
    for Parameter { name, shape, .. } in network.parameters() {
        // PyTorch's kernels are `[outputs, inputs, width]`.
        let (name, shape): (_, Vec<_>) = (
            their_name(name).unwrap_or_default(),
            shape.iter().rev().copied().collect(),
        );
        let tensor = file
            .get(&format!("{prefix}{name}"))
            .filter(|tensor| tensor.shape() == shape && tensor.dtype() == DType::F32);
        let tensor = tensor
            .ok_or_else(|| format!("{other}: it has no float32 {name} of shape {shape:?}"))?;
        let values: Vec<_> = tensor
            .read()
            .map_err(damaged)?
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect();
        weights.extend(ArrayViewD::from_shape(shape, &values).map_err(damaged)?.t());
    }
    Model::with_weights(card, weights).map_err(|error| error.to_string())
}
