use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgGroup, Args, ValueEnum};
use snurp::SiteKind;
use snurp::datasets::windows::{
    Dataset, Decoys, GenomeSource, Labels, Part, Protocol, Shares, Split, WindowFile,
};
use snurp::seqio::{AnnotatedGenome, Regions};

use crate::exit::usage;
use crate::files::Files;
use crate::flags::{Compute, Genomes, Orfs, one_of, positive};
use crate::reporter::Reporter;

/// Build a paper's data set of labelled windows
///
/// Writes FASTA files and a manifest of counts and checksums. With --train, --valid or --test
/// regions the split is by regions; otherwise it is random by window, as in the papers, which lets
/// overlapping windows fall on both sides.
#[derive(Args)]
#[command(after_help = "Examples:
  snurp dataset --genome genome.fa.gz --annotation genes.gff3 --protocol dranetsplicer --kind donor -o donors
  snurp dataset --windows donor=true.fa --windows other=false.fa -o mine")]
#[command(group = ArgGroup::new("data").required(true).multiple(true))]
pub struct Build {
    /// The folder to write
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    output: PathBuf,

    /// How windows are cut and chosen
    #[arg(short, long, value_enum, required_unless_present = "windows")]
    protocol: Option<Name>,

    /// Two classes: this kind of site, and other windows
    #[arg(long, value_parser = one_of::<SiteKind>(SiteKind::ALL.map(SiteKind::as_str)))]
    kind: Option<SiteKind>,

    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Keep at most this many windows, in the same proportions
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    max_windows: Option<usize>,

    #[command(flatten)]
    genomes: Genomes,

    /// Windows of the class donor, acceptor or other, and of a fixed part if one is named
    #[arg(long, value_name = "CLASS[:PART]=FILE", value_parser = window_file, group = "data", help_heading = "Data")]
    windows: Vec<WindowFile>,

    /// The regions of the training part
    #[arg(long, value_name = "BED", help_heading = "Split")]
    train: Vec<PathBuf>,

    /// The regions of the validation part
    #[arg(long, value_name = "BED", help_heading = "Split")]
    valid: Vec<PathBuf>,

    /// The regions of the test part
    #[arg(long, value_name = "BED", help_heading = "Split")]
    test: Vec<PathBuf>,

    /// regions, random (in the paper's shares, within any regions), or shares such as 80/10/10
    #[arg(long, help_heading = "Split")]
    split: Option<String>,

    /// deep-splicer: bases on either side of the centre [default: 200]
    #[arg(long, value_name = "BASES", help_heading = "Protocols")]
    flank: Option<usize>,

    /// deep-splicer: other windows as in the authors' data, or at random as in their text [default: authors]
    #[arg(long, value_parser = ["authors", "random"], help_heading = "Protocols")]
    decoys: Option<String>,

    /// bilstm-gru: annotated sites, or any GT and AG as in the paper [default: annotated]
    #[arg(long, value_parser = ["annotated", "text-search"], help_heading = "Protocols")]
    labels: Option<String>,

    /// files: where a donor's GT starts, from 0 [default: found from the windows]
    #[arg(long, value_name = "N", help_heading = "Protocols")]
    donor_offset: Option<usize>,

    /// files: where an acceptor's AG starts, from 0 [default: found from the windows]
    #[arg(long, value_name = "N", help_heading = "Protocols")]
    acceptor_offset: Option<usize>,

    #[command(flatten, next_help_heading = "Protocols")]
    orfs: Orfs,

    #[command(flatten)]
    pub compute: Compute,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// 402 bases, GT or AG decoys, 1:1; needs --kind
    Dranetsplicer,
    /// A base and its flanks, three classes in the paper's mix
    DeepSplicer,
    /// 70 bases, three equal classes
    BilstmGru,
    /// The --windows files as they are; the default with them
    Files,
}

fn window_file(text: &str) -> Result<WindowFile> {
    let Some((label, path)) = text.split_once('=') else {
        bail!("give the class first, as in donor={text} or other:test={text}")
    };
    Ok(match label.split_once(':') {
        Some((class, part)) => WindowFile::new(path, class.parse()?).in_part(part.parse()?),
        None => WindowFile::new(path, label.parse()?),
    })
}

