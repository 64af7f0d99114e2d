//! bigWig tracks. Their values wait on disk until all contigs are known.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use bigtools::beddata::BedParserStreamingIterator;
use bigtools::{BigWigWrite, InputSortType, Value};

use crate::{Error, Result};

/// One track's values: the contig's number, the position and the value's bits, four bytes each.
pub(super) struct Spool(BufWriter<File>);

impl Spool {
    pub(super) fn new() -> Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile()?)))
    }

    pub(super) fn push(&mut self, contig: usize, position: u64, value: f32) -> io::Result<()> {
        self.0.write_all(
            [contig as u32, position as u32, value.to_bits()]
                .map(u32::to_le_bytes)
                .as_flattened(),
        )
    }

    pub(super) fn finish(mut self, contigs: &[(String, u64)], out: &mut impl Write) -> Result<()> {
        let failed =
            |error: &dyn std::fmt::Display| Error::new(format!("cannot write bigWig: {error}"));
        // A bigWig must hold a value.
        if self.0.stream_position()? == 0 {
            let first = contigs
                .iter()
                .position(|contig| contig.1 > 0)
                .ok_or_else(|| failed(&"no base was scanned"))?;
            self.push(first, 0, 0.0)?;
        }
        let mut spool = BufReader::new(self.0.into_inner().map_err(io::Error::from)?);
        spool.rewind()?;
        let values = std::iter::from_fn(|| {
            let mut words = [[0; 4]; 3];
            if spool.fill_buf().is_ok_and(<[u8]>::is_empty) {
                return None;
            }
            Some(spool.read_exact(words.as_flattened_mut()).map(|()| {
                let [contig, start, bits] = words.map(u32::from_le_bytes);
                (
                    contigs[contig as usize].0.as_str(),
                    Value {
                        start,
                        end: start + 1,
                        value: f32::from_bits(bits),
                    },
                )
            }))
        });
        let mut file = tempfile::tempfile()?;
        let mut writer = BigWigWrite::new(
            file.try_clone()?,
            contigs
                .iter()
                .map(|(name, length)| (name.clone(), *length as u32))
                .collect(),
        );
        writer.options.input_sort_type = InputSortType::START;
        // In memory, each contig's part would otherwise get temporary files of its own.
        writer.options.inmemory = true;
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        writer
            .write(BedParserStreamingIterator::wrap_iter(values, true), runtime)
            .map_err(|error| failed(&error))?;
        file.rewind()?;
        io::copy(&mut file, out)?;
        Ok(())
    }
}
