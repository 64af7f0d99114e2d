//! The windows bound for one part, or for a random split, and how they are drawn.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use snurp_seqio::{Regions, SiteKind};

use super::collection::{Windows, fingerprint};
use super::genomic::Caps;
use super::layout::{Layout, canonical_pair};
use super::protocol::{Protocol, Stratum};
use super::source::GenomeSource;
use super::split::Part;
use super::territory::{Locus, Territory, Zone};

/// Where a window's bases are. They are copied only once it is known to be kept.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Genome(Locus<'a>),
    File(&'a Windows, usize),
}

impl Origin<'_> {
    pub fn read(&self, window: &mut [u8]) {
        match *self {
            Self::Genome(locus) => locus.read(window),
            Self::File(windows, index) => window.copy_from_slice(windows.window(index)),
        }
    }

    pub fn name(&self) -> String {
        match *self {
            Self::Genome(locus) => locus.name(),
            Self::File(windows, index) => windows.names()[index].clone(),
        }
    }
}

/// What all pools share: the recipe, the generator, and the windows taken so far.
pub(super) struct Draw {
    pub protocol: Protocol,
    pub layout: Layout,
    pub kinds: Vec<SiteKind>,
    pub rng: Pcg64,
    /// The sites and file windows left out as copies of others.
    pub duplicates: usize,
    owners: HashMap<u64, Option<Part>>,
    window: Vec<u8>,
}

impl Draw {
    pub fn new(protocol: Protocol, layout: Layout, kinds: Vec<SiteKind>, rng: Pcg64) -> Self {
        Self {
            protocol,
            layout,
            kinds,
            rng,
            duplicates: 0,
            owners: HashMap::new(),
            window: vec![0; layout.length],
        }
    }

    /// Takes a window for the pool of `part`, unless its like is taken. With `repeats`, only one
    /// that another pool has taken stands in the way.
    fn claim(&mut self, origin: Origin, part: Option<Part>, repeats: bool) -> bool {
        origin.read(&mut self.window);
        match self.owners.entry(fingerprint(&self.window)) {
            Entry::Occupied(owner) => repeats && *owner.get() == part,
            Entry::Vacant(free) => *free.insert(part) == part,
        }
    }

    fn is_site(&self, locus: &Locus) -> bool {
        SiteKind::ALL
            .into_iter()
            .any(|kind| match self.protocol.searches_text() {
                true => canonical_pair(kind).contains(&locus.pair_at(self.layout.offset(kind))),
                false => locus.has_site(self.layout, kind),
            })
    }
}

/// One genome's share of a pool.
pub(super) struct Ground<'a> {
    pub source: &'a GenomeSource<'a>,
    pub regions: Regions,
    zones: Vec<(Zone, Territory<'a>)>,
    /// Random windows come from each genome in proportion to this, its number of sites, so that
    /// the species of a window says nothing about its class.
    weight: f64,
}

impl<'a> Ground<'a> {
    pub fn new(source: &'a GenomeSource<'a>, regions: Regions, draw: &Draw) -> Self {
        let strata = draw.protocol.decoys(draw.layout, &draw.kinds);
        let mut zones = vec![draw.protocol.site_zone()];
        zones.extend(strata.iter().map(|stratum| stratum.zone));
        zones.dedup();
        let survey = |zone| {
            let mut territory = Territory::default();
            territory.add(
                &source.name,
                source.genome,
                &regions,
                draw.protocol.strands(),
                zone,
            );
            (zone, territory)
        };
        let zones: Vec<_> = zones.into_iter().map(survey).collect();
        let sites: usize = draw
            .kinds
            .iter()
            .map(|&kind| zones[0].1.sites(draw.layout, kind).count())
            .sum();
        let weight = if draw.protocol.searches_text() {
            zones[0].1.size() as f64
        } else {
            sites as f64
        };
        Self {
            source,
            regions,
            zones,
            weight: weight.max(1.0),
        }
    }

    /// Where sites are taken from.
    pub fn territory(&self) -> &Territory<'a> {
        &self.zones[0].1
    }
}

