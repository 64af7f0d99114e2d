//! One annotated genome to learn from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use snurp_datasets::tiles::{self, TileOptions, TileSource};
use snurp_models::DataFile;
use snurp_predict::Evaluator;
use snurp_seqio::{AnnotatedGenome, Regions};

use crate::{Error, Result};

/// A source's files and settings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceFiles {
    /// Its name in reports; by default the genome's file name.
    pub name: Option<String>,
    /// FASTA.
    pub genome: PathBuf,
    /// GFF3, GTF or BED12.
    pub annotation: PathBuf,
    /// BED of the regions to train on; by default everything. Validation regions never are.
    pub train: Option<PathBuf>,
    /// BED of the regions to validate on; by default a tenth of the sites are held out.
    pub valid: Option<PathBuf>,
    /// Its share of the crops, relative to the other sources'; by default 1.
    pub weight: Option<f64>,
    /// Ignores sequence outside the listed genes, for an annotation that misses some.
    #[serde(default)]
    pub in_genes: bool,
    /// Reads only the forward strand.
    #[serde(default)]
    pub sense_only: bool,
    /// Bases at each end of every contig whose sites are unknown.
    #[serde(default)]
    pub unlabelled_ends: u64,
    /// Neither validates nor calibrates on it, for sequence that is unlike a real genome.
    #[serde(default)]
    pub train_only: bool,
}

/// A source, read and split.
pub struct Source {
    pub(super) name: String,
    pub(super) genome: Arc<AnnotatedGenome>,
    pub(super) train: Regions,
    pub(super) valid: Option<Regions>,
    pub(super) tiles: TileSource,
    pub(super) options: TileOptions,
    pub(super) weight: f64,
    pub(super) files: Vec<DataFile>,
    notes: Vec<String>,
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into()
}

impl SourceFiles {
    /// Every file that it names.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.genome, &self.annotation]
            .into_iter()
            .chain(&self.train)
            .chain(&self.valid)
            .map(PathBuf::as_path)
    }

    /// Reads the files, and holds sequence out if no validation regions are given.
    pub fn read(&self) -> Result<Source> {
        let name = self.name.clone().unwrap_or_else(|| file_name(&self.genome));
        let blame = |path: &Option<PathBuf>, cause: &dyn std::fmt::Display| {
            Error::Unsuited(format!(
                "{}: {cause}",
                path.as_ref().unwrap_or(&self.annotation).display()
            ))
        };
        let weight = self.weight.unwrap_or(1.0);
        if !(weight.is_finite() && weight > 0.0) {
            return Err(Error::Unsuited(format!(
                "{name}: the weight is {weight}, but must be above zero"
            )));
        }
        let genome = Arc::new(AnnotatedGenome::read(&self.genome, &self.annotation)?);
        let mut notes = genome.notes();
        let mut regions = |path: &Option<PathBuf>| -> Result<_> {
            let Some(regions) = path.as_deref().map(Regions::read).transpose()? else {
                return Ok(None);
            };
            notes.extend(regions.check(genome.genome())?);
            // Under the genome's own names, so that two files' regions can be compared.
            let named = genome.genome().contigs().iter().flat_map(|contig| {
                let whole = snurp_seqio::Interval::new(0, contig.sequence.len());
                regions
                    .on(&contig.name)
                    .into_iter()
                    .flat_map(move |spans| spans.within(whole))
                    .map(|part| (contig.name.clone(), part))
            });
            Ok(Some(named.collect::<Regions>()))
        };
        let (train, valid) = match (regions(&self.train)?, regions(&self.valid)?) {
            (train, None) if !self.train_only => {
                let (train, valid) = tiles::hold_out(&genome, train.as_ref())
                    .map_err(|error| blame(&self.train, &error))?;
                notes.push(format!(
                    "{name}: {} bases are held out for validation",
                    valid.bases()
                ));
                (train, Some(valid))
            }
            (train, valid) => {
                let train = train.unwrap_or_else(|| tiles::whole(genome.genome()));
                (
                    valid
                        .as_ref()
                        .map_or_else(|| train.clone(), |valid| tiles::without(&train, valid)),
                    valid.filter(|_| !self.train_only),
                )
            }
        };
        if let Some(valid) = &valid {
            Evaluator::new(&genome, Some(valid)).map_err(|error| blame(&self.valid, &error))?;
        }
        let options = TileOptions {
            in_genes: self.in_genes,
            sense_only: self.sense_only,
            unlabelled_ends: self.unlabelled_ends,
        };
        let tiles = TileSource::new(genome.clone(), &train, options)
            .map_err(|error| blame(&self.train, &error))?;
        let files = self.paths().map(|path| {
            let sha256 = path
                .is_file()
                .then(|| snurp_seqio::checksum(path))
                .transpose()?;
            Ok(DataFile {
                source: name.clone(),
                file: file_name(path),
                sha256,
            })
        });
        let files = files.collect::<Result<_>>()?;
        Ok(Source {
            name,
            genome,
            train,
            valid,
            tiles,
            options,
            weight,
            files,
            notes,
        })
    }
}

impl Source {
    /// What was read, skipped and held out, a line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn settings(&self) -> Value {
        let TileOptions {
            in_genes,
            sense_only,
            unlabelled_ends,
        } = self.options;
        json!({
            "name": self.name,
            "weight": self.weight,
            "train_bases": self.train.bases(),
            "valid_bases": self.valid.as_ref().map(Regions::bases),
            "in_genes": in_genes,
            "sense_only": sense_only,
            "unlabelled_ends": unlabelled_ends,
        })
    }
}
