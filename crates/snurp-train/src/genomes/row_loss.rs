//! The SpliceAI family's loss: each base's cross-entropy as neither, an acceptor or a donor.

use snurp_core::{Gradients, Input, Learner, Mode};
use snurp_datasets::tiles::Tile;
use snurp_models::Head;
use snurp_models::architectures::encode_windows;
use snurp_models::architectures::spliceai::{CLASSES, Config, class, labelled_base};
use snurp_seqio::SiteKind;

use crate::Result;

/// Equally long crops, with the class of each base that has its whole context and a label.
pub(super) struct Rows {
    inputs: Vec<Input>,
    classes: Vec<Option<usize>>,
}

impl Rows {
    pub(super) fn new(config: &Config, crops: &[Tile]) -> Self {
        let side = config.context / 2;
        let classes = crops.iter().flat_map(|Tile { labels, .. }| {
            (side..labels.len() - side).map(|base| {
                let is_site = |kind: &SiteKind| {
                    labels[base.wrapping_add_signed(-labelled_base(*kind))].is_site(*kind)
                };
                labels[base]
                    .site_loss()
                    .then(|| SiteKind::ALL.into_iter().find(is_site).map_or(0, class))
            })
        });
        let codes: Vec<_> = crops.iter().map(|crop| &crop.codes[..]).collect();
        Self {
            inputs: encode_windows(&codes.concat(), crops.len()),
            classes: classes.collect(),
        }
    }

    /// Overwrites `found`, and gives the mean loss.
    pub(super) fn gradients(&self, learner: &Learner, found: &mut Gradients) -> Result<f64> {
        let (share, each) = (
            1.0 / self.classes.len() as f32,
            self.classes.len() / self.inputs[0].batch(),
        );
        learner.gradients(
            &self.inputs,
            Mode::Training { seed: 0 },
            found,
            &|crops, outputs, d_outputs| {
                let rows = outputs[0]
                    .chunks(CLASSES)
                    .zip(d_outputs[0].chunks_mut(CLASSES));
                for ((logits, slopes), class) in rows.zip(&self.classes[crops.start * each..]) {
                    if let Some(class) = class {
                        Head::Softmax.loss(logits, *class, slopes);
                        slopes.iter_mut().for_each(|slope| *slope *= share);
                    }
                }
            },
        )?;
        let losses = found.outputs[0]
            .chunks(CLASSES)
            .zip(&self.classes)
            .filter_map(|(logits, class)| {
                Some(Head::Softmax.loss(logits, (*class)?, &mut [0.0; CLASSES]))
            });
        Ok(losses.map(|loss| f64::from(share * loss)).sum())
    }
}
