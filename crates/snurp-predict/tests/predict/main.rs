//! Scans, introns and their measures, on the bundled Arabidopsis excerpt.

mod evaluate;
mod exons;
mod scan;
mod variants;

use std::path::Path;

use snurp_seqio::{AnnotatedGenome, Interval, Regions};

fn excerpt() -> AnnotatedGenome {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data");
    AnnotatedGenome::read(
        &data.join("arabidopsis.fa.gz"),
        &data.join("arabidopsis.gff3.gz"),
    )
    .unwrap()
}

fn regions(contig: &str, spans: &[(u64, u64)]) -> Regions {
    spans
        .iter()
        .map(|&(start, end)| (contig.to_string(), Interval::new(start, end)))
        .collect()
}
