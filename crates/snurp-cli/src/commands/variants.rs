use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use snurp::models::Architecture;
use snurp::predict::index_advice;
use snurp::predict::variants::{Field, LONGEST_DISTANCE, Options, Snvs, Summary, VariantScorer};
use snurp::seqio::shard::{Shard, ShardWriter};
use snurp::seqio::{Annotation, Genes, Reference, Regions, vcf};
use snurp::{DEFAULT_MODEL, Scanner};

use crate::exit::usage;
use crate::files::Files;
use crate::flags::{Compute, Sharding, open_models};
use crate::reporter::Reporter;

/// Score what variants do to splicing
///
/// Writes the same VCF, with SNURP=ALLELE|GENE|STRAND|DS_AG|DS_AL|DS_DG|DS_DL|DP_AG|DP_AL|DP_DG|DP_DL|REF_P|ALT_P
/// added: the gain and loss of acceptors and donors, their positions, and the two probabilities
/// behind the largest. A record that cannot be scored gets SNURP_SKIP with the reason.
#[derive(Args)]
#[command(
    group(ArgGroup::new("source").args(["vcf", "input", "all_snvs"])),
    after_help = "Examples:\n  snurp variants calls.vcf.gz --genome genome.fa --annotation genes.gtf -o scored.vcf.gz\n  snurp variants --compat spliceai --spliceai-dir DIR -I in.vcf -O out.vcf -R genome.fa -A grch38"
)]
pub struct Variants {
    /// VCF: plain, gzip or bgzip, or - for standard input
    #[arg(required_unless_present_any = ["input", "all_snvs", "compat"])]
    vcf: Option<PathBuf>,

    /// Score every single-base change in these regions, in place of a VCF
    #[arg(long, value_name = "BED")]
    all_snvs: Option<PathBuf>,

    /// The genome; much faster to start with a .fai beside it
    #[arg(short = 'R', long, value_name = "FASTA")]
    genome: PathBuf,

    /// Score each gene on its own strand: GFF3, GTF, BED12 or a SpliceAI gene table [default: both strands]
    #[arg(short = 'A', long, value_name = "FILE")]
    annotation: Option<PathBuf>,

    /// A built-in model, a model file or a foreign checkpoint; repeat it to average several [default: eukaryote]
    #[arg(short, long = "model", value_name = "MODEL")]
    models: Vec<PathBuf>,

    /// How far from a variant to look for gains and losses
    #[arg(short = 'D', long, value_name = "BASES", default_value_t = Options::default().distance, value_parser = clap::value_parser!(u64).range(0..=LONGEST_DISTANCE))]
    distance: u64,

    /// Leave out gains at annotated sites, and losses anywhere else
    #[arg(long)]
    mask: bool,

    /// The file to write, once it is complete [default: standard output]
    #[arg(
        short,
        long,
        short_alias = 'O',
        value_name = "FILE",
        help_heading = "Output"
    )]
    output: Option<PathBuf>,

    #[command(flatten)]
    sharding: Sharding,

    /// Write the SpliceAI= field as SpliceAI 1.3.1 does
    #[arg(long, value_name = "PROGRAM", help_heading = "In place of SpliceAI")]
    compat: Option<Program>,

    /// The installed spliceai package: its five models are the default, and -A may be grch37 or grch38
    #[arg(long, value_name = "DIR", help_heading = "In place of SpliceAI")]
    spliceai_dir: Option<PathBuf>,

    /// The VCF; -O, -R, -A and -D are as above
    #[arg(short = 'I', value_name = "VCF", help_heading = "In place of SpliceAI")]
    input: Option<PathBuf>,

    /// 1 for --mask
    #[arg(short = 'M', value_name = "0|1", conflicts_with = "mask", value_parser = clap::value_parser!(u8).range(0..=1), help_heading = "In place of SpliceAI")]
    masked: Option<u8>,

    #[command(flatten)]
    pub compute: Compute,
}

#[derive(Clone, Copy, ValueEnum)]
enum Program {
    Spliceai,
}

const FIND_PACKAGE: &str = "`pip show spliceai` says where its folder is";