impl Build {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let (protocol, regions) = (self.protocol()?, [&self.train, &self.valid, &self.test]);
        let genomes = self
            .genomes
            .pairs(Part::ALL.map(Part::name).into_iter().zip(regions))?;
        let inputs = genomes
            .iter()
            .flat_map(|&(fasta, annotation)| [fasta, annotation])
            .chain(regions.into_iter().flatten());
        let files = Files::reading(inputs.chain(self.windows.iter().map(|file| &file.path)))?;
        Dataset::files(&self.output).try_for_each(|file| files.claim(Some(&file)))?;
        let mut builder = Dataset::builder(protocol)
            .split(self.split(protocol)?)
            .seed(self.seed)
            .max_windows(self.max_windows);
        let mut read = Vec::new();
        for (index, (fasta, annotation)) in genomes.into_iter().enumerate() {
            let beds = regions.map(|files| files.get(index));
            let parts = beds
                .iter()
                .map(|bed| bed.map(|bed| Regions::read(bed)).transpose())
                .collect::<Result<Vec<_>, _>>()?;
            let genome = AnnotatedGenome::read(fasta, annotation)?;
            reporter.notes(genome.notes());
            read.push((
                genome,
                parts,
                [fasta, annotation]
                    .into_iter()
                    .chain(beds.into_iter().flatten()),
            ));
        }
        for (number, (genome, parts, files)) in (1..).zip(&read) {
            let name = if read.len() > 1 {
                format!("genome{number}")
            } else {
                "genome".into()
            };
            let source = GenomeSource::new(&name, genome).read_from(files.clone());
            builder = builder.genome(
                Part::ALL
                    .into_iter()
                    .zip(parts)
                    .fold(source, |source, (part, regions)| {
                        source.regions(part, regions.as_ref())
                    }),
            );
        }
        let dataset = self
            .windows
            .iter()
            .cloned()
            .fold(builder, |builder, file| builder.file(file))
            .build()?;
        dataset.save(&self.output)?;

        let manifest = &dataset.manifest;
        reporter.notes(&manifest.notes);
        for part in Part::ALL {
            let counts = manifest
                .counts
                .of(part)
                .iter()
                .zip(&manifest.classes)
                .map(|(count, class)| format!("{count} {class}"));
            reporter.note(format!("{part}: {}", counts.collect::<Vec<_>>().join(", ")));
        }
        reporter.note(format!(
            "wrote {}: windows of {} bases, split {}",
            self.output.display(),
            manifest.layout.length,
            manifest.split
        ));
        Ok(())
    }

    fn protocol(&self) -> Result<Protocol> {
        let (name, kind, orfs) = (
            self.protocol.unwrap_or(Name::Files),
            self.kind,
            self.orfs.finder(),
        );
        let flags = [
            (
                "--flank and --decoys are",
                self.flank.is_some() || self.decoys.is_some(),
                Name::DeepSplicer,
                "deep-splicer",
            ),
            (
                "--labels and --orfs are",
                self.labels.is_some() || orfs.is_some(),
                Name::BilstmGru,
                "bilstm-gru",
            ),
            (
                "the offsets are",
                self.donor_offset.or(self.acceptor_offset).is_some(),
                Name::Files,
                "files",
            ),
        ];
        for (flags, given, owner, its_name) in flags {
            if given && name != owner {
                return usage(format!(
                    "{flags} for --protocol {its_name} only; leave them out"
                ));
            }
        }
        Ok(match name {
            Name::Dranetsplicer if kind.is_none() => {
                return usage(
                    "dranetsplicer has a data set for each kind of site; give --kind donor or --kind acceptor",
                );
            }
            Name::Dranetsplicer => Protocol::Dranetsplicer { kind },
            Name::DeepSplicer => {
                let decoys = if self.decoys.as_deref() == Some("random") {
                    Decoys::Random
                } else {
                    Decoys::Authors
                };
                Protocol::DeepSplicer {
                    flank: self.flank.unwrap_or(200),
                    decoys,
                    kind,
                }
            }
            Name::BilstmGru => {
                let labels = if self.labels.as_deref() == Some("text-search") {
                    Labels::TextSearch
                } else {
                    Labels::Annotated
                };
                Protocol::BilstmGru { labels, orfs, kind }
            }
            Name::Files if kind.is_some() => {
                return usage(
                    "the classes of --windows decide the kinds of site; leave --kind out",
                );
            }
            Name::Files => Protocol::Files {
                donor_offset: self.donor_offset,
                acceptor_offset: self.acceptor_offset,
                crop: None,
            },
        })
    }

    fn split(&self, protocol: Protocol) -> Result<Option<Split>> {
        let Some(text) = self.split.as_deref() else {
            return Ok(None);
        };
        Ok(Some(
            match (
                text,
                &text.split('/').map(str::parse).collect::<Vec<_>>()[..],
            ) {
                ("regions", _) => Split::Regions,
                ("random", _) => Split::Random(protocol.shares()),
                (_, &[Ok(train), Ok(valid), Ok(test)]) => {
                    Split::Random(Shares::new(train, valid, test))
                }
                _ => {
                    return usage(format!(
                        "--split is {text:?}; give regions, random, or three percentages such as 80/10/10"
                    ));
                }
            },
        ))
    }
}
