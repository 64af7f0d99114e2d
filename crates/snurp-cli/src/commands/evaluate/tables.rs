//! The measures as plain text.

use snurp::metrics::WholeGene;
use snurp::predict::{Evaluation, GeneMeasures};

use crate::report::ratio;

pub fn sites(evaluation: &Evaluation) -> String {
    let mut lines = vec![
        "scope     kind        sites   top-k  PR-AUC  threshold  precision  recall".to_string(),
    ];
    for (name, scope) in [
        ("in genes", &evaluation.in_gene),
        ("genome", &evaluation.genome),
    ] {
        let rows = [
            ("donor", scope.donor.as_ref()),
            ("acceptor", scope.acceptor.as_ref()),
            ("all", Some(&scope.all)),
        ];
        for (kind, figures) in rows
            .into_iter()
            .filter_map(|(kind, figures)| Some((kind, figures?)))
        {
            let (found, top_k, pr_auc, threshold) = (
                &figures.detection,
                figures.top_k,
                figures.pr_auc,
                figures.threshold,
            );
            let (sites, precision, recall) = (
                found.true_positives + found.false_negatives,
                ratio(found.precision, 4),
                ratio(found.recall, 4),
            );
            lines.push(format!("{name:<9} {kind:<8} {sites:>8}  {top_k:.4}  {pr_auc:.4}  {threshold:>9.4}  {precision:>9}  {recall:>6}"));
        }
    }
    lines.extend(evaluation.introns.as_ref().map(|_| {
        "\npart     predicted  mean length  annotated  mean length  precision  recall      F1"
            .into()
    }));
    for (name, parts) in [
        ("introns", &evaluation.introns),
        ("exons", &evaluation.exons),
    ] {
        let Some(parts) = parts else { continue };
        let [predicted, annotated] = [parts.predicted, parts.annotated]
            .map(|tally| format!("{:>9}  {:>11}", tally.count, ratio(tally.mean_length, 1)));
        let [precision, recall, f1] = [parts.exact.precision, parts.exact.recall, parts.exact.f1]
            .map(|share| ratio(share, 4));
        lines.push(format!(
            "{name:<8} {predicted}  {annotated}  {precision:>9}  {recall:>6}  {f1:>6}"
        ));
    }
    lines.join("\n")
}

/// TSV, with a row for each gene and kind of site.
pub fn genes(genes: &[GeneMeasures]) -> String {
    let percents = WholeGene::PERCENTS
        .map(|percent| format!("top_{percent}%"))
        .join("\t");
    let mut lines = vec![format!(
        "gene\ttranscript\tkind\tlength\tsites\tcalls\trecall\tprecision\ttop_k\t{percents}\tfalse_positive_share"
    )];
    for GeneMeasures {
        gene,
        transcript,
        donor,
        acceptor,
    } in genes
    {
        for (kind, found) in [("donor", donor), ("acceptor", acceptor)] {
            let Some(
                found @ WholeGene {
                    length,
                    sites,
                    calls,
                    ..
                },
            ) = found
            else {
                continue;
            };
            let shares = [found.recall, found.precision, found.top_k]
                .into_iter()
                .chain(found.top_percents.iter().map(|top| top.recall));
            let shares: Vec<_> = shares
                .map(|share| ratio(share, 4))
                .chain([ratio(found.false_positive_share, 6)])
                .collect();
            let [gene, transcript] =
                [gene, transcript].map(|name| name.replace(char::is_control, " "));
            lines.push(format!(
                "{gene}\t{transcript}\t{kind}\t{length}\t{sites}\t{calls}\t{}",
                shares.join("\t")
            ));
        }
    }
    lines.join("\n")
}
