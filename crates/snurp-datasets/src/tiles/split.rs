//! Training and validation regions.

use snurp_seqio::{AnnotatedGenome, Genome, Interval, Regions, Spans, Transcript};

use super::error::{Error, Result};

/// One site in this many is held out.
const SHARE: u64 = 10;
/// No more bases than this are held out, unless a single locus is longer.
const MAX_BASES: u64 = 20_000_000;
/// The number of places that validation sequence is taken from.
const BLOCKS: u64 = 8;

/// Every base of a genome.
pub fn whole(genome: &Genome) -> Regions {
    (genome.contigs().iter())
        .map(|contig| (contig.name.clone(), Interval::new(0, contig.sequence.len())))
        .collect()
}

/// The bases of `train` that are not in `valid`.
pub fn without(train: &Regions, valid: &Regions) -> Regions {
    let mut kept = Vec::new();
    for (name, spans) in train.iter() {
        let spans = valid
            .on(name)
            .map_or_else(|| spans.clone(), |valid| spans.subtract(valid));
        kept.extend(spans.iter().map(|span| (name.to_owned(), span)));
    }
    kept.into_iter().collect()
}

/// Splits `train`, or the whole genome, into training and validation regions, in that order.
///
/// Validation gets about a tenth of the annotated sites, but at most 20 Mb, in up to eight blocks
/// that are evenly spread over the sites. Blocks end midway between genes, or where a region
/// does, and run on over contigs. The same input always gives the same split.
///
/// # Errors
///
/// [`Error::NoSites`] or [`Error::OneLocus`] unless both parts can have a site.
pub fn hold_out(genome: &AnnotatedGenome, train: Option<&Regions>) -> Result<(Regions, Regions)> {
    let loci = loci(genome, train.unwrap_or(&whole(genome.genome())));
    let spliced = || (0..loci.len()).filter(|&index| loci[index].sites > 0);
    let smallest = spliced()
        .min_by_key(|&index| loci[index].sites)
        .ok_or(Error::NoSites)?;
    if spliced().count() == 1 {
        return Err(Error::OneLocus);
    }

    let mut held = choose_blocks(&loci);
    if !spliced().any(|index| held[index]) {
        held[smallest] = true;
    }
    let contigs = genome.genome().contigs();
    let part = |is_held: bool| {
        (loci.iter().zip(&held))
            .filter(|&(_, &held)| held == is_held)
            .map(|(locus, _)| (contigs[locus.contig].name.clone(), locus.span))
            .collect()
    };
    Ok((part(false), part(true)))
}

/// A cluster of overlapping genes with the sequence nearest to it, or a region with no gene.
struct Locus {
    contig: usize,
    span: Interval,
    sites: u64,
}

fn loci(genome: &AnnotatedGenome, regions: &Regions) -> Vec<Locus> {
    let mut loci = Vec::new();
    for (contig, spans) in spans_by_contig(genome.genome(), regions) {
        let genes: Spans = genome
            .transcripts_on(contig)
            .iter()
            .map(Transcript::span)
            .collect();
        let cuts: Vec<u64> = (genes.iter().zip(genes.iter().skip(1)))
            .map(|(left, right)| left.end.midpoint(right.start))
            .collect();
        let sites = genome.sites_on(contig);
        let sites_before = |limit| sites.partition_point(|site| site.boundary < limit) as u64;
        for span in spans.iter() {
            let later = &cuts[cuts.partition_point(|&cut| cut <= span.start)..];
            let mut start = span.start;
            for end in later
                .iter()
                .copied()
                .take_while(|&cut| cut < span.end)
                .chain([span.end])
            {
                let sites = sites_before(end) - sites_before(start);
                loci.push(Locus {
                    contig,
                    span: Interval::new(start, end),
                    sites,
                });
                start = end;
            }
        }
    }
    loci
}

/// Whether each locus is held out. What one block leaves of its quotas passes to the next.
fn choose_blocks(loci: &[Locus]) -> Vec<bool> {
    let total: u64 = loci.iter().map(|locus| locus.sites).sum();
    let (mut seen, mut sites, mut bases) = (0, 0, 0);
    let (mut blocks, mut open) = (0, false);
    let mut held = Vec::with_capacity(loci.len());
    for locus in loci {
        seen += locus.sites;
        // A block opens in the middle of each equal share of the sites.
        let due = (seen * BLOCKS + total / 2) / total;
        open |= due > blocks;
        blocks = due;
        open &= (sites + locus.sites / 2) * SHARE * BLOCKS < total * blocks
            && (bases + locus.span.len()) * BLOCKS <= MAX_BASES * blocks;
        if open {
            sites += locus.sites;
            bases += locus.span.len();
        }
        held.push(open);
    }
    held
}

/// The index of each contig that `regions` name, with its spans cut to its length.
pub(super) fn spans_by_contig(
    genome: &Genome,
    regions: &Regions,
) -> impl Iterator<Item = (usize, Spans)> {
    let contigs = genome.contigs().iter().enumerate();
    contigs.filter_map(|(index, contig)| {
        let all = Interval::new(0, contig.sequence.len());
        Some((index, regions.on(&contig.name)?.within(all).collect()))
    })
}
