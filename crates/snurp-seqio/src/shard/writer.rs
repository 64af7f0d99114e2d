//! Writing one shard's file.

use std::io::{self, Write};

use sha2::{Digest, Sha256};

use super::{CLOSING, CONTIG, Job, OPENING, Shard, VERSION};
use crate::{Call, Output, Result, Tally, write_call};

/// A shard's file: calls go in by [`ShardWriter::write_calls`], and VCF as it is.
pub struct ShardWriter {
    output: Output,
    hasher: Sha256,
    contig: Option<String>,
    tally: Tally,
}

impl ShardWriter {
    /// Writes the first line.
    pub fn new(output: Output, shard: Shard, job: &Job) -> Result<Self> {
        let mut writer = Self {
            output,
            hasher: Sha256::new(),
            contig: None,
            tally: Tally::default(),
        };
        let content = job
            .calls
            .map_or("vcf".into(), |(format, share)| format!("{format} {share}"));
        writeln!(
            writer,
            "{OPENING}\t{VERSION}\t{shard}\t{content}\t{}\t{}\t{}",
            job.models, job.inputs, job.settings
        )?;
        Ok(writer)
    }

    /// As [`CallWriter::write`](crate::CallWriter::write).
    pub fn write_calls(&mut self, (name, length): (&str, u64), calls: &[Call]) -> Result<()> {
        let mut text = Vec::new();
        if self.contig.as_deref() != Some(name) {
            writeln!(text, "{CONTIG}{name}\t{length}")?;
            self.contig = Some(name.into());
        }
        for call in calls {
            write_call(&mut text, name, call);
            self.tally.add(call);
        }
        Ok(self.write_all(&text)?)
    }

    /// Writes the last line and puts the file in place. Gives the counts of its calls.
    pub fn finish(mut self) -> Result<Tally> {
        writeln!(self.output, "{CLOSING}{:x}", self.hasher.finalize())?;
        self.output.finish()?;
        Ok(self.tally)
    }
}

impl Write for ShardWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes)?;
        self.hasher.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
