//! Each architecture's name, and what it was published with.

use snurp_seqio::SiteKind;

use super::{Architecture, Head};
use crate::{Card, Error, Result, WindowSpec};

/// A window's length, the offsets of its dinucleotides, and its kinds of site.
type Layout = (usize, [usize; 2], &'static [SiteKind]);

const DRANETSPLICER: Option<Layout> = Some((402, [200, 200], &[SiteKind::Donor]));
const RECURRENT: Option<Layout> = Some((70, [30, 40], &SiteKind::ALL));

impl Architecture {
    /// Every architecture, with its published settings.
    pub fn all() -> Vec<Self> {
        vec![
            Self::SnurpNet(Default::default()),
            Self::SpliceAi(Default::default()),
            Self::DraNetSplicer(Default::default()),
            Self::ResNet18(Default::default()),
            Self::ResNet34(Default::default()),
            Self::ResNet50(Default::default()),
            Self::DeepSplicer(Default::default()),
            Self::BiLstmGru(Default::default()),
            Self::Lstm(Default::default()),
            Self::Gru(Default::default()),
            Self::Irnn(Default::default()),
            Self::SpliceFinder {},
            Self::Splice2Deep {},
            Self::EnsembleSplice {},
            Self::SpliceRover {},
        ]
    }

    #[rustfmt::skip]
    fn entry(&self) -> (&'static str, &'static str, Option<Layout>) {
        match self {
            Self::SnurpNet(_) => ("snurpnet", "whole genomes: a token per candidate site, and gated scans", None),
            Self::SpliceAi(_) => ("spliceai", "whole genomes: dilated residual units (Jaganathan et al. 2019)", None),
            Self::DraNetSplicer(_) => ("dranetsplicer", "residual network with channel attention (Liu et al. 2024)", DRANETSPLICER),
            Self::ResNet18(_) => ("resnet18", "DRANetSplicer's ablation: a 2-D ResNet of 18 layers", DRANETSPLICER),
            Self::ResNet34(_) => ("resnet34", "DRANetSplicer's ablation: a 2-D ResNet of 34 layers", DRANETSPLICER),
            Self::ResNet50(_) => ("resnet50", "DRANetSplicer's ablation: a 2-D ResNet of 50 layers", DRANETSPLICER),
            Self::DeepSplicer(_) => ("deep-splicer", "eight convolutions and pools (Fernandez-Castillo et al. 2022)", Some((401, [200, 199], &SiteKind::ALL))),
            Self::BiLstmGru(_) => ("bilstm-gru", "two-way LSTM, then two-way GRU (Canatalay and Ucan 2022)", RECURRENT),
            Self::Lstm(_) => ("lstm", "BiLSTM-GRU's variant: two LSTM layers with peepholes", RECURRENT),
            Self::Gru(_) => ("gru", "BiLSTM-GRU's variant: two GRU layers", RECURRENT),
            Self::Irnn(_) => ("irnn", "BiLSTM-GRU's variant: a ReLU layer that starts as the identity", RECURRENT),
            Self::SpliceFinder {} => ("splicefinder", "baseline: one convolution and a dense layer", Some((400, [200, 198], &SiteKind::ALL))),
            Self::Splice2Deep {} => ("splice2deep", "baseline: networks on the window and on each flank", Some((602, [300, 300], &[SiteKind::Donor]))),
            Self::EnsembleSplice {} => ("ensemblesplice", "baseline: the votes of four convolutional networks", DRANETSPLICER),
            Self::SpliceRover {} => ("splicerover", "baseline: five convolutions and a dense layer", DRANETSPLICER),
        }
    }

    /// The architecture of this name, with its published settings.
    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .into_iter()
            .find(|known| known.name() == name)
            .ok_or_else(|| {
                let known: Vec<_> = Self::all().iter().map(Self::name).collect();
                Error::Unsuited(format!(
                    "unknown architecture {name:?}; the architectures are {}",
                    known.join(", ")
                ))
            })
    }

    /// Its name on the command line and in model files.
    pub fn name(&self) -> &'static str {
        self.entry().0
    }

    /// What it is, in a few words.
    pub fn summary(&self) -> &'static str {
        self.entry().1
    }

    /// Whether it classifies windows; otherwise it reads whole sequences.
    pub fn reads_windows(&self) -> bool {
        self.entry().2.is_some()
    }

    /// How a window classifier's logits become probabilities.
    pub fn head(&self) -> Head {
        match self {
            Self::Lstm(_) | Self::Gru(_) | Self::Irnn(_) => Head::Sigmoids,
            Self::EnsembleSplice {} => Head::SeparateSigmoids,
            _ => Head::Softmax,
        }
    }
}

impl Card {
    /// The card of an untrained model with the window that its architecture was published with.
    pub fn published(architecture: Architecture) -> Self {
        let window = architecture
            .entry()
            .2
            .map(|(length, offsets, kinds)| WindowSpec {
                length,
                offsets,
                kinds: kinds.into(),
                gc_donors: false,
            });
        Self::new(architecture, window)
    }
}
