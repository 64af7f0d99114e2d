//! A wider and deeper SnurpNet that starts with what a trained one knows.

use anyhow::{Result, bail};
use snurp::Model;
use snurp::models::{Architecture, Card};

/// What a new block's output is scaled by. At zero its rectifier would never learn.
const FAINT: f32 = 0.05;

/// `small`'s channels keep their weights, and nothing new feeds them but the new blocks, faintly.
pub fn grow(small: &Model, architecture: Architecture, seed: u64) -> Result<Model> {
    let (narrow, wide) = match (&small.card.architecture, &architecture) {
        (Architecture::SnurpNet(from), Architecture::SnurpNet(to))
            if from.channels <= to.channels
                && from.blocks <= to.blocks
                && from.hidden <= to.hidden.min(from.channels) =>
        {
            (from.channels, to.channels)
        }
        _ => bail!("only a SnurpNet grows, and only into a larger one"),
    };
    // An axis joins several sets of channels, each of which widens at its end.
    let moved = |index: usize| index / narrow * wide + index % narrow;

    let large = Model::untrained(Card::new(architecture, None), seed)?;
    let mut weights = large.weights().to_vec();
    for new in large.network().parameters() {
        let values = &mut weights[new.range()];
        let mut known = small.network().parameters().iter();
        let Some(old) = known.find(|old| old.name == new.name) else {
            if new.name.ends_with("mix.weight") {
                values.iter_mut().for_each(|value| *value *= FAINT);
            }
            continue;
        };
        let [from, to] = [old, new].map(|tensor| tensor.shape[tensor.shape.len() - 1]);
        let has_new_rows = values.len() / to != old.range().len() / from;
        for row in values.chunks_mut(to) {
            (0..from).for_each(|column| row[moved(column)] = 0.0);
        }
        for (row, learnt) in small.weights()[old.range()].chunks(from).enumerate() {
            let row = if has_new_rows { moved(row) } else { row };
            for (column, &weight) in learnt.iter().enumerate() {
                values[row * to + moved(column)] = weight;
            }
        }
    }
    Ok(Model::with_weights(large.card, weights)?)
}

#[cfg(test)]
mod tests {
    use snurp::models::architectures::snurpnet::Config;
    use snurp::seqio::Sequence;
    use snurp::{DEFAULT_MODEL, Device, ScanOptions, Scanner, Strand};

    use super::*;

    #[test]
    fn a_wider_model_scores_as_the_one_that_it_grew_from() -> Result<()> {
        let small = Model::open(DEFAULT_MODEL)?;
        let wider = Config {
            channels: 64,
            hidden: 32,
            ..Default::default()
        };
        let mut large = grow(&small, Architecture::SnurpNet(wider), 1)?;
        large.card.calibration = small.card.calibration;
        assert!(grow(&large, small.card.architecture.clone(), 1).is_err());

        let mut codes = vec![0; 30_000];
        crate::excerpt()?.genome().contigs()[0]
            .sequence
            .read(Strand::Forward, 0, &mut codes);
        let every = ScanOptions {
            min_probability: Some(0.0),
            ..Default::default()
        };
        let [before, after] = [small, large].map(|model| {
            Scanner::new(&[model], Device::Cpu)?.scan_sequence(Sequence::from_codes(&codes), &every)
        });
        let (before, after) = (before?, after?);
        assert!(before.iter().any(|call| call.probability > 0.9));
        assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(after) {
            assert!((before.probability - after.probability).abs() < 1e-4);
        }
        Ok(())
    }
}
