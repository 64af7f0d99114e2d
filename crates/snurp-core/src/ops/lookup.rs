//! Sums of table rows.

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use snurp_kernels::{Buffer, lookup};

use super::{Backward, Call, Kernel, Plain};

pub(super) fn plain<B: Backend>(args: &Plain<B>) -> Tensor<B, 3> {
    let (input, table) = (args.source, args.weights[0].clone());
    let bags = input.bags(0..input.positions());
    let size = bags.iter().map(<[u16]>::len).max().unwrap_or(0).max(1);
    // Short lists are filled up with an added row of zeros.
    let blank = table.dims()[0] as i32;
    let table = Tensor::cat(
        vec![table, Tensor::zeros([1, args.channels], args.device)],
        0,
    );
    let rows = bags
        .iter()
        .flat_map(|bag| (0..size).map(move |at| bag.get(at).map_or(blank, |&row| row.into())));
    let sums = table
        .select(0, args.indices(rows.collect()))
        .reshape([input.positions(), size, args.channels])
        .sum_dim(1);
    sums.reshape([input.batch(), input.length(), args.channels])
}

pub(super) struct Lookup {
    table: Buffer,
    channels: usize,
}

impl Lookup {
    pub(super) fn new(table: &[f32], channels: usize) -> Self {
        Self {
            table: Buffer::copy_of(table),
            channels,
        }
    }
}

impl Kernel for Lookup {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        lookup::forward(&self.table, self.channels, call.bags, call.finish, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        if let [d_table] = pass.d_weights {
            lookup::backward(self.channels, call.bags, pass.d_output, d_table);
        }
    }
}
