use snurp_models::Card;
use snurp_plot::{Report, training_curves};
use snurp_train::Record;

/// How a model's training went, from the history in its card.
pub fn training(card: &Card) -> Report {
    let (provenance, history) = (&card.provenance, Record::history(card));
    let mut report = Report::new(format!("Training {}", card.architecture.name()));
    report.paragraph(format!(
        "{} steps with seed {}. The default threshold is {:.3}.",
        provenance.steps, provenance.seed, card.threshold
    ));
    provenance.validation["split"]
        .as_str()
        .inspect(|split| _ = report.paragraph(format!("The split is {split}.")));
    if !card.fitted {
        report.note("There was no genomic sequence to fit the threshold on, so a scan will call far too much.");
    }
    let unit = if card.window.is_some() {
        "Epoch"
    } else {
        "Step"
    };
    let points = |value: &dyn Fn(&Record) -> Option<f64>| {
        history
            .iter()
            .filter_map(|record| Some((record.epoch.unwrap_or(record.step as f64), value(record)?)))
            .collect::<Vec<_>>()
    };
    let names = history
        .iter()
        .take(1)
        .flat_map(|record| record.figures.keys().map(String::as_str));
    let series = names.map(|name| {
        (
            name.trim_end_matches(" top-k in genes"),
            points(&|record| record.figures.get(name).copied()),
        )
    });
    let (mut losses, others): (Vec<_>, Vec<_>) =
        series.partition(|(name, _)| card.window.is_some() && name.ends_with("loss"));
    losses.insert(0, ("training loss", points(&|record| Some(record.loss))));
    let measure = if card.window.is_some() {
        "Accuracy"
    } else {
        "Validation top-k in genes"
    };
    report
        .figure(training_curves(unit, "Loss", losses))
        .figure(training_curves(unit, measure, others));
    report
}
