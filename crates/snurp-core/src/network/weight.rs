//! The matrices that operations read: constants, parameters, or rearrangements of parameters.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::{Error, Network, Result};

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
            (None, _) => {
                let mut matrix = vec![0.0; self.len()];
                self.lay_out(weights, &mut matrix);
                matrix.into()
            }
        }
    }

    /// Writes its values over zeros.
    pub(crate) fn lay_out(&self, weights: &[f32], matrix: &mut [f32]) {
        if let Some(constant) = &self.constant {
            matrix.copy_from_slice(constant);
        }
        for run in &self.runs {
            matrix[run.to..][..run.len].copy_from_slice(&weights[run.from..][..run.len]);
        }
    }
}

impl Network {
    /// The fewest nodes or operands to give a thread: all of them, unless the network is large.
    pub(crate) fn grain(&self) -> usize {
        if self.weight_count() < 1 << 17 {
            usize::MAX
        } else {
            1
        }
    }

    pub(crate) fn check(&self, weights: &[f32]) -> Result<()> {
        let (expected, found) = (self.weight_count(), weights.len());
        if expected == found {
            Ok(())
        } else {
            Err(Error::WeightCount { expected, found })
        }
    }

    /// Whether any node reads each operand.
    pub(crate) fn read_operands(&self) -> Vec<bool> {
        let mut read = vec![false; self.operands.len()];
        self.nodes
            .iter()
            .flat_map(|node| &node.weights)
            .for_each(|&operand| read[operand] = true);
        read
    }

    /// Each operand's values; those that no node reads are empty.
    pub(crate) fn gather(&self, weights: &[f32]) -> Result<Vec<Arc<[f32]>>> {
        self.check(weights)?;
        let operands = self
            .operands
            .par_iter()
            .zip(self.read_operands())
            .with_min_len(self.grain());
        Ok(operands
            .map(|(operand, read)| {
                if read {
                    operand.gather(weights)
                } else {
                    Arc::default()
                }
            })
            .collect())
    }

    /// Writes the flat weights' gradient: the total of several lists of each operand's, in which an
    /// empty one counts as zeros.
    #[cfg(feature = "autodiff")]
    pub(crate) fn scatter<T: std::ops::Deref<Target = [f32]> + Sync>(
        &self,
        lists: &[&[T]],
        d_weights: &mut [f32],
    ) {
        const PART: usize = 1 << 16;
        d_weights
            .par_chunks_mut(PART)
            .enumerate()
            .with_min_len(self.grain())
            .for_each(|(number, part)| {
                let first = number * PART;
                part.fill(0.0);
                for (operand, sums) in lists
                    .iter()
                    .flat_map(|list| self.operands.iter().zip(*list))
                    .filter(|(_, sums)| !sums.is_empty())
                {
                    for run in &operand.runs {
                        let (start, end) = (
                            run.from.max(first),
                            (run.from + run.len).min(first + part.len()),
                        );
                        if start < end {
                            snurp_kernels::channels::add(
                                &sums[run.to + start - run.from..],
                                &mut part[start - first..end - first],
                            );
                        }
                    }
                }
            });
    }
}
