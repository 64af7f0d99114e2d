//! The GPU interpreter: our own CubeCL kernels on the tensors of burn's CUDA and wgpu backends.
//! Every sum has a fixed order, so a run repeats.

#![allow(
    clippy::too_many_arguments,
    clippy::manual_div_ceil,
    clippy::needless_range_loop,
    reason = "a kernel takes each array as an argument, and has no iterators"
)]

mod elementwise;
mod linear;
mod lookup;
mod memory;
mod norm;
mod pool;
mod product;
mod recurrent;
mod scan;
mod sums;
mod tape;
mod watch;

use std::ops::Range;

use burn_cubecl::CubeRuntime;
use rayon::prelude::*;

use self::elementwise::Finish;
use self::memory::{ALIGNMENT, Buffer, Gpu, in_stream};
use self::tape::Tape;
use self::watch::Watch;
use crate::device::Engine;
use crate::{Device, Error, Input, Mode, Network, Result};

/// Weights that one thread lays out and sends at a time.
const PAGE: usize = 1 << 17;

/// Compiles and runs one kernel on the backend's default device.
pub(crate) fn probe<R: CubeRuntime>() -> std::result::Result<(), String> {
    Watch::new().over_start(|| {
        in_stream(|| {
            let gpu = Gpu::<R>::new(Default::default());
            let values = gpu.upload(vec![1.0f32, 2.0]);
            let doubled = gpu
                .finish(&values, &Finish::adding(Some(&values)))
                .to_vec()?;
            (doubled == [2.0, 4.0])
                .then_some(())
                .ok_or("a test kernel did not run".into())
        })
    })
}

/// A network with its weights on a GPU.
pub(crate) struct Resident<R: CubeRuntime> {
    device: Device,
    watch: Watch,
    gpu: Gpu<R>,
    network: Network,
    /// Where each operand lies when all are laid end to end; nowhere, if no node reads it.
    places: Vec<Range<usize>>,
    operands: Vec<Buffer<R>>,
}

impl<R: CubeRuntime> Resident<R> {
    pub(crate) fn new(device: Device, network: Network) -> Self {
        let mut end = 0usize;
        let places =
            network
                .operands
                .iter()
                .zip(network.read_operands())
                .map(|(operand, is_read)| {
                    let start = end.next_multiple_of(ALIGNMENT);
                    end = start + if is_read { operand.len() } else { 0 };
                    start..end
                });
        Self {
            places: places.collect(),
            gpu: Gpu::new(Default::default()),
            device,
            watch: Watch::new(),
            network,
            operands: Vec::new(),
        }
    }

    fn attempt<T>(&self, work: impl FnOnce() -> std::result::Result<T, String>) -> Result<T> {
        self.watch
            .over(|| in_stream(work))
            .map_err(|cause| Error::Device {
                device: self.device,
                cause: format!(
                    "{cause}; if its memory ran out, use a smaller batch or fewer threads"
                ),
            })
    }
}

impl<R: CubeRuntime> Engine for Resident<R> {
    fn load(&mut self, weights: &[f32]) -> Result<()> {
        self.network.check(weights)?;
        self.operands.clear();
        let operands: Vec<_> = self.network.operands.iter().zip(&self.places).collect();
        let pages = operands
            .par_chunk_by(|a, b| a.1.start / PAGE == b.1.start / PAGE)
            .flat_map_iter(|page| {
                let first = page[0].1.start;
                let within = move |place: &Range<usize>| place.start - first..place.end - first;
                let mut values = vec![0.0; within(page[page.len() - 1].1).end.max(1)];
                for (operand, place) in page.iter().filter(|(_, place)| !place.is_empty()) {
                    operand.lay_out(weights, &mut values[within(place)]);
                }
                let whole = in_stream(|| self.gpu.upload(values));
                page.iter().map(move |(_, place)| whole.view(within(place)))
            });
        self.operands = self.attempt(|| Ok(pages.collect()))?;
        Ok(())
    }

    fn predict(&self, inputs: &[Input]) -> Result<Vec<Vec<f32>>> {
        self.attempt(|| {
            Tape::run(
                &self.gpu,
                &self.network,
                [&self.operands, &[]],
                inputs,
                Mode::Inference,
            )
            .outputs()
        })
    }

    #[cfg(feature = "autodiff")]
    fn pass(
        &self,
        inputs: &[Input],
        mode: Mode,
        loss: crate::Loss,
        found: &mut crate::Gradients,
    ) -> Result<()> {
        let Self {
            gpu,
            network,
            places,
            operands,
            ..
        } = self;
        let bytes = self.attempt(|| {
            let all = gpu.zeros(places.last().map_or(0, |last| last.end).max(1));
            let sums: Vec<_> = places.iter().map(|place| all.view(place.clone())).collect();
            let tape = Tape::run(gpu, network, [operands, &sums], inputs, mode);
            found.outputs = tape.outputs()?;
            tape.run_back(crate::learner::d_outputs(
                0..inputs[0].batch(),
                &found.outputs,
                loss,
            ));
            all.download()
        })?;
        let all = <f32 as cubecl::CubeElement>::from_bytes(&bytes);
        found.take_sums(
            network,
            places.iter().map(|place| &all[place.clone()]).collect(),
            mode,
        );
        Ok(())
    }
}

impl<R: CubeRuntime> Drop for Resident<R> {
    /// A driver may crash if the program ends with work under way.
    fn drop(&mut self) {
        _ = self.attempt(|| Ok(cubecl::future::block_on(self.gpu.client.sync())));
    }
}
