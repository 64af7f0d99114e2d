//! A recurrent sweep. The input is already multiplied by the input matrix. The weights are the
//! recurrent matrix, then the GRU's recurrent bias or the peepholes.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid, tanh};
use burn::tensor::backend::Backend;
use snurp_kernels::Cell;

use super::linear::{bias, wanted};
use super::{Backward, Call, Kernel, Plain};

pub(super) fn plain<B: Backend>(args: &Plain<B>, cell: Cell, reverse: bool) -> Tensor<B, 3> {
    let ([batch, length, _], width) = (args.x().dims(), args.channels);
    let gate = |sums: &Tensor<B, 2>, gate: usize| sums.clone().narrow(1, gate * width, width);
    let peeping = |sum: Tensor<B, 2>, state: &Tensor<B, 2>, row: usize| match cell {
        Cell::PeepholeLstm => {
            sigmoid(sum + state.clone() * args.weights[1].clone().narrow(0, row, 1))
        }
        _ => sigmoid(sum),
    };
    let mut output = Tensor::zeros([batch, width], args.device);
    let (mut state, mut outputs) = (output.clone(), Vec::with_capacity(length));
    for step in 0..length {
        let inputs = args
            .x()
            .narrow(1, if reverse { length - 1 - step } else { step }, 1)
            .flatten::<2>(1, 2);
        let carried = output.clone().matmul(args.weights[0].clone());
        output = match cell {
            Cell::Relu => relu(inputs + carried),
            Cell::Gru => {
                let carried = carried + args.weights[1].clone();
                let [update, reset] =
                    [0, 1].map(|index| sigmoid(gate(&inputs, index) + gate(&carried, index)));
                let candidate = tanh(gate(&inputs, 2) + reset * gate(&carried, 2));
                update * (output - candidate.clone()) + candidate
            }
            Cell::Lstm | Cell::PeepholeLstm => {
                let sums = inputs + carried;
                let [admit, retain] =
                    [0, 1].map(|index| peeping(gate(&sums, index), &state, index));
                state = retain * state + admit * tanh(gate(&sums, 2));
                peeping(gate(&sums, 3), &state, 2) * tanh(state.clone())
            }
        };
        outputs.push(output.clone());
    }
    if reverse {
        outputs.reverse();
    }
    Tensor::stack(outputs, 1)
}

pub(super) struct Recurrent {
    kernel: snurp_kernels::Recurrent,
    matrix: Arc<[f32]>,
}

impl Recurrent {
    pub(super) fn new(cell: Cell, width: usize, reverse: bool, weights: &[Arc<[f32]>]) -> Self {
        Self {
            kernel: snurp_kernels::Recurrent::new(cell, width, reverse, &weights[0], bias(weights)),
            matrix: weights[0].clone(),
        }
    }
}

impl Kernel for Recurrent {
    fn forward(&self, call: &Call, output: &mut [f32], memory: &mut Vec<f32>) {
        self.kernel.forward(
            call.inputs[0],
            call.length,
            output,
            call.taped_from.map(|_| memory),
        );
    }

    fn backward(&self, call: &Call, pass: Backward) {
        let d_weights = wanted(pass.d_weights).unwrap_or_default().into();
        self.kernel.backward(
            &self.matrix,
            pass.memory,
            call.length,
            pass.d_output,
            pass.d_inputs[0],
            d_weights,
        );
    }
}
