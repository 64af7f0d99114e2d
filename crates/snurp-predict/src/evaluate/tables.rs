//! The measures as tables.

use std::fmt;

use snurp_metrics::{Table, WholeGene};

use super::{Evaluation, GeneMeasures};

fn share(figure: Option<f64>) -> String {
    Table::cell(figure, 4)
}

impl Evaluation {
    /// A row for each scope and kind of site.
    pub fn site_table(&self) -> Table {
        let mut table = Table::new([
            "scope",
            "kind",
            "sites",
            "top-k",
            "PR-AUC",
            "threshold",
            "precision",
            "recall",
        ]);
        for (name, scope) in [("in genes", &self.in_gene), ("genome", &self.genome)] {
            for (kind, figures) in [
                ("donor", scope.donor.as_ref()),
                ("acceptor", scope.acceptor.as_ref()),
                ("all", Some(&scope.all)),
            ] {
                let Some(figures) = figures else { continue };
                let found = &figures.detection;
                let shares = [
                    Some(figures.top_k),
                    Some(figures.pr_auc),
                    Some(figures.threshold.into()),
                    found.precision,
                    found.recall,
                ];
                table.push(
                    [
                        name.into(),
                        kind.into(),
                        (found.true_positives + found.false_negatives).to_string(),
                    ]
                    .into_iter()
                    .chain(shares.map(share)),
                );
            }
        }
        table
    }

    /// A row for the introns and one for the exons, if they were measured.
    pub fn part_table(&self) -> Option<Table> {
        let mut table = Table::new([
            "part",
            "predicted",
            "mean length",
            "annotated",
            "mean length",
            "precision",
            "recall",
            "F1",
        ]);
        for (name, parts) in [
            ("introns", self.introns.as_ref()?),
            ("exons", self.exons.as_ref()?),
        ] {
            let tallies = [parts.predicted, parts.annotated]
                .map(|tally| [tally.count.to_string(), Table::cell(tally.mean_length, 1)]);
            table.push(
                [name.into()]
                    .into_iter()
                    .chain(tallies.concat())
                    .chain([parts.exact.precision, parts.exact.recall, parts.exact.f1].map(share)),
            );
        }
        Some(table)
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.site_table().fmt(f)?;
        self.part_table()
            .map_or(Ok(()), |table| write!(f, "\n\n{table}"))
    }
}

impl GeneMeasures {
    /// A row for each gene and kind of site.
    pub fn table(genes: &[Self]) -> Table {
        let names = [
            "gene",
            "transcript",
            "kind",
            "length",
            "sites",
            "calls",
            "recall",
            "precision",
            "top_k",
        ]
        .map(String::from);
        let percents = WholeGene::PERCENTS.map(|percent| format!("top_{percent}%"));
        let mut table = Table::new(
            names
                .into_iter()
                .chain(percents)
                .chain(["false_positives".into()]),
        );
        for Self {
            gene,
            transcript,
            donor,
            acceptor,
        } in genes
        {
            for (kind, found) in [("donor", donor), ("acceptor", acceptor)] {
                let Some(found) = found else { continue };
                let counts =
                    [found.length, found.sites, found.calls].map(|count| count.to_string());
                let shares = [found.recall, found.precision, found.top_k]
                    .into_iter()
                    .chain(found.top_percents.iter().map(|top| top.recall));
                let names = [gene.clone(), transcript.clone(), kind.into()].into_iter();
                table.push(
                    names
                        .chain(counts)
                        .chain(shares.map(share))
                        .chain([Table::cell(found.false_positive_share, 6)]),
                );
            }
        }
        table
    }
}
