//! Notes and progress, on standard error.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Reporter {
    quiet: bool,
}

impl Reporter {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub fn note(&self, line: impl Display) {
        if !self.quiet {
            // A closed standard error is no reason to lose the results.
            writeln!(std::io::stderr(), "{line}").ok();
        }
    }

    pub fn notes(&self, lines: impl IntoIterator<Item = impl Display>) {
        lines.into_iter().for_each(|line| self.note(line));
    }

    /// A bar that shows only on a terminal, and clears itself when dropped.
    pub fn progress(&self, template: &str) -> ProgressBar {
        let bar = if self.quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        bar.with_style(style).with_finish(ProgressFinish::AndClear)
    }
}
