//! One line of a VCF's data.

use std::ops::Range;

use super::COLUMNS;
use crate::text::{bed, wording::counted};
use crate::{Error, Result, base, limits};

/// One line of data.
#[derive(Clone, Debug)]
pub struct Record {
    line: Vec<u8>,
    /// Where each column ends, up to INFO.
    ends: [usize; COLUMNS],
    position: u64,
}

/// An allele's codes; `None` if it spells no sequence.
fn codes(allele: &[u8]) -> Option<Vec<u8>> {
    let mut codes = Vec::new();
    let is_letters = !allele.is_empty() && allele.iter().all(u8::is_ascii_alphabetic);
    (is_letters && base::encode(allele, &mut codes).is_ok()).then_some(codes)
}

impl Record {
    /// The change of the base at `start`, counted from 0, from one code to another.
    pub fn substitution(contig: &str, start: u64, codes: [u8; 2]) -> Result<Self> {
        let [from, to] = codes.map(|code| char::from(base::to_ascii(code)));
        Self::parse(
            format!("{contig}\t{}\t.\t{from}\t{to}\t.\t.\t.", start + 1).into(),
            COLUMNS,
        )
    }

    pub(super) fn parse(mut line: Vec<u8>, columns: usize) -> Result<Self> {
        while line.pop_if(|byte| *byte == b' ').is_some() {}
        let (mut ends, mut found) = ([line.len(); COLUMNS], 1);
        for tab in memchr::memchr_iter(b'\t', &line) {
            ends.get_mut(found - 1)
                .into_iter()
                .for_each(|end| *end = tab);
            found += 1;
        }
        if line.starts_with(b"#") {
            return Err(Error::new(
                "a header line follows the #CHROM line; join VCF files with `bcftools concat`",
            ));
        }
        if found < columns {
            return Err(Error::new(format!(
                "found {} but the header names {columns}, separated by tabs; is the file cut off?",
                counted(found, "column")
            )));
        }
        let position = bed::position(
            String::from_utf8_lossy(&line[ends[0] + 1..ends[1]]).trim(),
            "position",
        )?;
        let record = Self {
            line,
            ends,
            position,
        };
        limits::name(&record.contig())?;
        // Each allele is scored with a copy of REF.
        let alleles = 1 + memchr::memchr_iter(b',', &record.line[record.column(4)]).count();
        limits::list(alleles, "ALT alleles")?;
        if alleles as u64 * record.column(3).len() as u64 > limits::LONGEST_VCF_LINE {
            return Err(Error::new(
                "REF is too long for so many ALT alleles; split the line with `bcftools norm -m-`",
            ));
        }
        Ok(record)
    }

    fn column(&self, index: usize) -> Range<usize> {
        index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1)..self.ends[index]
    }

    /// The bytes of the line.
    pub fn size(&self) -> usize {
        self.line.len()
    }

    /// CHROM.
    pub fn contig(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.line[self.column(0)].trim_ascii())
    }

    /// Where REF starts, counted from 0; `None` at a telomere, whose POS is 0.
    pub fn start(&self) -> Option<u64> {
        self.position.checked_sub(1)
    }

    /// REF's codes, if it spells a sequence.
    pub fn reference(&self) -> Option<Vec<u8>> {
        codes(self.line[self.column(3)].trim_ascii())
    }

    /// Each ALT as it is written, with its codes if it spells a sequence.
    pub fn alternatives(
        &self,
    ) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Option<Vec<u8>>)> {
        let alleles = self.line[self.column(4)]
            .split(|&byte| byte == b',')
            .map(<[u8]>::trim_ascii);
        alleles.map(|allele| (String::from_utf8_lossy(allele), codes(allele)))
    }

    /// Appends the line, less its INFO fields with `stale` keys, and with the `added` ones.
    pub fn write(&self, out: &mut Vec<u8>, stale: &[&str], added: &str) {
        let info = self.column(COLUMNS - 1);
        let is_stale = |field: &[u8]| {
            stale
                .iter()
                .any(|key| field.split(|&byte| byte == b'=').next() == Some(key.as_bytes()))
        };
        out.extend_from_slice(&self.line[..info.start]);
        let start = out.len();
        let fields = self.line[info.clone()].split(|&byte| byte == b';');
        for (place, field) in fields.filter(|field| !is_stale(field)).enumerate() {
            out.extend((place > 0).then_some(b';'));
            out.extend_from_slice(field);
        }
        match (&out[start..], added) {
            (b"", "") => out.push(b'.'),
            (_, "") | (b"" | [.., b';'], _) => {}
            (b".", _) => out.truncate(start),
            _ => out.push(b';'),
        }
        for part in [added.as_bytes(), &self.line[info.end..], b"\n"] {
            out.extend_from_slice(part);
        }
    }
}
