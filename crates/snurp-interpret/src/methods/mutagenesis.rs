//! In-silico mutagenesis: each base in turn becomes each of the other three.
//!
//! A base's score is the site's log-odds with it, less their mean over the other three. Log-odds
//! count as no lower than those of one in 10,000, which is what a lost GT or AG gets.

use rayon::prelude::*;
use snurp_models::{Positions, Scorer, Stretch};
use snurp_seqio::base::N;

use super::{Progress, SYMBOLS, Scores};
use crate::subjects::Subject;
use crate::{Result, Subjects};

const LOWEST: f32 = -9.21;

/// A whole-sequence model sees each changed base with this much beyond the scored bases. What its
/// full context adds to the unchanged site's log-odds is added to theirs.
const NEAR_CONTEXT: usize = 2048;

/// A position and the base that it becomes.
type Change = (usize, u8);

fn window_logits(
    scorer: &Scorer,
    subjects: &Subjects,
    subject: &Subject,
    changes: &[Change],
) -> Result<(f32, Vec<f32>)> {
    let window = subjects.extent.window(subject);
    let mut codes = window.repeat(changes.len() + 1);
    codes
        .chunks_mut(window.len())
        .zip(changes)
        .for_each(|(window, &(index, base))| window[index] = base);
    let mut logits = scorer
        .class_logits(&codes)?
        .column(super::class(scorer.card(), subjects))
        .to_vec();
    Ok((logits.pop().unwrap_or(LOWEST), logits))
}

fn sequence_logits(
    scorer: &Scorer,
    subjects: &Subjects,
    subject: &Subject,
    changes: &[Change],
) -> Result<(f32, Vec<f32>)> {
    let extent = subjects.extent;
    let logit = |context: usize, change: Option<Change>| -> Result<Option<f32>> {
        let mut codes =
            subject.codes[extent.context - context..][..extent.length + 2 * context].to_vec();
        change.inspect(|&(index, base)| codes[context + index] = base);
        let tile = context + extent.offset..context + extent.offset + 1;
        let scores = scorer.score(
            &Stretch {
                codes: &codes,
                wanted: std::slice::from_ref(&tile),
                tile: tile.clone(),
            },
            Positions::Candidates,
            0.0,
        )?;
        let probability = scores
            .iter()
            .find(|score| score.kind == subjects.kind)
            .map(|score| f64::from(score.probability).clamp(1e-30, 1.0 - 6e-8));
        Ok(probability.map(|probability| (probability / (1.0 - probability)).ln() as f32))
    };
    let near = NEAR_CONTEXT.min(extent.context);
    let (whole, cut) = (logit(extent.context, None)?, logit(near, None)?);
    let added = whole.zip(cut).map_or(0.0, |(whole, cut)| whole - cut);
    let logits = changes.par_iter().map(|&change| {
        Ok(logit(near, Some(change))?.map_or(f32::NEG_INFINITY, |logit| logit + added))
    });
    Ok((
        whole.unwrap_or(f32::NEG_INFINITY),
        logits.collect::<Result<_>>()?,
    ))
}

pub(crate) fn score(scorer: &Scorer, subjects: &Subjects, progress: Progress) -> Result<Scores> {
    let mut scores = Scores::zeros(subjects);
    for (row, subject) in subjects.all.iter().enumerate() {
        let window = subjects.extent.window(subject);
        let known = window.iter().enumerate().filter(|&(_, &code)| code < N);
        let changes: Vec<_> = known
            .flat_map(|(index, &code)| {
                (0..N)
                    .filter(move |&base| base != code)
                    .map(move |base| (index, base))
            })
            .collect();
        let logits = if scorer.card().window.is_some() {
            window_logits
        } else {
            sequence_logits
        };
        let (unchanged, changed) = logits(scorer, subjects, subject, &changes)?;
        for (changes, changed) in changes.chunks(3).zip(changed.chunks(3)) {
            let mut logits = [unchanged.max(LOWEST); SYMBOLS - 1];
            changes
                .iter()
                .zip(changed)
                .for_each(|(change, logit)| logits[usize::from(change.1)] = logit.max(LOWEST));
            for (base, own) in logits.iter().enumerate() {
                scores.by_base[[row, changes[0].0, base]] =
                    logits.iter().map(|other| own - other).sum::<f32>() / 3.0;
            }
        }
        scores.outputs[[row, 0]] = 1.0 / (1.0 + (-unchanged).exp());
        progress(1.0);
    }
    Ok(scores)
}
