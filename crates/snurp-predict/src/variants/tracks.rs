//! Probabilities around a change, before it and after.
//!
//! Changes in one cell of a grid share each model's pass over the reference. The grid is anchored at
//! the strand's 5' end, so no result depends on which other changes are scored.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use snurp_core::Activation;
use snurp_models::{Edit, Scorer, Track};
use snurp_seqio::{Interval, Reference, SiteKind, Strand, base};

use crate::{Result, Scanner};

/// A change whose boundaries reach no more than this beyond the distance shares its cell's pass.
const SLACK: i64 = 64;

/// One change on one strand, in forward coordinates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Query {
    pub view: View,
    pub replaced: Interval,
    pub bases: Vec<u8>,
    /// The first and the last boundary to score, which enclose the replaced bases.
    pub boundaries: [i64; 2],
}

/// The sequence that the models see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct View {
    pub contig: usize,
    pub strand: Strand,
    /// Outside this everything is N.
    pub only: Option<Interval>,
}

/// The probabilities at a query's boundaries, in forward order and by [`SiteKind::index`].
#[derive(Clone, Debug, Default)]
pub(super) struct Tracks {
    pub reference: Vec<[f32; 2]>,
    /// Longer or shorter by what the change adds or removes.
    pub alternative: Vec<[f32; 2]>,
}

/// The stretch of a strand that one pass scores, and whether other changes may share it.
type Cell = (View, [i64; 2], bool);

impl Query {
    /// The same, counted from its strand's 5' end.
    fn on_strand(&self, genome: &Reference) -> Self {
        let (length, [first, last]) = (genome.contig(self.view.contig).1, self.boundaries);
        match self.view.strand {
            Strand::Forward => self.clone(),
            Strand::Reverse => Self {
                view: self.view,
                replaced: self.replaced.mirrored(length),
                bases: self
                    .bases
                    .iter()
                    .rev()
                    .map(|&code| base::complement(code))
                    .collect(),
                boundaries: [length as i64 - last, length as i64 - first],
            },
        }
    }

    fn cell(&self, step: i64, distance: i64) -> Cell {
        let start = self.replaced.start as i64 / step * step;
        let focus = [start - distance - SLACK, start + step + distance + SLACK];
        let fits = focus[0] <= self.boundaries[0] && self.boundaries[1] <= focus[1];
        (self.view, if fits { focus } else { self.boundaries }, fits)
    }
}

impl Scanner {
    /// Each query's tracks, averaged over the models. Work runs on the current thread pool.
    pub(super) fn tracks(
        &self,
        genome: &Reference,
        queries: &[&Query],
        distance: u64,
    ) -> Result<Vec<Tracks>> {
        let step = self
            .scorers()
            .iter()
            .map(Scorer::focus_length)
            .min()
            .unwrap_or(1) as i64;
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for (place, query) in queries
            .iter()
            .map(|query| query.on_strand(genome))
            .enumerate()
        {
            cells
                .entry(query.cell(step, distance as i64))
                .or_default()
                .push((place, query));
        }
        let scored =
            Vec::from_iter(cells)
                .into_par_iter()
                .with_max_len(1)
                .map(|(cell, members)| {
                    let (places, queries): (Vec<_>, Vec<_>) = members.into_iter().unzip();
                    Ok(Vec::from_iter(
                        places
                            .into_iter()
                            .zip(self.cell_tracks(genome, cell, &queries)?),
                    ))
                });
        let mut tracks = vec![Tracks::default(); queries.len()];
        for (place, found) in scored.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            tracks[place] = found;
        }
        Ok(tracks)
    }

    fn cell_tracks(
        &self,
        genome: &Reference,
        (view, [first, last], shared): Cell,
        queries: &[Query],
    ) -> Result<Vec<Tracks>> {
        let context = self.context() as i64 + 2;
        let start = first - context;
        let mut codes = genome.read(
            view.contig,
            view.strand,
            start,
            (last + context - start) as usize,
        )?;
        let place = |position: i64| (position - start).clamp(0, last + context - start) as usize;
        if let Some(only) = view
            .only
            .map(|only| only.on_strand(view.strand, genome.contig(view.contig).1))
        {
            codes[..place(only.start as i64)].fill(base::N);
            codes[place(only.end as i64)..].fill(base::N);
        }
        let range = |[first, last]: [i64; 2]| -> Range<usize> { place(first)..place(last) + 1 };
        let by_model = self.scorers().par_iter().with_max_len(1).map(|scorer| {
            let baseline = shared
                .then(|| scorer.baseline(&codes, range([first, last])))
                .transpose()?;
            let tracks = queries.par_iter().map(|query| {
                let edit = Edit {
                    replaced: place(query.replaced.start as i64)..place(query.replaced.end as i64),
                    bases: &query.bases,
                };
                let before = range(query.boundaries);
                let after = before.start..before.end + edit.bases.len() - edit.replaced.len();
                let both = match &baseline {
                    Some(baseline) => [baseline.unedited(before)?, baseline.edited(&edit, after)?],
                    None => [
                        scorer.track(&codes, before)?,
                        scorer.track(&edit.applied(&codes, 0..codes.len()), after)?,
                    ],
                };
                Ok(both.map(|mut track| {
                    Activation::Sigmoid.apply(track.as_flattened_mut());
                    track
                }))
            });
            tracks.collect::<Result<Vec<[Track; 2]>>>()
        });
        let by_model = by_model.collect::<Result<Vec<_>>>()?;
        let models = SiteKind::ALL.map(|kind| self.scoring(kind).count().max(1) as f32);
        let mean = |query: usize, side: usize| {
            let mut mean = vec![[0.0; 2]; by_model[0][query][side].len()];
            for tracks in &by_model {
                let shares = tracks[query][side]
                    .as_flattened()
                    .iter()
                    .zip(models.iter().cycle())
                    .map(|(probability, models)| probability / models);
                mean.as_flattened_mut()
                    .iter_mut()
                    .zip(shares)
                    .for_each(|(mean, share)| *mean += share);
            }
            if view.strand == Strand::Reverse {
                mean.reverse();
            }
            mean
        };
        Ok((0..queries.len())
            .map(|query| Tracks {
                reference: mean(query, 0),
                alternative: mean(query, 1),
            })
            .collect())
    }
}
