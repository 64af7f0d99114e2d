//! Reports that hold every kind of figure.

use ndarray::{Array1, Array2, Axis};
use snurp_metrics::{Confusion, Curves, Ranking, reliability};
use snurp_plot::*;
use snurp_seqio::{Interval, SiteKind, Transcript};

use crate::track;

/// A fixed, even scatter over the numbers from 0 to 1.
fn scatter(index: usize) -> f32 {
    ((index as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) as f32
}

/// Made-up results of a realistic size, with two series that have these names.
pub fn report(names: [&str; 2]) -> Report {
    let mut report = Report::new(names[0]);
    report.paragraph(names[1]).note(names[0]).section(names[1]);
    report.table(
        ["Name", "Sites", "Area"],
        names.map(|name| [name, "1,204", "0.9731"]),
    );
    for figure in site_figures(names)
        .into_iter()
        .chain(quality_figures(names))
    {
        report.figure(figure);
    }
    let spread = |boundary| 26_678_000 + 40 * boundary;
    let transcripts = names.map(|name| Transcript {
        exons: [(3, 12), (20, 30), (70, 90)]
            .map(|(a, b)| Interval::new(spread(a), spread(b)))
            .into(),
        cds: Some(Interval::new(spread(8), spread(80))),
        ..track::transcript(name)
    });
    let sites = transcripts[0]
        .sites()
        .map(|site| track::call(site.boundary, site.kind, 0.95));
    let others = (0..8).map(|i| {
        track::call(
            spread(5 + 13 * i as u64),
            SiteKind::ALL[i % 2],
            scatter(i) / 2.0,
        )
    });
    let mut calls: Vec<_> = sites.chain(others).collect();
    calls[7].site.strand = snurp_seqio::Strand::Forward;
    let view = Interval::new(spread(0), spread(100));
    report.figure(gene_track(names[0], view, &calls, &transcripts));
    report
}

fn site_figures(names: [&str; 2]) -> [Figure; 5] {
    let scores = Array2::from_shape_fn((402, 4), |(index, base)| {
        let noise = (scatter(4 * index + base) - 0.5) * 0.1;
        noise
            + match (index, base) {
                (200, 0) | (201, 2) => 1.8,
                (199, 1) | (202, 2) => 0.7,
                (182..198, 3) => 0.4,
                (182..200, 0 | 2) => -0.15,
                _ => 0.0,
            }
    });
    let size = scores.abs().sum_axis(Axis(1));
    let bump =
        |width: f32| Array1::from_shape_fn(402, |i| (-((i as f32 - 190.0) / width).powi(2)).exp());
    let pair = || names.into_iter().zip([scores.column(3), scores.column(2)]);
    let plot = || SitePlot::new(SiteKind::Acceptor, 202);
    [
        plot()
            .highlight(182..205)
            .lines("Mean absolute score", [("", &size)])
            .lines(names[0], pair()),
        plot()
            .flanks(20, 5)
            .bases("Mean score", scores.view())
            .logo(names[1], scores.view()),
        plot().flanks(60, 30).logo("Score", scores.view()),
        plot().heat_map(names[0], names.into_iter().zip([&bump(40.0), &bump(120.0)])),
        plot().logo("Score", Array2::zeros((402, 4)).view()),
    ]
    .map(|plot| plot.figure(names[0]))
}

fn quality_figures(names: [&str; 2]) -> [Figure; 5] {
    let items = [9.0, 5.0].map(|sharpness: f32| {
        let item = |i: usize| {
            let probability = 1.0 / (1.0 + (sharpness * (0.8 - scatter(2 * i)) * 2.0).exp());
            (probability, scatter(2 * i + 1) < probability)
        };
        (0..5000).map(item).collect::<Vec<_>>()
    });
    let curves = items.each_ref().map(|items| {
        Curves::new(&Ranking::new(
            items.iter().copied(),
            items.iter().filter(|item| item.1).count(),
        ))
    });
    let bins = items
        .each_ref()
        .map(|items| reliability(items.iter().map(|&(p, truth)| (p, truth, 1.0))));
    let classes = items[0]
        .iter()
        .map(|&(p, truth)| (usize::from(truth), usize::from(p > 0.5)));
    let losses = [20, 1000].map(|every| {
        let loss =
            |step| 0.05 + 8.0 / (step as f64 + 200.0).sqrt() + 0.04 * f64::from(scatter(step));
        (every..=20_000)
            .step_by(every)
            .map(move |step| (step as f64, loss(step)))
    });
    [
        roc(names.into_iter().zip(&curves)),
        precision_recall(names.into_iter().zip(&curves)),
        calibration(names.into_iter().zip(bins)),
        confusion_matrix(names, &Confusion::new(2, classes).unwrap()),
        training_curves("Step", "Loss", names.into_iter().zip(losses)),
    ]
}
