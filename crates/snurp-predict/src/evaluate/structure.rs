//! Predicted introns and exons beside the annotated ones: Table 4 of Canatalay and Ucan 2022, and
//! how many agree to the base.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use snurp_metrics::Detection;
use snurp_seqio::{Interval, Strand, Transcript};

use super::Evaluator;
use crate::{ExonOptions, PartKind};

/// Introns or exons, each distinct one counted once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// The predicted ones.
    pub predicted: Tally,
    /// The annotated ones.
    pub annotated: Tally,
    /// Those with the same strand and both the same ends.
    #[serde(flatten)]
    pub exact: Detection,
}

/// How many there are, and how long.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Their number.
    pub count: usize,
    /// Their mean length in bases.
    pub mean_length: Option<f64>,
}

/// A contig, a start, an end and a strand.
type Place = (usize, u64, u64, Option<Strand>);

fn tally(places: &BTreeSet<Place>) -> Tally {
    Tally {
        count: places.len(),
        mean_length: snurp_metrics::mean(
            places.iter().map(|place| Some((place.2 - place.1) as f64)),
        ),
    }
}

impl Evaluator<'_> {
    /// The introns, and the exons, that lie wholly in the regions. Without reading frames to look
    /// within, only exons between two introns are predicted, so only those count as annotated.
    pub fn structure(&mut self, options: &ExonOptions) -> [Parts; 2] {
        let mut places: [[BTreeSet<Place>; 2]; 2] = Default::default();
        for (index, contig) in self.genome.genome().contigs().iter().enumerate() {
            let regions = self.regions;
            let mut note = |kind: PartKind, side: usize, interval: Interval, strand| {
                if regions.is_none_or(|regions| regions.covers(&contig.name, interval)) {
                    places[usize::from(kind == PartKind::Exon)][side].insert((
                        index,
                        interval.start,
                        interval.end,
                        strand,
                    ));
                }
            };
            let mut calls = self.calls_on(index).to_vec();
            calls.sort_by_key(|call| call.site.edge().start);
            options
                .parts(contig, &calls)
                .into_iter()
                .for_each(|part| note(part.kind, 0, part.interval, part.strand));
            for transcript in self.genome.transcripts_on(index) {
                transcript
                    .introns()
                    .for_each(|intron| note(PartKind::Intron, 1, intron, Some(transcript.strand)));
                exons(transcript, options.orfs.is_some())
                    .into_iter()
                    .for_each(|exon| note(PartKind::Exon, 1, exon, Some(transcript.strand)));
            }
        }
        places.map(|[predicted, annotated]| {
            let right = predicted.intersection(&annotated).count();
            let exact = Detection::new(right, predicted.len() - right, annotated.len() - right);
            Parts {
                predicted: tally(&predicted),
                annotated: tally(&annotated),
                exact,
            }
        })
    }
}

/// What a transcript's introns leave of it, with or without its two ends.
fn exons(transcript: &Transcript, with_ends: bool) -> Vec<Interval> {
    let span = transcript.span();
    let starts = std::iter::once(span.start).chain(transcript.introns().map(|intron| intron.end));
    let exons = starts.zip(
        transcript
            .introns()
            .map(|intron| intron.start)
            .chain([span.end]),
    );
    exons
        .filter(|&(start, end)| with_ends || (start > span.start && end < span.end))
        .map(|(start, end)| Interval::new(start, end))
        .collect()
}
