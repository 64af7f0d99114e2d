//! Scoring a tile with SnurpNet.

use super::{Logits, Scorer, Scratch, Stretch};
use crate::Result;
use crate::architectures::snurpnet::Config;

/// With the default context on both sides this is 2^19 bases, which at 0.13 tokens a base fit [`MEMORY`].
pub(super) const TILE: usize = 29 << 14;

/// Bytes that one pass may use.
const MEMORY: usize = 44 << 20;

impl Scorer {
    pub(super) fn score_tokens(
        &self,
        config: &Config,
        stretch: &Stretch,
        scratch: &mut Scratch,
        logits: &mut Logits,
    ) -> Result<()> {
        let Stretch {
            codes,
            tile,
            wanted,
        } = stretch.clone();
        if !wanted
            .iter()
            .any(|part| part.start < tile.end && tile.start < part.end)
        {
            return Ok(());
        }
        let first = tile.start.saturating_sub(config.context);
        let count = scratch
            .tokens
            .find(&codes[first..codes.len().min(tile.end + config.context)]);
        // A token holds four vectors between sweeps, and its inputs. Repeats can have five times
        // the usual tokens: such a tile is halved, which depends on nothing but its own bases.
        if count * (16 * config.channels + 160) > MEMORY && tile.len() > config.context {
            let middle = tile.start + tile.len() / 2;
            for tile in [tile.start..middle, middle..tile.end] {
                self.score_tokens(
                    config,
                    &Stretch {
                        codes,
                        tile,
                        wanted,
                    },
                    scratch,
                    logits,
                )?;
            }
            return Ok(());
        }
        scratch.tokens.encode(&mut scratch.inputs);
        let outputs = self
            .predictor
            .run(&scratch.inputs, &mut scratch.workspace)?;
        let mut parts = wanted.iter().peekable();
        for (token, pair) in scratch.tokens.iter().zip(outputs[0].as_chunks::<2>().0) {
            let offset = first + token.offset;
            while parts.next_if(|part| part.end <= offset).is_some() {}
            if tile.contains(&offset) && parts.peek().is_some_and(|part| part.start <= offset) {
                logits.push(offset, token.kind, pair[token.kind.index()]);
            }
        }
        Ok(())
    }
}
