//! What a change to the genome does to splicing, with any model.
//!
//! A change is trimmed and moved left before it is scored, so every spelling of it gets one result.
//! That result depends on neither threads nor the other changes. Work runs on the current rayon pool.
//!
//! ```
//! use snurp_predict::Scanner;
//! use snurp_predict::variants::{Options, Variant, VariantScorer};
//! use snurp_seqio::{Reference, SiteKind, base};
//!
//! let genome = Reference::open("../../examples/data/arabidopsis.fa.gz".as_ref())?;
//! let scanner = Scanner::open("eukaryote")?;
//! let scorer = VariantScorer::new(&scanner, &genome, None, Options::default())?;
//! // The G of a donor's GT on the minus strand.
//! let variant = Variant { contig: "Chr1_excerpt".into(), start: 4025, reference: vec![base::C], alternative: vec![base::T] };
//! let [plus, minus] = &scorer.score(&[variant])?[0].clone().unwrap()[..] else { panic!() };
//! assert!(minus.losses[SiteKind::Donor.index()].score > 0.9 && plus.largest().score < 0.1);
//! # Ok::<(), snurp_predict::Error>(())
//! ```

mod annotate;
mod change;
mod compat;
mod effect;
mod skip;
mod snvs;
mod summary;
mod tracks;

use std::collections::BTreeSet;

use snurp_seqio::{Gene, Genes, Reference, Strand};

pub use self::annotate::Field;
use self::change::Change;
pub use self::change::{LONGEST_CHANGE, Variant};
pub use self::effect::{Delta, Effect};
pub use self::skip::Skip;
pub use self::snvs::Snvs;
pub use self::summary::Summary;
use self::tracks::{Query, View};
use crate::{Error, Result, Scanner};

/// The largest [`Options::distance`].
pub const LONGEST_DISTANCE: u64 = 4999;

/// How variants are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// How far from a change its gains and losses are looked for; by default 50 bases.
    pub distance: u64,
    /// Leaves out gains at a gene's annotated sites, and losses anywhere else.
    pub mask: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            distance: 50,
            mask: false,
        }
    }
}

/// Models, a genome and perhaps its genes, ready to score variants. Threads may share one.
pub struct VariantScorer<'a> {
    scanner: &'a Scanner,
    genome: &'a Reference,
    genes: Option<&'a Genes>,
    options: Options,
}

/// A change, and each strand or gene to score it for.
type Plan<'a> = (Change, Vec<(Query, Option<&'a Gene>)>);

impl<'a> VariantScorer<'a> {
    /// With genes, a change is scored for each that it touches; without, on both strands.
    pub fn new(
        scanner: &'a Scanner,
        genome: &'a Reference,
        genes: Option<&'a Genes>,
        options: Options,
    ) -> Result<Self> {
        if options.distance > LONGEST_DISTANCE {
            return Err(Error::Request(format!(
                "the distance is {}, but must be from 0 to {LONGEST_DISTANCE}",
                options.distance
            )));
        }
        if options.mask && genes.is_none() {
            return Err(Error::Request(
                "masking goes by annotated sites; give an annotation".into(),
            ));
        }
        Ok(Self {
            scanner,
            genome,
            genes,
            options,
        })
    }

    /// Each variant's effects, or why it has none. Nearby variants in one call share most of the work.
    pub fn score(&self, variants: &[Variant]) -> Result<Vec<Result<Vec<Effect>, Skip>>> {
        let plans: Vec<_> = variants
            .iter()
            .map(|variant| self.plan(variant))
            .collect::<Result<_>>()?;
        // Overlapping genes, and the spellings of one change, ask the same.
        let queries: BTreeSet<_> = plans
            .iter()
            .flatten()
            .flat_map(|(_, targets)| targets)
            .map(|(query, _)| query)
            .collect();
        let (queries, Options { distance, mask }) = (Vec::from_iter(queries), self.options);
        let tracks = self.scanner.tracks(self.genome, &queries, distance)?;
        let effects = |(change, targets): &Plan| {
            let effect = |(query, gene): &(Query, _)| {
                Effect::new(
                    change,
                    &tracks[queries.partition_point(|&other| other < query)],
                    (query.view.strand, *gene),
                    distance,
                    mask,
                )
            };
            targets.iter().map(effect).collect()
        };
        Ok(plans
            .iter()
            .map(|plan| plan.as_ref().map(effects).map_err(|&skip| skip))
            .collect())
    }

    fn plan(&self, variant: &Variant) -> Result<Result<Plan<'a>, Skip>> {
        let contig = match variant.locate(self.genome)? {
            Ok(contig) => contig,
            Err(skip) => return Ok(Err(skip)),
        };
        Ok(variant.normalised(self.genome, contig)?.and_then(|change| {
            let query = |strand| Query {
                view: View {
                    contig,
                    strand,
                    only: None,
                },
                replaced: change.replaced,
                bases: change.bases.clone(),
                boundaries: effect::boundaries(&change, self.options.distance),
            };
            let targets: Vec<_> = match self.genes {
                Some(genes) => genes
                    .overlapping(contig, change.extent())
                    .map(|gene| (query(gene.strand), Some(gene)))
                    .collect(),
                None => Strand::BOTH.map(|strand| (query(strand), None)).into(),
            };
            if targets.is_empty() {
                Err(Skip::NoGene)
            } else {
                Ok((change, targets))
            }
        }))
    }
}
