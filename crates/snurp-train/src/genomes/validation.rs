//! Scanning the sources' validation regions.

use std::collections::BTreeMap;

use snurp_core::Device;
use snurp_models::Model;
use snurp_predict::{Evaluation, Evaluator, LOWEST_RANKED, ScanOptions, Scanner};
use snurp_seqio::{Call, Interval, Regions, SiteKind, StrandFilter};

use super::Source;
use crate::Result;
use crate::fit::Candidates;

/// Long regions are sampled in blocks of this many bases.
const BLOCK: u64 = 2 << 20;

/// The calibration takes one in this many of the false candidates that no ranking holds.
const THINNING: u64 = 64;

/// Each validated source's regions, cut down so that validation stays a small part of a run that
/// reads `planned_bases`.
pub(super) fn samples(sources: &[Source], planned_bases: u64) -> Vec<(&Source, Regions)> {
    let limit = (planned_bases / 50).clamp(2 * BLOCK, 64 << 20);
    let validated = sources
        .iter()
        .filter_map(|source| Some((source, source.valid.as_ref()?)));
    let sampled = validated.map(|(source, valid)| {
        let (every, mut passed, mut kept) = (valid.bases().div_ceil(limit), 0, Vec::new());
        for (name, span) in valid
            .iter()
            .flat_map(|(name, spans)| spans.iter().map(move |span| (name, span)))
        {
            for start in (span.start..span.end).step_by(BLOCK as usize) {
                let block = Interval::new(start, span.end.min(start + BLOCK));
                if passed / BLOCK % every == every / 2 {
                    kept.push((name.to_string(), block));
                }
                passed += block.len();
            }
        }
        let sample: Regions = kept.into_iter().collect();
        let enough = Evaluator::new(&source.genome, Some(&sample))
            .is_ok_and(|sites| sites.positives(SiteKind::Donor) >= 100);
        (source, if enough { sample } else { valid.clone() })
    });
    sampled.collect()
}

/// Each source's uncalibrated calls, with their contigs.
pub(super) struct Scans<'a>(Vec<Scan<'a>>);

type Scan<'a> = (&'a Source, &'a Regions, Vec<(usize, Call)>);

fn logit(probability: f32) -> f32 {
    let probability = f64::from(probability).clamp(1e-30, 1.0 - 3e-8);
    (probability / (1.0 - probability)).ln() as f32
}

/// Scans with a model that has no calibration yet, and samples `candidates` if asked.
pub(super) fn scan<'a>(
    model: &Model,
    samples: &'a [(&Source, Regions)],
    device: Device,
    mut candidates: Option<&mut Candidates>,
) -> Result<Scans<'a>> {
    let scanner = Scanner::new(std::slice::from_ref(model), device)?;
    let (mut scans, mut unlikely) = (Vec::new(), 0);
    for (source, regions) in samples {
        let (genome, mut calls) = (&source.genome, Vec::new());
        let options = ScanOptions {
            min_probability: Some(if candidates.is_some() {
                0.0
            } else {
                LOWEST_RANKED
            }),
            strands: if source.options.sense_only {
                StrandFilter::Forward
            } else {
                StrandFilter::Both
            },
            regions: Some(regions),
            ..Default::default()
        };
        scanner.scan_genome(genome.genome(), &options, |contig, found| {
            for &call in found {
                let ranked = call.probability >= LOWEST_RANKED;
                calls.extend(ranked.then_some((contig, call)));
                let Some(candidates) = &mut candidates else {
                    continue;
                };
                let is_site = genome.sites_on(contig).binary_search(&call.site).is_ok();
                unlikely += u64::from(!ranked && !is_site);
                let weight = if ranked || is_site {
                    1
                } else {
                    THINNING * u64::from(unlikely % THINNING == 0)
                };
                if weight > 0
                    && (!source.options.in_genes
                        || genome
                            .genes_on(contig, call.site.strand)
                            .contains(call.site.edge().start))
                {
                    candidates.push(
                        call.site.kind,
                        logit(call.probability),
                        is_site,
                        weight as f32,
                    );
                }
            }
        })?;
        scans.push((*source, regions, calls));
    }
    Ok(Scans(scans))
}

impl Scans<'_> {
    /// Under the model's calibration and threshold: each source's top-k, and all its measures.
    pub(super) fn figures(
        &self,
        model: &Model,
    ) -> Result<(BTreeMap<String, f64>, BTreeMap<String, Evaluation>)> {
        let (mut figures, mut evaluations) = (BTreeMap::new(), BTreeMap::new());
        for (number, (source, regions, calls)) in (1..).zip(&self.0) {
            let mut evaluator = Evaluator::new(&source.genome, Some(regions))?;
            for &(contig, call) in calls {
                let probability = model.card.calibration[call.site.kind.index()]
                    .probability(logit(call.probability));
                evaluator.add(
                    contig,
                    &[Call {
                        probability,
                        ..call
                    }],
                );
            }
            let evaluation = evaluator.sites([Some(model.card.threshold); 2])?;
            let shared = self
                .0
                .iter()
                .filter(|other| other.0.name == source.name)
                .count()
                > 1;
            let name = if shared {
                format!("{} ({number})", source.name)
            } else {
                source.name.clone()
            };
            figures.insert(
                format!("{name} top-k in genes"),
                evaluation.in_gene.all.top_k,
            );
            evaluations.insert(name, evaluation);
        }
        Ok((figures, evaluations))
    }
}
