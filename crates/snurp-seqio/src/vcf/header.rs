//! The lines before a VCF's first record.

use super::COLUMNS;
use crate::limits::LARGEST_VCF_HEADER;
use crate::text::source::Source;
use crate::text::wording::{quoted, wrong_kind};
use crate::{Error, Result};

/// The lines before the first record.
#[derive(Clone, Debug)]
pub struct Header {
    /// All but the last, each with its newline.
    lines: Vec<u8>,
    /// The last, which names the columns.
    names: Vec<u8>,
    pub(super) columns: usize,
}

impl Header {
    /// The header of a new file on these contigs, with no samples.
    pub fn new<'a>(contigs: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        // VCF has no way to declare a name with these marks.
        let declarable = contigs
            .into_iter()
            .filter(|(name, _)| !name.contains([',', '<', '>', '"']));
        let mut lines = String::from("##fileformat=VCFv4.3\n");
        lines.extend(
            declarable.map(|(name, length)| format!("##contig=<ID={name},length={length}>\n")),
        );
        Self {
            lines: lines.into(),
            names: "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO".into(),
            columns: COLUMNS,
        }
    }

    pub(super) fn read(source: &mut Source) -> Result<Self> {
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        while let Some(number) = source.read_bytes(&mut line)? {
            let is_header =
                line.starts_with(b"#") && !line.starts_with(b"##gff") && !line.contains(&0);
            let cause = if is_header && line.starts_with(b"#CHROM") {
                let columns = line.trim_ascii_end().split(|&byte| byte == b'\t').count();
                if columns >= COLUMNS {
                    return Ok(Self {
                        lines,
                        names: line,
                        columns,
                    });
                }
                "the #CHROM line needs the eight columns from CHROM to INFO, separated by tabs"
                    .into()
            } else if line.starts_with(b"BCF") {
                "this is BCF; pipe it through `bcftools view`".into()
            } else if !is_header {
                let text = String::from_utf8_lossy(&line[..line.len().min(1 << 12)]);
                wrong_kind(&text, "VCF").unwrap_or_else(|| {
                    format!(
                        "a #CHROM line must come before the records, but found {}",
                        quoted(&text)
                    )
                })
            } else if lines.len() + line.len() >= LARGEST_VCF_HEADER {
                format!(
                    "the header is larger than {} MiB; drop its ##contig lines, which are not needed",
                    LARGEST_VCF_HEADER >> 20
                )
            } else {
                lines.extend_from_slice(&line);
                lines.push(b'\n');
                continue;
            };
            return Err(Error::new(cause).at_line(number).in_file(source.label()));
        }
        Err(match lines.is_empty() {
            true => source.lacks("VCF header"),
            false => Error::new("the header has no #CHROM line; is the file cut off?")
                .in_file(source.label()),
        })
    }

    /// Appends the header, less its lines that open with any of `stale`, and with `added` last
    /// before the names of the columns.
    pub fn write(&self, out: &mut Vec<u8>, stale: &[String], added: &[String]) {
        for line in self.lines.split_inclusive(|&byte| byte == b'\n') {
            if !stale
                .iter()
                .any(|opening| line.starts_with(opening.as_bytes()))
            {
                out.extend_from_slice(line);
            }
        }
        for line in added.iter().map(String::as_bytes).chain([&self.names[..]]) {
            out.extend_from_slice(line);
            out.push(b'\n');
        }
    }
}
