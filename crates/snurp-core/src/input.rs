//! What a network reads: for each position, a list of rows of a table.

use std::ops::Range;

use snurp_kernels::lookup::Bags;

/// `[batch, length]` positions, each with its list of table rows.
#[derive(Clone, Debug)]
pub struct Input {
    batch: usize,
    bounds: Vec<u32>,
    rows: Vec<u16>,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            batch: 1,
            bounds: vec![0],
            rows: Vec::new(),
        }
    }
}

impl Input {
    /// `batch` equally long sequences, one after another, with one row a position.
    pub fn symbols(batch: usize, rows: impl IntoIterator<Item = u16>) -> Self {
        Self::lists(batch, 1, rows.into_iter().collect())
    }

    /// The same, with `size` rows at each position.
    pub(crate) fn lists(batch: usize, size: usize, rows: Vec<u16>) -> Self {
        Self {
            batch,
            bounds: (0..(rows.len() / size + 1) as u32)
                .map(|position| position * size as u32)
                .collect(),
            rows,
        }
    }

    /// Makes this one empty sequence with room for so many positions and rows, keeping its memory.
    pub fn restart(&mut self, positions: usize, rows: usize) {
        self.batch = 1;
        self.bounds.truncate(1);
        self.rows.clear();
        // Room that is never touched takes no memory, whereas an outgrown vector lingers.
        if self.bounds.capacity() <= positions || self.rows.capacity() < rows {
            self.bounds.reserve(2 * positions);
            self.rows.reserve(2 * rows);
        }
    }

    /// Appends a position.
    #[inline]
    pub fn push(&mut self, rows: &[u16]) {
        self.push_first(rows, rows.len());
    }

    /// Appends a position with the first `count` of `rows`. Copying an array whole is much faster
    /// than copying a varying part of it.
    #[inline]
    pub fn push_first(&mut self, rows: &[u16], count: usize) {
        let end = self.rows.len() + count.min(rows.len());
        self.rows.extend_from_slice(rows);
        self.rows.truncate(end);
        self.bounds.push(end as u32);
    }

    /// The number of sequences.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// Positions in each sequence.
    pub fn length(&self) -> usize {
        self.positions().checked_div(self.batch).unwrap_or(0)
    }

    pub(crate) fn positions(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn bags(&self, positions: Range<usize>) -> Bags<'_> {
        Bags {
            bounds: &self.bounds[positions.start..=positions.end],
            rows: &self.rows,
        }
    }
}
