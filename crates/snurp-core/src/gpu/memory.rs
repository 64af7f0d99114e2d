//! Flat tensors on a GPU, and getting values to and from them.

use std::ops::Range;

use burn::tensor::ops::FloatTensorOps;
use burn::tensor::{DType, FloatDType, Shape, StreamId};
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{CubeBackend, CubeRuntime};
use cubecl::bytes::Bytes;
use cubecl::prelude::*;

/// Threads in a cube.
pub(super) const UNITS: usize = 256;

/// A view may start at a multiple of this many values.
pub(super) const ALIGNMENT: usize = 64;

/// Does `work` on the stream that all threads share. A stream for each would have memory of its own.
pub(super) fn in_stream<T>(work: impl FnOnce() -> T) -> T {
    StreamId { value: 0 }.executes(work)
}

/// Values of four bytes each. A clone shares them.
#[derive(Clone)]
pub(super) struct Buffer<R: CubeRuntime>(CubeTensor<R>);

impl<R: CubeRuntime> Buffer<R> {
    pub(super) fn len(&self) -> usize {
        self.0.meta.num_elements()
    }

    pub(super) fn arg(&self) -> ArrayArg<R> {
        self.0.clone().into_array_arg()
    }

    /// Some of the values, from a multiple of [`ALIGNMENT`].
    pub(super) fn view(&self, part: Range<usize>) -> Self {
        let [before, after] = [part.start, self.len() - part.end].map(|count| 4 * count as u64);
        let mut view = self.0.clone();
        view.handle = view.handle.offset_start(before).offset_end(after);
        view.meta.shape = Shape::new([part.len()]);
        Self(view)
    }

    /// Waits for the values.
    pub(super) fn download(&self) -> Result<Bytes, String> {
        self.0
            .client
            .read_one(self.0.handle.clone())
            .map_err(|error| error.to_string())
    }

    pub(super) fn to_vec(&self) -> Result<Vec<f32>, String> {
        Ok(f32::from_bytes(&self.download()?).to_vec())
    }
}

/// One of burn's GPU backends.
pub(super) struct Gpu<R: CubeRuntime> {
    pub client: ComputeClient<R>,
    device: R::Device,
}

impl<R: CubeRuntime> Gpu<R> {
    pub(super) fn new(device: R::Device) -> Self {
        Self {
            client: R::client(&device),
            device,
        }
    }

    fn buffer(&self, handle: cubecl::server::Handle, len: usize) -> Buffer<R> {
        let (client, device) = (self.client.clone(), self.device.clone());
        Buffer(CubeTensor::new_contiguous(
            client,
            device,
            Shape::new([len]),
            handle,
            DType::F32,
        ))
    }

    /// With any contents.
    pub(super) fn empty(&self, len: usize) -> Buffer<R> {
        self.buffer(self.client.empty(4 * len), len)
    }

    pub(super) fn zeros(&self, len: usize) -> Buffer<R> {
        Buffer(CubeBackend::<R, f32, i32, u32>::float_zeros(
            Shape::new([len]),
            &self.device,
            FloatDType::F32,
        ))
    }

    pub(super) fn upload<E: CubeElement>(&self, values: Vec<E>) -> Buffer<R> {
        let len = values.len();
        self.buffer(self.client.create(Bytes::from_elems(values)), len)
    }

    /// Enough cubes to give each of `count` items a thread.
    pub(super) fn cubes(&self, count: usize) -> CubeCount {
        cubecl::calculate_cube_count_elemwise(&self.client, count, line())
    }
}

/// The shape of every cube.
pub(super) fn line() -> CubeDim {
    CubeDim::new_1d(UNITS as u32)
}

pub(super) fn grid([x, y, z]: [usize; 3]) -> CubeCount {
    CubeCount::Static(x as u32, y as u32, z as u32)
}

/// An array that a kernel may lack. That is decided as it runs, so that it is compiled only once.
#[derive(CubeLaunch, CubeType)]
pub(super) struct Optional {
    values: Array<f32>,
    present: u32,
}

#[cube]
impl Optional {
    /// Zero if there is no array.
    pub(super) fn at(&self, index: usize) -> f32 {
        let mut value = 0.0f32;
        if self.present != 0 {
            value = self.values[index];
        }
        value
    }
}

/// Where there is nothing, `stand_in` is bound but never read.
pub(super) fn optional<R: CubeRuntime>(
    buffer: Option<&Buffer<R>>,
    stand_in: &Buffer<R>,
) -> OptionalLaunch<R> {
    OptionalLaunch::new(buffer.unwrap_or(stand_in).arg(), buffer.is_some().into())
}
