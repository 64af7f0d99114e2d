//! The three methods. Each scores some subjects with one model.

pub(crate) mod deepshap;
pub(crate) mod gradcam;
pub(crate) mod mutagenesis;

use ndarray::{Array2, Array3};
use rayon::prelude::*;

use crate::Subjects;
use crate::subjects::Subject;

/// A, C, G, T and N.
const SYMBOLS: usize = 5;

/// Hears how many more subjects are done.
type Progress<'a> = &'a (dyn Fn(f64) + Sync);

pub(crate) struct Scores {
    /// `[subjects, positions, 5]`: the score that each base, or N, has or would have.
    pub by_base: Array3<f32>,
    /// `[subjects, 2]`: the site's probability, and the references' mean.
    pub outputs: Array2<f32>,
}

/// Some subjects, with their rows of [`Scores`].
type Rows<'a> = ((&'a [Subject], &'a mut [f32]), &'a mut [f32]);

impl Scores {
    pub(crate) fn zeros(subjects: &Subjects) -> Self {
        Self {
            by_base: Array3::zeros((subjects.len(), subjects.extent.length, SYMBOLS)),
            outputs: Array2::zeros((subjects.len(), 2)),
        }
    }

    /// The subjects, `together` at a time.
    fn rows<'a>(
        &'a mut self,
        subjects: &'a Subjects,
        together: usize,
    ) -> impl IndexedParallelIterator<Item = Rows<'a>> {
        let by_base = self
            .by_base
            .as_slice_mut()
            .unwrap_or_default()
            .par_chunks_mut(together * subjects.extent.length * SYMBOLS);
        subjects.all.par_chunks(together).zip(by_base).zip(
            self.outputs
                .as_slice_mut()
                .unwrap_or_default()
                .par_chunks_mut(together * 2),
        )
    }
}
