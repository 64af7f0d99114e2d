//! DRANetSplicer's analyses (Liu et al. 2024, Figure 5), on `[sites, positions]` arrays of base
//! codes and of scores. Where there is nothing to average, or to divide by, the result is zero.
//!
//! ```
//! use ndarray::array;
//! use snurp_interpret::analyses::{self, Weighting};
//!
//! let (windows, scores) = (array![[2, 3], [2, 1]], array![[0.3, 0.1], [0.2, -0.2]]);
//! let weighted = analyses::weighted(windows.view(), scores.view(), Weighting::Together);
//! assert!((analyses::mean_absolute(weighted.view()).sum() - 100.0).abs() < 1e-4);
//! assert_eq!(analyses::conservation(windows.view()), array![2.0, 1.0]);
//! ```

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use snurp_seqio::base::{self, N};

/// How contribution scores are scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weighting {
    /// So that the average site's absolute scores total 100 (Zuallaert et al. 2018).
    #[default]
    Together,
    /// So that they total 100 for each base, as in the authors' code. This distorts comparisons
    /// between bases.
    ByBase,
}

fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Weighted contribution scores.
pub fn weighted(
    windows: ArrayView2<u8>,
    scores: ArrayView2<f32>,
    weighting: Weighting,
) -> Array2<f32> {
    let group = |code: u8| {
        if weighting == Weighting::ByBase {
            usize::from(code.min(N))
        } else {
            0
        }
    };
    let mut totals = [0.0; N as usize + 1];
    Zip::from(windows)
        .and(scores)
        .for_each(|&code, score| totals[group(code)] += f64::from(score.abs()));
    Zip::from(windows).and(scores).map_collect(|&code, score| {
        share(
            100.0 * scores.nrows() as f32 * score,
            totals[group(code)] as f32,
        )
    })
}

/// Each position's mean score.
pub fn mean(scores: ArrayView2<f32>) -> Array1<f32> {
    scores
        .sum_axis(Axis(0))
        .mapv_into(|sum| share(sum, scores.nrows() as f32))
}

/// Each position's mean absolute score.
pub fn mean_absolute(scores: ArrayView2<f32>) -> Array1<f32> {
    mean(scores.abs().view())
}

/// `[positions, 4]`: the mean score of A, C, G and T, over all sites. A site that has another base
/// there counts as zero, as in the paper.
pub fn mean_by_base(windows: ArrayView2<u8>, scores: ArrayView2<f32>) -> Array2<f32> {
    let mut means = Array2::zeros((windows.ncols(), 4));
    for (((_, index), &code), score) in windows
        .indexed_iter()
        .zip(scores)
        .filter(|&((_, &code), _)| code < N)
    {
        means[[index, usize::from(code)]] += score / windows.nrows() as f32;
    }
    means
}

/// `[positions, 4]` heights of a sequence logo, in bits: each base's share of the known bases there,
/// times the position's conservation.
pub fn logo(windows: ArrayView2<u8>) -> Array2<f32> {
    let mut heights = mean_by_base(windows, Array2::ones(windows.dim()).view());
    for mut shares in heights.rows_mut() {
        let known = shares.sum();
        shares.mapv_inplace(|count| share(count, known));
        let bits = 2.0
            + shares
                .iter()
                .filter(|&&share| share > 0.0)
                .map(|share| share * share.log2())
                .sum::<f32>();
        shares *= bits.max(0.0);
    }
    heights
}

/// Each position's conservation: two bits less its entropy.
pub fn conservation(windows: ArrayView2<u8>) -> Array1<f32> {
    logo(windows).sum_axis(Axis(1))
}

/// The cosine of the angle between two profiles, unless one is all zeros.
pub fn cosine_similarity(first: ArrayView1<f32>, second: ArrayView1<f32>) -> Option<f32> {
    let lengths = first.dot(&first).sqrt() * second.dot(&second).sqrt();
    (lengths > 0.0).then(|| first.dot(&second) / lengths)
}

