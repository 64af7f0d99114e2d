use snurp_plot::{Report, confusion_matrix, precision_recall, roc};
use snurp_train::windows::Measures;

/// A window classifier's measures: the table, the confusion matrix and both kinds of curve.
pub fn classification(measures: &Measures) -> Report {
    let (mut report, table, found) = (
        Report::new("Classified windows"),
        measures.table(),
        &measures.classification,
    );
    measures
        .summary()
        .iter()
        .for_each(|line| _ = report.paragraph(line));
    report
        .table(&table.header, &table.rows)
        .figure(confusion_matrix(&measures.classes, &found.confusion));
    report
        .figure(roc(measures.classes.iter().zip(&found.curves)))
        .figure(precision_recall(measures.classes.iter().zip(&found.curves)));
    report
}
