//! A random order of a range too large to list.

use rand::Rng;

/// Yields each number below a bound once, in a seeded order, in constant memory.
///
/// A counter is scrambled by a bijection of the smallest power of two that covers the range, and
/// values beyond the range are passed over, which happens less than half of the time.
pub(super) struct Permutation {
    counter: std::ops::Range<u64>,
    bound: u64,
    keys: [(u64, u64); 4],
}

impl Permutation {
    pub fn new(bound: u64, rng: &mut impl Rng) -> Self {
        let keys = std::array::from_fn(|_| (rng.next_u64() | 1, rng.next_u64()));
        Self {
            counter: 0..bound.next_power_of_two().max(2),
            bound,
            keys,
        }
    }
}

impl Iterator for Permutation {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let mask = self.counter.end - 1;
        let shift = mask.count_ones().div_ceil(2);
        let round = |x: u64, &(odd, addend): &(u64, u64)| {
            let x = x.wrapping_mul(odd).wrapping_add(addend) & mask;
            x ^ (x >> shift)
        };
        self.counter
            .by_ref()
            .map(|count| self.keys.iter().fold(count, round))
            .find(|&x| x < self.bound)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn yields_each_number_once() {
        for bound in [0, 1, 2, 3, 255, 256, 257, 5000] {
            let mut order: Vec<_> =
                Permutation::new(bound, &mut Pcg64::seed_from_u64(bound)).collect();
            order.sort_unstable();
            assert!(order.into_iter().eq(0..bound), "{bound}");
        }
    }

    #[test]
    fn a_prefix_is_spread_evenly() {
        let (mut tenths, mut residues) = ([0; 10], [0; 10]);
        for x in Permutation::new(300_000_000, &mut Pcg64::seed_from_u64(1)).take(10_000) {
            tenths[(x / 30_000_000) as usize] += 1;
            residues[(x % 10) as usize] += 1;
        }
        assert!(
            tenths
                .iter()
                .chain(&residues)
                .all(|n| (880..1120).contains(n)),
            "{tenths:?} {residues:?}"
        );
    }
}
