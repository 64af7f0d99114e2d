//! The recipe that each architecture was published with.

use snurp_models::Architecture;

use super::{Keep, Length, Method, Patience, Recipe, Schedule};

impl Recipe {
    /// The recipe for going on from a trained model. SnurpNet's is short and gentle, since its full
    /// one would learn a few hundred genes by heart; any other is the architecture's own.
    pub fn for_fine_tuning(architecture: &Architecture) -> Self {
        let own = Self::for_architecture(architecture);
        match architecture {
            Architecture::SnurpNet(_) => Self {
                length: Length::Steps(1000),
                rate: 0.001,
                ..own
            },
            _ => own,
        }
    }

    /// The architecture's own recipe. What its paper leaves unsaid is Keras's default.
    pub fn for_architecture(architecture: &Architecture) -> Self {
        let keras = |epochs| Self {
            length: Length::Epochs(epochs),
            batch: 32,
            crop: 0,
            optimiser: Method::Adam,
            rate: 1e-3,
            schedule: Schedule::Constant,
            members: Vec::new(),
            weight_decay: 0.0,
            l1: 0.0,
            l2: 0.0,
            clip_norm: None,
            keep: Keep::Last,
            patience: None,
        };
        let sgd = |of, rate, on_entering: &[u64]| Self {
            batch: 64,
            optimiser: Method::Sgd { momentum: 0.9 },
            rate,
            schedule: Schedule::Halving {
                on_entering: on_entering.into(),
                of,
            },
            keep: Keep::BestAccuracy,
            ..keras(of)
        };
        use Architecture::*;
        match architecture {
            DraNetSplicer(_) | ResNet18(_) | ResNet34(_) | ResNet50(_) => {
                sgd(20, 0.01, &[5, 10, 15, 20])
            }
            DeepSplicer(_) => Self {
                schedule: Schedule::Halving {
                    on_entering: vec![7, 8, 9, 10],
                    of: 10,
                },
                l1: 7e-5,
                ..keras(10)
            },
            BiLstmGru(_) | Lstm(_) | Gru(_) => keras(70),
            Irnn(_) => Self {
                clip_norm: Some(1.0),
                ..keras(70)
            },
            SpliceFinder {} => Self {
                batch: 50,
                rate: 1e-4,
                ..keras(40)
            },
            Splice2Deep {} => Self {
                optimiser: Method::Nadam,
                rate: 1e-5,
                ..keras(30)
            },
            EnsembleSplice {} => {
                let members = [
                    (0.001, 120.0, 0.9),
                    (0.001, 140.0, 0.1),
                    (0.0065, 300.0, 0.4),
                    (0.005, 350.0, 0.4),
                ];
                let members = members
                    .map(|(rate, steps, decay)| (rate, Schedule::InverseTime { decay, steps }))
                    .into();
                Self {
                    members,
                    patience: Some(Patience {
                        epochs: 9,
                        least_gain: 0.001,
                    }),
                    ..keras(30)
                }
            }
            SpliceAi(_) => Self {
                batch: 12,
                crop: 5000,
                schedule: Schedule::Halving {
                    on_entering: vec![7, 8, 9, 10],
                    of: 10,
                },
                ..keras(10)
            },
            SpliceRover {} => sgd(30, 0.05, &[6, 11, 16, 21, 26]),
            _ => Self {
                length: Length::Steps(15_000),
                batch: 8,
                crop: 9216,
                optimiser: Method::Muon {
                    rate_share: 0.75,
                    momentum: 0.95,
                    betas: [0.9, 0.99],
                },
                rate: 0.004,
                schedule: Schedule::Trapezoid {
                    rise_until: 0.04,
                    hold_until: 0.3,
                },
                weight_decay: 0.05,
                clip_norm: Some(5.0),
                ..keras(1)
            },
        }
    }
}
