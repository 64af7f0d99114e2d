//! Weights rearranged for the matrix product: panels of sixteen columns, each contiguous.

use crate::Buffer;
use crate::gemm::Right;
use crate::lanes::{LANES, load, store, vectors};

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

/// Writes the transpose of a row-major matrix with `columns` columns.
pub(crate) fn transpose(matrix: &[f32], columns: usize, transposed: &mut [f32]) {
    let rows = matrix.len() / columns;
    for (first, live) in vectors(rows) {
        let block = &matrix[first * columns..(first + live) * columns];
        for column in 0..columns {
            let target = &mut transposed[column * rows + first..][..live];
            for (value, row) in target.iter_mut().zip(block.chunks_exact(columns)) {
                *value = row[column];
            }
        }
    }
}
