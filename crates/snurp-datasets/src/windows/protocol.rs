//! How each paper makes its windows.

use serde::{Deserialize, Serialize};
use snurp_seqio::base::{A, C, G, T};
use snurp_seqio::{OrfFinder, SiteKind, Strand};

use super::layout::{Layout, canonical_pair};
use super::split::Shares;
use super::territory::Zone;

/// A recipe for a data set.
///
/// In each paper's protocol, a `kind` gives two classes, that kind of site and other windows;
/// `None` gives donors, acceptors and others. Sites are those of every annotated transcript, with
/// whatever dinucleotide they have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Protocol {
    /// Liu et al. 2024: 402 bases of the forward strand. As many other windows as sites, each with
    /// a GT or AG from anywhere in the genome. Split 60/15/25.
    Dranetsplicer {
        /// The paper has one data set for each kind.
        kind: Option<SiteKind>,
    },
    /// Fernandez-Castillo et al. 2022: a base and its flanks, read in the direction of its gene.
    /// 3.14 other windows from inside genes for each window of a site class. Split 80/10/10.
    DeepSplicer {
        /// The paper tries 130, 200, 500 and 1000, and settles on 200.
        flank: usize,
        /// How other windows are chosen.
        decoys: Decoys,
        /// The paper has three classes.
        kind: Option<SiteKind>,
    },
    /// Canatalay and Ucan 2022: 70 bases of either strand, in equal classes. Split 80/20, with no
    /// validation part.
    BilstmGru {
        /// What counts as a site.
        labels: Labels,
        /// If given, windows are drawn only from the open reading frames that it finds.
        orfs: Option<OrfFinder>,
        /// The paper has three classes.
        kind: Option<SiteKind>,
    },
    /// Labelled files of any one layout, with the classes that they hold. A genome adds its sites
    /// on both strands, and GT or AG decoys up to the number of sites. Split 80/10/10.
    Files {
        /// Where the files' donors have their GT, from 0; found from the windows if not given.
        donor_offset: Option<usize>,
        /// Where the files' acceptors have their AG, from 0; found from the windows if not given.
        acceptor_offset: Option<usize>,
        /// A layout to cut the windows down to.
        crop: Option<Layout>,
    },
}

/// How Deep Splicer's other windows are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decoys {
    /// As in the authors' data: 53% from exons and 47% from introns. From the centre on, 25.3% read
    /// GT, 22.6% AG, and 32.5% GG, GC or GA; the rest are random.
    #[default]
    Authors,
    /// As in the paper's text: random positions of genes.
    Random,
}

/// What the BiLSTM-GRU protocol takes for a site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Labels {
    /// The annotation's sites.
    #[default]
    Annotated,
    /// Any GT and any AG, up to 37,005 of each, as in the paper. For reproduction only: a rule
    /// about two letters nearly solves this task, so its figures say little about splicing.
    TextSearch,
}

/// One sort of window to draw at random.
#[derive(Clone, Copy)]
pub(super) struct Stratum {
    pub zone: Zone,
    /// The dinucleotides admitted at `offset`; any if this is empty.
    pub pairs: &'static [[u8; 2]],
    pub offset: usize,
    pub share: f64,
}

impl Protocol {
    /// Deep Splicer's data set as its authors made it.
    pub const DEEP_SPLICER: Self = Self::DeepSplicer {
        flank: 200,
        decoys: Decoys::Authors,
        kind: None,
    };
    /// The BiLSTM-GRU data set with annotated sites and no ORF step.
    pub const BILSTM_GRU: Self = Self::BilstmGru {
        labels: Labels::Annotated,
        orfs: None,
        kind: None,
    };
    /// Labelled files as they are.
    pub const FILES: Self = Self::Files {
        donor_offset: None,
        acceptor_offset: None,
        crop: None,
    };

    /// The size of each class in the BiLSTM-GRU paper.
    pub(super) const TEXT_SEARCH_WINDOWS: usize = 37_005;

