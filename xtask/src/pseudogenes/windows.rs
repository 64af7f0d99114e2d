//! Deep Splicer's windows, put back in the order of their transcripts.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use snurp_seqio::{Interval, WindowReader};

/// The exon bases in a window.
pub const EXON_SIDE: usize = 200;
/// The intron bases in a window.
pub const INTRON_SIDE: usize = 201;
const WINDOW: usize = EXON_SIDE + INTRON_SIDE;

/// Two windows show the strand if they share more than this many bases.
const CHANCE_OVERLAP: usize = 20;

/// An intron and the windows at its ends, as base codes on the transcript's strand.
pub struct Intron {
    /// Where it lies in the real genome.
    pub span: Interval,
    /// Exon, then intron.
    pub donor: Vec<u8>,
    /// Intron, then exon.
    pub acceptor: Vec<u8>,
}

impl Intron {
    /// The length of the exon between this intron and a neighbour on either side.
    pub fn exon_to(&self, other: &Intron) -> usize {
        (self.span.start.max(other.span.start) - self.span.end.min(other.span.end)) as usize
    }
}

/// Consecutive introns of one transcript, 5' to 3'; at least one.
pub struct Chain {
    pub name: String,
    pub introns: Vec<Intron>,
}

/// Reads `donor.fa.gz` and `acceptor.fa.gz` in `folder`, which list the same introns.
pub fn read_chains(folder: &Path) -> Result<Vec<Chain>> {
    let place = || folder.display().to_string();
    let donors = read_windows(&folder.join("donor.fa.gz"))?;
    let acceptors = read_windows(&folder.join("acceptor.fa.gz"))?;
    ensure!(
        donors.keys().eq(acceptors.keys()),
        "{}: the donors and acceptors are not of the same introns",
        place()
    );

    let mut transcripts = BTreeMap::<_, Vec<_>>::new();
    for ((name, donor), acceptor) in donors.into_iter().zip(acceptors.into_values()) {
        let (transcript, number, span) = parse_name(&name)
            .with_context(|| format!("{}: {name:?} is not transcript:number:start:end", place()))?;
        let introns = transcripts.entry(transcript.to_owned()).or_default();
        introns.push((
            number,
            Intron {
                span,
                donor,
                acceptor,
            },
        ));
    }

    let mut chains = Vec::new();
    for (name, introns) in transcripts {
        chains.extend(link(&name, introns).with_context(place)?);
    }
    Ok(chains)
}

fn read_windows(path: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut windows = BTreeMap::new();
    for window in WindowReader::open(path)? {
        let window = window?;
        ensure!(
            window.codes.len() == WINDOW,
            "{}: {} is not {WINDOW} bases long",
            path.display(),
            window.name
        );
        windows.insert(window.name, window.codes);
    }
    Ok(windows)
}

fn parse_name(name: &str) -> Option<(&str, u64, Interval)> {
    let mut fields = name.rsplitn(4, ':');
    let mut number = || fields.next()?.parse::<u64>().ok();
    let (end, start, number) = (number()?, number()?, number()?);
    let transcript = fields.next()?;
    (1..=end)
        .contains(&start)
        .then(|| (transcript, number, Interval::from_one_based(start, end)))
}

/// Orders one transcript's introns, which are numbered along the genome whatever the strand.
///
/// The chain is broken where an intron is missing, and everywhere if no exon is short enough to
/// show the strand. Its parts are then named `transcript.1`, `transcript.2` and so on.
fn link(name: &str, mut introns: Vec<(u64, Intron)>) -> Result<Vec<Chain>> {
    introns.sort_by_key(|&(number, _)| number);
    let (mut forward, mut reverse) = (true, true);
    for ((number, left), (next, right)) in introns.iter().zip(introns.iter().skip(1)) {
        ensure!(
            left.span.end < right.span.start,
            "{name}: no exon follows intron {number}"
        );
        if number + 1 == *next {
            forward &= may_follow(left, right);
            reverse &= may_follow(right, left);
        }
    }
    match (forward, reverse) {
        (false, false) => bail!("{name}: the windows overlap in neither order"),
        (false, true) => introns.reverse(),
        (true, _) => {}
    }

    let mut parts: Vec<Vec<Intron>> = Vec::new();
    let mut previous = 0;
    for (number, intron) in introns {
        match parts.last_mut() {
            Some(part) if forward != reverse && number.abs_diff(previous) == 1 => part.push(intron),
            _ => parts.push(vec![intron]),
        }
        previous = number;
    }
    let is_whole = parts.len() == 1;
    let chains = (1..).zip(parts).map(|(part, introns)| Chain {
        name: if is_whole {
            name.to_owned()
        } else {
            format!("{name}.{part}")
        },
        introns,
    });
    Ok(chains.collect())
}

/// Whether the windows allow that `second` is the next intron after `first`.
fn may_follow(first: &Intron, second: &Intron) -> bool {
    let shared = (2 * EXON_SIDE).saturating_sub(first.exon_to(second));
    shared <= CHANCE_OVERLAP || first.acceptor[WINDOW - shared..] == second.donor[..shared]
}

#[cfg(test)]
pub mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;
    use snurp_seqio::Strand;

    use super::*;

    /// A random gene and its introns; `lengths` alternates introns and the exons between them.
    pub fn gene(lengths: &[usize]) -> (Vec<u8>, Vec<Intron>) {
        let mut rng = Pcg64::seed_from_u64(7);
        let total = 2 * EXON_SIDE + lengths.iter().sum::<usize>();
        let codes: Vec<u8> = (0..total).map(|_| rng.random_range(0..4)).collect();
        let mut start = EXON_SIDE;
        let mut introns = Vec::new();
        for pair in lengths.chunks(2) {
            let end = start + pair[0];
            introns.push(Intron {
                span: Interval::new(start as u64, end as u64),
                donor: codes[start - EXON_SIDE..][..WINDOW].to_vec(),
                acceptor: codes[end - INTRON_SIDE..][..WINDOW].to_vec(),
            });
            start += pair.iter().sum::<usize>();
        }
        (codes, introns)
    }

    /// The intron lengths of each chain, if the introns have these numbers.
    fn linked(lengths: &[usize], numbers: &[u64], strand: Strand) -> Vec<Vec<u64>> {
        let (codes, mut introns) = gene(lengths);
        if strand == Strand::Reverse {
            for intron in &mut introns {
                intron.span = intron.span.mirrored(codes.len() as u64);
            }
            introns.reverse();
        }
        let chains = link("t", numbers.iter().copied().zip(introns).collect()).unwrap();
        let lengths = |chain: &Chain| chain.introns.iter().map(|i| i.span.len()).collect();
        chains.iter().map(lengths).collect()
    }

    #[test]
    fn one_short_exon_orders_a_gene_of_either_strand() {
        for strand in Strand::BOTH {
            assert_eq!(
                linked(&[80, 900, 500, 120, 90], &[1, 2, 3], strand),
                [[80, 500, 90]]
            );
        }
    }

    #[test]
    fn introns_of_unknown_order_stand_alone() {
        assert_eq!(
            linked(&[80, 900, 500], &[1, 2], Strand::Forward),
            [[80], [500]]
        );
    }

    #[test]
    fn a_missing_intron_breaks_the_chain() {
        let chains = linked(&[80, 900, 500, 120, 90], &[1, 3, 4], Strand::Forward);
        assert_eq!(chains, [vec![80], vec![500, 90]]);
    }
}
