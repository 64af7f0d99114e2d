//! DRANetSplicer's Figure 5 for one model: its panels, and a number for each thing that the paper
//! reads from them.
//!
//! Each number is a mean of weighted DeepSHAP scores over a stretch of distances from the boundary.

use std::ops::Range;

use anyhow::{Context, Result};
use ndarray::{Array1, Axis, s};
use snurp::datasets::windows::Dataset;
use snurp::interpret::analyses::{self, Weighting};
use snurp::interpret::{Attributions, Explainer, Method, Options, References};
use snurp::metrics::mean;
use snurp::{Model, SiteKind};

use super::record::Figures;
use super::spec::Explain;

const PREFIX: &str = "explanation";

/// Either side of a site, beyond its own motif and an acceptor's tract.
const FLANK: Range<usize> = 20..70;
const TRACT: Range<usize> = 4..20;
/// Where a branch point's CTNA starts, and where an AG is excluded.
const BRANCH: Range<usize> = 20..40;
const EXCLUSION: Range<usize> = 6..24;
const DISTANT: Range<usize> = 80..190;

/// A profile's mean over some distances from the boundary, in the exon or in the intron.
fn over(
    profile: &Array1<f32>,
    found: &Attributions,
    in_exon: bool,
    distances: Range<usize>,
) -> Option<f64> {
    let is_before = in_exon == (found.kind == SiteKind::Donor);
    mean(distances.map(|distance| {
        let index = if is_before {
            found.boundary.checked_sub(distance + 1)?
        } else {
            found.boundary + distance
        };
        profile.get(index).map(|&score| score.into())
    }))
}

/// Explains the first test windows against the first training windows, as the authors do. Gives
/// the slug and the SVG of each panel.
pub fn explain(
    models: &[Model],
    dataset: &Dataset,
    size: Explain,
    measures: &mut Figures,
) -> Result<Vec<(String, String)>> {
    let references = References::Windows(
        dataset
            .train
            .iter()
            .take(size.references)
            .flatten()
            .copied()
            .collect(),
    );
    let by = |method| -> Result<_> {
        let options = Options {
            method: Some(method),
            references: references.clone(),
            ..Default::default()
        };
        let explainer = Explainer::new(models, options)?;
        let subjects = explainer.test_windows(dataset, size.windows)?;
        Ok(explainer.explain(
            subjects.first().context("there is nothing to explain")?,
            &|_| {},
        )?)
    };
    let both = [by(Method::DeepShap)?, by(Method::GradCam)?];
    let [found, map] = &both;

    let sites: Vec<_> = (0..found.names.len())
        .filter(|&row| found.is_site[row])
        .collect();
    let windows = found.windows.view();
    let conservation = analyses::conservation(windows.select(Axis(0), &sites).view());
    let [scores, by_base] = [Weighting::Together, Weighting::ByBase]
        .map(|weighting| analyses::weighted(windows, found.scores.view(), weighting));
    let of_sites = scores.select(Axis(0), &sites);
    // Every reference has the site's dinucleotide too, so it is conserved but can get no score.
    let (mut flanks, start) = (
        conservation.clone(),
        found.boundary - found.kind.bases_before_boundary(),
    );
    flanks.slice_mut(s![start..start + 2]).fill(0.0);
    for (name, scores, conservation) in [
        ("cosine", &scores, &conservation),
        ("cosine-by-base", &by_base, &conservation),
        ("cosine-of-sites", &of_sites, &conservation),
        ("cosine-of-flanks", &scores, &flanks),
    ] {
        let cosine = analyses::cosine_similarity(
            analyses::mean_absolute(scores.view()).view(),
            conservation.view(),
        );
        measures.put(PREFIX, [(name, cosine.map(f64::from))]);
    }

    let [strong, weak, pyrimidines, purines] = [b"GC", b"AT", b"CT", b"AG"]
        .map(|letters| analyses::base_profile(windows, scores.view(), letters));
    let heat = analyses::mean(map.scores.select(Axis(0), &sites).view());
    let both_sides = |distances: Range<usize>| {
        mean([true, false].map(|in_exon| over(&heat, map, in_exon, distances.clone())))
    };
    measures.put(
        PREFIX,
        [
            ("exon-gc", over(&strong, found, true, FLANK)),
            ("exon-at", over(&weak, found, true, FLANK)),
            ("intron-gc", over(&strong, found, false, FLANK)),
            ("intron-at", over(&weak, found, false, FLANK)),
            ("gradcam-near", both_sides(0..50)),
            ("gradcam-distant", both_sides(150..200)),
        ],
    );
    if found.kind == SiteKind::Acceptor {
        let [branch, exclusion] = [&b"CTNA"[..], b"AG"]
            .map(|motif| analyses::motif_profile(windows, scores.view(), motif));
        let stretches = [
            ("tract-pyrimidines", &pyrimidines, TRACT),
            ("tract-purines", &purines, TRACT),
            ("branch-ctna", &branch, BRANCH),
            ("distant-ctna", &branch, DISTANT),
            ("exclusion-ag", &exclusion, EXCLUSION),
            ("distant-ag", &exclusion, DISTANT),
        ];
        measures.put(
            PREFIX,
            stretches
                .map(|(name, profile, distances)| (name, over(profile, found, false, distances))),
        );
    }

    // The paper's panels are lettered; the report's other figures are of single sites.
    let report = snurp::report::explanation(&both, Weighting::Together);
    let panels = report
        .figures()
        .filter(|(slug, _)| slug.find('-') == Some(1));
    Ok(panels.map(|(slug, svg)| (slug.to_owned(), svg)).collect())
}
