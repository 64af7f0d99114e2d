//! In-silico mutagenesis: each base in turn becomes each of the other three.
//!
//! A base's score is the site's log-odds with it, less their mean over the other three. Log-odds
//! count as no lower than those of one in 10,000, which is what a lost GT or AG gets.

use snurp_models::Scorer;
use snurp_seqio::base::N;

use super::{Progress, SYMBOLS, Scores};
use crate::{Result, Subjects};

const LOWEST: f32 = -9.21;

pub(crate) fn score(scorer: &Scorer, subjects: &Subjects, progress: Progress) -> Result<Scores> {
    let (
        mut scores,
        crate::Extent {
            offset, context, ..
        },
    ) = (Scores::zeros(subjects), subjects.extent);
    for (row, subject) in subjects.all.iter().enumerate() {
        let window = subjects.extent.window(subject);
        let known = window.iter().enumerate().filter(|&(_, &code)| code < N);
        let changes: Vec<_> = known
            .flat_map(|(index, &code)| {
                (0..N)
                    .filter(move |&base| base != code)
                    .map(move |base| (context + index, base))
            })
            .collect();
        let logits = scorer.mutants(&subject.codes, context + offset, subjects.kind, &changes)?;
        let (unchanged, changed) = (logits[0], &logits[1..]);
        for (changes, changed) in changes.chunks(3).zip(changed.chunks(3)) {
            let mut logits = [unchanged.max(LOWEST); SYMBOLS - 1];
            changes
                .iter()
                .zip(changed)
                .for_each(|(change, logit)| logits[usize::from(change.1)] = logit.max(LOWEST));
            for (base, own) in logits.iter().enumerate() {
                scores.by_base[[row, changes[0].0 - context, base]] =
                    logits.iter().map(|other| own - other).sum::<f32>() / 3.0;
            }
        }
        scores.outputs[[row, 0]] = 1.0 / (1.0 + (-unchanged).exp());
        progress(1.0);
    }
    Ok(scores)
}
