//! A data set, and its form as FASTA.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use snurp_seqio::{WindowReader, WindowRecord, base};

use super::collection::Windows;
use super::error::{Error, Result};
use super::genomic::{Candidate, GenomicSample};
use super::manifest::{Counts, Manifest};
use super::split::Part;

/// The FASTA files of a data set: each part's, in the order of [`Part::ALL`], and the sample's.
pub(super) const FASTA_FILES: [&str; 4] = ["train.fa", "valid.fa", "test.fa", "genomic.fa"];

/// Labelled windows in three parts, each in random order. A part that the split lacks is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// What it holds and how it was made.
    pub manifest: Manifest,
    /// The windows to fit on.
    pub train: Windows,
    /// The windows to choose on.
    pub valid: Windows,
    /// The windows to report on.
    pub test: Windows,
    /// Candidates to fit a calibration and a threshold on. None of them is a training or test
    /// window, or lies in test regions of a split by regions. `None` without a genome, or if too
    /// little of it is left; otherwise it has true and false candidates of every kind.
    pub genomic: Option<GenomicSample>,
}

impl Dataset {
    /// The windows of one part.
    pub fn part(&self, part: Part) -> &Windows {
        [&self.train, &self.valid, &self.test][part as usize]
    }

    /// For cross-validation: a data set that validates on fold `index` of `count` of this one's
    /// training part, and trains on the rest of it. It has no test part and no genomic sample.
    ///
    /// # Errors
    /// Unless there are from two folds to one for each window, and `index`, from 0, is one of them.
    pub fn fold(&self, index: usize, count: usize) -> Result<Self> {
        if !(2..=self.train.len()).contains(&count) || index >= count {
            return Err(Error::Settings(format!(
                "there is no fold {index} among {count} of {} windows; use from two folds to one for each window",
                self.train.len()
            )));
        }
        let [mut train, mut valid, test] =
            [(); 3].map(|()| Windows::new(self.train.window_length()));
        let labelled = self.train.names().iter().zip(self.train.labels());
        for (number, ((name, &label), window)) in labelled.zip(self.train.iter()).enumerate() {
            let part = if number % count == index {
                &mut valid
            } else {
                &mut train
            };
            part.push(name.clone(), label, window);
        }
        let mut manifest = self.manifest.clone();
        let counts = |windows: &Windows| windows.class_counts(manifest.classes.len());
        manifest.counts = Counts {
            train: counts(&train),
            valid: counts(&valid),
            test: counts(&test),
            genomic: 0,
        };
        manifest.split += &format!("; fold {} of {count} of the training part", index + 1);
        let mut fold = Self {
            manifest,
            train,
            valid,
            test,
            genomic: None,
        };
        fold.manifest.checksums = fold.checksums();
        Ok(fold)
    }

    /// The indices into [`FASTA_FILES`] of those that have windows, with the windows.
    pub(super) fn contents(&self) -> impl Iterator<Item = (usize, &Windows)> {
        let parts = Part::ALL.map(|part| self.part(part)).into_iter();
        parts
            .chain(self.genomic.as_ref().map(GenomicSample::windows))
            .enumerate()
            .filter(|(_, windows)| !windows.is_empty())
    }

    /// Writes one of [`Dataset::contents`]. A header is `name|class`, or in the genomic sample
    /// `name|kind|truth|weight`.
    pub(super) fn write_fasta(
        &self,
        (file, windows): (usize, &Windows),
        out: &mut impl Write,
    ) -> io::Result<()> {
        let sample = self.genomic.as_ref().filter(|_| file == Part::ALL.len());
        let mut record = Vec::new();
        for (index, (name, window)) in windows.names().iter().zip(windows.iter()).enumerate() {
            record.clear();
            match sample.map(|sample| sample.candidates()[index]) {
                Some(Candidate {
                    kind,
                    truth,
                    weight,
                }) => writeln!(record, ">{name}|{kind}|{truth}|{weight}")?,
                None => writeln!(
                    record,
                    ">{name}|{}",
                    self.manifest.classes[usize::from(windows.labels()[index])]
                )?,
            }
            record.extend(window.iter().map(|&code| base::to_ascii(code)));
            record.push(b'\n');
            out.write_all(&record)?;
        }
        Ok(())
    }

    pub(super) fn checksums(&self) -> BTreeMap<String, String> {
        let checksum = |content: (usize, &Windows)| {
            let mut hasher = Sha256::new();
            // Hashing cannot fail.
            self.write_fasta(content, &mut hasher).ok();
            (
                FASTA_FILES[content.0].to_owned(),
                format!("{:x}", hasher.finalize()),
            )
        };
        self.contents().map(checksum).collect()
    }
}

pub(super) fn read_part(path: &Path, manifest: &Manifest) -> Result<Windows> {
    let mut windows = Windows::new(manifest.layout.length);
    read_fasta(path, manifest, |record| {
        let (name, class) = record.name.rsplit_once('|')?;
        let label = manifest
            .classes
            .iter()
            .position(|listed| listed.name() == class)?;
        windows.push(name.into(), label as u8, &record.codes);
        Some(())
    })?;
    Ok(windows)
}

pub(super) fn read_sample(path: &Path, manifest: &Manifest) -> Result<GenomicSample> {
    let mut sample = GenomicSample::new(manifest.layout.length);
    read_fasta(path, manifest, |record| {
        let mut fields = record.name.rsplitn(4, '|');
        let candidate = Candidate {
            weight: fields.next()?.parse().ok()?,
            truth: fields.next()?.parse().ok()?,
            kind: fields
                .next()?
                .parse()
                .ok()
                .filter(|kind| manifest.kinds().contains(kind))?,
        };
        sample.push(fields.next()?.into(), candidate, &record.codes);
        Some(())
    })?;
    Ok(sample)
}

fn read_fasta(
    path: &Path,
    manifest: &Manifest,
    mut keep: impl FnMut(&WindowRecord) -> Option<()>,
) -> Result<()> {
    for record in WindowReader::open(path)? {
        let record = record?;
        Error::check_length(
            path,
            &record,
            manifest.layout.length,
            "build the data set again",
        )?;
        let line = record.line;
        keep(&record).ok_or_else(|| {
            Error::damaged(
                path,
                format!("the header on line {line} does not fit the manifest"),
            )
        })?;
    }
    Ok(())
}
