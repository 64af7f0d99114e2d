//! SVG figures and self-contained HTML reports from plain numbers.
//!
//! | To show | Use |
//! |---|---|
//! | logos, profiles and heat maps around a site | [`SitePlot`] |
//! | calls above an annotation | [`gene_track`] |
//! | how good a model is | [`roc`], [`precision_recall`], [`confusion_matrix`], [`calibration`] |
//! | how training went | [`training_curves`] |
//! | any of these, with text and tables, on one page | [`Report`] |
//!
//! Drawing never fails. Where data are empty, all zero or not finite, the [`Figure`] says so in
//! words. Names are always text, never markup; a control character becomes U+FFFD. Colours are
//! Okabe and Ito's, and series differ in dash or marker too.
//!
//! ```
//! use snurp_metrics::{Curves, Ranking};
//! use snurp_plot::{Report, precision_recall};
//!
//! let curves = Curves::new(&Ranking::new([(0.9, true), (0.8, false), (0.7, true)], 2));
//! let figure = precision_recall([("donor", &curves)]);
//! assert!(figure.svg().contains("donor (area 0.8333)"));
//!
//! let mut report = Report::new("Held-out genes");
//! report.section("Ranking").figure(figure);
//! assert!(report.html().contains(r#"download="precision-recall-curves.svg""#));
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod draw;
mod figure;
mod figures;
mod markup;
mod report;

pub use figure::Figure;
pub use figures::{
    SitePlot, calibration, confusion_matrix, gene_track, precision_recall, roc, training_curves,
};
pub use report::Report;
