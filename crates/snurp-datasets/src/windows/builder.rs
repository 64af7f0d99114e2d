//! From sources and a protocol to a data set.

use rand::SeedableRng;
use rand_pcg::Pcg64;
use snurp_seqio::SiteKind;

use super::assembly::Assembly;
use super::dataset::Dataset;
use super::error::{Error, Result};
use super::genomic::GenomicSample;
use super::labelled;
use super::layout::Class;
use super::manifest::{Counts, Manifest};
use super::pool::Draw;
use super::protocol::Protocol;
use super::source::{GenomeSource, WindowFile};
use super::split::{Part, Split};

/// The settings and sources of a data set.
///
/// Every site of the genomes and every window of the files is taken. The genomes then supply
/// other windows until the protocol's mix is reached, so they fill in for what the files lack.
#[derive(Clone)]
#[must_use]
pub struct Builder<'a> {
    protocol: Protocol,
    split: Option<Split>,
    seed: u64,
    max_windows: Option<usize>,
    genomes: Vec<GenomeSource<'a>>,
    files: Vec<WindowFile>,
}

impl Dataset {
    /// Starts a data set of `protocol`.
    pub fn builder<'a>(protocol: Protocol) -> Builder<'a> {
        Builder {
            protocol,
            split: None,
            seed: 0,
            max_windows: None,
            genomes: Vec::new(),
            files: Vec::new(),
        }
    }
}

impl<'a> Builder<'a> {
    /// Adds a genome.
    pub fn genome(mut self, source: GenomeSource<'a>) -> Self {
        self.genomes.push(source);
        self
    }

    /// Adds a labelled window file.
    pub fn file(mut self, file: WindowFile) -> Self {
        self.files.push(file);
        self
    }

    /// Sets the split. The default is by regions if a genome has any; as the files give it if
    /// there are only files with fixed parts; and otherwise random in the protocol's shares.
    pub fn split(mut self, split: impl Into<Option<Split>>) -> Self {
        self.split = split.into();
        self
    }

    /// Sets the seed, which is 0 by default. The same seed and sources give the same bytes.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Caps the three parts' total size, keeping the proportions of the parts and the classes.
    pub fn max_windows(mut self, max_windows: impl Into<Option<usize>>) -> Self {
        self.max_windows = max_windows.into();
        self
    }

    /// Reads the files and draws the windows.
    ///
    /// # Errors
    /// If a file is faulty or does not fit the protocol, the settings contradict each other, or a
    /// class is missing from a part that the split asks for.
    pub fn build(&self) -> Result<Dataset> {
        let split = self.chosen_split()?;
        let classes = self.classes()?;
        let kinds: Vec<_> = classes.iter().filter_map(|class| class.kind()).collect();
        let mut notes = Vec::new();
        for source in &self.genomes {
            notes.extend(source.check()?);
        }
        let (layout, sets) = labelled::read(&self.files, self.protocol, &kinds)?;

        let draw = Draw::new(
            self.protocol,
            layout,
            kinds,
            Pcg64::seed_from_u64(self.seed),
        );
        let mut assembly = Assembly::new(draw, split, &self.genomes);
        assembly.gather(&classes, &self.files, &sets);
        assembly.balance(self.max_windows);
        let [train, valid, test] = assembly.deal();
        let genomic = assembly.genomic_sample([&train, &valid, &test]);

        let counts = Counts {
            train: train.class_counts(classes.len()),
            valid: valid.class_counts(classes.len()),
            test: test.class_counts(classes.len()),
            genomic: genomic.as_ref().map_or(0, GenomicSample::len),
        };
        self.check_counts(&counts, &classes, split, &assembly)?;
        let has_fixed_files =
            split != Split::Files && self.files.iter().any(|file| file.part.is_some());
        let sources = self
            .genomes
            .iter()
            .map(GenomeSource::describe)
            .chain(self.files.iter().map(WindowFile::describe));
        let manifest = Manifest {
            format: Manifest::FORMAT.into(),
            version: Manifest::VERSION,
            protocol: self.protocol,
            layout,
            classes,
            split: format!(
                "{split}{}",
                if has_fixed_files {
                    ", with files in fixed parts"
                } else {
                    ""
                }
            ),
            seed: self.seed,
            max_windows: self.max_windows,
            counts,
            intron_lengths: assembly.intron_lengths(),
            sources: sources.collect::<Result<_>>()?,
            checksums: Default::default(),
            notes: [notes, assembly.notes].concat(),
        };
        let mut dataset = Dataset {
            manifest,
            train,
            valid,
            test,
            genomic,
        };
        dataset.manifest.checksums = dataset.checksums();
        Ok(dataset)
    }

