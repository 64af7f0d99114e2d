//! The matrices that operations read: constants, parameters, or rearrangements of parameters.

use std::ops::Range;
use std::sync::Arc;

/// A `[rows, columns]` matrix that a layer can read.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub(crate) operand: usize,
}

/// A stretch of the flat weights, and where it goes in the matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub from: usize,
    pub to: usize,
    pub len: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub rows: usize,
    pub columns: usize,
    /// Ordered by `to`. Whatever they do not cover is zero.
    pub runs: Vec<Run>,
    pub constant: Option<Arc<[f32]>>,
    /// False for constants and running statistics.
    pub is_trained: bool,
}

impl Operand {
    pub(crate) fn len(&self) -> usize {
        self.rows * self.columns
    }

    /// The runs that hold `part` of this matrix, for a matrix that has that part at `to`.
    pub(crate) fn part(&self, part: Range<usize>, to: usize) -> impl Iterator<Item = Run> {
        let first = self
            .runs
            .partition_point(|run| run.to + run.len <= part.start);
        self.runs[first..]
            .iter()
            .take_while(move |run| run.to < part.end)
            .map(move |run| {
                let (start, end) = (run.to.max(part.start), (run.to + run.len).min(part.end));
                Run {
                    from: run.from + start - run.to,
                    to: to + start - part.start,
                    len: end - start,
                }
            })
    }

    pub(crate) fn gather(&self, weights: &[f32]) -> Arc<[f32]> {
        match (&self.constant, &self.runs[..]) {
            (Some(constant), _) => constant.clone(),
            (None, [run]) if run.len == self.len() => weights[run.from..][..run.len].into(),
            (None, runs) => {
                let mut matrix = vec![0.0; self.len()];
                for run in runs {
                    matrix[run.to..][..run.len].copy_from_slice(&weights[run.from..][..run.len]);
                }
                matrix.into()
            }
        }
    }

    /// Adds the matrix's gradient to that of the flat weights.
    #[cfg(feature = "autodiff")]
    pub(crate) fn scatter(&self, d_matrix: &[f32], d_weights: &mut [f32]) {
        for run in &self.runs {
            let pairs = d_weights[run.from..][..run.len]
                .iter_mut()
                .zip(&d_matrix[run.to..]);
            pairs.for_each(|(total, d)| *total += d);
        }
    }
}
