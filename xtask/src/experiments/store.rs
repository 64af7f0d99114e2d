//! The data of the experiments: where each file is, its checksum, and the genomes and data sets
//! read from them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use sha2::{Digest, Sha256};
use snurp::datasets::tiles::{whole, without};
use snurp::datasets::windows::{Dataset, GenomeSource, Part, Shares, Split, WindowFile};
use snurp::seqio::{AnnotatedGenome, Interval, Regions};

use super::cell::WindowSet;
use super::plan::{Plan, named};
use crate::ncbi::Assembly;

/// The SHA-256 of each file, by a name that is the same on every machine.
pub type Checksums = BTreeMap<String, String>;

/// A short name for a value, that changes with it.
pub fn key(value: &impl Serialize) -> Result<String> {
    Ok(format!("{:x}", Sha256::digest(serde_json::to_vec(value)?))[..20].into())
}

/// Opens the file that processes lock before they work on `path`.
pub fn lock_file(path: &Path) -> Result<File> {
    let path = path.with_added_extension("lock");
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| File::create(&path))
        .with_context(|| path.display().to_string())
}

/// A genome's files: those of its assembly, or of its stand-in.
pub struct GenomeFiles {
    /// The accession, or the stand-in's folder.
    pub origin: String,
    pub fasta: PathBuf,
    pub annotation: PathBuf,
    /// The BED file of the regions asked for. An assembly has none.
    pub regions: Option<PathBuf>,
    part: Part,
}

/// All that a data set is built from.
pub struct Inputs {
    genome: Option<GenomeFiles>,
    windows: Vec<WindowFile>,
    /// The accessions and folders that they come from.
    pub origins: Vec<String>,
    pub checksums: Checksums,
}

pub struct Store<'a> {
    pub plan: &'a Plan,
    pub data: Option<&'a Path>,
    checksums: RefCell<HashMap<PathBuf, String>>,
    genomes: RefCell<HashMap<String, Rc<AnnotatedGenome>>>,
}

impl<'a> Store<'a> {
    pub fn new(plan: &'a Plan, data: Option<&'a Path>) -> Result<Self> {
        ensure!(
            data.is_some() || plan.profile.assemblies,
            "no data folder; give --data DIR or set SNURP_DATA"
        );
        Ok(Self {
            plan,
            data,
            checksums: RefCell::default(),
            genomes: RefCell::default(),
        })
    }

    pub fn checksum(&self, path: &Path) -> Result<String> {
        if let Some(known) = self.checksums.borrow().get(path) {
            return Ok(known.clone());
        }
        let checksum = snurp::seqio::checksum(path)?;
        self.checksums
            .borrow_mut()
            .insert(path.into(), checksum.clone());
        Ok(checksum)
    }

    /// `None` if there is no data for these regions of the genome.
    pub fn locate(&self, genome: &str, part: Part) -> Result<Option<GenomeFiles>> {
        let accession = named(&self.plan.genomes, "genome", genome)?
            .accession
            .as_deref();
        if let Some(accession) = accession.filter(|_| self.plan.profile.assemblies)
            && let Some([fasta, annotation]) = Assembly::new(accession, &self.plan.work)?.cached()
        {
            return Ok(Some(GenomeFiles {
                origin: accession.into(),
                fasta,
                annotation,
                regions: None,
                part,
            }));
        }
        Ok(self
            .data
            .zip(self.plan.stand_in(genome, part))
            .map(|(data, origin)| {
                let folder = data.join(origin);
                GenomeFiles {
                    origin: origin.into(),
                    fasta: folder.join("genome.fa.gz"),
                    annotation: folder.join("genes.bed.gz"),
                    regions: Some(folder.join(format!("{part}.bed"))),
                    part,
                }
            }))
    }