/// Windows by class, in the data set's order of classes.
pub(super) struct Pool<'a> {
    /// `None` for windows that are split at random.
    pub part: Option<Part>,
    pub grounds: Vec<Ground<'a>>,
    pub classes: Vec<Vec<Origin<'a>>>,
}

impl<'a> Pool<'a> {
    pub fn new(part: Option<Part>, grounds: Vec<Ground<'a>>, draw: &Draw) -> Self {
        Self {
            part,
            grounds,
            classes: vec![Vec::new(); draw.kinds.len() + 1],
        }
    }

    /// Adds given windows to a class, less duplicates.
    pub fn add(
        &mut self,
        class: usize,
        origins: impl Iterator<Item = Origin<'a>>,
        repeats: bool,
        draw: &mut Draw,
    ) {
        for origin in origins {
            if draw.claim(origin, self.part, repeats) {
                self.classes[class].push(origin);
            } else {
                draw.duplicates += 1;
            }
        }
    }

    /// Adds the genomes' annotated sites to a class.
    pub fn add_sites(&mut self, class: usize, draw: &mut Draw) {
        let (layout, kind) = (draw.layout, draw.kinds[class]);
        let sites: Vec<_> = self
            .grounds
            .iter()
            .flat_map(|ground| ground.territory().sites(layout, kind))
            .collect();
        self.add(class, sites.into_iter().map(Origin::Genome), false, draw);
    }

    /// Fills a class up to `count` with random windows in the mix of `strata`. Where one stratum
    /// runs out the others make up for it. The last class gets no sites.
    pub fn fill(&mut self, class: usize, count: usize, strata: &[Stratum], draw: &mut Draw) {
        let mut streams = Vec::new();
        for ground in &self.grounds {
            for stratum in strata {
                for (_, territory) in ground
                    .zones
                    .iter()
                    .filter(|(zone, _)| *zone == stratum.zone)
                {
                    let loci = territory.shuffled(
                        stratum.pairs,
                        stratum.offset,
                        draw.layout.length,
                        &mut draw.rng,
                    );
                    let interval = 1.0 / (ground.weight * stratum.share);
                    streams.push((interval / 2.0, interval, loci));
                }
            }
        }
        let is_other = class == draw.kinds.len();
        while self.classes[class].len() < count {
            // Each stream falls due at even intervals, so every stopping point has the right mix.
            let Some(due) =
                (0..streams.len()).min_by(|&a, &b| streams[a].0.total_cmp(&streams[b].0))
            else {
                break;
            };
            let (time, interval, loci) = &mut streams[due];
            *time += *interval;
            let fits = |locus: &Locus| {
                !(is_other && draw.is_site(locus))
                    && draw.claim(Origin::Genome(*locus), self.part, false)
            };
            match loci.find(fits) {
                Some(locus) => self.classes[class].push(Origin::Genome(locus)),
                None => drop(streams.remove(due)),
            }
        }
    }

    pub fn shuffle(&mut self, rng: &mut Pcg64) {
        self.classes.iter_mut().for_each(|class| class.shuffle(rng));
    }

    /// Drops a tenth of each shuffled class of genomic sites, so that some remain unseen for the
    /// genomic sample, and says how many.
    pub fn hold_back(&mut self) -> usize {
        let in_genome = |origin: &Origin| matches!(origin, Origin::Genome(_));
        let hold = |class: &mut Vec<Origin>| {
            let held = (class.iter().filter(|origin| in_genome(origin)).count() / 10)
                .min(Caps::default().sites);
            class
                .extract_if(.., |origin| in_genome(origin))
                .take(held)
                .count()
        };
        self.classes.iter_mut().map(hold).sum()
    }

    /// How many windows of each class the protocol asks for, given those at hand.
    pub fn quotas(&self, draw: &Draw) -> Vec<usize> {
        let mut quotas: Vec<usize> = self.classes.iter().map(Vec::len).collect();
        if let Some((others, sites)) = quotas.split_last_mut().filter(|_| !self.grounds.is_empty())
        {
            if draw.protocol.has_equal_classes() {
                sites.fill(sites.iter().copied().min().unwrap_or(0));
            }
            *others = draw
                .protocol
                .others_for(sites.iter().sum(), sites.len())
                .max(*others);
        }
        quotas
    }
}
