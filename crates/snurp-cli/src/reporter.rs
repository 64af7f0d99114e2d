//! Notes and progress, on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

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

    /// A bar that counts `unit`. It shows only on a terminal.
    pub fn bar(&self, unit: &'static str) -> Bar {
        let bar = if self.quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        Bar {
            bar: bar.with_style(style("{spinner}", unit, "{elapsed}")),
            unit,
        }
    }

    /// The same, but hidden if results stream to the terminal.
    pub fn bar_beside(&self, output: Option<&Path>, unit: &'static str) -> Bar {
        let is_shared = output.is_none_or(|path| path == "-") && std::io::stdout().is_terminal();
        Self::new(self.quiet || is_shared).bar(unit)
    }
}

/// Progress, with its rate and, once the total is known, the time left. It clears itself when dropped.
pub struct Bar {
    bar: ProgressBar,
    unit: &'static str,
}

fn style(opening: &str, unit: &str, time: &str) -> ProgressStyle {
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        match state.per_sec() {
            slow if slow < 100.0 => write!(out, "{slow:.1}"),
            fast => write!(out, "{}", HumanCount(fast as u64)),
        }
        .ok();
    };
    ProgressStyle::with_template(&format!(
        "{opening} {{human_pos}} {unit}, {{rate}}/s, {time}{{msg}}"
    ))
    .unwrap_or_else(|_| ProgressStyle::default_spinner())
    .with_key("rate", rate)
}

impl Bar {
    /// What moves the bar, given the count so far and the total if it is known.
    pub fn mover(&self) -> impl Fn(u64, Option<u64>) + Send + Sync + use<> {
        let (bar, unit) = (self.bar.clone(), self.unit);
        move |done, total| {
            if bar.is_hidden() {
                return;
            }
            if total.is_some() && bar.length().is_none() {
                bar.set_style(style("{bar:20} {percent:>3}%", unit, "{eta} left"));
                // A resumed run starts far along, and that is no part of its rate.
                bar.set_position(done);
                bar.reset_eta();
            }
            total.inspect(|&total| bar.set_length(total.max(done)));
            bar.set_position(done);
        }
    }

    /// Shows `text` after the figures.
    pub fn remark(&self, text: impl Display) {
        self.bar.set_message(format!(", {text}"));
    }

    /// Takes the bar off the screen while `print` writes.
    pub fn aside(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
