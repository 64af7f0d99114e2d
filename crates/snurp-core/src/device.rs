//! Where a network runs. No other module names a GPU backend.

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
            Self::Cuda => Ok(work.run::<burn::backend::Cuda>(Default::default())),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Ok(work.run::<burn::backend::Wgpu>(Default::default())),
            #[allow(unreachable_patterns, reason = "reached only when a feature is off")]
            _ => Err(Error::NotBuilt(self)),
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
