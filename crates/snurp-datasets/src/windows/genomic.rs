//! A weighted sample of the candidates that a scan meets.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use snurp_seqio::{AnnotatedGenome, Regions, SiteKind, Strand};

use super::collection::{Windows, fingerprint};
use super::error::Result;
use super::layout::{Layout, candidate_pairs};
use super::territory::{Locus, Territory, Zone};

/// The most windows that a [`GenomicSample`] takes of each kind of site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// The most true sites. The default is 2,000.
    pub sites: usize,
    /// The most false candidates. The default is 6,000.
    pub decoys: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            sites: 2000,
            decoys: 6000,
        }
    }
}

/// What one window of a [`GenomicSample`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The kind of site that it might be, whose offset in the layout holds its dinucleotide.
    pub kind: SiteKind,
    /// Whether the annotation has that site.
    pub truth: bool,
    /// How many of the regions' candidates of this kind and truth it stands for.
    pub weight: f32,
}

/// True sites and false candidates in their genomic proportions, by way of weights.
///
/// A model trained on balanced windows expects half of all candidates to be true, where a genome
/// has one in hundreds. A calibration and a threshold fitted on this sample undo that.
///
/// Candidates are GT and GC for donors and AG for acceptors, on both strands. The weights of true
/// sites add up to their exact number. Those of false ones add up to an estimate from the sample,
/// good to about one part in the square root of its size, and exact if it took them all.
#[derive(Clone, Debug, PartialEq)]
pub struct GenomicSample {
    windows: Windows,
    candidates: Vec<Candidate>,
}

impl GenomicSample {
    /// Samples the candidates whose windows lie wholly inside `regions`, or anywhere if there are
    /// none. Time and memory go with the caps, not with the genome.
    ///
    /// # Errors
    /// If the layout has no room for its dinucleotides.
    pub fn draw(
        genome: &AnnotatedGenome,
        regions: Option<&Regions>,
        layout: Layout,
        kinds: &[SiteKind],
        caps: Caps,
        seed: u64,
    ) -> Result<Self> {
        layout.check()?;
        let whole = crate::tiles::whole(genome.genome());
        let mut territory = Territory::default();
        territory.add(
            "genome",
            genome,
            regions.unwrap_or(&whole),
            &Strand::BOTH,
            Zone::Anywhere,
        );
        Ok(Self::draw_unseen(
            &territory,
            layout,
            kinds,
            caps,
            &HashSet::new(),
            &mut Pcg64::seed_from_u64(seed),
        ))
    }

    /// Leaves out windows whose fingerprints are in `seen`; the others stand for them too.
    pub(super) fn draw_unseen<'a>(
        territory: &Territory<'a>,
        layout: Layout,
        kinds: &[SiteKind],
        caps: Caps,
        seen: &HashSet<u64>,
        rng: &mut Pcg64,
    ) -> Self {
        let mut sample = Self::new(layout.length);
        let mut window = vec![0; layout.length];
        let mut unseen = |locus: &Locus| {
            locus.read(&mut window);
            !seen.contains(&fingerprint(&window))
        };
        for &kind in kinds {
            let (pairs, offset) = (candidate_pairs(kind), layout.offset(kind));
            let mut sites: Vec<_> = territory
                .sites(layout, kind)
                .filter(|site| pairs.contains(&site.pair_at(offset)))
                .collect();
            sites.shuffle(rng);
            let chosen: Vec<_> = sites
                .iter()
                .copied()
                .filter(&mut unseen)
                .take(caps.sites)
                .collect();
            sample.extend(&chosen, kind, true, sites.len() as f64);

            let mut candidates = territory.shuffled(pairs, offset, layout.length, rng);
            let mut met = 0u64;
            let decoys = candidates
                .by_ref()
                .filter(|locus| !locus.has_site(layout, kind))
                .inspect(|_| met += 1);
            let chosen: Vec<_> = decoys.filter(&mut unseen).take(caps.decoys).collect();
            sample.extend(&chosen, kind, false, met as f64 / candidates.coverage());
        }
        sample
    }

    fn extend(&mut self, loci: &[Locus], kind: SiteKind, truth: bool, population: f64) {
        let candidate = Candidate {
            kind,
            truth,
            weight: (population / loci.len() as f64) as f32,
        };
        let mut window = vec![0; self.windows.window_length()];
        for locus in loci {
            locus.read(&mut window);
            self.push(locus.name(), candidate, &window);
        }
    }

    pub(super) fn new(length: usize) -> Self {
        Self {
            windows: Windows::new(length),
            candidates: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, name: String, candidate: Candidate, window: &[u8]) {
        self.windows.push(name, candidate.truth.into(), window);
        self.candidates.push(candidate);
    }

    /// The number of windows.
    pub fn len(&self) -> usize {
        self.candidates.len()
    }

    /// Whether there are no windows.
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The windows. Here a label is no class, but 1 for a true site and 0 for a false one.
    pub fn windows(&self) -> &Windows {
        &self.windows
    }

    /// What each window is, in the same order.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The share of true sites among the regions' candidates of `kind`, if the sample has any.
    pub fn site_share(&self, kind: SiteKind) -> Option<f64> {
        let of_kind = || {
            self.candidates
                .iter()
                .filter(|candidate| candidate.kind == kind)
        };
        let all: f64 = of_kind().map(|c| f64::from(c.weight)).sum();
        let sites: f64 = of_kind()
            .map(|c| f64::from(c.weight) * f64::from(c.truth))
            .sum();
        (all > 0.0).then(|| sites / all)
    }
}
