//! The kinds of figure.

mod confusion;
mod gene_track;
mod quality;
mod site;
mod training;
mod transcripts;

pub use self::{
    confusion::confusion_matrix,
    gene_track::gene_track,
    quality::{calibration, precision_recall, roc},
    site::SitePlot,
    training::training_curves,
};

/// Why a plot is blank.
const NO_DATA: &str = "There are no values to show.";
