//! Windows in memory.

use std::hash::{DefaultHasher, Hasher};

use ndarray::ArrayView2;
use snurp_seqio::limits::LONGEST_NAME;

/// Labelled windows of one length, as the codes of [`snurp_seqio::base`], one byte a base.
#[derive(Clone, PartialEq)]
pub struct Windows {
    length: usize,
    codes: Vec<u8>,
    labels: Vec<u8>,
    names: Vec<String>,
}

impl Windows {
    pub(super) fn new(length: usize) -> Self {
        Self {
            length,
            codes: Vec::new(),
            labels: Vec::new(),
            names: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, mut name: String, label: u8, window: &[u8]) {
        assert_eq!(window.len(), self.length);
        self.codes.extend_from_slice(window);
        self.labels.push(label);
        // With its labels, it must still be a name that can be read back.
        name.truncate(name.floor_char_boundary(LONGEST_NAME - 64));
        self.names.push(name);
    }

    pub(super) fn class_counts(&self, classes: usize) -> Vec<usize> {
        let count = |class| {
            self.labels
                .iter()
                .filter(|&&label| usize::from(label) == class)
                .count()
        };
        (0..classes).map(count).collect()
    }

    /// The number of windows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no windows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of bases in each window.
    pub fn window_length(&self) -> usize {
        self.length
    }

    /// One window's codes.
    ///
    /// # Panics
    /// If `index` is not below [`Windows::len`].
    pub fn window(&self, index: usize) -> &[u8] {
        &self.codes[index * self.length..][..self.length]
    }

    /// Each window's codes, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.codes.chunks_exact(self.length)
    }

    /// All the windows' codes, end to end.
    pub fn codes(&self) -> &[u8] {
        &self.codes
    }

    /// The same codes as `[windows, length]`.
    pub fn view(&self) -> ArrayView2<'_, u8> {
        #[expect(clippy::expect_used, reason = "`push` adds whole windows")]
        ArrayView2::from_shape((self.len(), self.length), &self.codes)
            .expect("the codes fill the array")
    }

    /// Each window's class, as an index into [`Manifest::classes`](super::Manifest::classes).
    pub fn labels(&self) -> &[u8] {
        &self.labels
    }

    /// Each window's origin, as one word.
    ///
    /// From a genome it is `source:contig:position:strand`, with the 1-based position of the
    /// dinucleotide's first base (the G of GT, the A of AG). From a file it is
    /// `file:line:name`.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

impl std::fmt::Debug for Windows {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} windows of {} bases", self.len(), self.length)
    }
}

/// Equal for equal windows. Among a million others, two collide with a chance of 3 in 100 million,
/// which would cost one window.
pub(super) fn fingerprint(window: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(window);
    hasher.finish()
}