impl Variants {
    /// A file of the installed package.
    fn packaged(&self, file: &str) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.spliceai_dir else {
            return Ok(None);
        };
        let path = folder.join(file);
        ensure!(
            path.is_file(),
            "{} has no {file}, so it is not the spliceai package; {FIND_PACKAGE}",
            folder.display()
        );
        Ok(Some(path))
    }

    fn model_paths(&self) -> Result<Vec<PathBuf>> {
        if !self.models.is_empty() {
            return Ok(self.models.clone());
        }
        let five = (1..=5)
            .map(|number| self.packaged(&format!("models/spliceai{number}.h5")))
            .collect::<Result<Option<_>>>()?;
        five.or_else(|| self.compat.is_none().then(|| vec![DEFAULT_MODEL.into()]))
            .map_or_else(|| usage(format!("--compat spliceai needs SpliceAI's weights, which snurp does not include; run `pip install spliceai==1.3.1` and give --spliceai-dir ({FIND_PACKAGE})")), Ok)
    }

    fn annotation_path(&self) -> Result<Option<PathBuf>> {
        match self.annotation.as_deref().and_then(Path::to_str) {
            Some(name @ ("grch37" | "grch38")) if self.spliceai_dir.is_none() => usage(format!(
                "{name} is a gene table of the spliceai package; give --spliceai-dir ({FIND_PACKAGE})"
            )),
            Some(name @ ("grch37" | "grch38")) => self.packaged(&format!("annotations/{name}.txt")),
            _ => Ok(self.annotation.clone()),
        }
    }

    fn field(&self) -> Field {
        self.compat
            .map_or(Field::Snurp, |Program::Spliceai| Field::SpliceAi)
    }

    fn source(&self) -> &Path {
        [&self.all_snvs, &self.vcf, &self.input]
            .into_iter()
            .flatten()
            .next()
            .map_or("-".as_ref(), PathBuf::as_path)
    }

    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let (started, models, annotation) =
            (Instant::now(), self.model_paths()?, self.annotation_path()?);
        let options = Options {
            distance: self.distance,
            mask: self.mask || self.masked == Some(1),
        };
        if annotation.is_none() && (options.mask || self.compat.is_some()) {
            return usage("--mask and --compat go by genes; give --annotation");
        }
        let inputs: Vec<_> = [self.source(), &self.genome]
            .into_iter()
            .chain(annotation.as_deref())
            .collect();
        let files = Files::reading(
            inputs
                .iter()
                .copied()
                .chain(models.iter().map(PathBuf::as_path)),
        )?;
        let fingerprints = self.sharding.fingerprints(&inputs)?;
        let mut output = files.create(self.output.as_deref())?;

        let scanner = || {
            let opened = open_models(&models)?;
            let other = models.iter().zip(&opened).find(|(_, model)| {
                self.compat.is_some()
                    && !matches!(model.card.architecture, Architecture::SpliceAi(_))
            });
            if let Some((name, _)) = other {
                anyhow::bail!(
                    "{} is not of the SpliceAI family, so its scores cannot stand in the SpliceAI= field; give --spliceai-dir instead, or drop --compat",
                    name.display()
                );
            }
            Ok(Scanner::new(&opened, self.compute.device)?)
        };
        let (scanner, annotation) = (
            scanner()?,
            annotation.as_deref().map(Annotation::read).transpose()?,
        );
        let genome = Reference::open(&self.genome)?;
        if let Reference::Whole(_) = genome {
            reporter.notes(index_advice(&self.genome));
        }
        let genes = annotation
            .map(|annotation| Genes::new(annotation, &genome))
            .transpose()?;
        if let Some(genes) = &genes {
            reporter.notes(genes.notes());
            // SpliceAI takes any table at its word.
            if self.compat.is_none() {
                genes.check_assembly(&genome)?;
            }
        }
        let scorer = VariantScorer::new(&scanner, &genome, genes.as_ref(), options)?;

        let summary =
            match self
                .sharding
                .job(&scanner, None, fingerprints, scorer.flags(self.field()))
            {
                Some((shard, job)) => {
                    let mut writer = ShardWriter::new(output, shard, &job)?;
                    let summary = self.annotate(&scorer, &genome, shard, &mut writer, reporter)?;
                    writer.finish().map(|_| summary)?
                }
                None => {
                    let summary =
                        self.annotate(&scorer, &genome, Shard::WHOLE, &mut output, reporter)?;
                    output.finish().map(|()| summary)?
                }
            };
        reporter.notes(summary.notes());
        reporter.note(format!(
            "{summary} ({:.2} s)",
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }

    fn annotate(
        &self,
        scorer: &VariantScorer,
        genome: &Reference,
        shard: Shard,
        out: &mut impl Write,
        reporter: &Reporter,
    ) -> Result<Summary> {
        let bar = reporter.bar_beside(self.output.as_deref(), "records");
        let (field, show) = (self.field(), bar.mover());
        if let Some(regions) = &self.all_snvs {
            let snvs = Snvs::new(genome, &Regions::read(regions)?, shard)?;
            reporter.notes(&snvs.notes);
            let expected = Some(snvs.expected());
            return Ok(scorer.annotate(
                (&snvs.header, snvs.records()),
                field,
                shard,
                out,
                |done| show(done, expected),
            )?);
        }
        let records = vcf::Reader::open_shard(self.source(), shard)?;
        let (header, gauge) = (records.header().clone(), records.gauge());
        Ok(
            scorer.annotate((&header, records), field, shard, out, |done| {
                show(done, gauge.expected())
            })?,
        )
    }
}
