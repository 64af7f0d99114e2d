//! From the probabilities before and after a change to its gains and losses.
//!
//! Boundaries are paired one to one. An indel leaves some unpaired, whose sites are wholly gained or
//! lost. Where it could lie anywhere in a repeat, it is placed so that the pairs differ least: so a
//! site that merely moves is neither gained nor lost, and a second copy of one is a gain.

use std::fmt;

use snurp_seqio::{Gene, Site, SiteKind, Strand, vcf};

use super::change::Change;
use super::tracks::Tracks;

/// What a change does on one strand.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The gene, if an annotation was given.
    pub gene: Option<String>,
    /// The strand.
    pub strand: Strand,
    /// The largest rise in probability, by [`SiteKind::index`].
    pub gains: [Delta; 2],
    /// The largest fall, likewise.
    pub losses: [Delta; 2],
}

/// The change in one site's probability.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Delta {
    /// Its size, from 0 to 1.
    pub score: f32,
    /// The exon's edge base, less the left-normalised POS; 0 for a site among inserted bases.
    pub offset: i64,
    /// The probability before the change.
    pub reference: f32,
    /// The probability after it.
    pub alternative: f32,
}

/// The exon's edge base at a boundary, counted from 1.
pub(super) fn exonic_base(boundary: i64, strand: Strand, kind: SiteKind) -> i64 {
    boundary + i64::from((strand == Strand::Forward) != (kind == SiteKind::Donor))
}

/// The first and the last boundary within `distance` of a change.
pub(super) fn boundaries(change: &Change, distance: u64) -> [i64; 2] {
    [
        change.extent().start as i64 - distance as i64,
        (change.extent().end + distance) as i64,
    ]
}

/// Of the `places` at which the longer track's extra entries could start, the best.
fn split(long: &[[f32; 2]], short: &[[f32; 2]], places: std::ops::RangeInclusive<usize>) -> usize {
    let (extra, mut cost, mut best) = (long.len() - short.len(), 0.0, (0.0, *places.start()));
    for (place, partner) in short
        .iter()
        .enumerate()
        .take(*places.end())
        .skip(*places.start())
    {
        // One step on, `place` is paired from the left, and the entry that had its partner is extra.
        let paired = |with: usize| {
            (0..2)
                .map(|kind| (long[with][kind] - partner[kind]).abs() - long[with][kind])
                .sum::<f32>()
        };
        cost += paired(place) - paired(place + extra);
        if cost < best.0 {
            best = (cost, place + 1);
        }
    }
    best.1
}

impl Effect {
    /// With `mask`, gains at the gene's own sites and losses elsewhere do not count.
    pub(super) fn new(
        change: &Change,
        tracks: &Tracks,
        (strand, gene): (Strand, Option<&Gene>),
        distance: u64,
        mask: bool,
    ) -> Self {
        let (
            Tracks {
                reference,
                alternative,
            },
            [first, last],
        ) = (tracks, boundaries(change, distance));
        let start = (change.replaced.start as i64 - first) as usize;
        let places = start
            ..=start
                + (change.slide + change.replaced.len().min(change.bases.len() as u64)) as usize
                + 1;
        let inserts = alternative.len() > reference.len();
        let (long, short) = if inserts {
            (alternative, reference)
        } else {
            (reference, alternative)
        };
        let (split, extra) = (split(long, short, places), long.len() - short.len());

        let mut effect = Self {
            gene: gene.map(|gene| gene.name.clone()),
            strand,
            gains: Default::default(),
            losses: Default::default(),
        };
        for (place, own) in long.iter().enumerate() {
            let partner = if place < split {
                Some(place)
            } else {
                place.checked_sub(extra).filter(|&partner| partner >= split)
            };
            let other = partner.map_or([0.0; 2], |partner| short[partner]);
            let (before, after, place) = if inserts {
                (&other, own, partner)
            } else {
                (own, &other, Some(place))
            };
            let boundary = place.map(|place| first + place as i64);
            for kind in SiteKind::ALL {
                let base = boundary.map_or(change.position() as i64, |boundary| {
                    exonic_base(boundary, strand, kind)
                });
                let (reference, alternative) = (before[kind.index()], after[kind.index()]);
                let (score, gains) = ((alternative - reference).abs(), alternative > reference);
                let best = &mut if gains {
                    &mut effect.gains
                } else {
                    &mut effect.losses
                }[kind.index()];
                let is_own = || {
                    gene.zip(boundary).is_some_and(|(gene, boundary)| {
                        gene.has_site(Site {
                            boundary: boundary as u64,
                            strand,
                            kind,
                        })
                    })
                };
                if score > best.score
                    && first < base
                    && base <= last
                    && !(mask && is_own() == gains)
                {
                    *best = Delta {
                        score,
                        offset: base - change.position() as i64,
                        reference,
                        alternative,
                    };
                }
            }
        }
        effect
    }

    /// Acceptor gain and loss, then donor gain and loss.
    pub fn deltas(&self) -> [Delta; 4] {
        let [donor, acceptor] = SiteKind::ALL.map(SiteKind::index);
        [
            self.gains[acceptor],
            self.losses[acceptor],
            self.gains[donor],
            self.losses[donor],
        ]
    }

    /// The first of the [`deltas`](Self::deltas) with the highest score.
    pub fn largest(&self) -> Delta {
        self.deltas()
            .into_iter()
            .fold(Delta::default(), |best, next| {
                if next.score > best.score { next } else { best }
            })
    }
}

/// The VCF field from GENE on. A score that rounds to nothing has no position.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}|{}",
            vcf::escaped(self.gene.as_deref().unwrap_or(".")),
            self.strand
        )?;
        self.deltas()
            .iter()
            .try_for_each(|delta| write!(f, "|{:.3}", delta.score))?;
        self.deltas().iter().try_for_each(|delta| {
            write!(
                f,
                "|{}",
                if f64::from(delta.score) < 0.0005 {
                    0
                } else {
                    delta.offset
                }
            )
        })?;
        write!(
            f,
            "|{:.3}|{:.3}",
            self.largest().reference,
            self.largest().alternative
        )
    }
}
