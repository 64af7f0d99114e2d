use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::exit::usage;

// The command must have a group called `data`.
#[derive(Args)]
pub struct Genomes {
    /// A genome; repeat the data flags for several species
    #[arg(
        short,
        long,
        value_name = "FASTA",
        group = "data",
        requires = "annotation",
        help_heading = "Data"
    )]
    genome: Vec<PathBuf>,

    /// Its genes, as GFF3, GTF or BED12
    #[arg(short, long, value_name = "FILE", help_heading = "Data")]
    annotation: Vec<PathBuf>,
}

impl Genomes {
    /// Each genome with its annotation. Each flag of `regions` must be given for all or for none.
    pub fn pairs<'a>(
        &'a self,
        regions: impl IntoIterator<Item = (&'a str, &'a Vec<PathBuf>)>,
    ) -> Result<Vec<(&'a PathBuf, &'a PathBuf)>> {
        let given = regions.into_iter().filter(|flag| !flag.1.is_empty());
        for (flag, files) in given.chain([("annotation", &self.annotation)]) {
            if files.len() != self.genome.len() {
                return usage(format!(
                    "{} --genome but {} --{flag}; give one for each genome, in the same order",
                    self.genome.len(),
                    files.len()
                ));
            }
        }
        Ok(self.genome.iter().zip(&self.annotation).collect())
    }
}