    pub fn genome_checksums(&self, files: &GenomeFiles) -> Result<Checksums> {
        let paths = [&files.fasta, &files.annotation]
            .into_iter()
            .chain(&files.regions);
        let entry = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().display();
            Ok((format!("{}/{name}", files.origin), self.checksum(path)?))
        };
        paths.map(entry).collect()
    }

    /// The genome and its regions. An assembly's test regions are the last tenth of its longest
    /// contig, and its validation regions the twentieth before that.
    pub fn read(&self, files: &GenomeFiles) -> Result<(Rc<AnnotatedGenome>, Regions)> {
        let known = self.genomes.borrow().get(&files.origin).cloned();
        let genome = match known {
            Some(genome) => genome,
            None => Rc::new(AnnotatedGenome::read(&files.fasta, &files.annotation)?),
        };
        self.genomes
            .borrow_mut()
            .insert(files.origin.clone(), genome.clone());
        if let Some(path) = &files.regions {
            return Ok((genome, Regions::read(path)?));
        }
        let longest = genome
            .genome()
            .contigs()
            .iter()
            .max_by_key(|contig| contig.sequence.len());
        let longest = longest.with_context(|| format!("{} has no contig", files.origin))?;
        let percents = |from: u64, to: u64| {
            let [start, end] = [from, to].map(|percent| longest.sequence.len() * percent / 100);
            Regions::from_iter([(longest.name.clone(), Interval::new(start, end))])
        };
        let regions = match files.part {
            Part::Train => without(&whole(genome.genome()), &percents(85, 100)),
            Part::Valid => percents(85, 90),
            Part::Test => percents(90, 100),
        };
        Ok((genome, regions))
    }

    /// `None` if there is no data for it.
    pub fn inputs(&self, set: &WindowSet) -> Result<Option<Inputs>> {
        let genome = match set
            .genome
            .as_deref()
            .map(|name| self.locate(name, set.regions))
            .transpose()?
        {
            Some(None) => return Ok(None),
            located => located.flatten(),
        };
        let mut inputs = Inputs {
            origins: genome.iter().map(|files| files.origin.clone()).collect(),
            checksums: genome
                .as_ref()
                .map_or(Ok(Checksums::new()), |files| self.genome_checksums(files))?,
            windows: Vec::new(),
            genome,
        };
        if inputs
            .genome
            .as_ref()
            .is_some_and(|files| files.regions.is_none())
        {
            return Ok(Some(inputs));
        }
        let Some(data) = self.data else {
            return Ok(None);
        };
        for (&class, name) in &set.files {
            let part = Some(set.regions).filter(|&part| part == Part::Test);
            let file = WindowFile {
                path: data.join(name),
                class,
                part,
            };
            inputs
                .checksums
                .insert(name.clone(), self.checksum(&file.path)?);
            inputs.origins.push(
                name.rsplit_once('/')
                    .map_or(&name[..], |(folder, _)| folder)
                    .into(),
            );
            inputs.windows.push(file);
        }
        inputs.origins.dedup();
        Ok(Some(inputs))
    }

    /// The data set and its folder, in which it is built if it is not there yet.
    pub fn dataset(&self, set: &WindowSet, inputs: &Inputs) -> Result<(Dataset, PathBuf)> {
        let folder = self
            .plan
            .work
            .join("datasets")
            .join(key(&(set, &inputs.checksums))?);
        let lock = lock_file(&folder)?;
        lock.lock()?;
        if folder.exists() {
            return Ok((Dataset::load(&folder)?, folder));
        }
        let read = inputs
            .genome
            .as_ref()
            .map(|files| self.read(files))
            .transpose()?;
        let mut builder = Dataset::builder(set.protocol)
            .seed(set.seed)
            .max_windows(set.max_windows);
        if let Some((name, (genome, regions))) = set.genome.as_ref().zip(read.as_ref()) {
            let shares = if set.regions == Part::Test {
                Shares::new(0, 0, 100)
            } else {
                set.protocol.shares()
            };
            builder = builder
                .genome(GenomeSource::new(name, genome).regions(set.regions, regions))
                .split(Split::Random(shares));
        }
        let dataset = inputs
            .windows
            .iter()
            .cloned()
            .fold(builder, |builder, file| builder.file(file))
            .build()?;
        dataset.save(&folder)?;
        Ok((dataset, folder))
    }
}
