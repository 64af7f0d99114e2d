//! Telling how much a file holds while it is still being read.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A reader's forecast, for a progress bar. It stays up to date after the reader is moved.
#[derive(Clone, Debug, Default)]
pub struct Gauge(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    /// The file's bytes as they lie on disk, and how many have been read. A pipe has no size.
    size: u64,
    read: AtomicU64,
    items: AtomicU64,
}

impl Gauge {
    pub(crate) fn of_size(size: u64) -> Self {
        Self(Arc::new(Counts {
            size,
            ..Default::default()
        }))
    }

    /// One whose total is known.
    pub(crate) fn exact(items: u64) -> Self {
        Self(Arc::new(Counts {
            size: 1,
            read: 1.into(),
            items: items.into(),
        }))
    }

    pub(crate) fn count(&self, items: usize) {
        self.0.items.fetch_add(items as u64, Relaxed);
    }

    /// `file`, with its bytes counted.
    pub(crate) fn watch<R: Read>(&self, file: R) -> impl Read + use<R> {
        Watched(file, self.clone())
    }

    /// The bases, windows or records in the whole file, going by those read so far. `None` for a pipe.
    pub fn expected(&self) -> Option<u64> {
        let Counts { size, read, items } = &*self.0;
        let total = (u128::from(items.load(Relaxed)) * u128::from(*size))
            .checked_div(read.load(Relaxed).into())?;
        (*size > 0).then_some(total as u64)
    }
}

struct Watched<R>(R, Gauge);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.0.read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
