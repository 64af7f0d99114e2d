//! Scoring a stretch once, and then again after each of many edits at a fraction of the cost.
//!
//! The SpliceAI family computes only what an edit can reach. SnurpNet reads again [`NEAR`] bases on
//! either side, and starts its scans from what they had gathered beyond: so it leaves out what the
//! edit does to tokens further away, and they in turn to those nearby.

use std::ops::Range;

use snurp_core::{Carried, Remembered, Splice};
use snurp_seqio::SiteKind;

use super::{Logits, Positions, Scorer, Scratch, Stretch, dense};
use crate::architectures::head::class_logit;
use crate::architectures::snurpnet::Token;
use crate::architectures::spliceai::{CLASSES, class};
use crate::{Architecture, Error, Result};

/// Twice the longest time constant, so that what goes that far and back has all but faded.
const NEAR: usize = 4096;

/// More than a token reads on either side.
const READ: usize = 768;

/// For each boundary between bases, its calibrated logit by [`SiteKind::index`]; minus infinity
/// where it is no candidate. The SpliceAI family scores every boundary.
pub type Track = Vec<[f32; 2]>;

/// Bases that take the place of others.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    /// The places of those that go.
    pub replaced: Range<usize>,
    /// The codes of those that come.
    pub bases: &'a [u8],
}

impl Edit<'_> {
    /// The codes of `part`, which must hold the replaced bases, after the edit.
    pub fn applied(&self, codes: &[u8], part: Range<usize>) -> Vec<u8> {
        [
            &codes[part.start..self.replaced.start],
            self.bases,
            &codes[self.replaced.end..part.end],
        ]
        .concat()
    }

    /// Where a place at or beyond the replaced bases' end moves to.
    fn moved(&self, place: usize) -> usize {
        place + self.bases.len() - self.replaced.len()
    }
}

/// One model's pass over a stretch of one strand. Threads may share one.
pub struct Baseline<'a> {
    scorer: &'a Scorer,
    codes: &'a [u8],
    focus: Range<usize>,
    /// Of the focus; a window classifier scores only what it is asked for.
    track: Option<Track>,
    remembered: Remembered,
    carried: Carried,
    tokens: Vec<Token>,
}

impl Scorer {
    /// The length of focus that suits [`Scorer::baseline`] when edits may be scattered or dense.
    pub fn focus_length(&self) -> usize {
        match self.card.architecture {
            Architecture::SnurpNet(_) => 1 << 14,
            _ => 1 << 11,
        }
    }

    /// Prepares for edits among the boundaries of `focus`. The codes should reach
    /// [`Scorer::context`] beyond it.
    pub fn baseline<'a>(&'a self, codes: &'a [u8], focus: Range<usize>) -> Result<Baseline<'a>> {
        self.pass(codes, focus, true)
    }

    /// The track of some boundaries, when no edits will follow.
    pub fn track(&self, codes: &[u8], boundaries: Range<usize>) -> Result<Track> {
        self.pass(codes, boundaries.clone(), false)?
            .unedited(boundaries)
    }

    fn pass<'a>(
        &'a self,
        codes: &'a [u8],
        focus: Range<usize>,
        remember: bool,
    ) -> Result<Baseline<'a>> {
        if focus.is_empty() || focus.end > codes.len() + 1 {
            return Err(outside());
        }
        let mut baseline = Baseline {
            scorer: self,
            codes,
            focus: focus.clone(),
            track: None,
            remembered: self.remembered.take(),
            carried: Carried::default(),
            tokens: Vec::new(),
        };
        self.spare.with(
            |Scratch {
                 workspace,
                 tokens,
                 inputs,
             }|
             -> Result<()> {
                baseline.track = match &self.card.architecture {
                    Architecture::SnurpNet(_) => {
                        tokens.find(codes);
                        tokens.encode(inputs);
                        let outputs;
                        (outputs, baseline.carried) =
                            self.predictor.run_noting(inputs, workspace)?;
                        baseline.tokens = tokens.iter().collect();
                        Some(self.token_track(tokens.iter(), outputs[0], focus))
                    }
                    Architecture::SpliceAi(config) => {
                        let input = dense::input(
                            config,
                            codes,
                            focus.start as isize - 1..focus.end as isize,
                        );
                        let changeable = config.context / 2..config.context / 2 + focus.len() + 1;
                        Some(self.row_track(match remember {
                            true => self.predictor.run_remembering(
                                &input,
                                changeable,
                                &mut baseline.remembered,
                                workspace,
                            )?,
                            false => self.predictor.run(&[input], workspace)?[0],
                        }))
                    }
                    _ => None,
                };
                Ok(())
            },
        )?;
        Ok(baseline)
    }

    fn token_track(
        &self,
        tokens: impl Iterator<Item = Token>,
        outputs: &[f32],
        boundaries: Range<usize>,
    ) -> Track {
        let mut track = vec![[f32::NEG_INFINITY; 2]; boundaries.len()];
        for (Token { offset, kind }, raw) in tokens.zip(outputs.as_chunks::<2>().0) {
            if let Some(logits) = (offset + kind.bases_before_boundary())
                .checked_sub(boundaries.start)
                .and_then(|at| track.get_mut(at))
            {
                logits[kind.index()] = self.card.calibration[kind.index()].logit(raw[kind.index()]);
            }
        }
        track
    }

    /// The boundaries between rows: a donor's row is the one before, and an acceptor's the one after.
    fn row_track(&self, outputs: &[f32]) -> Track {
        let logit = |rows: &[[f32; CLASSES]; 2], kind: SiteKind| {
            self.card.calibration[kind.index()].logit(class_logit(&rows[kind.index()], class(kind)))
        };
        outputs
            .as_chunks()
            .0
            .array_windows()
            .map(|rows| SiteKind::ALL.map(|kind| logit(rows, kind)))
            .collect()
    }

    fn window_track(&self, codes: &[u8], boundaries: Range<usize>) -> Result<Track> {
        let (tile, mut logits) = (
            boundaries.start.saturating_sub(2)..boundaries.end,
            Logits::new(self.card.calibration, 0.0),
        );
        self.score_windows(
            &Stretch {
                codes,
                wanted: std::slice::from_ref(&tile),
                tile: tile.clone(),
            },
            Positions::Candidates,
            &mut logits,
        )?;
        let mut track = vec![[f32::NEG_INFINITY; 2]; boundaries.len()];
        for ((offset, kind), logit) in logits.sites.into_iter().zip(logits.values) {
            let boundary = offset + kind.bases_before_boundary();
            if boundaries.contains(&boundary) {
                track[boundary - boundaries.start][kind.index()] = logit;
            }
        }
        Ok(track)
    }
}

