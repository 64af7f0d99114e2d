//! The `SpliceAI=` field as version 1.3.1 of that program gives it, quirks included.
//!
//! An allele is taken as it is spelled, each transcript is scored with Ns outside it, and the mask
//! looks only at the exon boundary nearest to POS, once the maximum has been chosen.

use snurp_seqio::{Interval, SiteKind, Transcript, vcf};

use super::effect::exonic_base;
use super::tracks::{Query, Tracks, View};
use super::{Options, Skip, Variant, VariantScorer};
use crate::Result;

/// Bases that SpliceAI reads on either side of a position.
const FLANK: u64 = 5000;

/// A transcript, and what to score for it; nothing if REF and ALT both have several bases.
type Planned<'a> = (&'a Transcript, Option<Query>);

impl VariantScorer<'_> {
    /// Each variant's entries, from SYMBOL on.
    pub(super) fn compat_fields(
        &self,
        variants: &[Variant],
    ) -> Result<Vec<Result<Vec<String>, Skip>>> {
        let plans: Vec<_> = variants
            .iter()
            .map(|variant| self.compat_plan(variant))
            .collect::<Result<_>>()?;
        let queries: Vec<_> = plans
            .iter()
            .flatten()
            .flatten()
            .filter_map(|planned| planned.1.as_ref())
            .collect();
        let mut tracks = self
            .scanner
            .tracks(self.genome, &queries, self.options.distance)?
            .into_iter();
        let mut field = |(transcript, query): Planned| {
            let scored = query
                .and_then(|query| Some(scores(&query, &tracks.next()?, transcript, self.options)));
            format!(
                "{}|{}",
                vcf::escaped(&transcript.gene),
                scored.unwrap_or_else(|| ["."; 8].join("|"))
            )
        };
        Ok(plans
            .into_iter()
            .map(|plan| Ok(plan?.into_iter().map(&mut field).collect()))
            .collect())
    }

    fn compat_plan(&self, variant: &Variant) -> Result<Result<Vec<Planned<'_>>, Skip>> {
        let (
            Variant {
                start,
                reference,
                alternative,
                ..
            },
            distance,
        ) = (variant, self.options.distance);
        Ok(variant.locate(self.genome)?.and_then(|contig| {
            let genes = self
                .genes
                .iter()
                .flat_map(|genes| genes.overlapping(contig, Interval::new(*start, start + 1)));
            let mut transcripts: Vec<_> = genes
                .flat_map(|gene| &gene.transcripts)
                .filter(|(_, transcript)| transcript.span().contains(*start))
                .collect();
            transcripts.sort_by_key(|(place, _)| place);
            let replaced = Interval::new(*start, start + reference.len() as u64);
            if transcripts.is_empty() {
                return Err(Skip::NoGene);
            } else if *start < FLANK + distance
                || start + FLANK + distance >= self.genome.contig(contig).1
            {
                return Err(Skip::NearContigEnd);
            } else if replaced.len() > 2 * distance
                || alternative.len() as u64 > super::LONGEST_CHANGE
            {
                return Err(Skip::TooLong);
            }
            let query = |transcript: &Transcript| Query {
                view: View {
                    contig,
                    strand: transcript.strand,
                    only: Some(transcript.span()),
                },
                replaced,
                bases: alternative.clone(),
                boundaries: [start - distance, replaced.end.max(start + distance + 1)]
                    .map(|boundary| boundary as i64),
            };
            let is_scored = reference.len() == 1 || alternative.len() == 1;
            Ok(transcripts
                .into_iter()
                .map(|(_, transcript)| (transcript, is_scored.then(|| query(transcript))))
                .collect())
        }))
    }
}

/// The four scores and their four positions.
fn scores(query: &Query, tracks: &Tracks, transcript: &Transcript, options: Options) -> String {
    let (distance, position) = (options.distance as usize, query.replaced.start as i64 + 1);
    let (covered, removed, added) = (
        2 * distance + 1,
        query.replaced.len() as usize,
        query.bases.len(),
    );
    let edges = transcript
        .exons
        .iter()
        .flat_map(|exon| [exon.start as i64 + 1, exon.end as i64]);
    let nearest = edges
        .map(|edge| edge - position)
        .min_by_key(|&offset| (offset.abs(), offset));
    let (mut scores, mut offsets) = (Vec::new(), Vec::new());
    for kind in [SiteKind::Acceptor, SiteKind::Donor] {
        let skipped = (1 - exonic_base(0, transcript.strand, kind)) as usize;
        let by_base = |track: &[[f32; 2]], count| {
            Vec::from_iter(
                track[skipped..]
                    .iter()
                    .take(count)
                    .map(|both| both[kind.index()]),
            )
        };
        let (before, mut after) = (
            by_base(&tracks.reference, covered),
            by_base(&tracks.alternative, covered + added - removed),
        );
        // Deleted bases get 0, and inserted ones collapse with their anchor to their maximum.
        let anchor = after.len().min(distance + 1);
        let inserted = after
            .splice(anchor..anchor + added - 1, vec![0.0; removed - 1])
            .fold(0.0, f32::max);
        after[distance] = after[distance].max(inserted);
        for (sign, is_gain) in [(1.0, true), (-1.0, false)] {
            let changes = (-(distance as i64)..).zip(
                after
                    .iter()
                    .zip(&before)
                    .map(|(after, before)| sign * (after - before)),
            );
            let (offset, score) =
                changes.fold(
                    (0, f32::MIN),
                    |best, next| if next.1 > best.1 { next } else { best },
                );
            let is_masked = options.mask && (Some(offset) == nearest) == is_gain;
            scores.push(
                format!("{:.2}", if is_masked { 0.0 } else { score }).replace("-0.00", "0.00"),
            );
            offsets.push(offset.to_string());
        }
    }
    [scores, offsets].concat().join("|")
}
