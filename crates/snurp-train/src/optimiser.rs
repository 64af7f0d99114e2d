//! One update of the flat weights.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use snurp_core::{Network, Parameter, Role};

use crate::{Method, Recipe};

/// Each weight's running mean of its gradient, and of that gradient's square.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moments {
    pub first: Vec<f32>,
    pub second: Vec<f32>,
}

/// One parameter's share of everything that an update touches.
struct Slot<'a> {
    parameter: &'a Parameter,
    weights: &'a mut [f32],
    gradient: &'a [f32],
    first: &'a mut [f32],
    second: &'a mut [f32],
}

/// The settings of one update.
pub(crate) struct Update<'a> {
    pub recipe: &'a Recipe,
    pub rate: f32,
    /// Counted from 1.
    pub number: u64,
}

pub(crate) fn norm(values: &[f32]) -> f32 {
    let values = ndarray::aview1(values);
    values.dot(&values).sqrt()
}

impl Update<'_> {
    pub(crate) fn apply(
        &self,
        network: &Network,
        mut weights: &mut [f32],
        gradient: &[f32],
        moments: &mut Moments,
    ) {
        moments.first.resize(weights.len(), 0.0);
        moments.second.resize(weights.len(), 0.0);
        let (mut first, mut second) = (&mut moments.first[..], &mut moments.second[..]);
        let slots = network.parameters().iter().filter_map(|parameter| {
            let next = ..parameter.range().len();
            let (weights, first, second) = (
                weights.split_off_mut(next)?,
                first.split_off_mut(next)?,
                second.split_off_mut(next)?,
            );
            (parameter.role != Role::Statistic).then(|| Slot {
                parameter,
                weights,
                gradient: &gradient[parameter.range()],
                first,
                second,
            })
        });
        slots
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(|slot| match self.recipe.optimiser {
                Method::Muon {
                    rate_share,
                    momentum,
                    betas,
                } => match (slot.parameter.role, &slot.parameter.shape[..]) {
                    (Role::Matrix, &[rows, columns]) if rows.min(columns) >= 16 => {
                        self.muon(slot, (rows, columns), self.rate * rate_share, momentum)
                    }
                    _ => self.adam(slot, betas, 1e-8),
                },
            });
    }

    /// Adam as Keras has it: `epsilon` is added before the correction for the moments' zero start.
    fn adam(&self, slot: Slot, [beta1, beta2]: [f32; 2], epsilon: f32) {
        let unbiased = |beta: f32| 1.0 - beta.powf(self.number as f32);
        let (step, kept) = (
            self.rate * unbiased(beta2).sqrt() / unbiased(beta1),
            1.0 - self.rate * self.recipe.weight_decay,
        );
        for (((weight, gradient), first), second) in slot
            .weights
            .iter_mut()
            .zip(slot.gradient)
            .zip(slot.first)
            .zip(slot.second)
        {
            *first += (1.0 - beta1) * (gradient - *first);
            *second += (1.0 - beta2) * (gradient * gradient - *second);
            *weight = *weight * kept - step * *first / (second.sqrt() + epsilon);
        }
    }

    /// Nesterov momentum, with the step's singular values brought near one.
    fn muon(&self, slot: Slot, shape: (usize, usize), rate: f32, momentum: f32) {
        let ahead = slot
            .first
            .iter_mut()
            .zip(slot.gradient)
            .map(|(velocity, gradient)| {
                *velocity = momentum * *velocity + gradient;
                gradient + momentum * *velocity
            });
        let ahead: Vec<_> = ahead.collect();
        let Ok(matrix) = ArrayView2::from_shape(shape, &ahead) else {
            return;
        };
        let step = orthogonalise(&matrix / (norm(&ahead) + 1e-7));
        let (size, kept) = (
            rate * 0.2 * (shape.0.max(shape.1) as f32).sqrt(),
            1.0 - rate * self.recipe.weight_decay,
        );
        slot.weights
            .iter_mut()
            .zip(&step)
            .for_each(|(weight, step)| *weight = *weight * kept - size * step);
    }
}

/// Five Newton-Schulz steps, for a matrix whose norm is at most one.
fn orthogonalise(mut matrix: Array2<f32>) -> Array2<f32> {
    if matrix.nrows() > matrix.ncols() {
        return orthogonalise(matrix.reversed_axes()).reversed_axes();
    }
    for _ in 0..5 {
        let gram = matrix.dot(&matrix.t());
        let mut polynomial = gram.dot(&gram) * 2.0315;
        polynomial.scaled_add(-4.775, &gram);
        polynomial.diag_mut().mapv_inplace(|value| value + 3.4445);
        matrix = polynomial.dot(&matrix);
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orthogonalising_levels_singular_values() {
        let tall = ndarray::array![[0.9, 0.0], [0.0, 0.02], [0.0, 0.0]];
        let levelled = orthogonalise(tall);
        assert_eq!(levelled.dim(), (3, 2));
        assert!(
            levelled
                .diag()
                .iter()
                .all(|value| (0.65..1.25).contains(value)),
            "{levelled}"
        );
    }
}
