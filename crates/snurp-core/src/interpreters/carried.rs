//! What a sequence's scans have gathered, so that a part of it can be run again alone.

use std::ops::Range;

use super::plan::ROWS;

/// What the scans of one sequence carry into some of its rows, from either side.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    pub(crate) rows: Range<usize>,
    /// Each with its node.
    pub(crate) states: Vec<(usize, Vec<f32>)>,
}

/// What the scans of one sequence carry from each step of rows to the next.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    pub(crate) length: usize,
    /// By step: each node whose scan enters it, whether from its end, and with what.
    pub(crate) steps: Vec<Vec<(usize, bool, Vec<f32>)>>,
}

impl Carried {
    /// The edges of the whole steps that cover `rows`. Off the CPU they are the whole sequence's.
    pub fn edges(&self, rows: Range<usize>) -> Edges {
        let (first, last) = (rows.start / ROWS, rows.end.saturating_sub(1) / ROWS);
        let (Some(opening), Some(closing)) = (
            self.steps.get(first),
            self.steps.get(last).or(self.steps.last()),
        ) else {
            return Edges {
                rows: 0..self.length,
                states: Vec::new(),
            };
        };
        let entering = opening
            .iter()
            .filter(|state| !state.1)
            .chain(closing.iter().filter(|state| state.1));
        Edges {
            rows: first * ROWS..self.length.min((last + 1) * ROWS),
            states: entering
                .map(|(node, _, state)| (*node, state.clone()))
                .collect(),
        }
    }
}

impl Edges {
    /// The rows.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }
}
