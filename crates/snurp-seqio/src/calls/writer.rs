//! Calls, in the formats that aligners, gene finders and browsers read.
//!
//! Every format is made from the probability as BED has it, with six decimals. So calls that were
//! read back from BED give the same bytes.

use std::io::Write;
use std::path::{Path, PathBuf};

#[cfg(feature = "bigwig")]
use super::bigwig;
use super::format::{TRACKS, track};
use crate::text::wording::{quoted, thousands};
use crate::{
    Call, Error, Feature, Format, Gff3Writer, Output, Result, SiteKind, Tally, write_call,
};

/// The configuration that tells AUGUSTUS how to weigh our hints.
pub const AUGUSTUS_CONFIGURATION: &str = include_str!("extrinsic.cfg");

/// The lowest splice score that is worth listing.
const LOWEST_SCORE: f64 = -5.0;

/// The lowest probability that gets a splice score of -5, given the share of true sites among
/// candidates. Aligners penalise every site that is not listed, so list them down to here.
pub fn lowest_spsc_probability(site_share: f32) -> f32 {
    (f64::from(site_share) * ((LOWEST_SCORE - 0.5) / 2.0).exp2() + 1e-6) as f32
}

/// Writes calls in any [`Format`], to files that appear only when all are complete.
///
/// ```
/// use snurp_seqio::{Call, CallWriter, Format, Site, SiteKind, Strand};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("sites.spsc");
/// let mut writer = CallWriter::create(Format::Spsc, Some(&path), 0.01)?;
/// let site = Site { boundary: 15, strand: Strand::Reverse, kind: SiteKind::Donor };
/// writer.write(("chr1", 20), &[Call { site, probability: 0.64, bases: *b"GT" }])?;
/// assert_eq!(writer.finish()?.to_string(), "1 donor (1 GT) and 0 acceptors");
/// assert_eq!(std::fs::read(&path)?, b"chr1\t15\t-\tD\t12\n");
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
pub struct CallWriter {
    format: Format,
    outputs: Vec<Output>,
    site_share: f32,
    /// Those so far, for bigWig; otherwise only the last.
    contigs: Vec<(String, u64)>,
    gff3: Gff3Writer<Vec<u8>>,
    #[cfg(feature = "bigwig")]
    spools: Vec<bigwig::Spool>,
    configuration: Option<PathBuf>,
    text: Vec<u8>,
    tally: Tally,
}

impl CallWriter {
    /// Starts the [files](Format::files) of `path`. Splice scores are relative to `site_share`.
    /// Hints that go to a file get [`AUGUSTUS_CONFIGURATION`] beside it, with `.cfg` added to its
    /// name, unless there is such a file already.
    pub fn create(format: Format, path: Option<&Path>, site_share: f32) -> Result<Self> {
        if format == Format::BigWig && !cfg!(feature = "bigwig") {
            return Err(Error::new(
                "this build cannot write bigWig; turn on the `bigwig` feature",
            ));
        }
        let mut outputs: Vec<_> = format
            .files(path)?
            .iter()
            .map(|file| Output::create(Some(file)))
            .collect::<Result<_>>()?;
        for (output, name) in outputs
            .iter_mut()
            .zip(TRACKS)
            .filter(|_| format == Format::BedGraph)
        {
            writeln!(
                output,
                "track type=bedGraph name=snurp.{name} viewLimits=0:1 autoScale=off windowingFunction=maximum"
            )?;
        }
        let hints = path.filter(|_| format == Format::Hints && !outputs[0].is_stream());
        Ok(Self {
            #[cfg(feature = "bigwig")]
            spools: outputs
                .iter()
                .filter(|_| format == Format::BigWig)
                .map(|_| bigwig::Spool::new())
                .collect::<Result<_>>()?,
            configuration: hints.map(|path| path.with_added_extension("cfg")),
            format,
            outputs,
            site_share,
            contigs: Vec::new(),
            gff3: Gff3Writer::new(Vec::new())?,
            text: Vec::new(),
            tally: Tally::default(),
        })
    }

    /// Fails if the format cannot hold these contigs, given by name and length.
    pub fn check<'a>(
        format: Format,
        contigs: impl IntoIterator<Item = (&'a str, u64)>,
    ) -> Result<()> {
        contigs
            .into_iter()
            .enumerate()
            .try_for_each(|(place, contig)| Self::check_one(format, place, contig))
    }

