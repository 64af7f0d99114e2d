//! Where a network runs. No other module names a GPU backend.

#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod probe;

use std::fmt;
use std::str::FromStr;

use burn::tensor::backend::Backend;

use crate::{Error, Result};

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
    /// The processor, with the plain burn definitions that GPUs run: slow, and the oracle in tests.
    Reference,
}

/// Work that any burn backend can do.
pub(crate) trait OnBackend {
    type Output;

    fn run<B: Backend>(self, device: B::Device) -> Self::Output;
}

impl Device {
    /// Fails, with the remedy, if this build or this machine cannot use the device.
    pub fn check(self) -> Result<()> {
        struct Nothing;
        impl OnBackend for Nothing {
            type Output = ();
            fn run<B: Backend>(self, _: B::Device) {}
        }
        self.with_backend(Nothing)
    }

    pub(crate) fn with_backend<W: OnBackend>(self, work: W) -> Result<W::Output> {
        match self {
            Self::Cpu | Self::Reference => Ok(work.run::<burn::backend::Flex>(Default::default())),
            #[cfg(feature = "cuda")]
            Self::Cuda => self.on_gpu::<burn::backend::Cuda, W>(work, "it needs an NVIDIA driver, NVRTC on the library path, and the CUDA toolkit's headers (set CUDA_PATH)"),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => self.on_gpu::<burn::backend::Wgpu, W>(work, "it needs a Vulkan, Metal or DirectX 12 driver"),
            #[allow(unreachable_patterns, reason = "reached only when a feature is off")]
            _ => Err(Error::NotBuilt(self)),
        }
    }

    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    fn on_gpu<B: Backend, W: OnBackend>(self, work: W, needs: &str) -> Result<W::Output> {
        use std::sync::OnceLock;
        static VERDICTS: [OnceLock<std::result::Result<(), String>>; 2] =
            [OnceLock::new(), OnceLock::new()];
        match VERDICTS[usize::from(self == Self::Cuda)].get_or_init(probe::probe::<B>) {
            Ok(()) => Ok(work.run::<B>(Default::default())),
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
