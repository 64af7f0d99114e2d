//! A model made ready on a device: one way to score a stretch of sequence, for every shape of model.

mod dense;
mod edits;
mod mutants;
mod tokens;
mod windows;

use std::ops::Range;
use std::sync::Arc;

use snurp_core::{Activation, Device, Predictor, Remembered, Spares, Workspace};
use snurp_metrics::Calibration;
use snurp_seqio::SiteKind;
use snurp_seqio::base::{A, C, G, N, T};

pub use self::edits::{Baseline, Edit, Track};
pub use self::mutants::Change;
use crate::{Architecture, Card, Error, Model, Result};

/// Which positions to score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Positions {
    /// GT and GC for donors and AG for acceptors, unless the model says otherwise.
    #[default]
    Candidates,
    /// Every pair of known bases, as each kind. Every model but SnurpNet can.
    All,
    /// Every position that the model can score, but only where a site is its most probable class.
    /// A window classifier's probabilities are then its own, with no calibration.
    Likeliest,
}

impl Positions {
    /// Whether a model that can score any position scores this pair of bases as this kind.
    fn admits(self, kind: SiteKind, pair: [u8; 2], gc_donors: bool) -> bool {
        match (self, kind) {
            (Self::All | Self::Likeliest, _) => pair[0] < N && pair[1] < N,
            (_, SiteKind::Donor) => pair == [G, T] || (gc_donors && pair == [G, C]),
            (_, SiteKind::Acceptor) => pair == [A, G],
        }
    }
}

/// One tile of one strand, with its surroundings.
#[derive(Clone, Debug)]
pub struct Stretch<'a> {
    /// Base codes, 5' to 3'. They reach [`Scorer::context`] past the tile, or to the contig's end.
    pub codes: &'a [u8],
    /// The tile within `codes`.
    pub tile: Range<usize>,
    /// The parts of the tile whose scores are wanted, in order. They change no score.
    pub wanted: &'a [Range<usize>],
}

impl Stretch<'_> {
    /// The wanted offsets in the tile, each with the two bases that start there.
    fn pairs(&self) -> impl Iterator<Item = (usize, [u8; 2])> {
        let offsets = self
            .wanted
            .iter()
            .flat_map(|part| part.start.max(self.tile.start)..part.end.min(self.tile.end));
        offsets.map_while(|offset| Some((offset, *self.codes.get(offset..)?.first_chunk()?)))
    }
}

/// A position's calibrated probability of being a site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Where its dinucleotide starts in the stretch's codes.
    pub offset: usize,
    /// The kind of site.
    pub kind: SiteKind,
    /// The probability.
    pub probability: f32,
}

/// Memory that one task needs, kept for the next.
#[derive(Default)]
struct Scratch {
    workspace: Workspace,
    tokens: crate::architectures::snurpnet::Tokens,
    inputs: [snurp_core::Input; 4],
}

/// A model, ready to score. Threads may share one.
pub struct Scorer {
    card: Card,
    predictor: Predictor,
    /// Windows to classify at a time.
    batch: usize,
    spare: Arc<Spares<Scratch>>,
    remembered: Arc<Spares<Remembered>>,
}

impl Scorer {
    /// Packs the model's weights for the CPU, or uploads them to a GPU.
    pub fn new(model: &Model, device: Device) -> Result<Self> {
        Ok(Self {
            card: model.card.clone(),
            predictor: Predictor::new(model.network(), model.weights(), device)?,
            batch: windows::batch_size(model.network(), device),
            spare: Arc::default(),
            remembered: Arc::default(),
        })
    }

    /// Makes the two reuse one another's working memory, so that an ensemble takes no more than one model.
    pub fn share_memory(&mut self, other: &Self) {
        (self.spare, self.remembered) = (other.spare.clone(), other.remembered.clone());
    }

    /// The model's card.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// Bases that the model reads on either side of a tile.
    pub fn context(&self) -> usize {
        match &self.card.architecture {
            Architecture::SnurpNet(config) => config.context,
            // A row lies up to two bases from its dinucleotide.
            Architecture::SpliceAi(config) => config.context / 2 + 2,
            _ => self.card.window.as_ref().map_or(0, |window| window.length),
        }
    }

