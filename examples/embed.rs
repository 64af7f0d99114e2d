//! Finds the splice sites of a sequence in memory, with no file and no crate but `snurp`.

/// The start of the Arabidopsis gene NAC001, with its first intron.
const GENE: &[u8] = b"ATGGAGGATCAAGTTGGGTTTGGGTTCCGTCCGAACGACGAGGAGCTCGTTGGTCACTATCTCCGTAACAAAATCGAAGGAAACACTAGCC\
    GCGACGTTGAAGTAGCCATCAGCGAGGTCAACATCTGTAGCTACGATCCTTGGAACTTGCGCTGTAAGTTCCGAATTTTCTGAATTTCATTTGCAAGTA\
    ATCGATTTAGGTTTTTGATTTTAGGGTTTTTTTTTGTTTTGAACAGTCCAGTCAAAGTACAAATCGAGAGATGCTATGTGGTACTTCTTCTCTCGTAGA\
    GAAAACAACAAAGGGAATCGACAGAGCAGGACAACGGTTTCTGGTAAATGGAAGCTTACCGGAGAATCTGTTGAGGTCAAGGACCAGTGGGGATTTTGT";

fn main() -> snurp::Result<()> {
    let scanner = snurp::Scanner::open(snurp::DEFAULT_MODEL)?;
    for snurp::Call {
        site, probability, ..
    } in scanner.scan(GENE)?
    {
        println!(
            "{} after base {} on {}: {probability:.3}",
            site.kind, site.boundary, site.strand
        );
    }
    Ok(())
}