    /// `dranetsplicer`, `deep-splicer`, `bilstm-gru` or `files`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Dranetsplicer { .. } => "dranetsplicer",
            Self::DeepSplicer { .. } => "deep-splicer",
            Self::BilstmGru { .. } => "bilstm-gru",
            Self::Files { .. } => "files",
        }
    }

    /// The layout of the data set's windows, unless files decide it.
    pub const fn layout(self) -> Option<Layout> {
        match self {
            Self::Dranetsplicer { .. } => Some(Layout::DRANETSPLICER),
            Self::DeepSplicer { flank, .. } => Some(Layout::deep_splicer(flank)),
            Self::BilstmGru { .. } => Some(Layout::BILSTM_GRU),
            Self::Files { crop, .. } => crop,
        }
    }

    /// The paper's shares for a random split.
    pub const fn shares(self) -> Shares {
        match self {
            Self::Dranetsplicer { .. } => Shares::new(60, 15, 25),
            Self::DeepSplicer { .. } | Self::Files { .. } => Shares::new(80, 10, 10),
            Self::BilstmGru { .. } => Shares::new(80, 0, 20),
        }
    }

    pub(super) fn strands(self) -> &'static [Strand] {
        match self {
            Self::Dranetsplicer { .. } => &[Strand::Forward],
            _ => &Strand::BOTH,
        }
    }

    pub(super) fn site_zone(self) -> Zone {
        match self {
            Self::BilstmGru {
                orfs: Some(finder), ..
            } => Zone::Orfs(finder),
            _ => Zone::Anywhere,
        }
    }

    pub(super) fn searches_text(self) -> bool {
        matches!(
            self,
            Self::BilstmGru {
                labels: Labels::TextSearch,
                ..
            }
        )
    }

    pub(super) fn has_equal_classes(self) -> bool {
        matches!(self, Self::BilstmGru { .. })
    }

    /// How many other windows go with `sites` windows of `kinds` site classes.
    pub(super) fn others_for(self, sites: usize, kinds: usize) -> usize {
        match self {
            Self::Dranetsplicer { .. } | Self::Files { .. } => sites,
            Self::DeepSplicer { .. } => {
                (sites as f64 / kinds as f64 * 496_290.0 / 157_949.0).round() as usize
            }
            Self::BilstmGru { .. } => sites / kinds,
        }
    }

    /// The mix of other windows.
    pub(super) fn decoys(self, layout: Layout, kinds: &[SiteKind]) -> Vec<Stratum> {
        let stratum = |zone, pairs, share| Stratum {
            zone,
            pairs,
            offset: layout.donor_offset,
            share,
        };
        match self {
            Self::Dranetsplicer { .. } | Self::Files { .. } => kinds
                .iter()
                .map(|&kind| Stratum::canonical(Zone::Anywhere, layout, kind))
                .collect(),
            Self::DeepSplicer {
                decoys: Decoys::Authors,
                ..
            } => {
                let motifs: [(&[[u8; 2]], f64); 4] = [
                    (&[[G, T]], 25.3),
                    (&[[A, G]], 22.6),
                    (&[[G, G], [G, C], [G, A]], 32.5),
                    (&[], 19.7),
                ];
                let zones = [(Zone::Exons, 0.53), (Zone::Introns, 0.47)];
                let within = |(zone, part): (Zone, f64)| {
                    motifs.map(|(pairs, share)| stratum(zone, pairs, part * share))
                };
                zones.into_iter().flat_map(within).collect()
            }
            Self::DeepSplicer {
                decoys: Decoys::Random,
                ..
            } => vec![stratum(Zone::Genes, &[], 1.0)],
            Self::BilstmGru { .. } => vec![stratum(self.site_zone(), &[], 1.0)],
        }
    }
}

impl Stratum {
    /// Windows with GT or AG where `layout` has a site of `kind`.
    pub fn canonical(zone: Zone, layout: Layout, kind: SiteKind) -> Self {
        Self {
            zone,
            pairs: canonical_pair(kind),
            offset: layout.offset(kind),
            share: 1.0,
        }
    }
}
