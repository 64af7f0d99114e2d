//! One site's logit under each of many single-base changes.

use rayon::prelude::*;
use snurp_seqio::SiteKind;

use super::{Scorer, Scratch};
use crate::Result;
use crate::architectures::snurpnet::{Token, Tokens};

/// SnurpNet is run again on the changed bases and at least this many on either side.
const NEAR: usize = 1024;
/// More than a token reads on either side.
const READ: usize = 768;

/// A position, and the code of the base that it becomes.
pub type Change = (usize, u8);

impl Scorer {
    /// The logit of the site at `offset` as `codes` are, and then after each change alone; minus
    /// infinity where it is no candidate.
    /// Work runs on the current thread pool.
    ///
    /// For a window classifier `codes` is a window, and the logits are its own. SnurpNet's are
    /// calibrated. On the CPU it reads all the codes once, and for each change only those nearby,
    /// starting its scans from what they had gathered beyond: so it leaves out what a change does
    /// to tokens over a thousand bases away, and they in turn to the site.
    pub fn mutants(
        &self,
        codes: &[u8],
        offset: usize,
        kind: SiteKind,
        changes: &[Change],
    ) -> Result<Vec<f32>> {
        let Some(spec) = &self.card.window else {
            return self.token_mutants(codes, Token { offset, kind }, changes);
        };
        let mut windows = codes.repeat(changes.len() + 1);
        windows
            .chunks_mut(codes.len().max(1))
            .skip(1)
            .zip(changes)
            .for_each(|(window, &change)| apply(window, 0, change));
        let class = spec.kinds.iter().position(|&own| own == kind);
        let logits = self.class_logits(&windows)?;
        Ok(logits
            .rows()
            .into_iter()
            .map(|row| class.map_or(f32::NEG_INFINITY, |class| row[class]))
            .collect())
    }

    fn token_mutants(&self, codes: &[u8], site: Token, changes: &[Change]) -> Result<Vec<f32>> {
        let places = || changes.iter().map(|change| change.0).chain([site.offset]);
        let (first, last) = (
            places().min().unwrap_or(0).saturating_sub(NEAR),
            places().max().unwrap_or(0).saturating_add(NEAR),
        );
        let (edges, part) = self.with_scratch(
            |Scratch {
                 workspace,
                 tokens,
                 inputs,
             }| {
                let count = tokens.find(codes);
                tokens.encode(inputs);
                let edges = self.predictor.edges(
                    inputs,
                    before(tokens, first).saturating_sub(1)..count.min(before(tokens, last) + 1),
                    workspace,
                );
                let offset = |row: usize| {
                    tokens
                        .iter()
                        .nth(row)
                        .map_or(codes.len(), |token| token.offset)
                };
                let rows = edges.rows();
                (
                    edges,
                    if rows.start == 0 {
                        0
                    } else {
                        offset(rows.start)
                    }..offset(rows.end),
                )
            },
        );
        let start = part.start.saturating_sub(READ);
        let logit = |change: Option<Change>| {
            let mut codes = codes[start..codes.len().min(part.end + READ)].to_vec();
            change.inspect(|&change| apply(&mut codes, start, change));
            self.with_scratch(
                |Scratch {
                     workspace,
                     tokens,
                     inputs,
                 }| {
                    tokens.find(&codes);
                    let rows = before(tokens, part.start - start)..before(tokens, part.end - start);
                    let Some(row) = tokens.iter().position(|token| {
                        (token.offset + start, token.kind) == (site.offset, site.kind)
                    }) else {
                        return Ok(f32::NEG_INFINITY);
                    };
                    tokens.encode_some(rows.clone(), inputs);
                    let raw = self.predictor.run_within(inputs, &edges, workspace)?[0]
                        [2 * (row - rows.start) + site.kind.index()];
                    Ok(self.card.calibration[site.kind.index()].logit(raw))
                },
            )
        };
        rayon::iter::once(None)
            .chain(changes.par_iter().copied().map(Some))
            .map(logit)
            .collect()
    }
}

/// The number of tokens before an offset.
fn before(tokens: &Tokens, offset: usize) -> usize {
    tokens
        .iter()
        .take_while(|token| token.offset < offset)
        .count()
}

/// Changes codes that start at `start`.
fn apply(codes: &mut [u8], start: usize, (place, base): Change) {
    if let Some(code) = codes.get_mut(place - start) {
        *code = base;
    }
}
