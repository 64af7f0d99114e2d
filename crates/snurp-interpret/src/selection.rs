//! Choosing what to explain: a scan's best calls, named sites, or a data set's test windows.

use std::str::FromStr;

use snurp_datasets::windows::Dataset;
use snurp_predict::ScanOptions;
use snurp_seqio::{Contig, FastaReader, Interval, Reference, Site, SiteKind, Strand};

use crate::{Error, Explainer, Result, Subjects};

/// A site as a user names it: `CONTIG:POS:STRAND:KIND`. `POS` is 1-based, and is either base of
/// the intron's edge dinucleotide or a base next to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    contig: String,
    position: u64,
    strand: Strand,
    kind: SiteKind,
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut fields = text.rsplitn(4, ':');
        let mut parse = || {
            let (kind, strand) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            let position = fields
                .next()?
                .replace(',', "")
                .parse()
                .ok()
                .filter(|&position| position > 0)?;
            Some(Self {
                contig: fields.next()?.into(),
                position,
                strand,
                kind,
            })
        };
        parse().ok_or_else(|| {
            Error::Request(
                "give CONTIG:POS:STRAND:KIND, with POS from 1, such as chr1:3914:+:donor".into(),
            )
        })
    }
}

impl Place {
    /// The candidate at the place; failing that, for a model that can score anything, the
    /// dinucleotide that starts there.
    fn locate(&self, contig: &Contig, scores_anything: bool) -> Result<Site> {
        let (
            length,
            Self {
                position,
                strand,
                kind,
                ..
            },
        ) = (contig.sequence.len(), self);
        let at = |shift: i64| {
            let start = position
                .checked_add_signed(shift - 1)
                .filter(|&start| start < length.saturating_sub(1))?;
            Some(Site::from_edge_start(start, *strand, *kind))
        };
        let shifts = if *strand == Strand::Forward {
            [0, -1, 1, -2]
        } else {
            [-1, 0, -2, 1]
        };
        let is_candidate = |site: &Site| {
            matches!(
                (kind, &contig.sequence.edge_bases(*site)),
                (SiteKind::Donor, b"GT" | b"GC") | (SiteKind::Acceptor, b"AG")
            )
        };
        let found = shifts
            .into_iter()
            .filter_map(at)
            .find(is_candidate)
            .or(at(shifts[0]).filter(|_| scores_anything));
        found.ok_or_else(|| {
            let wanted = if *kind == SiteKind::Donor { "GT or GC" } else { "AG" };
            Error::Request(format!("{} has {length} bases, and no {wanted} at {position} on {strand}; take a site from `snurp scan`", contig.name))
        })
    }
}

impl Explainer {
    /// No subjects yet, for each kind that the models score.
    fn empty(&self) -> Result<Vec<Subjects>> {
        let scored = SiteKind::ALL
            .into_iter()
            .filter(|&kind| self.scanner().threshold(kind).is_some());
        scored
            .map(|kind| Ok(Subjects::new(kind, self.extent(kind)?)))
            .collect()
    }

    /// A scan's `count` most probable calls, best first, for each kind that the models score.
    /// The count is over both kinds, and among equals the earlier call wins.
    pub fn best_calls(&self, fasta: FastaReader, count: usize) -> Result<Vec<Subjects>> {
        let (mut groups, mut best) = (self.empty()?, Vec::new());
        self.scanner()
            .scan_fasta(fasta, &ScanOptions::default(), |found| {
                for call in found.calls {
                    let rank = best
                        .partition_point(|&(probability, _, _)| probability >= call.probability);
                    if let Some(group) = groups
                        .iter()
                        .position(|group| group.kind == call.site.kind)
                        .filter(|_| rank < count)
                    {
                        best.insert(
                            rank,
                            (
                                call.probability,
                                group,
                                groups[group].extent.cut(found.contig, call.site),
                            ),
                        );
                        best.truncate(count);
                    }
                }
                Ok(())
            })?;
        best.into_iter()
            .for_each(|(_, group, subject)| groups[group].all.push(subject));
        Ok(groups)
    }

    /// The sites at some places, for each kind that has any.
    pub fn places(&self, genome: &Reference, places: &[Place]) -> Result<Vec<Subjects>> {
        let mut groups = self.empty()?;
        for place in places {
            let number = genome
                .find(&place.contig)
                .ok_or_else(|| genome.nothing_matches("site", [&*place.contig].into_iter()))?;
            let extent = self.extent(place.kind)?;
            // The site may lie a few bases from the position.
            let reach = (extent.length + extent.context + 4) as u64;
            let contig = &genome.around(
                number,
                Interval::new(
                    place.position.saturating_sub(reach),
                    place.position.saturating_add(reach),
                ),
            )?;
            let site = place.locate(contig, extent.context == 0)?;
            groups
                .iter_mut()
                .filter(|group| group.kind == place.kind)
                .for_each(|group| group.push_site(contig, site));
        }
        groups.retain(|group| !group.is_empty());
        Ok(groups)
    }

    /// A data set's first `count` test windows, as in the paper: for each kind, its sites and the
    /// windows that hold none.
    pub fn test_windows(&self, dataset: &Dataset, count: usize) -> Result<Vec<Subjects>> {
        let (manifest, windows, mut groups) = (&dataset.manifest, &dataset.test, self.empty()?);
        if windows.is_empty() {
            return Err(Error::Request(format!(
                "the data set has no test windows (its split is {})",
                manifest.split
            )));
        }
        groups.retain(|group| manifest.kinds().contains(&group.kind));
        let fits = |group: &Subjects| {
            group.extent.context > 0
                || (group.extent.length, group.extent.offset)
                    == (manifest.layout.length, manifest.layout.offset(group.kind))
        };
        if groups.is_empty() || !groups.iter().all(fits) {
            return Err(Error::Request("the model reads other windows than the data set has; build one by the model's own protocol and --kind".into()));
        }
        for ((name, window), &label) in windows
            .names()
            .iter()
            .zip(windows.iter())
            .zip(windows.labels())
            .take(count)
        {
            let kind = manifest.classes[usize::from(label)].kind();
            for group in groups
                .iter_mut()
                .filter(|group| kind.is_none_or(|kind| kind == group.kind))
            {
                group.push_window(
                    name,
                    window,
                    manifest.layout.offset(group.kind),
                    kind.is_some(),
                );
            }
        }
        Ok(groups)
    }
}
