//! Places on a contig. Positions are 0-based and half open, on the forward strand.

mod interval;
mod site;
mod spans;
mod strand;

pub use self::interval::Interval;
pub use self::site::{Site, SiteKind};
pub use self::spans::Spans;
pub use self::strand::{Strand, StrandFilter};
