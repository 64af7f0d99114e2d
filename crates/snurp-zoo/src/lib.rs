//! The model files that snurp's `zoo` feature compiles in. `snurp::open_model` opens them by name.

/// A model file.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// The model's name.
    pub name: &'static str,
    /// What it is for, in a few words.
    pub summary: &'static str,
    /// What it does poorly, or not at all.
    pub limits: &'static str,
    /// Its bytes.
    pub bytes: &'static [u8],
}

/// Every model.
pub const MODELS: &[File] = &[
    File {
        name: "plant",
        summary: "plant genomes: eukaryote, tuned on Arabidopsis",
        limits: "scores only GT, GC and AG; Arabidopsis is the only plant that it learnt from",
        bytes: include_bytes!("../models/plant.safetensors"),
    },
    File {
        name: "vertebrate",
        summary: "vertebrate genomes: eukaryote, widened and tuned on human",
        limits: "scores only GT, GC and AG; slower than eukaryote, and less accurate than SpliceAI; weak on non-coding genes",
        bytes: include_bytes!("../models/vertebrate.safetensors"),
    },
    File {
        name: "invertebrate",
        summary: "invertebrate genomes: eukaryote, tuned on fly and worm",
        limits: "scores only GT, GC and AG; learnt from one fly and one worm, and from no intron of a fly's UTRs",
        bytes: include_bytes!("../models/invertebrate.safetensors"),
    },
    File {
        name: "fungus",
        summary: "fungal genomes: eukaryote, tuned on Z. tritici and S. pombe",
        limits: "scores only GT, GC and AG; learnt from two ascomycetes, one of them with predicted genes",
        bytes: include_bytes!("../models/fungus.safetensors"),
    },
    File {
        name: "deep-splicer-human",
        summary: "Deep Splicer, trained by its paper's recipe on human windows",
        limits: "sees 401 bases, so it is slow and calls many false sites on a genome",
        bytes: include_bytes!("../models/deep-splicer-human.safetensors"),
    },
    File {
        name: "bilstm-gru-cparvum",
        summary: "BiLSTM-GRU, trained by its paper's recipe on C. parvum's annotated sites",
        limits: "sees 70 bases and learnt from about 1,200 windows, so it fails on a genome",
        bytes: include_bytes!("../models/bilstm-gru-cparvum.safetensors"),
    },
];
