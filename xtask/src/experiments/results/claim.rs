//! A paper's claims, judged by the records.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::ledger::{Format, Ledger, Reading};
use crate::experiments::template::{Variables, fill};

/// Figures shown of a claim that holds; one with more comparisons is left to its table.
const MOST_SHOWN: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimSpec {
    text: String,
    #[serde(default)]
    with: Variables,
    /// `A > B` or `A >= B`, of references and numbers. All must hold.
    holds_if: Vec<String>,
    #[serde(default)]
    format: Format,
    /// The likeliest cause, for when the claim fails.
    cause: Option<String>,
    /// The comparisons that test the cause.
    #[serde(default)]
    evidence: Vec<String>,
}

struct Comparison {
    /// The two figures, after the variables' values.
    shown: String,
    /// Whether it holds; or else what stands in the way.
    outcome: Result<bool, Reading>,
    /// Those of the cells on both sides.
    budgets: BTreeSet<String>,
}

impl ClaimSpec {
    fn compare(&self, text: &str, label: String, ledger: &Ledger) -> Result<Comparison> {
        let (left, right) = text
            .split_once(" >")
            .with_context(|| format!("`{text}` has no > or >="))?;
        let (allows_equal, mut budgets) = (right.starts_with('='), BTreeSet::new());
        let mut read = |side: &str| {
            let side = side.trim_start_matches('=').trim();
            let (digits, scale) = side
                .strip_suffix('%')
                .map_or((side, 1.0), |digits| (digits, 100.0));
            if let Ok(number) = digits.parse::<f64>() {
                return Ok(Reading::Numbers(vec![number / scale]));
            }
            budgets.extend(
                ledger
                    .cells_of(side)?
                    .iter()
                    .map(|cell| cell.budget.clone()),
            );
            ledger.read(side, self.format)
        };
        let (left, right) = (read(left)?, read(right)?);
        let outcome = match (left.mean(), right.mean()) {
            (Some(left), Some(right)) => Ok(left > right || (allows_equal && left == right)),
            (None, _) => Err(left.clone()),
            _ => Err(right.clone()),
        };
        let shown = format!(
            "{label}{} against {}",
            left.show(self.format),
            right.show(self.format)
        );
        Ok(Comparison {
            shown,
            outcome,
            budgets,
        })
    }

    fn verdict(&self, ledger: &Ledger) -> Result<(String, bool)> {
        let mut all = Vec::new();
        for binding in self.with.bindings() {
            let label: String = binding.values().map(|value| format!("{value}, ")).collect();
            for text in &self.holds_if {
                let comparison = self.compare(&fill(text, &binding), label.clone(), ledger)?;
                ensure!(
                    comparison.budgets.len() <= 1,
                    "`{text}` compares cells of different budgets"
                );
                all.push(comparison);
            }
        }
        all.retain(|comparison| comparison.outcome != Err(Reading::NoData));
        let with = |outcome| {
            all.iter()
                .filter(move |comparison| comparison.outcome == outcome)
        };
        let (held, waiting) = (with(Ok(true)).count(), with(Err(Reading::NotRun)).count());
        let failures: Vec<_> = all
            .iter()
            .filter(|comparison| ![Ok(true), Err(Reading::NotRun)].contains(&comparison.outcome))
            .collect();
        let listed = |comparisons: &[&Comparison]| {
            comparisons
                .iter()
                .map(|comparison| &comparison.shown[..])
                .collect::<Vec<_>>()
                .join("; ")
        };
        let of = all.len() - waiting;
        let mut verdict = match (held, failures.len()) {
            (0, 0) => {
                return Ok((
                    if waiting > 0 { "not run" } else { "no data" }.into(),
                    false,
                ));
            }
            (..=MOST_SHOWN, 0) => format!("holds: {}", listed(&with(Ok(true)).collect::<Vec<_>>())),
            (_, 0) => format!("holds in all {of} comparisons"),
            (0, 1) => format!("**does not hold**: {}", listed(&failures)),
            (_, failed) => format!(
                "**does not hold** in {failed} of {of} comparisons: {}",
                listed(&failures)
            ),
        };
        if waiting > 0 {
            verdict += &format!(" (so far; {waiting} not run)");
        }
        Ok((verdict, !failures.is_empty()))
    }

    /// The claim, and its verdict.
    pub fn render(&self, ledger: &Ledger) -> Result<Vec<String>> {
        let (mut verdict, has_failed) = self.verdict(ledger)?;
        let evidence = self
            .evidence
            .iter()
            .map(|text| self.compare(text, String::new(), ledger));
        let evidence = evidence.collect::<Result<Vec<_>>>()?;
        match &self.cause {
            _ if !has_failed => {}
            None => verdict += ". No cause has been tested",
            Some(cause) => {
                verdict += &format!(". Likeliest cause: {}", cause.trim());
                for alike in evidence.chunk_by(|a, b| a.outcome == b.outcome) {
                    let outcome = match alike[0].outcome {
                        Ok(true) => "its test bears that out",
                        Ok(false) => "**its test does not bear that out**",
                        Err(_) => "its test is open",
                    };
                    let shown =
                        Vec::from_iter(alike.iter().map(|comparison| &comparison.shown[..]));
                    verdict += &format!(" ({outcome}: {})", shown.join("; "));
                }
            }
        }
        Ok(vec![self.text.clone(), verdict.replace('\n', " ")])
    }
}
