//! Classifying given windows, with one window model or the mean of several.

use ndarray::Array2;
use snurp_models::WindowSpec;
use snurp_seqio::WindowRecord;

use crate::{Error, Result, Scanner};

/// Bases read and classified at a time, which bounds the memory.
const CHUNK: usize = 1 << 21;

impl Scanner {
    /// The window that all the models classify.
    pub fn window(&self) -> Result<&WindowSpec> {
        let windows = self
            .scorers()
            .iter()
            .map(|scorer| scorer.window())
            .collect::<snurp_models::Result<Vec<_>>>()?;
        match windows.iter().find(|window| !window.is_like(windows[0])) {
            Some(other) => Err(Error::Request(format!(
                "one model classifies {} and another {other}; classify with each alone",
                windows[0]
            ))),
            None => Ok(windows[0]),
        }
    }

    /// `[windows, classes]` probabilities for windows of base codes laid end to end. They are the
    /// networks' own, for the mix of classes that they were trained on.
    pub fn classify(&self, codes: &[u8]) -> Result<Array2<f32>> {
        let spec = self.window()?;
        let mut total = Array2::zeros((codes.len() / spec.length, spec.classes()));
        for scorer in self.scorers() {
            total += &scorer.classify(codes)?;
        }
        Ok(total / self.scorers().len() as f32)
    }

    /// Streams the records of a window file called `file`, and hands `sink` their names and
    /// probabilities in order. Returns the number of windows.
    pub fn classify_records(
        &self,
        mut records: impl Iterator<Item = snurp_seqio::Result<WindowRecord>> + Send,
        file: &str,
        mut sink: impl FnMut(&[String], &Array2<f32>) -> Result<()> + Send,
    ) -> Result<u64> {
        let length = self.window()?.length;
        let mut read = || {
            let (mut names, mut codes) = (Vec::new(), Vec::new());
            for record in records.by_ref().take(CHUNK.div_ceil(length).min(4096)) {
                let record = record?;
                if record.codes.len() != length {
                    let found = record.codes.len();
                    let cause = format!(
                        "the window has {found} bases, but the model reads {length}; cut the windows to that length, or use `snurp scan`"
                    );
                    return Err(snurp_seqio::Error::new(cause)
                        .in_file(file)
                        .at_line(record.line));
                }
                codes.extend(record.codes);
                names.push(record.name);
            }
            Ok((names, codes))
        };
        let (mut chunk, mut count) = (read()?, 0);
        while !chunk.0.is_empty() {
            let (done, next) = rayon::join(|| sink(&chunk.0, &self.classify(&chunk.1)?), &mut read);
            done?;
            count += chunk.0.len() as u64;
            chunk = next?;
        }
        Ok(count)
    }
}
