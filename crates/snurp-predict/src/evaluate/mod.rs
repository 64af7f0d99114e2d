//! Measuring calls against an annotation.
//!
//! Top-k and PR-AUC are each the mean of the donor and the acceptor figure. A true site that was
//! not called is a miss, and among ties false calls rank first. A site is in a region or a gene if
//! its two edge bases start there.

mod evaluation;
mod file;
mod genes;
mod structure;
mod tables;

use snurp_metrics::{Ranking, ReliabilityBin, reliability};
use snurp_seqio::{AnnotatedGenome, Call, Interval, Regions, Site, SiteKind};

pub use self::evaluation::{Evaluation, Figures, Scope};
pub use self::genes::GeneMeasures;
pub use self::structure::{Parts, Tally};
use crate::{Error, ExonOptions, Result, ScanOptions, Scanner};

/// A model's calls are ranked down to this probability.
pub const LOWEST_RANKED: f32 = 0.001;

/// Collects calls, in any order, and measures them.
pub struct Evaluator<'a> {
    genome: &'a AnnotatedGenome,
    regions: Option<&'a Regions>,
    /// By contig.
    calls: Vec<Vec<Call>>,
}

impl<'a> Evaluator<'a> {
    /// Fails if the regions hold no annotated site.
    pub fn new(genome: &'a AnnotatedGenome, regions: Option<&'a Regions>) -> Result<Self> {
        let evaluator = Self {
            genome,
            regions,
            calls: vec![Vec::new(); genome.genome().contigs().len()],
        };
        if SiteKind::ALL
            .iter()
            .all(|&kind| evaluator.positives(kind) == 0)
        {
            let place = if regions.is_some() {
                "in the regions"
            } else {
                "on the genome"
            };
            return Err(Error::Request(format!(
                "no annotated splice site lies {place}, so there is nothing to measure"
            )));
        }
        Ok(evaluator)
    }

    /// Adds calls on the genome's contig of this index. Those outside the regions are ignored, and
    /// of two calls on one site the later stands.
    pub fn add(&mut self, contig: usize, calls: &[Call]) {
        let inside = self.inside(contig);
        let kept = calls.iter().filter(|call| inside(call.site));
        if let Some(calls) = self.calls.get_mut(contig) {
            calls.extend(kept);
        }
    }

