//! The burn interpreter's CPU extension: each costly node becomes one operation of burn's
//! autodiff, with our kernels forward and backward.

mod step;

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Tensor, TensorData, TensorPrimitive};
use rayon::prelude::*;

use self::step::{Step, batch_moments};
use super::plain::{Moments, Visit};
use crate::network::{Network, Shape};
use crate::ops::norm::Norm;
use crate::ops::{Kernel, MOST_INPUTS, Op};
use crate::{Input, Mode};

type Cpu = Autodiff<Flex>;

/// burn fixes an operation's number of parents at compile time. Ours are the inputs, the residual
/// and the weights, then the first of them again to fill the rest.
const PARENTS: usize = MOST_INPUTS + 3;

pub(crate) struct Tuned {
    kernels: Vec<Arc<dyn Kernel>>,
    operands: Vec<Arc<[f32]>>,
}

impl Tuned {
    pub(crate) fn new(network: &Network, operands: &[Arc<[f32]>]) -> Self {
        let kernels = network
            .nodes
            .par_iter()
            .map(|node| node.kernel(network, operands))
            .collect();
        Self {
            kernels,
            operands: operands.to_vec(),
        }
    }

    pub(crate) fn compute(
        &self,
        visit: Visit<Cpu>,
        inputs: &[Arc<Input>],
        moments: &mut Moments<Cpu>,
    ) -> Tensor<Cpu, 3> {
        let node = visit.node;
        let only_reshapes =
            matches!(node.op, Op::Copy) && node.slope.is_none() && node.residual.is_none();
        if only_reshapes || matches!(node.op, Op::Dropout(_)) {
            return visit.plain(moments);
        }
        let source = inputs[node.source.unwrap_or(0)].clone();
        let [batch, length, channels] = visit
            .args
            .inputs
            .first()
            .map_or([source.batch(), source.length(), 0], Tensor::dims);
        let shape = Shape {
            length: node
                .op
                .length(Shape { length, channels }, node.shape.channels),
            ..node.shape
        };
        let data = visit
            .args
            .inputs
            .into_iter()
            .chain(visit.residual)
            .map(|tensor| tensor.into_primitive().tensor());
        let mut parents: Vec<_> = data.collect();
        let reads: Vec<_> = parents
            .iter()
            .map(|parent| parent.primitive.to_contiguous())
            .collect();
        let weights = visit.args.weights.iter().map(Tensor::dims).collect();
        parents.extend(
            visit
                .args
                .weights
                .into_iter()
                .map(|weight| weight.into_primitive().tensor()),
        );

        let (mut kernel, mut batch_norm) = (self.kernels[visit.index].clone(), None);
        if let (Op::Norm { epsilon }, Mode::Training { .. }) = (&node.op, visit.args.mode) {
            let [mean, variance] = batch_moments(&reads[0], batch, channels);
            let [gamma, beta] = [0, 1].map(|part| &self.operands[node.weights[part]]);
            let norm = Arc::new(Norm::new(gamma, beta, &mean, &variance, *epsilon));
            (kernel, batch_norm) = (norm.clone(), Some(norm));
            for (part, moment) in [(2, mean), (3, variance)] {
                let moment =
                    Tensor::from_data(TensorData::new(moment, [1, channels]), visit.args.device);
                moments.push((node.weights[part], moment));
            }
        }
        let step = Step {
            node: node.clone(),
            kernel,
            batch_norm,
            source,
            reads,
            weights,
            batch,
            length,
        };
        let (output, memory) = step.forward(shape);

        let nodes =
            std::array::from_fn(|place| parents.get(place).unwrap_or(&parents[0]).node.clone());
        let output = match KernelBackward
            .prepare::<NoCheckpointing>(nodes)
            .compute_bound()
            .stateful()
        {
            OpsKind::Tracked(tracked) => tracked.finish(
                Arc::new(Saved {
                    step,
                    output: output.clone(),
                    memory,
                }),
                output,
            ),
            OpsKind::UnTracked(untracked) => untracked.finish(output),
        };
        Tensor::from_primitive(TensorPrimitive::Float(output))
    }
}

struct Saved {
    step: Step,
    output: burn::backend::flex::FlexTensor,
    memory: Vec<Vec<f32>>,
}

impl std::fmt::Debug for Saved {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.step.node.fmt(f)
    }
}

#[derive(Debug)]
struct KernelBackward;

impl Backward<Flex, PARENTS> for KernelBackward {
    type State = Arc<Saved>;

    fn backward(self, ops: Ops<Self::State, PARENTS>, grads: &mut Gradients, _: &mut Checkpointer) {
        let Saved {
            step,
            output,
            memory,
        } = &*ops.state;
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let found = step.backward(output, memory, grads.consume::<Flex>(&ops.node), &wanted);
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                grads.register::<Flex>(parent.id, gradient);
            }
        }
    }
}
