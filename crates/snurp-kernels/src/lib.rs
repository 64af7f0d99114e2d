//! SIMD arithmetic on `f32` slices, written once and compiled for AVX-512, AVX2, SSE and NEON.
//!
//! Every tensor is row-major with channels last. Every kernel runs on the calling thread, and an
//! output element never depends on which other rows were computed beside it, so callers may split
//! a batch freely. Slices too short for the sizes given cause a panic.
//!
//! ```
//! let mut values = [0.0, 100.0];
//! snurp_kernels::Activation::Sigmoid.apply(&mut values);
//! assert_eq!(values, [0.5, 1.0]);
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[macro_use]
mod isa;

mod activation;
mod buffer;
mod conv;
mod dense;
mod finish;
mod gemm;
mod lanes;
mod packed;
mod recurrent;
mod window;

pub mod channels;
pub mod dropout;
pub mod lookup;
pub mod pool;
pub mod scan;

pub use activation::Activation;
pub use buffer::Buffer;
pub use conv::{Conv, ConvShape};
pub use dense::{Dense, Transposed};
pub use finish::{Addend, Finish};
pub use isa::Isa;
pub use recurrent::{Cell, Recurrent};
pub use window::Window;
