//! The weights of Deep Splicer and of SpliceAI, as Keras saves them in HDF5.

use hdf5_reader::Hdf5File;
use hdf5_reader::group::Group;
use snurp_core::Role;

use super::{Result, spliceai_card};
use crate::architectures::deep_splicer::{Block, Config};
use crate::architectures::spliceai;
use crate::{Architecture, Card, Model};

const OTHER: &str =
    "a Keras file, but not of Deep Splicer or SpliceAI, the Keras models that snurp reads";

pub(super) fn damaged(error: impl std::fmt::Display) -> String {
    format!("the Keras file is cut off or damaged ({error}); copy it again")
}

/// The layers of one kind, in the order in which Keras numbered them.
fn layers(root: &Group, kind: &str) -> Result<Vec<Group>> {
    let (names, _) = root.member_names().map_err(damaged)?;
    let number = |name: &str| match name.strip_prefix(kind)? {
        "" => Some(0),
        suffix => suffix.strip_prefix('_')?.parse::<u32>().ok(),
    };
    let mut numbered: Vec<_> = names
        .iter()
        .filter_map(|name| Some((number(name)?, name)))
        .collect();
    numbered.sort();
    numbered
        .into_iter()
        .map(|(_, name)| {
            root.group(name)
                .and_then(|outer| outer.group(name))
                .map_err(damaged)
        })
        .collect()
}

fn kernel_shape(layer: &Group) -> Result<Vec<usize>> {
    Ok(layer
        .dataset("kernel:0")
        .map_err(damaged)?
        .shape()
        .iter()
        .map(|&axis| axis as usize)
        .collect())
}

/// The card that the layers' shapes imply.
fn deep_splicer_card(convolutions: &[Group], dense: &[Group]) -> Result<Card> {
    let other = || OTHER.to_string();
    let (output, hidden) = dense
        .split_last()
        .filter(|_| !convolutions.is_empty())
        .ok_or_else(other)?;
    let mut config = Config {
        blocks: Vec::new(),
        dense: Vec::new(),
        ..Default::default()
    };
    for layer in convolutions.iter().step_by(2) {
        let [width, _, filters] = kernel_shape(layer)?[..] else {
            return Err(other());
        };
        config.blocks.push(Block { filters, width });
    }
    for layer in hidden {
        config
            .dense
            .push(kernel_shape(layer)?.pop().ok_or_else(other)?);
    }
    // The file does not say the flank, only how many positions it leaves. The paper's flanks of
    // 130 and 200 both leave one, and the published weights are those of 200.
    let ([inputs, 3], Some(&units)) = (&kernel_shape(output)?[..], config.dense.last()) else {
        return Err(other());
    };
    let left = |flank: usize| {
        (2 * flank + 1)
            .checked_shr(convolutions.len() as u32)
            .unwrap_or(0)
    };
    let flank = [200, 500, 1000]
        .into_iter()
        .find(|&flank| left(flank).saturating_mul(units) == *inputs)
        .ok_or_else(other)?;
    let mut card = Card::published(Architecture::DeepSplicer(config));
    if let Some(window) = &mut card.window {
        (window.length, window.offsets, window.gc_donors) =
            (2 * flank + 1, [flank, flank - 1], true);
    }
    card.provenance.maker = "Keras".into();
    Ok(card)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Model> {
    let file = Hdf5File::from_bytes(bytes).map_err(damaged)?;
    // A whole saved model keeps its weights one group further down.
    let root = file
        .group("model_weights")
        .or_else(|_| file.root_group())
        .map_err(damaged)?;
    let (convolutions, dense) = (layers(&root, "conv1d")?, layers(&root, "dense")?);
    let norms = layers(&root, "batch_normalization")?;
    let card = match (convolutions.first(), &dense[..]) {
        (Some(stem), []) => {
            let channels = kernel_shape(stem)?.pop().ok_or(OTHER)?;
            spliceai_card(
                norms.len(),
                spliceai::Config {
                    channels,
                    ..Default::default()
                },
                "SpliceAI",
            )
            .ok_or(OTHER)?
        }
        _ => deep_splicer_card(&convolutions, &dense)?,
    };
    let network = super::network(&card, bytes)?;

    let (mut convolutions, mut dense, mut norms) = (
        convolutions.into_iter(),
        dense.into_iter(),
        norms.into_iter(),
    );
    let (mut layer, mut weights) = (None, Vec::new());
    for parameter in network.parameters() {
        let part = parameter.name.rsplit('.').next().unwrap_or_default();
        layer = match (parameter.role, part) {
            (Role::Kernel, _) => convolutions.next(),
            (Role::Matrix, _) => dense.next(),
            (_, "gamma") => norms.next(),
            _ => layer,
        };
        let name = match (parameter.role, part) {
            (Role::Statistic, _) => format!("moving_{part}:0"),
            (_, "weight") => "kernel:0".into(),
            _ => format!("{part}:0"),
        };
        let unlike = || {
            format!(
                "{OTHER}: it has no {} of shape {:?}",
                parameter.name, parameter.shape
            )
        };
        let tensor = layer.as_ref().and_then(|layer| layer.dataset(&name).ok());
        let tensor = tensor
            .filter(|tensor| {
                tensor
                    .shape()
                    .iter()
                    .map(|&axis| axis as usize)
                    .eq(parameter.shape.iter().copied())
            })
            .ok_or_else(unlike)?;
        weights.extend(tensor.read_array::<f32>().map_err(damaged)?.iter());
    }
    Model::with_weights(card, weights).map_err(|error| error.to_string())
}
