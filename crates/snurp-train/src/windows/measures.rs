//! The papers' measures of a window classifier on one part of a data set.

use std::fmt;

use serde::{Deserialize, Serialize};
use snurp_datasets::windows::{Class, Dataset, Part};
use snurp_metrics::Classification;
use snurp_predict::Scanner;

use crate::{Error, Result};

/// How a classifier fares on one part. Displaying it gives the papers' table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// The data set's protocol.
    pub protocol: String,
    /// How its parts were split, in words.
    pub split: String,
    /// The part measured.
    pub part: Part,
    /// What the rows and columns stand for.
    pub classes: Vec<Class>,
    /// The confusion matrix, and the curves with their areas.
    #[serde(flatten)]
    pub classification: Classification,
}

/// Classifies one part with the scanner's models, which must read this data set's windows.
pub fn measure(scanner: &Scanner, dataset: &Dataset, part: Part) -> Result<Measures> {
    let (manifest, windows) = (&dataset.manifest, dataset.part(part));
    let (read, held) = (scanner.window()?, super::window(manifest));
    if !read.is_like(&held) {
        return Err(Error::Unsuited(format!(
            "the model reads {read}, but the data set has {held}; build one by the model's own protocol and --kind"
        )));
    }
    if windows.is_empty() {
        return Err(Error::Unsuited(format!(
            "the data set has no {part} windows (its split is {}); measure another part",
            manifest.split
        )));
    }
    let classification =
        Classification::new(windows.labels(), scanner.classify(windows.codes())?.view());
    let classification = classification.map_err(|error| Error::Unsuited(error.to_string()))?;
    Ok(Measures {
        protocol: manifest.protocol.name().into(),
        split: manifest.split.clone(),
        part,
        classes: manifest.classes.clone(),
        classification,
    })
}

impl fmt::Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Classification {
            confusion,
            curves,
            micro_average,
            ..
        } = &self.classification;
        let percent =
            |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.2}%", 100.0 * share));
        let area = |area: Option<f64>| area.map_or("-".into(), |area| format!("{area:.4}"));
        let count: usize = confusion.classes.iter().map(|class| class.support).sum();
        writeln!(
            f,
            "{count} {} windows of {}; split {}",
            self.part, self.protocol, self.split
        )?;
        let ([accuracy, errors], [roc, pr]) = (
            [confusion.accuracy, confusion.error_rate].map(percent),
            [micro_average.roc_auc, micro_average.pr_auc].map(area),
        );
        writeln!(
            f,
            "accuracy {accuracy}, error rate {errors}; micro-averaged ROC-AUC {roc}, PR-AUC {pr}\n"
        )?;
        write!(
            f,
            "class     precision  sensitivity  specificity       F1  ROC-AUC  PR-AUC  |"
        )?;
        self.classes
            .iter()
            .try_for_each(|class| write!(f, " {:>12}", format!("as {class}")))?;
        for (((class, measures), curves), counts) in self
            .classes
            .iter()
            .zip(&confusion.classes)
            .zip(curves)
            .zip(&confusion.counts)
        {
            let [precision, sensitivity, specificity, f1] = [
                measures.precision,
                measures.sensitivity,
                measures.specificity,
                measures.f1,
            ]
            .map(percent);
            let [roc, pr] = [curves.roc_auc, curves.pr_auc].map(area);
            write!(
                f,
                "\n{class:<9} {precision:>9}  {sensitivity:>11}  {specificity:>11}  {f1:>7}  {roc:>7}  {pr:>6}  |"
            )?;
            counts
                .iter()
                .try_for_each(|count| write!(f, " {count:>12}"))?;
        }
        Ok(())
    }
}