    fn chosen_split(&self) -> Result<Split> {
        let has_regions = self.genomes.iter().any(GenomeSource::has_regions);
        let all_fixed =
            self.genomes.is_empty() && self.files.iter().all(|file| file.part.is_some());
        let refuse = |problem: &str| Err(Error::Settings(problem.into()));
        match self.split {
            _ if self.genomes.is_empty() && self.files.is_empty() => refuse(
                "there is nothing to take windows from; give a genome with its annotation, or labelled window files",
            ),
            Some(Split::Regions) if !has_regions => refuse(
                "a split by regions needs a genome with train, valid or test regions; give some, or split at random",
            ),
            Some(Split::Files) if !all_fixed => refuse(
                "a split as the files give it needs a part for every file, and no genome; give the parts, or choose another split",
            ),
            Some(Split::Random(shares)) => shares.check().map(|()| Split::Random(shares)),
            Some(split) => Ok(split),
            None if has_regions => Ok(Split::Regions),
            None if all_fixed => Ok(Split::Files),
            None => Ok(Split::Random(self.protocol.shares())),
        }
    }

    fn classes(&self) -> Result<Vec<Class>> {
        let kind = match self.protocol {
            Protocol::Dranetsplicer { kind }
            | Protocol::DeepSplicer { kind, .. }
            | Protocol::BilstmGru { kind, .. } => kind,
            Protocol::Files {
                donor_offset,
                acceptor_offset,
                ..
            } => {
                let held = SiteKind::ALL
                    .map(|kind| self.files.iter().any(|file| file.class == kind.into()));
                let named = if held == [false; 2] {
                    [donor_offset.is_some(), acceptor_offset.is_some()]
                } else {
                    held
                };
                match named {
                    [true, false] => Some(SiteKind::Donor),
                    [false, true] => Some(SiteKind::Acceptor),
                    _ => None,
                }
            }
        };
        let classes = Class::list(kind);
        match self
            .files
            .iter()
            .find(|file| !classes.contains(&file.class))
        {
            Some(file) => Err(Error::Class {
                path: file.path.clone(),
                class: file.class,
            }),
            None => Ok(classes),
        }
    }

    /// Every part that was asked for must have every class.
    fn check_counts(
        &self,
        counts: &Counts,
        classes: &[Class],
        split: Split,
        assembly: &Assembly,
    ) -> Result<()> {
        let mut missing = Vec::new();
        for (index, &class) in classes.iter().enumerate() {
            let lacks = |part: &Part| counts.of(*part)[index] == 0;
            if Part::ALL.iter().all(lacks) && !assembly.was_capped {
                return Err(Error::EmptyClass { class });
            }
            let asked = |part: &Part| {
                assembly.draws_for(*part) || self.files.iter().any(|file| file.part == Some(*part))
            };
            missing.extend(
                Part::ALL
                    .into_iter()
                    .filter(asked)
                    .filter(lacks)
                    .map(|part| (part, class)),
            );
        }
        let remedy = match split {
            _ if assembly.was_capped => "raise the cap on the number of windows",
            Split::Random(_) => "add data, or give that part a larger share",
            Split::Regions => {
                "give it regions that hold spliced genes and lie outside the other parts' regions"
            }
            Split::Files => {
                "give it a file of that class, whose windows are not copies of another part's"
            }
        };
        missing.first().map_or(Ok(()), |&(part, class)| {
            Err(Error::EmptyPart {
                part,
                class,
                remedy,
            })
        })
    }
}
