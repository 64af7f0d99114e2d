//! What became of a VCF's records, and whether they are of this genome at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use snurp_seqio::{Reference, alias_note, vcf};

use super::Skip;
use crate::{Error, Result};

/// Counts of records. Displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Records written.
    pub records: u64,
    /// Those with a score for at least one allele.
    pub scored: u64,
    /// Those with an allele that was skipped, by reason.
    pub skipped: BTreeMap<Skip, u64>,
    /// Those whose REF was compared with the genome.
    compared: u64,
    /// The first few contigs that the genome lacks.
    unknown: BTreeSet<String>,
    /// The first contig that matched under another name, and that name.
    alias: Option<[String; 2]>,
    /// The first record whose REF differs.
    mismatch: Option<String>,
}

impl Summary {
    pub(super) fn add(
        &mut self,
        record: &vcf::Record,
        is_scored: bool,
        skips: &BTreeSet<Skip>,
        genome: &Reference,
    ) {
        self.records += 1;
        self.scored += u64::from(is_scored);
        skips
            .iter()
            .for_each(|&skip| *self.skipped.entry(skip).or_default() += 1);
        self.compared +=
            u64::from(is_scored || skips.iter().any(|&skip| skip > Skip::UnknownContig));
        let name = record.contig();
        match genome.find(&name).map(|contig| genome.contig(contig).0) {
            None if self.unknown.len() < 100 => _ = self.unknown.insert(name.to_string()),
            Some(own) if own != name => {
                _ = self
                    .alias
                    .get_or_insert_with(|| [name.to_string(), own.into()])
            }
            _ => {}
        }
        if skips.contains(&Skip::RefMismatch) {
            self.mismatch.get_or_insert_with(|| {
                format!(
                    "{name:?} at {}",
                    record.start().map_or(0, |start| start + 1)
                )
            });
        }
    }

    fn count(&self, skip: Skip) -> u64 {
        self.skipped.get(&skip).copied().unwrap_or(0)
    }

    /// Fails if at least `fewest` REFs were compared, and most differ from the genome.
    pub(super) fn check_bases(&self, fewest: u64) -> Result<()> {
        match (self.count(Skip::RefMismatch), &self.mismatch) {
            (differing, Some(first))
                if self.compared >= fewest && 2 * differing > self.compared =>
            {
                Err(Error::Request(format!(
                    "REF differs from the genome in {differing} of {} records, first on {first}; is the VCF of another assembly?",
                    self.compared
                )))
            }
            _ => Ok(()),
        }
    }

    /// Fails if the genome had none of the contigs.
    pub(super) fn check_names(&self, genome: &Reference) -> Result<()> {
        if self.compared == 0 && self.count(Skip::UnknownContig) > 0 {
            return Err(genome
                .nothing_matches("VCF", self.unknown.iter().map(String::as_str))
                .into());
        }
        Ok(())
    }

    /// Things that a user should know, a line each.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.alias
            .iter()
            .map(|[theirs, own]| alias_note("VCF", theirs, own))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} records scored", self.scored, self.records)?;
        let reasons: Vec<_> = self
            .skipped
            .iter()
            .map(|(skip, count)| format!("{count} {skip}"))
            .collect();
        if reasons.is_empty() {
            Ok(())
        } else {
            write!(f, "; skipped: {}", reasons.join(", "))
        }
    }
}
