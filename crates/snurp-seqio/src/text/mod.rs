//! What every format shares: opening and writing files, lines and columns, and messages.

pub(crate) mod bed;
mod gauge;
pub(crate) mod input;
mod output;
pub(crate) mod source;
pub(crate) mod wording;

pub use self::gauge::Gauge;
pub use self::input::{checksum, decompressed, label, open};
pub use self::output::Output;
