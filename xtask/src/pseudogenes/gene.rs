//! One pseudo-gene.

use std::ops::Range;

use snurp_seqio::base::{self, A, G, T};

use super::filler::gc_share;
use super::windows::{EXON_SIDE, INTRON_SIDE, Intron};

/// The bases of a gene on its own strand, and its exons among them.
#[derive(Default)]
pub struct Gene {
    pub codes: Vec<u8>,
    exons: Vec<Range<usize>>,
}

impl Gene {
    /// Joins consecutive introns, cut to `longest` bases. `fill(gc_share, length)` makes up the
    /// middle of a long one.
    pub fn stitch(
        introns: &[Intron],
        longest: usize,
        mut fill: impl FnMut(f64, usize) -> Vec<u8>,
    ) -> Gene {
        let mut gene = Gene::default();
        for (index, intron) in introns.iter().enumerate() {
            if index == 0 {
                gene.push_exon(&intron.donor[..EXON_SIDE], &[]);
            }
            let (head, tail) = (&intron.donor[EXON_SIDE..], &intron.acceptor[..INTRON_SIDE]);
            let len = longest.min(intron.span.len() as usize);
            if len <= 2 * INTRON_SIDE {
                let (head, tail) = trim_to(head, tail, len);
                gene.codes.extend([head, tail].concat());
            } else {
                let middle = fill(gc_share(&[head, tail].concat()), len - 2 * INTRON_SIDE);
                gene.codes.extend([head, &middle, tail].concat());
            }

            let head = &intron.acceptor[INTRON_SIDE..];
            let (head, tail) = match introns.get(index + 1) {
                Some(next) => exon(head, &next.donor[..EXON_SIDE], intron.exon_to(next)),
                None => (head, &[][..]),
            };
            gene.push_exon(head, tail);
        }
        gene
    }

    fn push_exon(&mut self, head: &[u8], tail: &[u8]) {
        let start = self.codes.len();
        self.codes.extend([head, tail].concat());
        self.exons.push(start..self.codes.len());
    }

    /// The FASTA record of a contig that is this gene.
    pub fn to_fasta(&self, name: &str) -> String {
        let letters: String = self
            .codes
            .iter()
            .map(|&code| base::to_ascii(code) as char)
            .collect();
        format!(">{name}\n{letters}\n")
    }

    /// The BED12 line of the gene on that contig, with no coding span.
    pub fn to_bed(&self, name: &str) -> String {
        let list = |field: fn(&Range<usize>) -> usize| -> String {
            self.exons
                .iter()
                .map(|exon| format!("{},", field(exon)))
                .collect()
        };
        let (len, count) = (self.codes.len(), self.exons.len());
        let (sizes, starts) = (list(Range::len), list(|exon| exon.start));
        format!("{name}\t0\t{len}\t{name}\t0\t+\t0\t0\t0\t{count}\t{sizes}\t{starts}\n")
    }
}

/// The start of `head` and the end of `tail` that make `len` bases, which they must cover.
fn trim_to<'a>(head: &'a [u8], tail: &'a [u8], len: usize) -> (&'a [u8], &'a [u8]) {
    let from_head = len.min(head.len());
    (&head[..from_head], &tail[tail.len() - (len - from_head)..])
}

/// The two halves of an exon of `len` bases that starts with `head` and ends with `tail`.
///
/// Where they do not meet, the exon keeps its length modulo 3, and loses the fewest known bases
/// with which no stop codon lies across the seam.
fn exon<'a>(head: &'a [u8], tail: &'a [u8], len: usize) -> (&'a [u8], &'a [u8]) {
    let known = head.len() + tail.len();
    if len <= known {
        return trim_to(head, tail, len);
    }
    let least = (3 - (len - known) % 3) % 3;
    (least..head.len().min(tail.len()) - 1)
        .step_by(3)
        .flat_map(|lost| {
            (0..=lost).map(move |left| (&head[..head.len() - left], &tail[lost - left..]))
        })
        .find(|(head, tail)| {
            let seam = [&head[head.len() - 2..], &tail[..2]].concat();
            !seam
                .windows(3)
                .any(|codon| matches!(codon, [T, A, A] | [T, A, G] | [T, G, A]))
        })
        .unwrap_or((head, &tail[least..]))
}

#[cfg(test)]
mod tests {
    use snurp_seqio::base::{C, N};

    use super::super::windows::tests::gene;
    use super::*;

    const MAX_INTRON: usize = 2400;

    fn stitch(introns: &[Intron]) -> Gene {
        Gene::stitch(introns, MAX_INTRON, |_, len| vec![N; len])
    }

    #[test]
    fn a_gene_that_the_windows_cover_comes_back_whole() {
        let (codes, introns) = gene(&[30, 2, 201, 200, 202, 201, 402, 400, 1, 399, 401]);
        let gene = stitch(&introns);
        assert_eq!(gene.codes, codes);
        let exons: Vec<_> = gene.exons.iter().map(Range::len).collect();
        assert_eq!(exons, [200, 2, 200, 201, 400, 399, 200]);
    }

    #[test]
    fn a_long_intron_is_capped_and_filled_between_its_windows() {
        let (_, introns) = gene(&[9000]);
        let gene = stitch(&introns);
        assert_eq!(
            gene.codes,
            [&introns[0].donor[..], &[N; 1998], &introns[0].acceptor].concat()
        );
        assert_eq!(
            gene.to_bed("g"),
            "g\t0\t2800\tg\t0\t+\t0\t0\t0\t2\t200,200,\t0,2600,\n"
        );
    }

    #[test]
    fn a_long_exon_keeps_its_length_modulo_three() {
        for (len, kept) in [(401, 398), (402, 399), (403, 400), (2000, 398)] {
            let (head, tail) = exon(&[C; 200], &[C; 200], len);
            assert_eq!(head.len() + tail.len(), kept);
        }
    }

    #[test]
    fn the_seam_of_a_long_exon_makes_no_stop_codon() {
        let (head, tail) = exon(&[C, C, C, C, C, T], &[A, A, C, C, C, C], 15);
        assert_eq!([head, tail].concat(), [C, C, C, C, C, T, C, C, C]);
    }
}
