//! The Toom-Cook transforms, on ten points: zero, infinity, and four pairs `±a`.
//!
//! With `E` the evaluation of a polynomial at the points, `n` outputs of a correlation with
//! `11 - n` taps are `Eᵀ (E taps · B inputs)`, where `B` interpolates, transposed. The two points
//! of a pair share their even and their odd sums, which halves the work.

use fearless_simd::prelude::*;

use crate::lanes::{Vector, splat};

pub(super) const POINTS: usize = 10;

/// Of the sets tried, the one with the least rounding: 1.4e-6 of a typical output.
const PAIRS: [f64; 4] = [0.4, 0.8, 1.25, 2.5];

/// `POWERS[n][pair]`.
const POWERS: [[f32; 4]; POINTS] = {
    let (mut powers, mut pair) = ([[0.0; 4]; POINTS], 0);
    while pair < 4 {
        let (mut power, mut n) = (1.0, 0);
        while n < POINTS {
            powers[n][pair] = power as f32;
            (power, n) = (power * PAIRS[pair], n + 1);
        }
        pair += 1;
    }
    powers
};

/// Coefficients in `x²`, lowest first. Entry `i` below 4 is zero at every pair but `i`, where it
/// is `1 / 2x²`. The last is zero at every pair, and one at zero and in its leading term.
const BASIS: [[f32; 5]; 5] = {
    let (mut basis, mut own) = ([[0.0; 5]; 5], 0);
    while own < 5 {
        let square = if own < 4 {
            PAIRS[own] * PAIRS[own]
        } else {
            0.0
        };
        let mut terms = [if own < 4 { 0.5 / square } else { 1.0 }, 0.0, 0.0, 0.0, 0.0];
        let mut pair = 0;
        while pair < 4 {
            let (root, mut term) = (PAIRS[pair] * PAIRS[pair], 5);
            while pair != own && term > 0 {
                term -= 1;
                let lower = if term > 0 { terms[term - 1] } else { 0.0 };
                terms[term] = (lower - root * terms[term]) / (square - root);
            }
            pair += 1;
        }
        basis[own] = [
            terms[0] as f32,
            terms[1] as f32,
            terms[2] as f32,
            terms[3] as f32,
            terms[4] as f32,
        ];
        own += 1;
    }
    basis
};

/// A value at each point: the four `+a`, the four `-a`, zero, and infinity.
pub(super) type Points<S> = [Vector<S>; POINTS];

/// `B`, on ten neighbouring inputs.
#[inline(always)]
pub(super) fn spread<S: Simd>(inputs: &Points<S>) -> Points<S> {
    #[inline(always)]
    fn alternate<S: Simd>(inputs: &[Vector<S>], terms: &[f32]) -> Vector<S> {
        let mut sum = inputs[0] * terms[0];
        for term in 1..terms.len() {
            sum = inputs[2 * term].mul_add(terms[term], sum);
        }
        sum
    }
    let mut points = *inputs;
    for pair in 0..4 {
        let (odd, even) = (
            alternate(&inputs[1..], &BASIS[pair][..4]),
            alternate(&inputs[2..], &BASIS[pair][..4]),
        );
        points[pair] = odd.mul_add(POWERS[1][pair], even);
        points[4 + pair] = odd.mul_add(-POWERS[1][pair], even);
    }
    points[8] = alternate(inputs, &BASIS[4]);
    points[9] = alternate(&inputs[1..], &BASIS[4]);
    points
}

/// `E`, fed one term at a time.
pub(super) struct Evaluation<S: Simd> {
    even: [Vector<S>; 4],
    odd: [Vector<S>; 4],
    ends: [Vector<S>; 2],
    terms: usize,
}

impl<S: Simd> Evaluation<S> {
    /// A polynomial of so many terms, all zero so far.
    #[inline(always)]
    pub(super) fn new(simd: S, terms: usize) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            even: [zero; 4],
            odd: [zero; 4],
            ends: [zero; 2],
            terms,
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, term: usize, value: Vector<S>) {
        for (pair, &power) in POWERS[term].iter().enumerate() {
            match term % 2 {
                0 => self.even[pair] = value.mul_add(power, self.even[pair]),
                _ => self.odd[pair] = value.mul_add(power, self.odd[pair]),
            }
        }
        if term == 0 {
            self.ends[0] = value;
        }
        if term + 1 == self.terms {
            self.ends[1] = value;
        }
    }

    #[inline(always)]
    pub(super) fn points(&self) -> Points<S> {
        let mut points = [self.ends[1]; POINTS];
        for pair in 0..4 {
            (points[pair], points[4 + pair]) = (
                self.even[pair] + self.odd[pair],
                self.even[pair] - self.odd[pair],
            );
        }
        points[8] = self.ends[0];
        points
    }
}

/// `Eᵀ`, read one term at a time.
pub(super) struct Terms<S: Simd>(Evaluation<S>);

impl<S: Simd> Terms<S> {
    #[inline(always)]
    pub(super) fn new(points: &Points<S>, terms: usize) -> Self {
        let mut sums = Evaluation::new(points[0].simd, terms);
        for pair in 0..4 {
            (sums.even[pair], sums.odd[pair]) = (
                points[pair] + points[4 + pair],
                points[pair] - points[4 + pair],
            );
        }
        sums.ends = [points[8], points[9]];
        Self(sums)
    }

    /// A term, added to `sum`.
    #[inline(always)]
    pub(super) fn add(&self, term: usize, mut sum: Vector<S>) -> Vector<S> {
        let Evaluation {
            even,
            odd,
            ends,
            terms,
        } = &self.0;
        if term == 0 {
            sum += ends[0];
        }
        if term + 1 == *terms {
            sum += ends[1];
        }
        for (pair, &power) in POWERS[term].iter().enumerate() {
            sum = match term % 2 {
                0 => even[pair].mul_add(power, sum),
                _ => odd[pair].mul_add(power, sum),
            };
        }
        sum
    }
}
