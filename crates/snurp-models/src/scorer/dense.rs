//! Scoring with the SpliceAI family, which gives every base a row.

use std::ops::Range;

use snurp_core::Input;
use snurp_seqio::SiteKind;
use snurp_seqio::base::N;

use super::{Logits, Positions, Scorer, Stretch};
use crate::Result;
use crate::architectures::head::class_logit;
use crate::architectures::spliceai::{CLASSES, Config, class, labelled_base};

/// Long enough to repay the context, and short enough that a layer's values stay in cache.
pub(super) fn tile_length(config: &Config) -> usize {
    (6 * config.context).next_power_of_two().max(1 << 13)
}

/// The input that gives the rows of these places in `codes`, beyond whose ends everything is N.
pub(super) fn input(config: &Config, codes: &[u8], rows: Range<isize>) -> Input {
    let side = config.context as isize / 2;
    let code = |place: isize| {
        codes
            .get(place as usize)
            .map_or(N, |&code| code.min(N))
            .into()
    };
    Input::symbols(1, (rows.start - side..rows.end + side).map(code))
}

impl Scorer {
    pub(super) fn score_rows(
        &self,
        config: &Config,
        stretch: &Stretch,
        positions: Positions,
        logits: &mut Logits,
    ) -> Result<()> {
        if stretch.pairs().next().is_none() {
            return Ok(());
        }
        let [first, last] = [
            (stretch.tile.start, SiteKind::Donor),
            (stretch.tile.end, SiteKind::Acceptor),
        ]
        .map(|(offset, kind)| offset as isize + labelled_base(kind));
        self.spare.with(|scratch| {
            let outputs = self.predictor.run(
                &[input(config, stretch.codes, first..last)],
                &mut scratch.workspace,
            )?;
            let rows = outputs[0].as_chunks::<CLASSES>().0;
            for (offset, pair) in stretch.pairs() {
                for kind in SiteKind::ALL
                    .into_iter()
                    .filter(|&kind| positions.admits(kind, pair, true))
                {
                    let row = &rows[(offset as isize + labelled_base(kind) - first) as usize];
                    if positions != Positions::Likeliest
                        || row.iter().all(|&logit| logit <= row[class(kind)])
                    {
                        logits.push(offset, kind, class_logit(row, class(kind)));
                    }
                }
            }
            Ok(())
        })
    }
}
