//! The tensor abstraction: write a network once, then predict and train with it on any [`Device`].
//!
//! An architecture is a function that calls [`Layers`], which records a [`Network`]. Every tensor
//! is `[batch, length, channels]`. A network holds no weights: those are one flat vector, laid out
//! as [`Network::parameters`] says.
//!
//! ```
//! use snurp_core::{Device, Input, Layers, Predictor, Workspace};
//!
//! let mut net = Layers::new();
//! let symbols = net.input(3);
//! let table = net.constant(vec![1.0, 0.0, 0.0, 1.0], 2);
//! let one_hot = net.lookup(symbols, table);
//! let share = net.mean(one_hot);
//! let network = net.finish(&[share])?;
//!
//! let predictor = Predictor::new(&network, &[], Device::Cpu)?;
//! let mut workspace = Workspace::default();
//! let outputs = predictor.run(&[Input::symbols(1, [0, 1, 1, 1])], &mut workspace)?;
//! assert_eq!(outputs[0], [0.25, 0.75]);
//! # Ok::<(), snurp_core::Error>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]
#![cfg_attr(
    not(feature = "autodiff"),
    allow(dead_code, reason = "every kernel has a backward half")
)]

mod device;
mod error;
#[cfg(feature = "autodiff")]
pub mod explain;
#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod gpu;
mod input;
mod interpreters;
#[cfg(feature = "autodiff")]
mod learner;
mod network;
mod ops;
#[cfg(feature = "autodiff")]
mod parity;
mod predictor;
mod spares;

pub use device::Device;
pub use error::{Error, Result};
pub use input::Input;
pub use interpreters::Mode;
pub use interpreters::carried::{Carried, Edges};
pub use interpreters::cone::{Remembered, Splice};
pub use interpreters::plan::Workspace;
#[cfg(feature = "autodiff")]
pub use learner::{Gradients, Learner, Loss};
pub use network::{Init, Layers, Network, Parameter, Role, Source, Tensor, Weight};
#[cfg(feature = "autodiff")]
pub use parity::Parity;
pub use predictor::{Overlapping, Predictor};
pub use snurp_kernels::pool::Reduce;
pub use snurp_kernels::{Activation, Cell, Isa, Window};
pub use spares::Spares;
