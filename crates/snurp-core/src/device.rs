//! Where a network runs. No other module names a GPU backend.

use std::fmt;
use std::str::FromStr;

use crate::interpreters::plain::Reference;
use crate::{Error, Input, Mode, Network, Result};

/// Where a network runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The processor, with tuned kernels.
    #[default]
    Cpu,
    /// The first NVIDIA GPU. Needs the `cuda` feature.
    Cuda,
    /// The best GPU that Vulkan, Metal or DirectX offers. Needs the `wgpu` feature.
    Wgpu,
    /// The processor, with the plain burn definitions: slow, and the oracle in tests.
    Reference,
}

/// A network on any device but [`Device::Cpu`].
pub(crate) trait Engine: Send + Sync {
    fn load(&mut self, weights: &[f32]) -> Result<()>;

    fn predict(&self, inputs: &[Input]) -> Result<Vec<Vec<f32>>>;

    /// `found` has room for every weight, and no statistics.
    #[cfg(feature = "autodiff")]
    fn pass(
        &self,
        inputs: &[Input],
        mode: Mode,
        loss: crate::Loss,
        found: &mut crate::Gradients,
    ) -> Result<()>;
}

type Start = fn(Device, &Network, Mode) -> Box<dyn Engine>;

impl Device {
    /// Fails, with the remedy, if this build or this machine cannot use the device.
    pub fn check(self) -> Result<()> {
        self.start().map(drop)
    }

    /// An engine for passes in this mode or in inference, with these weights.
    pub(crate) fn engine(
        self,
        network: &Network,
        weights: &[f32],
        mode: Mode,
    ) -> Result<Box<dyn Engine>> {
        let mut engine = self.start()?(self, network, mode);
        engine.load(weights)?;
        Ok(engine)
    }

    fn start(self) -> Result<Start> {
        match self {
            Self::Cpu | Self::Reference => Ok(|_, network, _| Box::new(Reference::new(network))),
            #[cfg(feature = "cuda")]
            Self::Cuda => self.on_gpu::<cubecl::cuda::CudaRuntime>("it needs an NVIDIA driver, NVRTC on the library path, and the CUDA toolkit's headers (set CUDA_PATH)"),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => self.on_gpu::<burn::backend::wgpu::WgpuRuntime>("it needs a Vulkan, Metal or DirectX 12 driver"),
            #[allow(unreachable_patterns, reason = "reached only when a feature is off")]
            _ => Err(Error::NotBuilt(self)),
        }
    }

    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    fn on_gpu<R: burn_cubecl::CubeRuntime>(self, needs: &str) -> Result<Start> {
        use std::sync::OnceLock;
        static VERDICTS: [OnceLock<std::result::Result<(), String>>; 2] =
            [OnceLock::new(), OnceLock::new()];
        match VERDICTS[usize::from(self == Self::Cuda)].get_or_init(crate::gpu::probe::<R>) {
            Ok(()) => Ok(|device, network, mode| {
                Box::new(crate::gpu::Resident::<R>::new(device, network.fused(mode)))
            }),
            Err(cause) => Err(Error::Device {
                device: self,
                cause: format!("{cause}; {needs}, or else use the cpu device"),
            }),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Wgpu => "wgpu",
            Self::Reference => "reference",
        })
    }
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Self, String> {
        let known = [Self::Cpu, Self::Cuda, Self::Wgpu]
            .into_iter()
            .find(|device| device.to_string() == name);
        known.ok_or_else(|| format!("unknown device {name:?}; use cpu, cuda or wgpu"))
    }
}
