//! The grid of tiles on a contig, and the calls on one tile.

use snurp_models::{Score, Scorer, Stretch};
use snurp_seqio::{Call, Interval, Sequence, Site, SiteKind, Spans, Strand, base};

use super::{ScanOptions, Scanner};
use crate::Result;

/// A stretch of one strand that has something to report.
#[derive(Debug)]
pub(super) struct Tile {
    strand: Strand,
    /// Counted from the strand's 5' end.
    offsets: Interval,
    /// The parts of `offsets` to report, in order.
    wanted: Vec<Interval>,
    /// No call's edge bases start before this forward coordinate.
    pub first_edge: u64,
}

impl Tile {
    pub(super) fn len(&self) -> u64 {
        self.offsets.len()
    }

    pub(super) fn wanted_bases(&self) -> u64 {
        self.wanted.iter().map(|part| part.len()).sum()
    }
}

impl Scanner {
    pub(super) fn tile_length(&self) -> u64 {
        self.scorers
            .iter()
            .map(Scorer::tile_length)
            .max()
            .unwrap_or(1) as u64
    }

    pub(crate) fn context(&self) -> u64 {
        self.scorers.iter().map(Scorer::context).max().unwrap_or(0) as u64
    }

    /// The tiles of a contig of `length` bases that meet `spans`, in forward order.
    pub(super) fn tiles(&self, length: u64, spans: &Spans, options: &ScanOptions) -> Vec<Tile> {
        // A dinucleotide can start anywhere but on the last base.
        let (starts, step) = (length.saturating_sub(1), self.tile_length());
        let mut tiles = Vec::new();
        for strand in Strand::BOTH
            .into_iter()
            .filter(|&strand| options.strands.admits(strand))
        {
            let turned = |interval: Interval| interval.on_strand(strand, starts);
            for start in (0..starts).step_by(step as usize) {
                let offsets = Interval::new(start, starts.min(start + step));
                let mut wanted: Vec<_> = spans.within(turned(offsets)).map(turned).collect();
                wanted.sort_unstable_by_key(|part| part.start);
                if !wanted.is_empty() {
                    tiles.push(Tile {
                        strand,
                        offsets,
                        wanted,
                        first_edge: turned(offsets).start,
                    });
                }
            }
        }
        tiles.sort_by_key(|tile| tile.first_edge);
        tiles
    }

    /// The tile's calls, in forward order.
    pub(super) fn calls(
        &self,
        sequence: &Sequence,
        tile: &Tile,
        options: &ScanOptions,
    ) -> Result<Vec<Call>> {
        let context = self.context();
        let first = tile.offsets.start.saturating_sub(context);
        let mut codes =
            vec![base::N; (sequence.len().min(tile.offsets.end + context + 1) - first) as usize];
        sequence.read(tile.strand, first as i64, &mut codes);
        let within = |part: &Interval| (part.start - first) as usize..(part.end - first) as usize;
        let wanted: Vec<_> = tile.wanted.iter().map(within).collect();
        let scores = self.mean_scores(
            &Stretch {
                codes: &codes,
                tile: within(&tile.offsets),
                wanted: &wanted,
            },
            options,
        )?;
        let calls = scores.into_iter().map(
            |Score {
                 offset,
                 kind,
                 probability,
             }| Call {
                site: Site::from_strand_offset(
                    first + offset as u64,
                    sequence.len(),
                    tile.strand,
                    kind,
                ),
                probability,
                bases: [codes[offset], codes[offset + 1]].map(base::to_ascii),
            },
        );
        Ok(if tile.strand == Strand::Forward {
            calls.collect()
        } else {
            calls.rev().collect()
        })
    }

    /// A model for which a position is no candidate gives it zero.
    fn mean_scores(&self, stretch: &Stretch, options: &ScanOptions) -> Result<Vec<Score>> {
        let lowest = self.lowest_reported(options);
        if let [only] = &self.scorers[..] {
            return Ok(only.score(
                stretch,
                options.positions,
                options.min_probability.unwrap_or(only.card().threshold),
            )?);
        }
        let mut scores = Vec::new();
        for scorer in &self.scorers {
            scores.extend(scorer.score(stretch, options.positions, 0.0)?);
            scores.sort_by_key(|score| (score.offset, score.kind));
            scores.dedup_by(|next, total| {
                let same = (next.offset, next.kind) == (total.offset, total.kind);
                total.probability += if same { next.probability } else { 0.0 };
                same
            });
        }
        let models = SiteKind::ALL.map(|kind| self.scoring(kind).count() as f32);
        scores.retain_mut(|score| {
            score.probability /= models[score.kind.index()];
            score.probability >= lowest[score.kind.index()]
        });
        Ok(scores)
    }
}
