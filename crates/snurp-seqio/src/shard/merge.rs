//! Checking a set of shards, and joining them.

use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{CLOSING, CONTIG, Job, OPENING, Shard, VERSION};
use crate::text::source::Source;
use crate::{CallWriter, Error, Format, Output, Result, Tally, calls, text::bed};

/// A whole set of sound shards of one job.
pub struct Shards {
    job: Job,
    /// In order.
    files: Vec<PathBuf>,
}

fn parse_opening(line: &str) -> Result<(Shard, Job)> {
    let other = || {
        Error::new("not a shard; give the files that `scan --shard` or `variants --shard` wrote")
    };
    let columns: Vec<_> = line.splitn(8, '\t').collect();
    if let [OPENING, version, ..] = columns[..]
        && version.parse().is_ok_and(|version: u32| version > VERSION)
    {
        return Err(Error::new(format!(
            "shard format {version} is newer than this snurp reads ({VERSION}); upgrade snurp"
        )));
    }
    let [OPENING, _, shard, content, models, inputs, settings] = columns[..] else {
        return Err(other());
    };
    let calls = match content.split_once(' ') {
        Some((format, share)) => Some((format.parse()?, share.parse().map_err(|_| other())?)),
        None => None,
    };
    Ok((
        shard.parse()?,
        Job {
            calls,
            models: models.into(),
            inputs: inputs.into(),
            settings: settings.into(),
        },
    ))
}

/// Hands `sink` each line of a shard's text, and fails at the end unless the file is whole.
fn read(path: &Path, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<(Shard, Job)> {
    let (mut source, mut line, mut hasher) = (Source::open(path)?, Vec::new(), Sha256::new());
    source.read_bytes(&mut line)?;
    let opening = parse_opening(&String::from_utf8_lossy(&line))
        .map_err(|error| error.in_file(source.label()))?;
    loop {
        hasher.update(&line);
        hasher.update(b"\n");
        let number = source.read_bytes(&mut line)?;
        match (number, line.strip_prefix(CLOSING.as_bytes())) {
            (Some(number), None) => sink(&line).map_err(|error| {
                if error.is_placed() {
                    error
                } else {
                    error.at_line(number).in_file(source.label())
                }
            })?,
            (Some(_), Some(sum))
                if sum == format!("{:x}", hasher.clone().finalize()).as_bytes()
                    && source.peek_word()?.is_none() =>
            {
                return Ok(opening);
            }
            _ => {
                return Err(Error::new(format!(
                    "shard {} is cut off or damaged; run it again",
                    opening.0
                ))
                .in_file(source.label()));
            }
        }
    }
}

impl Shards {
    /// Reads the files through, in any order.
    ///
    /// # Errors
    /// If a shard is missing, repeated, cut off or of another job.
    pub fn check(files: &[PathBuf]) -> Result<Self> {
        let mut found = Vec::new();
        for file in files {
            if crate::text::input::is_standard(file)
                || file.metadata().is_ok_and(|found| !found.is_file())
            {
                return Err(Error::new(
                    "a shard must be a file, since all are checked before any is written",
                )
                .in_file(crate::label(file)));
            }
            found.push((read(file, |_| Ok(()))?, file));
        }
        found.sort_by_key(|((shard, _), _)| shard.number);
        let Some(((first, job), first_file)) = found.first() else {
            return Err(Error::new("there is no shard to merge"));
        };
        for ((shard, other), file) in &found {
            let differences = [
                (job.calls.is_some() != other.calls.is_some(), "command"),
                (job.models != other.models, "model"),
                (job.inputs != other.inputs, "input"),
                (first.count != shard.count, "number of shards"),
                (job != other, "version, format or setting"),
            ];
            if let Some((_, what)) = differences.iter().find(|difference| difference.0) {
                return Err(Error::new(format!(
                    "made with another {what} than {}; merge the shards of one run",
                    first_file.display()
                ))
                .in_file(file.display()));
            }
        }
        if let Some([((shard, _), once), (_, twice)]) =
            found.array_windows().find(|[a, b]| a.0.0 == b.0.0)
        {
            return Err(Error::new(format!(
                "shard {shard} is repeated: {} and {}; give each once",
                once.display(),
                twice.display()
            )));
        }
        let missing = (1..=first.count).filter(|number| {
            found
                .binary_search_by_key(number, |found| found.0.0.number)
                .is_err()
        });
        let missing: Vec<_> = missing
            .take(8)
            .map(|number| Shard { number, ..*first }.to_string())
            .collect();
        if !missing.is_empty() {
            return Err(Error::new(format!(
                "missing {} of the {} shards, starting with {}; give them all",
                first.count as usize - found.len(),
                first.count,
                missing.join(", ")
            )));
        }
        Ok(Self {
            job: job.clone(),
            files: found.iter().map(|found| found.1.clone()).collect(),
        })
    }

    /// Writes what a single run would have, and for a scan gives the counts of its calls. A scan's
    /// format follows the ending of `path`, or else is the shards' own.
    pub fn merge(&self, path: Option<&Path>) -> Result<Option<Tally>> {
        let Some((own, site_share)) = self.job.calls else {
            Output::check_not_input(path, &self.files)?;
            let mut output = Output::create(path)?;
            self.each_line(|line| {
                Ok(output
                    .write_all(line)
                    .and_then(|()| output.write_all(b"\n"))?)
            })?;
            return output.finish().map(|()| None);
        };
        let format = path.and_then(Format::of_path).unwrap_or(own);
        if (format == Format::Spsc) != (own == Format::Spsc) {
            return Err(Error::new(format!(
                "the shards were scanned for {own}, which lists other sites than {format}; scan with --format {format}, or choose another ending"
            )));
        }
        format
            .files(path)?
            .iter()
            .try_for_each(|file| Output::check_not_input(Some(file), &self.files))?;
        let (mut writer, mut length) = (CallWriter::create(format, path, site_share)?, 0);
        self.each_line(|line| {
            let line = String::from_utf8_lossy(line);
            match line
                .strip_prefix(CONTIG)
                .and_then(|rest| rest.split_once('\t'))
                .filter(|(_, rest)| !rest.contains('\t'))
            {
                Some((name, bases)) => {
                    length = bed::position(bases, "length")?;
                    writer.write((name, length), &[])
                }
                None => writer.write(
                    (line.split('\t').next().unwrap_or_default(), length),
                    &[calls::parse(&line)?.1],
                ),
            }
        })?;
        writer.finish().map(Some)
    }

    fn each_line(&self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|file| read(file, &mut sink).map(drop))
    }
}
