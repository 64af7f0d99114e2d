use anyhow::Result;
use clap::Args;
use snurp::predict::{ExonOptions, Pairing};
use snurp::seqio::OrfFinder;

use crate::exit::usage;

#[derive(Args)]
#[command(next_help_heading = "Introns and exons")]
pub struct Lengths {
    /// The shortest intron [default: the model's]
    #[arg(long, value_name = "BASES")]
    min_intron: Option<u64>,

    /// The longest intron [default: the model's]
    #[arg(long, value_name = "BASES")]
    max_intron: Option<u64>,

    /// The longest exon between two introns, outside regions and reading frames
    #[arg(long, value_name = "BASES", default_value_t = Pairing::default().longest_exon)]
    max_exon: u64,

    #[command(flatten)]
    orfs: Orfs,
}

impl Lengths {
    pub fn options(&self, usual: Pairing) -> Result<ExonOptions<'static>> {
        let (shortest, longest) = usual.intron_lengths.into_inner();
        let intron_lengths =
            self.min_intron.unwrap_or(shortest)..=self.max_intron.unwrap_or(longest);
        if intron_lengths.is_empty() {
            let (shortest, longest) = intron_lengths.into_inner();
            return usage(format!(
                "no intron can be at least {shortest} and at most {longest} bases long; widen the range"
            ));
        }
        let pairing = Pairing {
            intron_lengths,
            longest_exon: self.max_exon,
            threshold: usual.threshold,
        };
        Ok(ExonOptions {
            pairing,
            orfs: self.orfs.finder(),
            ..Default::default()
        })
    }
}

#[derive(Args)]
pub struct Orfs {
    /// Keep to open reading frames, with 100 bases on either side
    #[arg(long)]
    orfs: bool,

    /// The shortest reading frame
    #[arg(long, value_name = "BASES", requires = "orfs", default_value_t = OrfFinder::default().min_length)]
    min_orf: u64,
}

impl Orfs {
    pub fn finder(&self) -> Option<OrfFinder> {
        self.orfs.then(|| OrfFinder {
            min_length: self.min_orf,
            ..Default::default()
        })
    }
}
