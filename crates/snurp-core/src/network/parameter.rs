//! Named weight tensors, and how they start.

use std::ops::Range;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// What a parameter is for. Optimisers and penalties choose by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A convolution's kernel, `[width, .., inputs, outputs]`.
    Kernel,
    /// A dense or recurrent matrix, `[inputs, outputs]`.
    Matrix,
    /// Rows to look up.
    Table,
    /// A bias, a scale or a shift.
    Vector,
    /// A batch norm's running mean or variance, which has no gradient.
    Statistic,
}

/// How a parameter starts.
#[derive(Clone, Debug)]
pub enum Init {
    /// These values, repeated to fill the tensor.
    Repeat(Vec<f32>),
    /// Normal around zero, with this deviation.
    Normal(f32),
    /// Uniform within this distance of zero.
    Uniform(f32),
    /// Uniform within sqrt(6 / (fan in + fan out)); a kernel's fans include its taps.
    Glorot,
    /// A matrix with orthonormal rows, and no more rows than columns.
    Orthogonal,
    /// The identity matrix times this.
    Identity(f32),
}

impl Init {
    /// One value everywhere.
    pub fn constant(value: f32) -> Self {
        Self::Repeat(vec![value])
    }
}

/// A named tensor within the flat weights.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in a model file.
    pub name: String,
    /// Its row-major shape.
    pub shape: Vec<usize>,
    /// What it is for.
    pub role: Role,
    pub(crate) init: Init,
    pub(crate) offset: usize,
}

impl Parameter {
    /// Where it lies in the flat weights.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.shape.iter().product::<usize>()
    }

    pub(crate) fn draw(&self, random: &mut impl Rng, values: &mut [f32]) {
        let columns = self.shape.last().copied().unwrap_or(1);
        let mut uniform = |limit: f32, values: &mut [f32]| {
            values.fill_with(|| limit * random.random_range(-1.0..1.0));
        };
        match &self.init {
            Init::Repeat(pattern) => {
                values
                    .iter_mut()
                    .zip(pattern.iter().cycle())
                    .for_each(|(value, &start)| *value = start);
            }
            Init::Normal(deviation) => {
                values.fill_with(|| deviation * random.sample::<f32, _>(StandardNormal))
            }
            Init::Uniform(limit) => uniform(*limit, values),
            Init::Glorot => {
                let inputs = self.shape.iter().rev().nth(1).copied().unwrap_or(1);
                let fans = values.len() / columns + values.len() / inputs;
                uniform((6.0 / fans as f32).sqrt(), values);
            }
            Init::Orthogonal => {
                values.fill_with(|| random.sample(StandardNormal));
                orthonormalise(values, columns);
            }
            Init::Identity(scale) => values
                .iter_mut()
                .step_by(columns + 1)
                .for_each(|value| *value = *scale),
        }
    }
}

/// Gram-Schmidt on the rows.
fn orthonormalise(matrix: &mut [f32], columns: usize) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for start in (0..matrix.len()).step_by(columns) {
        let (done, rest) = matrix.split_at_mut(start);
        let row = &mut rest[..columns];
        for earlier in done.chunks_exact(columns) {
            let shared = dot(row, earlier);
            row.iter_mut()
                .zip(earlier)
                .for_each(|(value, unit)| *value -= shared * unit);
        }
        let norm = dot(row, row).sqrt();
        row.iter_mut().for_each(|value| *value /= norm);
    }
}
