//! Fitting a model's calibration and default threshold on genomic candidates.

use snurp_metrics::Calibration;
use snurp_models::Card;
use snurp_seqio::SiteKind;

/// A sample of candidates from validation sequence.
#[derive(Debug, Default)]
pub(crate) struct Candidates {
    /// By kind: the raw logit, whether it is a true site, and how many candidates it stands for.
    examples: [Vec<(f32, bool, f32)>; 2],
}

impl Candidates {
    pub(crate) fn push(&mut self, kind: SiteKind, logit: f32, is_site: bool, weight: f32) {
        self.examples[kind.index()].push((logit, is_site, weight));
    }

    /// Platt scaling for each kind, then the one threshold with the best F1 over both.
    pub(crate) fn fit(&self, card: &mut Card) {
        let mut ranked = Vec::new();
        for (examples, calibration) in self.examples.iter().zip(&mut card.calibration) {
            *calibration = Calibration::fit(examples);
            ranked.extend(examples.iter().map(|&(logit, is_site, weight)| {
                (calibration.probability(logit), is_site, f64::from(weight))
            }));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sites: f64 = ranked
            .iter()
            .filter(|example| example.1)
            .map(|example| example.2)
            .sum();
        let (mut called, mut found, mut best) = (0.0, 0.0, 0.0);
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            for &(_, is_site, weight) in tied {
                called += weight;
                found += if is_site { weight } else { 0.0 };
            }
            let f1 = 2.0 * found / (called + sites);
            if f1 > best {
                (best, card.threshold, card.fitted) = (f1, tied[0].0, true);
            }
        }
        card.site_share = card.fitted.then_some((sites / called) as f32);
    }
}

#[cfg(test)]
mod tests {
    use snurp_models::Architecture;

    use super::*;

    #[test]
    fn the_threshold_counts_each_example_by_its_weight() {
        let mut candidates = Candidates::default();
        for (logit, is_site, weight) in [
            (4.0, true, 10.0),
            (2.0, false, 100.0),
            (1.0, true, 10.0),
            (-3.0, false, 880.0),
        ] {
            candidates.push(SiteKind::Donor, logit, is_site, weight);
        }
        let mut card = Card::new(Architecture::SnurpNet(Default::default()), None);
        candidates.fit(&mut card);
        assert_eq!(card.threshold, card.calibration[0].probability(4.0));
        assert_eq!(card.site_share, Some(0.02));
    }
}