    /// The genome that is measured against.
    pub fn genome(&self) -> &'a AnnotatedGenome {
        self.genome
    }

    /// Whether a stretch of a contig lies wholly in the regions.
    pub fn covers(&self, contig: usize, stretch: Interval) -> bool {
        let name = self.name(contig);
        self.regions
            .is_none_or(|regions| regions.covers(name, stretch))
    }

    /// A contig's calls in order of site, with one call a site.
    pub fn calls_on(&mut self, contig: usize) -> &[Call] {
        let Some(calls) = self.calls.get_mut(contig) else {
            return &[];
        };
        calls.sort_by_key(|call| call.site);
        calls.dedup_by(|later, earlier| {
            let same = later.site == earlier.site;
            *earlier = if same { *later } else { *earlier };
            same
        });
        calls
    }

    /// One kind's calls, in genes or everywhere: each one's probability, and whether it is true.
    pub fn judged(&mut self, kind: SiteKind, in_genes: bool) -> Vec<(f32, bool)> {
        let (genome, mut judged) = (self.genome, Vec::new());
        for contig in 0..self.calls.len() {
            let counted = self.calls_on(contig).iter().filter(|Call { site, .. }| {
                site.kind == kind
                    && (!in_genes
                        || genome
                            .genes_on(contig, site.strand)
                            .contains(site.edge().start))
            });
            judged.extend(counted.map(|call| {
                (
                    call.probability,
                    genome.sites_on(contig).binary_search(&call.site).is_ok(),
                )
            }));
        }
        judged
    }

    /// The ranking of one kind's calls, in genes or everywhere.
    pub fn ranking(&mut self, kind: SiteKind, in_genes: bool) -> Ranking {
        Ranking::new(self.judged(kind, in_genes), self.positives(kind))
    }

    /// For each tenth of probability, the calls of these kinds genome-wide and the share that are true.
    pub fn reliability(&mut self, kinds: &[SiteKind]) -> [ReliabilityBin; 10] {
        let judged = kinds.iter().flat_map(|&kind| self.judged(kind, false));
        reliability(judged.map(|(probability, truth)| (probability, truth, 1.0)))
    }

    /// As [`Evaluator::sites`], with the calibration, and the introns and exons if both kinds are measured.
    pub fn finish(
        &mut self,
        thresholds: [Option<f32>; 2],
        exons: &ExonOptions,
    ) -> Result<Evaluation> {
        let evaluation = self.sites(thresholds)?;
        let [introns, exons] = if thresholds.contains(&None) {
            [None, None]
        } else {
            self.structure(exons).map(Some)
        };
        Ok(Evaluation {
            calibration: self.reliability(&SiteKind::ALL).into(),
            introns,
            exons,
            ..evaluation
        })
    }

    /// Measures the kinds that have a threshold, by [`SiteKind::index`], and annotated sites.
    pub fn sites(&mut self, thresholds: [Option<f32>; 2]) -> Result<Evaluation> {
        let [in_gene, genome] = [true, false].map(|in_genes| {
            let [donor, acceptor] = SiteKind::ALL.map(|kind| {
                let (threshold, ranking) =
                    (thresholds[kind.index()]?, self.ranking(kind, in_genes));
                Some(Figures {
                    top_k: ranking.top_k()?,
                    pr_auc: ranking.average_precision()?,
                    threshold,
                    detection: ranking.at(threshold),
                })
            });
            let all = match (&donor, &acceptor) {
                (Some(donor), Some(acceptor)) => donor.with(acceptor),
                (donor, acceptor) => donor.clone().or(acceptor.clone())?,
            };
            Some(Scope {
                all,
                donor,
                acceptor,
            })
        });
        let (in_gene, genome) = in_gene.zip(genome).ok_or_else(|| {
            Error::Request("no annotated site is of a kind that was called".into())
        })?;
        let found = &genome.all.detection;
        Ok(Evaluation {
            sites: found.true_positives + found.false_negatives,
            in_gene,
            genome,
            introns: None,
            exons: None,
            calibration: Vec::new(),
        })
    }

    fn name(&self, contig: usize) -> &'a str {
        self.genome
            .genome()
            .contigs()
            .get(contig)
            .map_or("", |contig| &contig.name)
    }

    fn inside(&self, contig: usize) -> impl Fn(Site) -> bool + use<'a> {
        let name = self.name(contig);
        let spans = self.regions.map(|regions| regions.on(name));
        move |site| {
            spans.is_none_or(|spans| spans.is_some_and(|spans| spans.contains(site.edge().start)))
        }
    }

    /// The number of annotated sites of a kind in the regions.
    pub fn positives(&self, kind: SiteKind) -> usize {
        let count = |contig| {
            let inside = self.inside(contig);
            self.genome
                .sites_on(contig)
                .iter()
                .filter(|&&site| site.kind == kind && inside(site))
                .count()
        };
        (0..self.calls.len()).map(count).sum()
    }
}

impl Scanner {
    /// Scans the regions, or the whole genome, and measures the calls at the models' thresholds.
    pub fn evaluate(
        &self,
        genome: &AnnotatedGenome,
        regions: Option<&Regions>,
    ) -> Result<Evaluation> {
        let exons = ExonOptions {
            pairing: self.pairing(),
            ..Default::default()
        };
        self.evaluator(genome, regions)?
            .finish(self.thresholds(), &exons)
    }

    /// Scans the regions, or the whole genome, and keeps the calls for any measure.
    pub fn evaluator<'a>(
        &self,
        genome: &'a AnnotatedGenome,
        regions: Option<&'a Regions>,
    ) -> Result<Evaluator<'a>> {
        let mut evaluator = Evaluator::new(genome, regions)?;
        let lowest = self.thresholds().into_iter().flatten().fold(
            LOWEST_RANKED.min(self.pairing().lowest_probability()),
            f32::min,
        );
        let options = ScanOptions {
            min_probability: Some(lowest),
            regions,
            ..Default::default()
        };
        self.scan_genome(genome.genome(), &options, |contig, calls| {
            evaluator.add(contig, calls)
        })?;
        Ok(evaluator)
    }

    /// The default threshold of each kind, by [`SiteKind::index`].
    pub fn thresholds(&self) -> [Option<f32>; 2] {
        SiteKind::ALL.map(|kind| self.threshold(kind))
    }
}
