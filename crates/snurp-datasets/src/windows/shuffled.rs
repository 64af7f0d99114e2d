//! A territory's windows in random order.

use std::collections::VecDeque;

use rand::Rng;
use snurp_seqio::base::N;

use super::permutation::Permutation;
use super::territory::{Locus, Territory};

/// Positions looked at together. Each is far from the last, so one at a time would wait on memory.
const BATCH: usize = 64;

/// See [`Territory::shuffled`].
pub(super) struct Shuffled<'t, 'a> {
    territory: &'t Territory<'a>,
    order: Permutation,
    /// The next positions, each with its window if that is admitted.
    ahead: VecDeque<Option<Locus<'a>>>,
    visited: u64,
    pairs: &'static [[u8; 2]],
    offset: usize,
    length: usize,
}

impl<'a> Territory<'a> {
    /// Every window of `length` with one of `pairs` at `offset`, once each, in random order.
    /// With no pairs, any two known bases will do.
    pub fn shuffled(
        &self,
        pairs: &'static [[u8; 2]],
        offset: usize,
        length: usize,
        rng: &mut impl Rng,
    ) -> Shuffled<'_, 'a> {
        Shuffled {
            territory: self,
            order: Permutation::new(self.size(), rng),
            ahead: VecDeque::new(),
            visited: 0,
            pairs,
            offset,
            length,
        }
    }
}

impl Shuffled<'_, '_> {
    /// The share of the territory's positions looked at so far.
    pub fn coverage(&self) -> f64 {
        self.visited as f64 / self.territory.size() as f64
    }

    fn look_ahead(&mut self) {
        let numbers = Vec::from_iter(self.order.by_ref().take(BATCH));
        let mut windows = self.territory.windows(&numbers, self.offset, self.length);
        let pairs = Vec::from_iter(
            windows
                .iter()
                .map(|window| window.map_or([N; 2], |locus| locus.pair_at(self.offset))),
        );
        for (window, pair) in windows.iter_mut().zip(pairs) {
            window.take_if(|_| {
                pair.contains(&N) || !(self.pairs.is_empty() || self.pairs.contains(&pair))
            });
        }
        self.ahead = windows.into();
    }
}

impl<'a> Iterator for Shuffled<'_, 'a> {
    type Item = Locus<'a>;

    fn next(&mut self) -> Option<Locus<'a>> {
        loop {
            if self.ahead.is_empty() {
                self.look_ahead();
            }
            let window = self.ahead.pop_front()?;
            self.visited += 1;
            if window.is_some() {
                return window;
            }
        }
    }
}
