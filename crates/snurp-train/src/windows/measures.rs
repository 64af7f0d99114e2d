//! The papers' measures of a window classifier on one part of a data set.

use std::fmt;

use serde::{Deserialize, Serialize};
use snurp_datasets::windows::{Class, Dataset, Part};
use snurp_metrics::{Classification, Table};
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

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.2}%", 100.0 * share))
}

impl Measures {
    /// A line on what was measured, and one with the overall figures.
    pub fn summary(&self) -> [String; 2] {
        let Classification {
            confusion,
            micro_average,
            ..
        } = &self.classification;
        let count: usize = confusion.classes.iter().map(|class| class.support).sum();
        let [accuracy, errors] = [confusion.accuracy, confusion.error_rate].map(percent);
        let [roc, pr] =
            [micro_average.roc_auc, micro_average.pr_auc].map(|area| Table::cell(area, 4));
        [
            format!(
                "{count} {} windows of {}; split {}",
                self.part, self.protocol, self.split
            ),
            format!(
                "accuracy {accuracy}, error rate {errors}; micro-averaged ROC-AUC {roc}, PR-AUC {pr}"
            ),
        ]
    }

    /// A row for each class: its measures, and its row of the confusion matrix.
    pub fn table(&self) -> Table {
        let Classification {
            confusion, curves, ..
        } = &self.classification;
        let names = [
            "class",
            "precision",
            "sensitivity",
            "specificity",
            "F1",
            "ROC-AUC",
            "PR-AUC",
        ]
        .map(String::from);
        let mut table = Table::new(
            names
                .into_iter()
                .chain(self.classes.iter().map(|class| format!("as {class}"))),
        );
        for (((class, measures), curves), counts) in self
            .classes
            .iter()
            .zip(&confusion.classes)
            .zip(curves)
            .zip(&confusion.counts)
        {
            let shares = [
                measures.precision,
                measures.sensitivity,
                measures.specificity,
                measures.f1,
            ]
            .map(percent);
            let areas = [curves.roc_auc, curves.pr_auc].map(|area| Table::cell(area, 4));
            table.push(
                [class.to_string()]
                    .into_iter()
                    .chain(shares)
                    .chain(areas)
                    .chain(counts.iter().map(usize::to_string)),
            );
        }
        table
    }
}

impl fmt::Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n\n{}", self.summary().join("\n"), self.table())
    }
}
