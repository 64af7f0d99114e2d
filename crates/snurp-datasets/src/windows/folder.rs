//! A data set on disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use snurp_seqio::SiteKind;

use super::collection::Windows;
use super::dataset::{Dataset, FASTA_FILES, read_part, read_sample};
use super::error::{Error, Result};
use super::genomic::GenomicSample;
use super::layout::Class;
use super::manifest::{Counts, Manifest};
use super::split::Part;

const MANIFEST: &str = "manifest.json";

impl Dataset {
    /// Writes `manifest.json` and, where they have windows, `train.fa`, `valid.fa`, `test.fa` and
    /// `genomic.fa`. Each header is a window's name, then `|` and its class; in `genomic.fa`,
    /// `|kind|truth|weight`. The folder appears whole or not at all.
    ///
    /// # Errors
    /// If `dir` cannot be written, or holds anything but an earlier data set, which is replaced.
    pub fn save(&self, dir: &Path) -> Result<()> {
        let io = Error::io(dir);
        let exists = dir.symlink_metadata().is_ok();
        if exists && !is_replaceable(dir).map_err(&io)? {
            return Err(Error::Occupied { path: dir.into() });
        }
        let target = if exists {
            dir.canonicalize()
        } else {
            std::path::absolute(dir)
        }
        .map_err(&io)?;
        let parent = target.parent().unwrap_or(&target);
        fs::create_dir_all(parent).map_err(&io)?;
        let staging = tempfile::Builder::new()
            .prefix(".snurp-")
            .tempdir_in(parent)
            .map_err(&io)?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        self.write(&new).map_err(&io)?;

        if exists {
            fs::rename(&target, &old).map_err(&io)?;
        }
        fs::rename(&new, &target).map_err(|cause| {
            if exists && fs::rename(&old, &target).is_err() {
                let _ = staging.keep();
                return io(io::Error::other(format!(
                    "{cause}; the earlier data set is now in {}",
                    old.display()
                )));
            }
            io(cause)
        })
    }

    fn write(&self, dir: &Path) -> io::Result<()> {
        fs::create_dir(dir)?;
        for content in self.contents() {
            let mut out =
                BufWriter::with_capacity(1 << 20, File::create(dir.join(FASTA_FILES[content.0]))?);
            self.write_fasta(content, &mut out)?;
            // A network file system may tell of a full disk only now.
            out.into_inner()?.sync_data()?;
        }
        let mut out = File::create(dir.join(MANIFEST))?;
        out.write_all((serde_json::to_string_pretty(&self.manifest)? + "\n").as_bytes())?;
        out.sync_data()
    }

    /// Every file that a data set in `dir` may have.
    pub fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
        FASTA_FILES
            .into_iter()
            .chain([MANIFEST])
            .map(|name| dir.join(name))
    }

    /// Reads a folder that [`Dataset::save`] wrote.
    ///
    /// # Errors
    /// If it is no data set or one of a newer format, or a file is missing or has changed.
    pub fn load(dir: &Path) -> Result<Self> {
        Self::read(dir, Manifest::load(dir)?)
    }

    /// The same, but only one part's file is read, and the data set holds nothing else.
    pub fn load_part(dir: &Path, part: Part) -> Result<Self> {
        let mut manifest = Manifest::load(dir)?;
        manifest
            .checksums
            .retain(|file, _| file == FASTA_FILES[part as usize]);
        let [train, valid, test] = Part::ALL.map(|other| match other == part {
            true => manifest.counts.of(part).into(),
            false => vec![0; manifest.classes.len()],
        });
        manifest.counts = Counts {
            train,
            valid,
            test,
            genomic: 0,
        };
        Self::read(dir, manifest)
    }

    fn read(dir: &Path, manifest: Manifest) -> Result<Self> {
        let verified = |file: usize| -> Result<_> {
            let Some(expected) = manifest.checksums.get(FASTA_FILES[file]) else {
                return Ok(None);
            };
            let path = dir.join(FASTA_FILES[file]);
            if snurp_seqio::checksum(&path)? != *expected {
                return Err(Error::damaged(
                    &path,
                    "has changed since it was saved (its checksum differs)",
                ));
            }
            Ok(Some(path))
        };
        let part = |part: Part| match verified(part as usize)? {
            Some(path) => read_part(&path, &manifest),
            None => Ok(Windows::new(manifest.layout.length)),
        };
        let (train, valid, test) = (part(Part::Train)?, part(Part::Valid)?, part(Part::Test)?);
        let genomic = verified(Part::ALL.len())?
            .map(|path| read_sample(&path, &manifest))
            .transpose()?;

        let dataset = Self {
            manifest,
            train,
            valid,
            test,
            genomic,
        };
        let counts = &dataset.manifest.counts;
        let counted = |&part: &Part| {
            dataset
                .part(part)
                .class_counts(dataset.manifest.classes.len())
                == counts.of(part)
        };
        if !Part::ALL.iter().all(counted)
            || dataset.genomic.as_ref().map_or(0, GenomicSample::len) != counts.genomic
        {
            return Err(Error::damaged(
                &dir.join(MANIFEST),
                "its counts are not those of the files",
            ));
        }
        Ok(dataset)
    }
}

impl Manifest {
    /// Reads just the manifest of a saved data set.
    ///
    /// # Errors
    /// If `dir` is no data set or one of a newer format, or the manifest is damaged.
    pub fn load(dir: &Path) -> Result<Self> {
        let path = dir.join(MANIFEST);
        let (bytes, version) = read_versioned(dir)?;
        if version > Self::VERSION {
            return Err(Error::Newer { path, version });
        }
        let manifest: Self =
            serde_json::from_slice(&bytes).map_err(|cause| Error::damaged(&path, cause))?;
        let lists = [None, Some(SiteKind::Donor), Some(SiteKind::Acceptor)].map(Class::list);
        if manifest.layout.check().is_err() || !lists.contains(&manifest.classes) {
            return Err(Error::damaged(
                &path,
                "its layout or its classes are impossible",
            ));
        }
        Ok(manifest)
    }
}

/// The manifest's bytes and version, by the two fields that every version has.
fn read_versioned(dir: &Path) -> Result<(Vec<u8>, u64)> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u64,
    }

    dir.metadata().map_err(Error::io(dir))?;
    let path = dir.join(MANIFEST);
    let foreign = || Error::NotADataset { path: dir.into() };
    let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => foreign(),
        _ => Error::io(&path)(cause),
    })?;
    match serde_json::from_slice::<Header>(&bytes) {
        Ok(header) if header.format == Manifest::FORMAT => Ok((bytes, header.version)),
        Err(cause) if !cause.is_data() => Err(Error::damaged(&path, cause)),
        _ => Err(foreign()),
    }
}

/// Whether `dir` is an empty folder, or a data set with nothing else in it.
fn is_replaceable(dir: &Path) -> io::Result<bool> {
    if !dir.is_dir() {
        return Ok(false);
    }
    let entries = fs::read_dir(dir)?.collect::<io::Result<Vec<_>>>()?;
    let ours = |entry: &fs::DirEntry| {
        Dataset::files(dir).any(|file| file == entry.path() && file.is_file())
    };
    Ok(entries.is_empty() || entries.iter().all(ours) && read_versioned(dir).is_ok())
}