/// The summed mean scores of some bases: `b"GC"` for G+C, `b"CT"` for a pyrimidine tract.
pub fn base_profile(
    windows: ArrayView2<u8>,
    scores: ArrayView2<f32>,
    letters: &[u8],
) -> Array1<f32> {
    let columns: Vec<_> = letters
        .iter()
        .map(|&letter| usize::from(base::from_ascii(letter)))
        .filter(|&code| code < 4)
        .collect();
    mean_by_base(windows, scores)
        .select(Axis(1), &columns)
        .sum_axis(Axis(1))
}

/// By where a motif starts, the mean over its occurrences of its bases' summed scores: `b"CTNA"`
/// for the branch point, `b"AG"` for the exclusion zone. N matches any base, and adds no score.
pub fn motif_profile(
    windows: ArrayView2<u8>,
    scores: ArrayView2<f32>,
    motif: &[u8],
) -> Array1<f32> {
    let fixed: Vec<_> = motif
        .iter()
        .map(|&letter| base::from_ascii(letter))
        .enumerate()
        .filter(|&(_, code)| code < N)
        .collect();
    Array1::from_shape_fn(windows.ncols(), |start| {
        let rows = windows
            .slice(s![.., start..])
            .into_axis_iter(Axis(0))
            .zip(scores.rows());
        let holding = rows.filter(|(rest, _)| {
            rest.len() >= motif.len() && fixed.iter().all(|&(at, code)| rest[at] == code)
        });
        let sums: Vec<f32> = holding
            .map(|(_, scores)| fixed.iter().map(|(at, _)| scores[start + at]).sum())
            .collect();
        share(sums.iter().sum(), sums.len() as f32)
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn profiles_of_two_windows_small_enough_to_check_by_eye() {
        // CTGAG and CTAAN.
        let (windows, scores) = (
            array![[1, 3, 2, 0, 2], [1, 3, 0, 0, 4]],
            array![[1.0, 2.0, 4.0, 8.0, -1.0], [3.0, 0.0, 2.0, 4.0, 0.0]],
        );
        let (windows, scores) = (windows.view(), scores.view());
        assert_eq!(
            weighted(windows, scores, Weighting::Together).row(0),
            array![8.0, 16.0, 32.0, 64.0, -8.0]
        );
        assert_eq!(
            weighted(windows, scores, Weighting::ByBase).column(0),
            array![50.0, 150.0]
        );
        assert_eq!(
            base_profile(windows, scores, b"GC"),
            array![2.0, 0.0, 2.0, 0.0, -0.5]
        );
        assert_eq!(
            motif_profile(windows, scores, b"CTNA"),
            array![9.0, 0.0, 0.0, 0.0, 0.0]
        );
        assert_eq!(
            motif_profile(windows, scores, b"AG"),
            array![0.0, 0.0, 0.0, 7.0, 0.0]
        );
        assert_eq!(conservation(windows), array![2.0, 2.0, 1.0, 2.0, 2.0]);
        assert_eq!(
            cosine_similarity(array![3.0, 4.0].view(), array![0.0, 2.0].view()),
            Some(0.8)
        );
    }

    #[test]
    fn nothing_gives_zeros_and_never_nan() {
        for windows in [Array2::from_elem((2, 3), N), Array2::zeros((0, 3))] {
            let (windows, scores) = (windows.view(), Array2::zeros(windows.dim()));
            let profile = mean_absolute(weighted(windows, scores.view(), Weighting::ByBase).view());
            assert_eq!(
                [
                    &profile,
                    &conservation(windows),
                    &motif_profile(windows, scores.view(), b"AG")
                ],
                [&Array1::<f32>::zeros(3); 3]
            );
            assert_eq!(cosine_similarity(profile.view(), profile.view()), None);
        }
    }
}
