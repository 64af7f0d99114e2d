//! A pass over some sequences of a batch that keeps every value, so that gradients can be carried
//! back through the CPU kernels. Its buffers serve pass after pass.

use std::ops::Range;

use snurp_kernels::{Buffer, channels};

use crate::Input;
use crate::network::{Network, Residual, Shape};
use crate::ops::{Backward, Call, Kernel, MOST_INPUTS};

#[derive(Default)]
pub(crate) struct Tape {
    /// Its sequences of the batch.
    sequences: Range<usize>,
    shapes: Vec<Shape>,
    pub values: Vec<Buffer>,
    memory: Vec<Vec<f32>>,
    /// What each node has been sent by the readers passed so far.
    gradients: Vec<Option<Buffer>>,
    /// Free buffers, the one most likely to be in cache last.
    spare: Vec<Buffer>,
}

/// A node's gradient on the way back: after its rectifier, and before it if it has one.
pub(crate) struct Flow {
    outer: Buffer,
    inner: Option<Buffer>,
}

impl Flow {
    /// The gradient of the operation itself.
    pub(crate) fn inner(&self) -> &[f32] {
        self.inner.as_ref().unwrap_or(&self.outer)
    }
}

impl Tape {
    pub(crate) fn start(&mut self, network: &Network, inputs: &[Input], sequences: Range<usize>) {
        let count = network.nodes.len();
        network.shapes(inputs, &mut self.shapes);
        self.sequences = sequences;
        self.values.resize_with(count, Buffer::default);
        self.memory.resize_with(count, Vec::new);
        self.forget_gradients();
    }

    pub(crate) fn forget_gradients(&mut self) {
        self.spare.extend(self.gradients.drain(..).flatten());
        self.gradients.resize_with(self.values.len(), || None);
    }

    fn call<R>(
        &self,
        network: &Network,
        inputs: &[Input],
        index: usize,
        work: impl FnOnce(&Call) -> R,
    ) -> R {
        let (node, mut values) = (&network.nodes[index], [&[][..]; MOST_INPUTS]);
        values
            .iter_mut()
            .zip(&node.inputs)
            .for_each(|(value, &input)| *value = &self.values[input]);
        let source = &inputs[node.source.unwrap_or(0)];
        work(&Call {
            inputs: &values[..node.inputs.len()],
            length: node
                .inputs
                .first()
                .map_or(source.length(), |&input| self.shapes[input].length),
            bags: source
                .bags(self.sequences.start * source.length()..self.sequences.end * source.length()),
            finish: node.finish(|read| &self.values[read]),
            taped_from: Some(self.sequences.start * self.shapes[index].size()),
        })
    }

    pub(crate) fn forward(
        &mut self,
        network: &Network,
        inputs: &[Input],
        index: usize,
        kernel: &dyn Kernel,
    ) {
        let (mut output, mut memory) = (
            std::mem::take(&mut self.values[index]),
            std::mem::take(&mut self.memory[index]),
        );
        output.reuse(self.sequences.len() * self.shapes[index].size());
        memory.clear();
        self.call(network, inputs, index, |call| {
            kernel.forward(call, &mut output, &mut memory)
        });
        (self.values[index], self.memory[index]) = (output, memory);
    }

    /// A buffer as long as a node's value, with any contents.
    pub(crate) fn buffer(&mut self, index: usize) -> Buffer {
        let mut buffer = self.spare.pop().unwrap_or_default();
        buffer.reuse(self.values[index].len());
        buffer
    }

    /// Adds to a node's gradient.
    pub(crate) fn send(&mut self, index: usize, gradient: Buffer) {
        match &mut self.gradients[index] {
            Some(total) => {
                channels::add(&gradient, total);
                self.spare.push(gradient);
            }
            empty => *empty = Some(gradient),
        }
    }

    pub(crate) fn send_copy(&mut self, index: usize, gradient: &[f32]) {
        let mut buffer = self.buffer(index);
        buffer.copy_from_slice(gradient);
        self.send(index, buffer);
    }

    /// What a node has been sent; empty if nothing.
    pub(crate) fn gradient(&self, index: usize) -> &[f32] {
        self.gradients[index].as_deref().unwrap_or_default()
    }

    pub(crate) fn take(&mut self, index: usize) -> Option<Buffer> {
        self.gradients[index].take()
    }

    pub(crate) fn release(&mut self, buffer: Buffer) {
        self.spare.push(buffer);
    }

    /// Takes a node's gradient, if it was sent any, back through its rectifier.
    pub(crate) fn open(&mut self, network: &Network, index: usize) -> Option<Flow> {
        let (node, outer) = (&network.nodes[index], self.take(index)?);
        let inner = node.slope.map(|_| {
            let mut inner = self.buffer(index);
            node.finish(|read| &self.values[read]).gradient(
                &self.values[index],
                &outer,
                &mut inner,
            );
            inner
        });
        Some(Flow { outer, inner })
    }

    /// Takes the gradient through the kernel to the inputs that are `wanted`, by node, and adds to
    /// `d_weights` unless there are none.
    pub(crate) fn backward(
        &mut self,
        (network, inputs): (&Network, &[Input]),
        index: usize,
        kernel: &dyn Kernel,
        flow: &Flow,
        wanted: &[bool],
        d_weights: &mut [&mut [f32]],
    ) {
        let reads = &network.nodes[index].inputs;
        let mut buffers: Vec<_> = reads
            .iter()
            .map(|&read| wanted[read].then(|| self.buffer(read)))
            .collect();
        let mut d_inputs: Vec<_> = buffers
            .iter_mut()
            .map(|buffer| buffer.as_deref_mut().unwrap_or_default())
            .collect();
        let mut d_weights: Vec<_> = d_weights.iter_mut().map(|sums| &mut **sums).collect();
        let pass = Backward {
            output: &self.values[index],
            memory: &self.memory[index],
            d_output: flow.inner(),
            d_inputs: &mut d_inputs,
            d_weights: &mut d_weights,
        };
        self.call(network, inputs, index, |call| kernel.backward(call, pass));
        for (&read, buffer) in reads.iter().zip(buffers) {
            buffer
                .into_iter()
                .for_each(|buffer| self.send(read, buffer));
        }
    }

    /// Sends the gradient on to the node's residual, if it has one that is `wanted`.
    pub(crate) fn close(&mut self, network: &Network, index: usize, flow: Flow, wanted: &[bool]) {
        let residual = network.nodes[index]
            .residual
            .filter(|residual| wanted[residual.node()]);
        let (sent, unused) = match (residual, flow.inner) {
            (Some(Residual::BeforeRectifier(_)), Some(inner)) => (inner, Some(flow.outer)),
            (_, inner) => (flow.outer, inner),
        };
        self.spare.extend(unused);
        match residual {
            Some(residual) => self.send(residual.node(), sent),
            None => self.spare.push(sent),
        }
    }
}