    /// The length of tile that suits the model. A whole-sequence model's scores repeat to the last
    /// bit only if its tiles do, so anchor them at the strand's 5' end.
    pub fn tile_length(&self) -> usize {
        match &self.card.architecture {
            Architecture::SnurpNet(_) => tokens::TILE,
            Architecture::SpliceAi(config) => dense::tile_length(config),
            _ => 1 << 14,
        }
    }

    /// Fails if the model cannot score these positions.
    pub fn check(&self, positions: Positions) -> Result<()> {
        if positions == Positions::All
            && matches!(self.card.architecture, Architecture::SnurpNet(_))
        {
            return Err(Error::Unsuited(
                "snurpnet scores only GT, GC and AG; to score all positions use spliceai, or a window model such as deep-splicer".into(),
            ));
        }
        Ok(())
    }

    /// The scores of at least `min_probability` in the wanted parts, by offset and then kind.
    /// A window classifier uses the current thread pool.
    pub fn score(
        &self,
        stretch: &Stretch,
        positions: Positions,
        min_probability: f32,
    ) -> Result<Vec<Score>> {
        self.check(positions)?;
        let mut logits = match (positions, &self.card.window) {
            (Positions::Likeliest, Some(_)) => {
                Logits::new([Calibration::IDENTITY; 2], min_probability)
            }
            (Positions::Likeliest, None)
                if matches!(self.card.architecture, Architecture::SnurpNet(_)) =>
            {
                Logits::new(self.card.calibration, min_probability.max(0.5))
            }
            _ => Logits::new(self.card.calibration, min_probability),
        };
        match &self.card.architecture {
            Architecture::SnurpNet(config) => self
                .spare
                .with(|scratch| self.score_tokens(config, stretch, scratch, &mut logits))?,
            Architecture::SpliceAi(config) => self
                .own_tiles(stretch)
                .try_for_each(|part| self.score_rows(config, &part, positions, &mut logits))?,
            _ => self
                .own_tiles(stretch)
                .try_for_each(|part| self.score_windows(&part, positions, &mut logits))?,
        }
        Ok(logits.into_scores())
    }

    /// Beside a model with longer tiles, this one still takes its own.
    fn own_tiles<'a>(&self, stretch: &Stretch<'a>) -> impl Iterator<Item = Stretch<'a>> {
        let length = self.tile_length();
        stretch
            .tile
            .clone()
            .step_by(length)
            .map(move |start| Stretch {
                tile: start..stretch.tile.end.min(start + length),
                ..*stretch
            })
    }
}

/// Calibrates raw logits, and keeps those that reach a probability.
struct Logits {
    calibration: [Calibration; 2],
    min_probability: f32,
    /// Safely below the calibrated logit of `min_probability`.
    floor: f32,
    sites: Vec<(usize, SiteKind)>,
    values: Vec<f32>,
}

impl Logits {
    fn new(calibration: [Calibration; 2], min_probability: f32) -> Self {
        let floor = if min_probability > 1e-30 {
            min_probability.ln() - 0.1
        } else {
            f32::NEG_INFINITY
        };
        Self {
            calibration,
            min_probability,
            floor,
            sites: Vec::new(),
            values: Vec::new(),
        }
    }

    #[inline]
    fn push(&mut self, offset: usize, kind: SiteKind, raw: f32) {
        let logit = self.calibration[kind.index()].logit(raw);
        if logit >= self.floor {
            self.sites.push((offset, kind));
            self.values.push(logit);
        }
    }

    fn into_scores(mut self) -> Vec<Score> {
        Activation::Sigmoid.apply(&mut self.values);
        let scores =
            self.sites
                .into_iter()
                .zip(self.values)
                .map(|((offset, kind), probability)| Score {
                    offset,
                    kind,
                    probability,
                });
        scores
            .filter(|score| score.probability >= self.min_probability)
            .collect()
    }
}
