//! Classifying windows, given or cut from a tile.

use ndarray::Array2;
use rayon::prelude::*;
use snurp_core::{Device, Network, Overlapping};
use snurp_seqio::base::N;

use super::{Logits, Positions, Scorer, Scratch, Stretch};
use crate::architectures::encode_windows;
use crate::architectures::head::class_logit;
use crate::{Error, Result, WindowSpec};

/// On the CPU, few enough windows that the layers stay in cache, yet enough to repay reading the
/// weights.
pub(super) fn batch_size(network: &Network, device: Device) -> usize {
    let values = if device == Device::Cpu {
        (1 << 17).max(network.weight_count() / 8)
    } else {
        1 << 23
    };
    (values / network.largest_layer().max(1))
        .clamp(1, if device == Device::Cpu { 48 } else { 1024 })
        .next_multiple_of(12)
}

impl Scorer {
    /// The window that the model classifies; an error for a whole-sequence model.
    pub fn window(&self) -> Result<&WindowSpec> {
        self.card.window.as_ref().ok_or_else(|| {
            let name = self.card.architecture.name();
            Error::Unsuited(format!("{name} reads whole sequences and does not classify windows; scan with it, or give a window model"))
        })
    }

    /// `[windows, classes]` probabilities for windows of base codes laid end to end, using the
    /// current thread pool. They are the network's own, for the mix of classes that it was trained
    /// on, with no calibration.
    pub fn classify(&self, codes: &[u8]) -> Result<Array2<f32>> {
        Ok(self.log_probabilities(codes)?.mapv_into(f32::exp))
    }

    /// As [`Scorer::classify`], but each class's raw logit against all the others.
    pub fn class_logits(&self, codes: &[u8]) -> Result<Array2<f32>> {
        let logs = self.log_probabilities(codes)?;
        Ok(Array2::from_shape_fn(logs.dim(), |(window, class)| {
            logit(&logs, window, class)
        }))
    }

    fn log_probabilities(&self, codes: &[u8]) -> Result<Array2<f32>> {
        let length = self.window()?.length;
        if !codes.len().is_multiple_of(length) {
            return Err(Error::Unsuited(format!(
                "{} bases are not a whole number of the model's {length}-base windows",
                codes.len()
            )));
        }
        self.run_windows(
            codes,
            &Vec::from_iter((0..codes.len()).step_by(length)),
            None,
        )
    }

    /// Log probabilities of the windows that start at `starts` in `codes`.
    fn run_windows(
        &self,
        codes: &[u8],
        starts: &[usize],
        overlapping: Option<&Overlapping>,
    ) -> Result<Array2<f32>> {
        let count = starts.len();
        let (spec, architecture) = (self.window()?, &self.card.architecture);
        let batch = self
            .batch
            .min(count.div_ceil(rayon::current_num_threads()))
            .max(1);
        let mut logs = Array2::zeros((count, spec.classes()));
        let batches = logs
            .as_slice_mut()
            .unwrap_or_default()
            .par_chunks_mut(batch * spec.classes());
        batches
            .with_max_len(1)
            .zip(starts.par_chunks(batch))
            .try_for_each(|(logs, starts)| {
                self.spare.with(|Scratch { workspace, .. }| {
                    let outputs = match overlapping {
                        Some(overlapping) => overlapping.run(starts, workspace)?,
                        None => {
                            let windows: Vec<_> = starts
                                .iter()
                                .map(|&start| &codes[start..][..spec.length])
                                .collect();
                            self.predictor
                                .run(&encode_windows(&windows.concat(), starts.len()), workspace)?
                        }
                    };
                    logs.copy_from_slice(outputs[0]);
                    logs.chunks_mut(spec.classes())
                        .for_each(|logits| architecture.head().log_probabilities(logits));
                    Ok::<_, Error>(())
                })
            })?;
        Ok(logs)
    }

    pub(super) fn score_windows(
        &self,
        stretch: &Stretch,
        positions: Positions,
        logits: &mut Logits,
    ) -> Result<()> {
        let (spec, Stretch { codes, tile, .. }) = (self.window()?, stretch);
        let mut sites = Vec::new();
        for (offset, pair) in stretch.pairs() {
            let classes = spec
                .kinds
                .iter()
                .enumerate()
                .filter(|&(_, &kind)| positions.admits(kind, pair, spec.gc_donors));
            sites.extend(classes.map(|(class, &kind)| {
                (
                    offset,
                    class,
                    offset + spec.length - spec.offsets[kind.index()] - tile.start,
                )
            }));
        }
        // A window that serves a donor and an acceptor is classified once.
        let mut starts: Vec<_> = sites.iter().map(|site| site.2).collect();
        starts.sort_unstable();
        starts.dedup();
        // All that the tile's windows read, so that nothing depends on which of them are wanted.
        let places = tile.start as isize - spec.length as isize..(tile.end + spec.length) as isize;
        let padded: Vec<_> = places
            .map(|place| codes.get(place as usize).map_or(N, |&code| code.min(N)))
            .collect();
        let shares = !starts.is_empty() && tile.len() > 2 * spec.length;
        let overlapping = shares
            .then(|| {
                self.spare
                    .with(|scratch| self.predictor.overlapping(&padded, &mut scratch.workspace))
            })
            .flatten();
        let logs = self.run_windows(&padded, &starts, overlapping.as_ref())?;
        for (offset, class, start) in sites {
            let window = starts.partition_point(|&other| other < start);
            if positions != Positions::Likeliest
                || logs
                    .row(window)
                    .iter()
                    .all(|&log| log <= logs[[window, class]])
            {
                logits.push(offset, spec.kinds[class], logit(&logs, window, class));
            }
        }
        Ok(())
    }
}

fn logit(logs: &Array2<f32>, window: usize, class: usize) -> f32 {
    class_logit(logs.row(window).as_slice().unwrap_or_default(), class)
}
