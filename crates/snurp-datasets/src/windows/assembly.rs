//! The steps that turn sources into parts: gather, balance, deal, and sample what is left.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use snurp_seqio::Strand;

use super::collection::{Windows, fingerprint};
use super::genomic::{Caps, GenomicSample};
use super::layout::Class;
use super::pool::{Draw, Ground, Origin, Pool};
use super::protocol::{Protocol, Stratum};
use super::source::{GenomeSource, WindowFile};
use super::split::{Part, Split};
use super::territory::{Territory, Zone};
use crate::tiles::{intron_lengths, percentile_range};

/// The pools in the order that they claim windows: of two copies, the test part keeps its own.
const POOLS: [Option<Part>; 4] = [Some(Part::Test), Some(Part::Valid), Some(Part::Train), None];

/// A data set in the making.
pub(super) struct Assembly<'a> {
    draw: Draw,
    split: Split,
    pools: [Pool<'a>; 4],
    pub was_capped: bool,
    pub notes: Vec<String>,
}

impl<'a> Assembly<'a> {
    pub fn new(draw: Draw, split: Split, genomes: &'a [GenomeSource<'a>]) -> Self {
        let pools = POOLS.map(|part| {
            let ground = |source: &'a GenomeSource| {
                Some(Ground::new(source, source.regions_for(split, part)?, &draw))
            };
            Pool::new(part, genomes.iter().filter_map(ground).collect(), &draw)
        });
        Self {
            draw,
            split,
            pools,
            was_capped: false,
            notes: Vec::new(),
        }
    }

    /// Whether the split's shares or regions ask for `part`.
    pub fn draws_for(&self, part: Part) -> bool {
        match self.split {
            Split::Random(shares) => shares.of(part) > 0,
            _ => self.grounds(&[Some(part)]).next().is_some(),
        }
    }

    fn grounds(&self, parts: &[Option<Part>]) -> impl Iterator<Item = &Ground<'a>> {
        self.pools
            .iter()
            .filter(|pool| parts.contains(&pool.part))
            .flat_map(|pool| &pool.grounds)
    }

    /// Takes the files' windows and the genomes' sites.
    pub fn gather(&mut self, classes: &[Class], files: &[WindowFile], sets: &'a [Windows]) {
        let size = |pool: &Pool| {
            pool.grounds
                .iter()
                .map(|ground| ground.territory().size())
                .sum::<u64>()
        };
        let total = self.pools.iter().map(size).sum::<u64>().max(1);
        let unfixed = (self.split == Split::Regions).then_some(Part::Train);
        let draw = &mut self.draw;
        for pool in &mut self.pools {
            for (index, &class) in classes.iter().enumerate() {
                for (file, windows) in files.iter().zip(sets) {
                    if file.class == class && file.part.or(unfixed) == pool.part {
                        let origins =
                            (0..windows.len()).map(|window| Origin::File(windows, window));
                        pool.add(index, origins, file.part.is_some(), draw);
                    }
                }
                match class.kind() {
                    Some(kind) if draw.protocol.searches_text() => {
                        let count =
                            (Protocol::TEXT_SEARCH_WINDOWS as u64 * size(pool) / total) as usize;
                        let stratum =
                            Stratum::canonical(draw.protocol.site_zone(), draw.layout, kind);
                        pool.fill(index, count, &[stratum], draw);
                    }
                    Some(_) => pool.add_sites(index, draw),
                    None => {}
                }
            }
            pool.shuffle(&mut draw.rng);
        }
        if draw.duplicates > 0 {
            self.notes
                .push(format!("duplicate windows left out: {}", draw.duplicates));
        }
    }

    /// Brings each pool to the protocol's mix of classes, and all of them under the cap.
    pub fn balance(&mut self, max_windows: Option<usize>) {
        if self.draws_for(Part::Train)
            && !self.draws_for(Part::Valid)
            && !self.draw.protocol.searches_text()
        {
            let held: usize = self
                .pools
                .iter_mut()
                .filter(|pool| pool.part != Some(Part::Test))
                .map(Pool::hold_back)
                .sum();
            if held > 0 {
                self.notes.push(format!(
                    "sites kept out of every part, to fit a threshold on: {held}"
                ));
            }
        }

        let mut quotas = self.pools.each_ref().map(|pool| pool.quotas(&self.draw));
        let total: usize = quotas.iter().flatten().sum();
        if let Some(cap) = max_windows.filter(|&cap| cap < total) {
            quotas
                .iter_mut()
                .flatten()
                .for_each(|quota| *quota = (*quota as u64 * cap as u64 / total as u64) as usize);
            self.was_capped = true;
            self.notes
                .push(format!("capped at {cap} of {total} windows"));
        }

        let draw = &mut self.draw;
        let (other, strata) = (
            draw.kinds.len(),
            draw.protocol.decoys(draw.layout, &draw.kinds),
        );
        let mut shortfall = 0;
        for (pool, quotas) in self.pools.iter_mut().zip(quotas) {
            pool.classes
                .iter_mut()
                .zip(&quotas)
                .for_each(|(class, &quota)| class.truncate(quota));
            pool.fill(other, quotas[other], &strata, draw);
            pool.shuffle(&mut draw.rng);
            shortfall += quotas[other] - pool.classes[other].len();
        }
        if shortfall > 0 {
            self.notes.push(format!(
                "the genome ran out of other windows, {shortfall} short of the protocol's mix"
            ));
        }
    }

    /// Copies the windows into their parts, in the order of [`Part::ALL`].
    pub fn deal(&mut self) -> [Windows; 3] {
        let mut parts: [Vec<(usize, &Origin)>; 3] = Default::default();
        for pool in &self.pools {
            for (label, origins) in pool.classes.iter().enumerate() {
                for (index, origin) in origins.iter().enumerate() {
                    let part = match (pool.part, self.split) {
                        (None, Split::Random(shares)) => shares.part_at(index, origins.len()),
                        (part, _) => part.unwrap_or(Part::Train),
                    };
                    parts[part as usize].push((label, origin));
                }
            }
        }
        let mut window = vec![0; self.draw.layout.length];
        parts.map(|mut members| {
            members.shuffle(&mut self.draw.rng);
            let mut windows = Windows::new(window.len());
            for (label, origin) in members {
                origin.read(&mut window);
                windows.push(origin.name(), label as u8, &window);
            }
            windows
        })
    }

    /// Samples the validation regions or, without any, what training and test windows have left
    /// of the sequence that training draws on.
    pub fn genomic_sample(&mut self, [train, valid, test]: [&Windows; 3]) -> Option<GenomicSample> {
        let by_regions = self.split == Split::Regions && self.draws_for(Part::Valid);
        let parts: &[_] = if by_regions {
            &[Some(Part::Valid)]
        } else {
            &[Some(Part::Train), None]
        };
        self.grounds(parts).next()?;
        let mut territory = Territory::default();
        for Ground {
            source, regions, ..
        } in self.grounds(parts)
        {
            territory.add(
                &source.name,
                source.genome,
                regions,
                &Strand::BOTH,
                Zone::Anywhere,
            );
        }

        let seen: HashSet<u64> = train.iter().chain(test.iter()).map(fingerprint).collect();
        let full = Caps::default();
        let decoys = (train.len() + valid.len() + test.len()).clamp(full.decoys / 4, full.decoys);
        let caps = Caps {
            sites: full.sites * decoys / full.decoys,
            decoys,
        };
        let Draw {
            layout, kinds, rng, ..
        } = &mut self.draw;
        let sample = GenomicSample::draw_unseen(&territory, *layout, kinds, caps, &seen, rng);
        if kinds.iter().all(|&kind| {
            sample
                .site_share(kind)
                .is_some_and(|share| 0.0 < share && share < 1.0)
        }) {
            return Some(sample);
        }
        self.notes.push(
            "too few sites are left outside training and testing to fit a threshold for scans"
                .into(),
        );
        None
    }

    /// The range of intron lengths where training windows come from.
    pub fn intron_lengths(&self) -> Option<(u64, u64)> {
        let grounds = self.grounds(&[Some(Part::Train), None]);
        let lengths: Vec<_> = grounds
            .flat_map(|ground| intron_lengths(ground.source.genome, &ground.regions))
            .collect();
        percentile_range(&lengths)
    }
}
