//! What a data set is made from.

use std::path::{Path, PathBuf};

use snurp_seqio::{AnnotatedGenome, Regions};

use super::error::Result;
use super::layout::Class;
use super::manifest::{Input, Source};
use super::split::{Part, Split};
use crate::tiles::{whole, without};

/// A genome with its annotation, and the regions of any of the parts.
#[derive(Clone)]
pub struct GenomeSource<'a> {
    pub(super) name: String,
    pub(super) genome: &'a AnnotatedGenome,
    regions: [Option<&'a Regions>; 3],
    files: Vec<PathBuf>,
}

impl<'a> GenomeSource<'a> {
    /// A genome whose windows' names start with `name`.
    pub fn new(name: &str, genome: &'a AnnotatedGenome) -> Self {
        Self {
            name: one_word(name),
            genome,
            regions: [None; 3],
            files: Vec::new(),
        }
    }

    /// Sets the regions of one part. See [`Split`] for what each split makes of them.
    #[must_use]
    pub fn regions(mut self, part: Part, regions: impl Into<Option<&'a Regions>>) -> Self {
        self.regions[part as usize] = regions.into();
        self
    }

    /// Names the files that all this was read from, for the manifest to record with checksums.
    #[must_use]
    pub fn read_from(mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.files.extend(files.into_iter().map(Into::into));
        self
    }

    pub(super) fn has_regions(&self) -> bool {
        self.regions.iter().any(Option::is_some)
    }

    /// Checks the regions against the genome, and gives what the user should know of them.
    pub(super) fn check(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for regions in self.regions.iter().flatten() {
            notes.extend(regions.check(self.genome.genome())?);
        }
        notes.dedup();
        Ok(notes)
    }

    /// The regions that windows are drawn from for a part, or with no part for a random split.
    pub(super) fn regions_for(&self, split: Split, part: Option<Part>) -> Option<Regions> {
        let everything = || whole(self.genome.genome());
        match (split, part) {
            (Split::Random(_), None) if self.has_regions() => Some(self.union(&self.regions)),
            (Split::Random(_), None) => Some(everything()),
            (Split::Regions, Some(part)) => {
                let own = &self.regions[part as usize..][..1];
                let own = match own {
                    [None] if part == Part::Train => everything(),
                    [None] => return None,
                    _ => self.union(own),
                };
                Some(without(
                    &own,
                    &self.union(&self.regions[part as usize + 1..]),
                ))
            }
            _ => None,
        }
    }

    /// All the given regions together, under the genome's own names for its contigs.
    fn union(&self, given: &[Option<&Regions>]) -> Regions {
        let mut union = Vec::new();
        for contig in self.genome.genome().contigs() {
            for spans in given
                .iter()
                .flatten()
                .filter_map(|regions| regions.on(&contig.name))
            {
                union.extend(spans.iter().map(|span| (contig.name.clone(), span)));
            }
        }
        union.into_iter().collect()
    }

    pub(super) fn describe(&self) -> Result<Source> {
        let inputs = self
            .files
            .iter()
            .map(|path| Input::new(path))
            .collect::<Result<_>>()?;
        Ok(Source::Genome {
            name: self.name.clone(),
            inputs,
        })
    }
}

/// A file of windows of one class: FASTA, or one window a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowFile {
    /// Where it is.
    pub path: PathBuf,
    /// The class of all its windows.
    pub class: Class,
    /// The part that all its windows go to, whatever the split.
    pub part: Option<Part>,
}

impl WindowFile {
    /// A file with no fixed part.
    pub fn new(path: impl Into<PathBuf>, class: Class) -> Self {
        Self {
            path: path.into(),
            class,
            part: None,
        }
    }

    /// Fixes the file's part.
    #[must_use]
    pub fn in_part(self, part: Part) -> Self {
        Self {
            part: Some(part),
            ..self
        }
    }

    /// The first field of its windows' names.
    pub(super) fn name(&self) -> String {
        one_word(
            &self
                .path
                .file_name()
                .map_or(self.path.as_path(), Path::new)
                .to_string_lossy(),
        )
    }

    pub(super) fn describe(&self) -> Result<Source> {
        Ok(Source::File {
            input: Input::new(&self.path)?,
            class: self.class,
            part: self.part,
        })
    }
}

fn one_word(name: &str) -> String {
    name.replace(char::is_whitespace, "_")
}