fn outside() -> Error {
    Error::Unsuited(
        "an edit and its boundaries must lie in the focus, and the focus in the sequence".into(),
    )
}

impl Baseline<'_> {
    /// The track of some boundaries of the focus.
    pub fn unedited(&self, boundaries: Range<usize>) -> Result<Track> {
        if boundaries.is_empty()
            || boundaries.start < self.focus.start
            || boundaries.end > self.focus.end
        {
            return Err(outside());
        }
        match &self.track {
            Some(track) => {
                Ok(track[boundaries.start - self.focus.start..][..boundaries.len()].into())
            }
            None => self.scorer.window_track(self.codes, boundaries),
        }
    }

    /// The track after an edit within the focus. `boundaries` count the edited bases.
    pub fn edited(&self, edit: &Edit, boundaries: Range<usize>) -> Result<Track> {
        let Self {
            scorer,
            codes,
            focus,
            ..
        } = self;
        let Range { start, end } = edit.replaced;
        let fits = start <= end
            && end <= focus.end.min(codes.len())
            && start.min(boundaries.start) >= focus.start;
        if !fits || boundaries.is_empty() || boundaries.end > edit.moved(focus.end) {
            return Err(outside());
        }
        match &scorer.card.architecture {
            Architecture::SnurpNet(_) => self.edited_tokens(edit, boundaries),
            Architecture::SpliceAi(config) => {
                let first = focus.start as isize - 1;
                let input = dense::input(
                    config,
                    &edit.applied(codes, 0..codes.len()),
                    first..edit.moved(focus.end) as isize,
                );
                let row = |place: usize| place + config.context / 2 + 1 - focus.start;
                let splice = Splice {
                    replaced: row(start)..row(end),
                    rows: edit.bases.len(),
                };
                let rows = boundaries.start - focus.start..boundaries.end + 1 - focus.start;
                scorer.spare.with(|scratch| {
                    Ok(scorer.row_track(scorer.predictor.run_changed(
                        &input,
                        (&self.remembered, &splice),
                        rows,
                        &mut scratch.workspace,
                    )?))
                })
            }
            _ => scorer.window_track(&edit.applied(codes, 0..codes.len()), boundaries),
        }
    }

    fn edited_tokens(&self, edit: &Edit, boundaries: Range<usize>) -> Result<Track> {
        let Self { scorer, codes, .. } = self;
        let before = |offset: usize| self.tokens.partition_point(|token| token.offset < offset);
        let beyond = boundaries
            .end
            .saturating_sub(edit.replaced.start + edit.bases.len());
        let first = edit
            .replaced
            .start
            .saturating_sub(NEAR)
            .min(boundaries.start.saturating_sub(READ));
        let last = edit.replaced.end + NEAR.max(beyond + READ);
        let edges = self
            .carried
            .edges(before(first).saturating_sub(1)..before(last) + 1);
        let offset = |row: usize| {
            self.tokens
                .get(row)
                .map_or(codes.len(), |token| token.offset)
        };
        let part = if edges.rows().start == 0 {
            0
        } else {
            offset(edges.rows().start)
        }..offset(edges.rows().end);
        let start = part.start.saturating_sub(READ);
        let edited = edit.applied(codes, start..codes.len().min(part.end + READ));
        scorer.spare.with(
            |Scratch {
                 workspace,
                 tokens,
                 inputs,
             }| {
                tokens.find(&edited);
                let rows =
                    tokens.before(part.start - start)..tokens.before(edit.moved(part.end) - start);
                tokens.encode_some(rows.clone(), inputs);
                let outputs = scorer.predictor.run_within(inputs, &edges, workspace)?;
                Ok(scorer.token_track(
                    tokens.iter().skip(rows.start),
                    outputs[0],
                    boundaries.start - start..boundaries.end - start,
                ))
            },
        )
    }
}

impl Drop for Baseline<'_> {
    fn drop(&mut self) {
        self.scorer
            .remembered
            .give_back(std::mem::take(&mut self.remembered));
    }
}
