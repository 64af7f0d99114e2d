//! Self-contained HTML reports, each put together from one library result.

#[cfg(feature = "train")]
mod classification;
mod evaluation;
#[cfg(feature = "interpret")]
mod explanation;
#[cfg(feature = "train")]
mod training;

pub use snurp_plot::Report;

pub use self::evaluation::evaluation;
#[cfg(feature = "interpret")]
pub use self::explanation::explanation;
#[cfg(feature = "train")]
pub use self::{classification::classification, training::training};
