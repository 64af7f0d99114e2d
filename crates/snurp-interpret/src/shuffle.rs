//! Shuffles that keep the count of every dinucleotide (Altschul and Erickson 1985).

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use snurp_seqio::base::N;

/// A random window with the same pairs of neighbours as `codes`, and the same two bases at
/// `site`. The stretches on either side of those are shuffled apart, and N counts as a fifth base.
///
/// ```
/// use rand::SeedableRng;
///
/// let window = [0, 1, 0, 3, 0, 2, 3, 1, 1, 3, 0];
/// let shuffled = snurp_interpret::shuffle(&window, 5, &mut rand_pcg::Pcg64Mcg::seed_from_u64(1));
/// assert_eq!(shuffled[5..7], [2, 3]);
/// ```
pub fn shuffle(codes: &[u8], site: usize, random: &mut impl Rng) -> Vec<u8> {
    let mut shuffled: Vec<_> = codes.iter().map(|&code| code.min(N)).collect();
    let (before, after) = shuffled.split_at_mut(codes.len().min(site + 1));
    [before, after]
        .into_iter()
        .for_each(|part| walk(part, random));
    shuffled
}

/// Replaces `codes` by a uniformly random walk over the same steps, with the same two ends.
fn walk(codes: &mut [u8], random: &mut impl Rng) {
    let Some(&last) = codes.last() else { return };
    let mut exits: [Vec<u8>; N as usize + 1] = Default::default();
    codes
        .array_windows()
        .for_each(|&[from, to]| exits[usize::from(from)].push(to));
    // Each base's final exit must lead on to the last base, or the walk would strand. Wilson's
    // algorithm draws such exits evenly. They go first in each list, since lists are used backwards.
    let mut leads_on =
        [0, 1, 2, 3, N].map(|base| base == last || exits[usize::from(base)].is_empty());
    for start in 0..exits.len() {
        let mut at = start;
        while !leads_on[at] {
            let chosen = random.random_range(0..exits[at].len());
            exits[at].swap(0, chosen);
            at = exits[at][0].into();
        }
        at = start;
        while !std::mem::replace(&mut leads_on[at], true) {
            at = exits[at][0].into();
        }
    }
    for (base, exits) in (0..).zip(&mut exits) {
        exits
            .get_mut(usize::from(base != last)..)
            .unwrap_or_default()
            .shuffle(random);
    }
    for at in 1..codes.len() {
        codes[at] = exits[usize::from(codes[at - 1])].pop().unwrap_or(last);
    }
}
