//! Weights rearranged for the matrix product: panels of sixteen columns, each contiguous.

use fearless_simd::prelude::*;

use crate::Buffer;
use crate::gemm::Right;
use crate::lanes::{LANES, load, splat, store, vectors};

#[derive(Debug)]
pub(crate) struct Packed {
    values: Buffer,
    depth: usize,
    columns: usize,
}

impl Packed {
    pub(crate) fn zeros(depth: usize, columns: usize) -> Self {
        Self {
            values: Buffer::zeros(depth * columns.next_multiple_of(LANES)),
            depth,
            columns,
        }
    }

    /// Packs a row-major `[depth, columns]` matrix.
    pub(crate) fn new(matrix: &[f32], columns: usize) -> Self {
        let mut packed = Self::zeros(matrix.len() / columns, columns);
        pack(matrix, columns, &mut packed.values);
        packed
    }

    /// Packs the transpose of a row-major `[columns, depth]` matrix.
    pub(crate) fn transposed(matrix: &[f32], depth: usize) -> Self {
        let mut packed = Self::zeros(depth, matrix.len() / depth);
        transpose(matrix, depth, [LANES, depth * LANES], &mut packed.values);
        packed
    }

    /// `[panels, depth, 16]`.
    pub(crate) fn panels_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn right(&self) -> Right<'_> {
        Right {
            values: &self.values,
            step: LANES,
            panel_stride: self.depth * LANES,
            columns: self.columns,
        }
    }
}

kernel! {
    fn pack(simd, matrix: &[f32], columns: usize, panels: &mut [f32]) {
        let depth = matrix.len() / columns;
        for row in 0..depth {
            for (column, live) in vectors(columns) {
                let vector = load(simd, matrix, row * columns + column);
                store(vector, panels, column * depth + row * LANES, live);
            }
        }
    }
}

kernel! {
    /// Writes the transpose of a row-major matrix with `columns` columns. Its element `(row, column)`
    /// goes to `row * steps[0] + column / 16 * steps[1] + column % 16`.
    pub(crate) fn transpose(simd, matrix: &[f32], columns: usize, steps: [usize; 2], transposed: &mut [f32]) {
        for (first, rows) in vectors(matrix.len() / columns) {
            for (column, live) in vectors(columns) {
                let mut block = [splat(simd, 0.0); LANES];
                for (row, vector) in block.iter_mut().enumerate().take(rows) {
                    *vector = load(simd, matrix, (first + row) * columns + column);
                }
                // Four perfect shuffles of sixteen vectors transpose them.
                for _ in 0..LANES.ilog2() {
                    let before = block;
                    for pair in 0..LANES / 2 {
                        (block[2 * pair], block[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
                    }
                }
                for (row, vector) in block.iter().enumerate().take(live) {
                    store(*vector, transposed, (column + row) * steps[0] + first / LANES * steps[1], rows);
                }
            }
        }
    }
}
