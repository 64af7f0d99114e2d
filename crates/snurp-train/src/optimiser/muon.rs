//! Muon (Jordan et al. 2024), the update for a whole matrix.

use ndarray::{Array2, ArrayView2};

use super::{Slot, Update, norm};

impl Update<'_> {
    /// Nesterov momentum, with the step's singular values brought near one.
    pub(super) fn muon(&self, slot: Slot, shape: (usize, usize), rate: f32, momentum: f32) {
        let ahead = slot
            .first
            .iter_mut()
            .zip(slot.gradient)
            .map(|(velocity, gradient)| {
                let gradient = gradient * self.scale;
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
