use ndarray::{Array2, Axis};
use snurp_interpret::analyses::{self, Weighting};
use snurp_interpret::{Attributions, Method};
use snurp_metrics::Table;
use snurp_plot::{Report, SitePlot};
use snurp_seqio::SiteKind;

/// Sites listed, and sites drawn one by one.
const LISTED: usize = 20;
const DRAWN: usize = 3;

/// The panels of DRANetSplicer's Figure 5, for each kind of site: a to d from DeepSHAP's or
/// mutagenesis's scores, and e from Grad-CAM's. The first few sites are drawn alone too.
pub fn explanation(all: &[Attributions], weighting: Weighting) -> Report {
    let mut report = Report::new("Why these sites were called");
    if all.iter().all(|found| found.names.is_empty()) {
        report.note("There are no calls to explain.");
    }
    let mut all: Vec<_> = all.iter().filter(|found| !found.names.is_empty()).collect();
    all.sort_by_key(|found| found.kind);
    for (number, found) in all.iter().enumerate() {
        report.section(format!(
            "{}s, by {}",
            if found.kind == SiteKind::Donor {
                "Donor"
            } else {
                "Acceptor"
            },
            found.method
        ));
        let sites = found.is_site.iter().filter(|&&is_site| is_site).count();
        report.paragraph(format!(
            "Windows of {} bases: {sites} with a site, and {} without.",
            found.windows.ncols(),
            found.names.len() - sites
        ));
        if found
            .windows
            .iter()
            .all(|&code| code == snurp_seqio::base::N)
        {
            report.note("Every base is N, so there is nothing to explain.");
        } else if found.scores.iter().all(|&score| score == 0.0) {
            report.note("Every score is zero: by this method, no base raises the model's output.");
        } else if found.method == Method::GradCam {
            heat_map(&mut report, found);
        } else {
            profiles(&mut report, found, weighting);
            single_sites(&mut report, found);
        }
        if all
            .get(number + 1)
            .is_none_or(|next| next.kind != found.kind)
        {
            let rows = found.names.iter().zip(&found.probabilities).take(LISTED);
            report.table(
                ["First sites", "Probability"],
                rows.map(|(name, &probability)| {
                    [name.clone(), Table::cell(Some(probability.into()), 4)]
                }),
            );
        }
    }
    report
}

fn rows(found: &Attributions, is_site: bool) -> Vec<usize> {
    (0..found.names.len())
        .filter(|&row| found.is_site[row] == is_site)
        .collect()
}

/// The bases before and after the boundary that hold a site's own signals.
fn motif(kind: SiteKind) -> (usize, usize) {
    if kind == SiteKind::Donor {
        (10, 15)
    } else {
        (30, 8)
    }
}

fn profiles(report: &mut Report, found: &Attributions, weighting: Weighting) {
    let (kind, windows, plot) = (
        found.kind,
        found.windows.view(),
        SitePlot::new(found.kind, found.boundary),
    );
    let (weighted, sites) = (
        analyses::weighted(windows, found.scores.view(), weighting),
        windows.select(Axis(0), &rows(found, true)),
    );
    let (scores, (before, after)) = (weighted.view(), motif(kind));

    let (size, conservation) = (
        analyses::mean_absolute(scores),
        analyses::conservation(sites.view()),
    );
    let cosine = Table::cell(
        analyses::cosine_similarity(size.view(), conservation.view()).map(f64::from),
        2,
    );
    let few = if sites.nrows() < 100 {
        " So few sites overstate conservation."
    } else {
        ""
    };
    let whole = plot
        .clone()
        .highlight(found.boundary.saturating_sub(before)..found.boundary + after);
    let whole = whole
        .lines("Mean |score|", [("", &size)])
        .lines("Conservation, bits", [("", &conservation)]);
    report.figure(whole.figure(&format!("a. Importance and conservation around {kind}s")));
    report.paragraph(format!("The cosine similarity of the two profiles is {cosine}.{few} Scores are weighted contribution scores."));

    let near = plot
        .clone()
        .flanks(before, after)
        .logo("Mean score", analyses::mean_by_base(windows, scores).view());
    report.figure(
        near.logo("Motif, bits", analyses::logo(sites.view()).view())
            .figure(&format!("b. Each base's score, and the {kind} motif")),
    );

    let [strong, weak, pyrimidines] =
        [b"GC", b"AT", b"CT"].map(|letters| analyses::base_profile(windows, scores, letters));
    // The site's own bases would dwarf the rest, and so would a motif that reaches into them.
    let own = |reach: usize| {
        found.boundary.saturating_sub(3 + reach)
            ..found.boundary + if kind == SiteKind::Donor { 6 } else { 1 }
    };
    let left_out =
        "The site's own bases are left out. Position −1 is the last before the boundary.";
    let content = plot
        .clone()
        .lines("Mean score", [("G + C", &strong), ("A + T", &weak)])
        .except(own(0));
    report.figure(
        content
            .figure(&format!("c. G + C on either side of {kind}s"))
            .with_caption(left_out),
    );
    if kind == SiteKind::Acceptor {
        let [branch, exclusion] =
            [&b"CTNA"[..], b"AG"].map(|motif| analyses::motif_profile(windows, scores, motif));
        let intron = plot
            .flanks(100, 10)
            .lines("Mean score", [("pyrimidines (C + T)", &pyrimidines)])
            .except(own(0));
        let intron = intron
            .lines(
                "Score where it occurs",
                [("CTNA", &branch), ("AG", &exclusion)],
            )
            .except(own(3));
        report.figure(
            intron
                .figure("d. Pyrimidine tract, branch point and AG exclusion zone")
                .with_caption(left_out),
        );
    }
}

fn heat_map(report: &mut Report, found: &Attributions) {
    let classes = [
        (found.kind.as_str(), rows(found, true)),
        ("other", rows(found, false)),
    ];
    let means = classes
        .iter()
        .filter(|class| !class.1.is_empty())
        .map(|(name, rows)| {
            (
                name,
                analyses::mean(found.scores.select(Axis(0), rows).view()),
            )
        });
    let means: Vec<_> = means.collect();
    let plot = SitePlot::new(found.kind, found.boundary).heat_map(
        "Mean Grad-CAM",
        means.iter().map(|(name, mean)| (name, mean)),
    );
    report.figure(plot.figure(&format!("e. Where the {} model looks", found.kind)));
}

fn single_sites(report: &mut Report, found: &Attributions) {
    for row in rows(found, true).into_iter().take(DRAWN) {
        let height = |(index, base): (usize, usize)| {
            if usize::from(found.windows[[row, index]]) == base {
                found.scores[[row, index]]
            } else {
                0.0
            }
        };
        let (heights, (before, after)) = (
            Array2::from_shape_fn((found.windows.ncols(), 4), height),
            motif(found.kind),
        );
        let unit = if found.method == Method::DeepShap {
            "Probability"
        } else {
            "Log-odds"
        };
        report.figure(
            SitePlot::new(found.kind, found.boundary)
                .flanks(before + 20, after + 20)
                .logo(unit, heights.view())
                .figure(&found.names[row]),
        );
    }
}