    fn check_one(format: Format, place: usize, (name, length): (&str, u64)) -> Result<()> {
        let limit = match format {
            Format::BigWig if place >= u16::MAX.into() => {
                format!("{} contigs, and there are more", thousands(u16::MAX.into()))
            }
            Format::BigWig if length > u32::MAX.into() => format!(
                "{} bases a contig, and {} has more",
                thousands(u32::MAX as usize),
                quoted(name)
            ),
            _ => return Ok(()),
        };
        Err(Error::new(format!(
            "bigWig holds at most {limit}; use bedgraph"
        )))
    }

    /// Writes the next calls of a contig, given by name and length. Contigs come one after another,
    /// and each one's calls in order.
    pub fn write(&mut self, (name, length): (&str, u64), calls: &[Call]) -> Result<()> {
        if self.contigs.last().is_none_or(|last| last.0 != name) {
            if self.format != Format::BigWig {
                self.contigs.clear();
            }
            Self::check_one(self.format, self.contigs.len(), (name, length))?;
            self.contigs.push((name.into(), length));
            if self.format == Format::Gff3 {
                self.gff3.declare_contig(name, length)?;
            }
        }
        for call in calls {
            let (site, probability) = (call.site, f64::from(call.millionths()) / 1e6);
            let (edge, strand, is_donor) = (site.edge(), site.strand, site.kind == SiteKind::Donor);
            if edge.end > length {
                return Err(Error::new(format!(
                    "a call ends at {}, beyond the {length} bases of {}",
                    edge.end,
                    quoted(name)
                )));
            }
            // The intron's base at the boundary.
            let base = site.boundary.clamp(edge.start, edge.end - 1);
            self.text.clear();
            match self.format {
                Format::Bed => write_call(&mut self.text, name, call),
                Format::Spsc => {
                    let score = (2.0 * (probability / f64::from(self.site_share)).log2())
                        .round()
                        .clamp(-63.0, 63.0) as i8;
                    writeln!(
                        self.text,
                        "{name}\t{}\t{strand}\t{}\t{score}",
                        site.boundary,
                        if is_donor { 'D' } else { 'A' }
                    )?;
                }
                Format::Hints => writeln!(
                    self.text,
                    "{name}\tsnurp\t{}\t{1}\t{1}\t{probability:.6}\t{strand}\t.\tsrc=S",
                    if is_donor { "dss" } else { "ass" },
                    base + 1
                )?,
                Format::Gff3 => {
                    let kind = if is_donor {
                        "five_prime_cis_splice_site"
                    } else {
                        "three_prime_cis_splice_site"
                    };
                    self.gff3.write(
                        name,
                        &Feature {
                            kind,
                            interval: edge,
                            strand: Some(strand),
                            score: Some(probability as f32),
                            id: None,
                            parent: None,
                        },
                    )?;
                    self.text.append(self.gff3.get_mut());
                }
                Format::BedGraph => {
                    writeln!(self.text, "{name}\t{base}\t{}\t{probability:.6}", base + 1)?
                }
                Format::BigWig => {
                    #[cfg(feature = "bigwig")]
                    self.spools[track(site.kind, strand)].push(
                        self.contigs.len() - 1,
                        base,
                        probability as f32,
                    )?;
                }
            }
            let output = track(site.kind, strand) % self.outputs.len();
            self.outputs[output].write_all(&self.text)?;
            self.tally.add(call);
        }
        Ok(())
    }

    /// Puts the files in place, and gives the counts of what they hold.
    pub fn finish(mut self) -> Result<Tally> {
        if self.format == Format::Gff3 {
            self.outputs[0].write_all(self.gff3.get_mut())?;
        }
        #[cfg(feature = "bigwig")]
        for (spool, output) in self.spools.into_iter().zip(&mut self.outputs) {
            spool.finish(&self.contigs, output)?;
        }
        if let Some(path) = self.configuration.filter(|path| !path.exists()) {
            let mut output = Output::create(Some(&path))?;
            output.write_all(AUGUSTUS_CONFIGURATION.as_bytes())?;
            self.outputs.push(output);
        }
        Output::finish_all(self.outputs)?;
        Ok(self.tally)
    }
}
