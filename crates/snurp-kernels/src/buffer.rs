//! Reusable storage that starts on a cache line, so that no vector straddles two.

use std::ops::{Deref, DerefMut};

use crate::lanes::LANES;

/// A slice of `f32` aligned to 64 bytes.
#[derive(Debug, Default)]
pub struct Buffer {
    storage: Vec<f32>,
    start: usize,
    len: usize,
}

impl Buffer {
    /// A buffer of zeros.
    pub fn zeros(len: usize) -> Self {
        let storage = vec![0.0; len + LANES];
        let start = storage
            .as_ptr()
            .align_offset(LANES * size_of::<f32>())
            .min(LANES);
        Self {
            storage,
            start,
            len,
        }
    }

    /// A copy of `values`.
    pub fn copy_of(values: &[f32]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }

    /// Sets the length. The contents are unspecified afterwards.
    pub fn reuse(&mut self, len: usize) -> &mut [f32] {
        if self.start + len > self.storage.len() {
            // Free first, so that both never count towards peak memory.
            *self = Self::default();
            *self = Self::zeros(len);
        }
        self.len = len;
        self
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.storage[self.start..self.start + self.len]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.start..self.start + self.len]
    }
}
