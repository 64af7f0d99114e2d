//! One site's logit under each of many single-base changes.

use rayon::prelude::*;
use snurp_seqio::SiteKind;

use super::{Edit, Scorer};
use crate::Result;

/// A position, and the code of the base that it becomes.
pub type Change = (usize, u8);

impl Scorer {
    /// The logit of the site at `offset` as `codes` are, and then after each change alone; minus
    /// infinity where it is no candidate. Work runs on the current thread pool.
    ///
    /// For a window classifier `codes` is a window, and the logits are its own. Those of other
    /// models are a [`Baseline`](super::Baseline)'s.
    pub fn mutants(
        &self,
        codes: &[u8],
        offset: usize,
        kind: SiteKind,
        changes: &[Change],
    ) -> Result<Vec<f32>> {
        if self.card.window.is_none() {
            let boundary = offset + kind.bases_before_boundary();
            let places = || changes.iter().map(|change| change.0).chain([boundary]);
            let baseline = self.baseline(
                codes,
                places().min().unwrap_or(0)..places().max().unwrap_or(0) + 1,
            )?;
            let changed = changes.par_iter().map(|&(place, base)| {
                baseline.edited(
                    &Edit {
                        replaced: place..place + 1,
                        bases: &[base],
                    },
                    boundary..boundary + 1,
                )
            });
            let tracks =
                rayon::iter::once(baseline.unedited(boundary..boundary + 1)).chain(changed);
            return tracks.map(|track| Ok(track?[0][kind.index()])).collect();
        }
        let mut windows = codes.repeat(changes.len() + 1);
        for (window, &(place, base)) in windows.chunks_mut(codes.len().max(1)).skip(1).zip(changes)
        {
            window
                .get_mut(place)
                .into_iter()
                .for_each(|code| *code = base);
        }
        let class = self.card.class(kind);
        let logits = self.class_logits(&windows)?;
        Ok(logits
            .rows()
            .into_iter()
            .map(|row| class.map_or(f32::NEG_INFINITY, |class| row[class]))
            .collect())
    }
}
