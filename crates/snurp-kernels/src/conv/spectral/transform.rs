//! The Fourier transform of `2M` real values, at the `M` roots of `x^M - i`.
//!
//! A polynomial modulo `x^2M + 1` is one modulo `x^M - i` whose imaginary parts are its upper half.
//! Each stage splits every modulus `x^m - r` into `x^(m/2) ∓ √r`. No root is real, so every point
//! is treated alike, and their order does not matter. Three stages run in registers, and then the
//! rest: `M` is `8 R`.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use fearless_simd::prelude::*;

use crate::lanes::{Vector, splat};

/// Real and imaginary parts.
type Complex<S> = [Vector<S>; 2];

/// `√r` for each modulus, numbered from 1 as in a binary heap.
pub(super) type Roots = [[f32; 2]; 64];

pub(super) static ROOTS: LazyLock<Roots> = LazyLock::new(|| {
    let mut angles = [FRAC_PI_2; 64];
    for modulus in 2..angles.len() {
        angles[modulus] = angles[modulus / 2] / 2.0 + PI * (modulus % 2) as f64;
    }
    angles.map(|angle| [(angle / 2.0).cos() as f32, (angle / 2.0).sin() as f32])
});

/// Splits the moduli of `2 HALF` terms that descend from `modulus`, or joins and doubles them.
#[inline(always)]
fn stage<S: Simd, const K: usize, const HALF: usize, const JOIN: bool>(
    terms: &mut [Complex<S>; K],
    modulus: usize,
    roots: &Roots,
) {
    if HALF >= K {
        return;
    }
    for pair in 0..K / 2 {
        let [cos, sin] = roots[(modulus * (K / 2 / HALF) + pair / HALF) % roots.len()];
        let low = pair / HALF * 2 * HALF + pair % HALF;
        let ([a_re, a_im], [b_re, b_im]) = (terms[low], terms[low + HALF]);
        let (cos, sin) = (splat(a_re.simd, cos), splat(a_re.simd, sin));
        if JOIN {
            let (re, im) = (a_re - b_re, a_im - b_im);
            terms[low] = [a_re + b_re, a_im + b_im];
            terms[low + HALF] = [re.mul_add(cos, im * sin), im.mul_sub(cos, re * sin)];
        } else {
            let (re, im) = (b_re.mul_sub(cos, b_im * sin), b_im.mul_add(cos, b_re * sin));
            terms[low] = [a_re + re, a_im + im];
            terms[low + HALF] = [a_re - re, a_im - im];
        }
    }
}

/// From `K` terms modulo `modulus` to the values at its roots. `K` is 2, 4 or 8.
#[inline(always)]
pub(super) fn split<S: Simd, const K: usize>(
    terms: &mut [Complex<S>; K],
    modulus: usize,
    roots: &Roots,
) {
    stage::<S, K, 4, false>(terms, modulus, roots);
    stage::<S, K, 2, false>(terms, modulus, roots);
    stage::<S, K, 1, false>(terms, modulus, roots);
}

/// Undoes [`split`], times `K`.
#[inline(always)]
pub(super) fn join<S: Simd, const K: usize>(
    terms: &mut [Complex<S>; K],
    modulus: usize,
    roots: &Roots,
) {
    stage::<S, K, 1, true>(terms, modulus, roots);
    stage::<S, K, 2, true>(terms, modulus, roots);
    stage::<S, K, 4, true>(terms, modulus, roots);
}

/// The first three stages, or their undoing, on the real and the imaginary parts of eight groups.
#[inline(always)]
pub(super) fn across_groups<S: Simd, const R: usize, const JOIN: bool>(
    values: &mut [[[Vector<S>; R]; 8]; 2],
    roots: &Roots,
) {
    for offset in 0..R {
        let mut terms = [[values[0][0][0]; 2]; 8];
        for (group, term) in terms.iter_mut().enumerate() {
            *term = [values[0][group][offset], values[1][group][offset]];
        }
        if JOIN {
            join(&mut terms, 1, roots)
        } else {
            split(&mut terms, 1, roots)
        }
        for (group, &[re, im]) in terms.iter().enumerate() {
            (values[0][group][offset], values[1][group][offset]) = (re, im);
        }
    }
}
