//! Declaring parameters, and viewing them as the matrices that layers read.

use std::ops::Range;

use super::Layers;
use crate::Error;
use crate::network::weight::Run;
use crate::network::{Init, Operand, Parameter, Role, Weight};

/// The most weights that a network may have.
const MOST_WEIGHTS: usize = 1 << 28;

impl Layers {
    /// Declares a parameter. As a matrix, its last axis is the columns.
    pub fn parameter(
        &mut self,
        name: impl Into<String>,
        shape: &[usize],
        role: Role,
        init: Init,
    ) -> Weight {
        let (name, offset, mut shape) = (name.into(), self.network.weight_count(), shape.to_vec());
        let mut len = shape
            .iter()
            .fold(1, |len: usize, &axis| len.saturating_mul(axis));
        if len == 0 || len > MOST_WEIGHTS - offset.min(MOST_WEIGHTS) {
            self.fail(Error::Size(format!("{name} the shape {shape:?}")));
            (len, shape) = (1, vec![1]);
        }
        let columns = shape.last().copied().unwrap_or(1);
        self.network.parameters.push(Parameter {
            name,
            shape,
            role,
            init,
            offset,
        });
        let weight = self.view(
            len / columns,
            columns,
            vec![Run {
                from: offset,
                to: 0,
                len,
            }],
        );
        self.network.operands[weight.operand].is_trained = role != Role::Statistic;
        weight
    }

    /// Declares a vector that starts with one value everywhere.
    pub fn vector(&mut self, name: impl Into<String>, len: usize, start: f32) -> Weight {
        self.parameter(name, &[len], Role::Vector, Init::constant(start))
    }

    /// A fixed row-major matrix, which is neither trained nor stored.
    pub fn constant(&mut self, values: Vec<f32>, columns: usize) -> Weight {
        let rows = values.len() / columns.max(1);
        self.add_operand(Operand {
            rows,
            columns,
            runs: Vec::new(),
            constant: Some(values.into()),
            is_trained: false,
        })
    }

    /// Some columns of a parameter.
    pub fn columns(&mut self, weight: Weight, columns: Range<usize>) -> Weight {
        let (whole, width) = (self.operand(weight), columns.len());
        let rows = if self.error.is_none() { whole.rows } else { 0 };
        let runs = (0..rows).flat_map(|row| {
            let first = row * whole.columns;
            whole.part(first + columns.start..first + columns.end, row * width)
        });
        self.view(whole.rows, width, runs.collect())
    }

    /// Parameters with equally many columns, one below another.
    pub fn stack(&mut self, weights: &[Weight]) -> Weight {
        let (mut len, mut columns, mut runs) = (0, 1, Vec::new());
        for &weight in weights {
            let part = self.operand(weight);
            runs.extend(part.part(0..part.len(), len));
            (len, columns) = (len + part.len(), part.columns);
        }
        self.view(len / columns, columns, runs)
    }

    /// A matrix of `rows` rows, each of which joins `blocks` rows of a parameter side by side.
    /// `pick(row, block)` says which, or `None` for zeros.
    pub(super) fn rearrange(
        &mut self,
        weight: Weight,
        (rows, blocks): (usize, usize),
        pick: impl Fn(usize, usize) -> Option<usize>,
    ) -> Weight {
        let width = self.operand(weight).columns;
        if rows.saturating_mul(blocks).saturating_mul(width.max(8)) > MOST_WEIGHTS {
            self.fail(Error::Size(format!(
                "a kernel of {rows} by {blocks} by {width}"
            )));
        }
        let (whole, mut runs) = (self.operand(weight), Vec::new());
        for cell in 0..if self.error.is_none() {
            rows * blocks
        } else {
            0
        } {
            if let Some(row) = pick(cell / blocks, cell % blocks) {
                runs.extend(whole.part(row * width..(row + 1) * width, cell * width));
            }
        }
        self.view(rows, blocks * width, runs)
    }

    pub(super) fn operand(&self, weight: Weight) -> &Operand {
        &self.network.operands[weight.operand]
    }

    fn view(&mut self, rows: usize, columns: usize, mut runs: Vec<Run>) -> Weight {
        runs.dedup_by(|next, run| {
            let joins = (run.from + run.len, run.to + run.len) == (next.from, next.to);
            run.len += if joins { next.len } else { 0 };
            joins
        });
        self.add_operand(Operand {
            rows,
            columns,
            runs,
            constant: None,
            is_trained: true,
        })
    }

    fn add_operand(&mut self, operand: Operand) -> Weight {
        self.network.operands.push(operand);
        Weight {
            operand: self.network.operands.len() - 1,
        }
    }
}
