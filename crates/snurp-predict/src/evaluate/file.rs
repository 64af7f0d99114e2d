//! Taking any tool's calls from a file.

use std::path::Path;

use snurp_seqio::{SiteKind, alias_note};

use super::Evaluator;
use crate::{Error, Result};

impl Evaluator<'_> {
    /// Adds a BED file of any tool's calls. Returns whether it has each kind, by
    /// [`SiteKind::index`], and notes for a user, a line each.
    pub fn add_file(&mut self, calls: &Path) -> Result<([bool; 2], Vec<String>)> {
        let (genome, mut called, mut skipped, mut stranger) =
            (self.genome.genome(), [false; 2], 0u64, None);
        let mut alias = None;
        for record in snurp_seqio::read_calls(calls)? {
            let (name, call) = record?;
            match genome
                .find(&name)
                .filter(|&contig| call.site.edge().end <= genome.contigs()[contig].sequence.len())
            {
                Some(contig) => {
                    let own = &genome.contigs()[contig].name;
                    alias =
                        alias.or_else(|| (*own != name).then(|| alias_note("calls", &name, own)));
                    called[call.site.kind.index()] = true;
                    self.add(contig, &[call]);
                }
                None => (skipped, stranger) = (skipped + 1, stranger.or(Some(name))),
            }
        }
        let (file, stranger) = (calls.display(), stranger.unwrap_or_default());
        if called == [false; 2] {
            let known = genome.contigs().first().map_or("", |contig| &contig.name);
            let cause = format!(
                "no call lies on the genome: the first is on {stranger:?}, and the genome starts with {known:?}"
            );
            return Err(Error::Request(format!(
                "{file}: {cause}; use files of one assembly"
            )));
        }
        let mut notes = Vec::from_iter(alias);
        if skipped > 0 {
            notes.push(format!(
                "{file}: {skipped} calls skipped (not on the genome, such as one on {stranger:?})"
            ));
        }
        let absent = SiteKind::ALL
            .into_iter()
            .filter(|kind| !called[kind.index()]);
        notes.extend(
            absent.map(|kind| {
                format!("{file}: there is no {kind} call, so {kind}s are not measured")
            }),
        );
        Ok((called, notes))
    }
}
