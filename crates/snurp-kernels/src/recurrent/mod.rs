//! A whole sweep of a recurrent layer, given each position's input already multiplied by the
//! input matrix. The state starts at zero.

mod cells;

use self::cells::Unit;
use crate::dense::padded_bias;
use crate::lanes::LANES;
use crate::{Buffer, Dense, Finish};

/// A kind of recurrent cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Long short-term memory: input gate, forget gate, candidate, output gate.
    Lstm,
    /// The same, but the first two gates also see the last cell, and the output gate the new one.
    PeepholeLstm,
    /// The gated recurrent unit: update gate, reset gate, candidate. The reset follows the
    /// recurrent product, which has a bias of its own.
    Gru,
    /// A plain rectified sum.
    Relu,
}

impl Cell {
    /// Inputs for each unit.
    pub fn gates(self) -> usize {
        match self {
            Self::Lstm | Self::PeepholeLstm => 4,
            Self::Gru => 3,
            Self::Relu => 1,
        }
    }
}

/// `[batch, length, gates * width] -> [batch, length, width]`.
#[derive(Debug)]
pub struct Recurrent {
    cell: Cell,
    width: usize,
    reverse: bool,
    matrix: Dense,
    peepholes: Vec<f32>,
}

impl Recurrent {
    /// `matrix` is `[width, gates * width]`. `extra` is the GRU's recurrent bias or the
    /// `[3, width]` peepholes, and otherwise empty.
    pub fn new(cell: Cell, width: usize, reverse: bool, matrix: &[f32], extra: &[f32]) -> Self {
        let (bias, peepholes) = if cell == Cell::Gru {
            (extra, &[][..])
        } else {
            (&[][..], extra)
        };
        let matrix = Dense::new(&[width], cell.gates() * width, matrix, bias);
        Self {
            cell,
            width,
            reverse,
            matrix,
            peepholes: padded_bias(peepholes, 3 * width + LANES),
        }
    }

    fn unit(&self, length: usize, output: &[f32]) -> Unit<'_> {
        Unit {
            cell: self.cell,
            width: self.width,
            peepholes: &self.peepholes,
            length,
            batch: output.len() / (length * self.width),
        }
    }

    fn position(&self, step: usize, length: usize) -> usize {
        if self.reverse {
            length - 1 - step
        } else {
            step
        }
    }

    /// Sweeps every sequence. A `memory` is filled with what [`Recurrent::backward`] needs.
    pub fn forward(
        &self,
        inputs: &[f32],
        length: usize,
        output: &mut [f32],
        memory: Option<&mut Vec<f32>>,
    ) {
        let (unit, width, gates) = (
            self.unit(length, output),
            self.width,
            self.cell.gates() * self.width,
        );
        // The outputs of the start and of each step, and then what each of them keeps. With no
        // way back, two steps take turns.
        let (steps, mut spare) = (if memory.is_some() { length + 1 } else { 2 }, Vec::new());
        let (size, memory) = (unit.batch * width, memory.unwrap_or(&mut spare));
        memory.clear();
        memory.resize(steps * size * (1 + self.cell.kept()), 0.0);
        let (outputs, kept) = memory.split_at_mut(steps * size);
        let mut carried = Buffer::zeros(unit.batch * gates);
        for step in 0..length {
            let (position, turn) = (
                self.position(step, length),
                [step % steps, (step + 1) % steps],
            );
            let (last_output, new_output) = read_and_write(outputs, size, turn);
            let (last_kept, kept) = read_and_write(kept, size * self.cell.kept(), turn);
            self.matrix
                .forward(&[last_output], Finish::default(), &mut carried);
            let inputs = &inputs[position * gates..];
            cells::forward(
                unit,
                cells::Forward {
                    inputs,
                    carried: &carried,
                    last_output,
                    last_kept,
                    output: new_output,
                    kept,
                },
            );
            for (sequence, row) in output
                .chunks_exact_mut(length * width)
                .zip(new_output.chunks_exact(width))
            {
                sequence[position * width..][..width].copy_from_slice(row);
            }
        }
    }

    /// Writes the inputs' gradient, and adds to those of the matrix and of `extra` unless they are
    /// empty. `matrix` is the one given to [`Recurrent::new`].
    pub fn backward(
        &self,
        matrix: &[f32],
        memory: &[f32],
        length: usize,
        d_output: &[f32],
        d_inputs: &mut [f32],
        [d_matrix, d_extra]: [&mut [f32]; 2],
    ) {
        let (unit, width, gates) = (
            self.unit(length, d_output),
            self.width,
            self.cell.gates() * self.width,
        );
        let (d_bias, d_peepholes) = if self.cell == Cell::Gru {
            (d_extra, &mut [][..])
        } else {
            (&mut [][..], d_extra)
        };
        let (size, kept_size) = (unit.batch * width, unit.batch * width * self.cell.kept());
        let (outputs, kept) = memory.split_at((length + 1) * size);
        let (mut d_onward, mut d_state) = (Buffer::zeros(size), Buffer::zeros(size));
        let mut d_carried = Buffer::zeros(length * unit.batch * gates);
        for (step, d_carried) in d_carried
            .chunks_exact_mut(unit.batch * gates)
            .enumerate()
            .rev()
        {
            let position = self.position(step, length);
            let pass = cells::Backward {
                last_output: &outputs[step * size..],
                last_kept: &kept[step * kept_size..],
                kept: &kept[(step + 1) * kept_size..],
                d_outputs: &d_output[position * width..],
                d_onward: &d_onward,
                d_state: &mut d_state,
                d_inputs: &mut d_inputs[position * gates..],
                d_carried,
                d_peepholes,
            };
            cells::backward(unit, pass);
            self.matrix
                .input_gradient(matrix, 0, d_carried, &mut d_onward);
        }
        if !d_matrix.is_empty() {
            self.matrix
                .weight_gradient(&[outputs], &d_carried, d_matrix, d_bias);
        }
    }
}

/// Two different parts of `values`, each of `size`.
fn read_and_write(
    values: &mut [f32],
    size: usize,
    [read, write]: [usize; 2],
) -> (&[f32], &mut [f32]) {
    let (low, high) = values.split_at_mut(read.max(write) * size);
    let (low, high) = (
        &mut low[read.min(write) * size..][..size],
        &mut high[..size],
    );
    if read < write {
        (low, high)
    } else {
        (high, low)
    }
}
