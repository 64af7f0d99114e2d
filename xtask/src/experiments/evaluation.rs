//! Measuring a model, or another tool's predictions: on windows, on whole genes and in a scan.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use snurp::datasets::windows::{Dataset, Part};
use snurp::metrics::Classification;
use snurp::predict::{Evaluator, ExonOptions};
use snurp::seqio::{AnnotatedGenome, Interval, Regions, Transcript};
use snurp::train::windows::measure;
use snurp::{Scanner, SiteKind};

use super::cell::{Genes, OWN, Scan};
use super::clock::Clock;
use super::predictions;
use super::record::{Findings, rounded};

/// A scan is repeated until it has taken this long, since processor time comes in hundredths.
const SHORTEST_TIMING: f64 = 0.5;

/// How much of a scan the CPU repeats for its timing, when a GPU did the whole.
const TIMED_BASES: u64 = 25_000;

/// The spacing of a record's ROC points.
const ROC_RESOLUTION: f64 = 0.005;

/// What makes the predictions.
pub enum Caller<'a> {
    /// A model and, if that is on a GPU, the same on the CPU, which is where scans are timed.
    Model(&'a Scanner, Option<&'a Scanner>),
    File(&'a Path),
}

/// A genome and its test regions.
type Test<'a> = (&'a AnnotatedGenome, &'a Regions);

impl Caller<'_> {
    pub fn classify(&self, dataset: &Dataset) -> Result<Classification> {
        match self {
            Self::Model(scanner, _) => Ok(measure(scanner, dataset, Part::Test)?.classification),
            Self::File(path) => Ok(Classification::new(
                dataset.test.labels(),
                predictions::read(path, dataset)?.view(),
            )?),
        }
    }
}

pub fn windows(
    caller: &Caller,
    dataset: &Dataset,
    name: &str,
    findings: &mut Findings,
) -> Result<()> {
    let Classification {
        confusion,
        curves,
        micro_average,
        ..
    } = caller.classify(dataset)?;
    let (measures, classes) = (&mut findings.measures, &dataset.manifest.classes);
    measures.put_exact(
        name,
        Part::ALL.map(|part| (part.name(), dataset.part(part).len())),
    );
    measures.put(
        name,
        [
            ("accuracy", confusion.accuracy),
            ("error-rate", confusion.error_rate),
            ("roc-auc", micro_average.roc_auc),
            ("pr-auc", micro_average.pr_auc),
        ],
    );
    for ((class, found), curves) in classes.iter().zip(&confusion.classes).zip(&curves) {
        measures.put(
            &format!("{name}.{class}"),
            [
                ("precision", found.precision),
                ("recall", found.sensitivity),
                ("specificity", found.specificity),
                ("f1", found.f1),
                ("roc-auc", curves.roc_auc),
            ],
        );
    }
    if name == OWN {
        let roc = curves
            .into_iter()
            .take(1)
            .flat_map(|curves| curves.thinned(ROC_RESOLUTION).roc);
        findings.roc = roc
            .map(|point| [point.false_positive_rate, point.true_positive_rate].map(rounded))
            .collect();
        (findings.classes, findings.confusion) = (classes.clone(), confusion.counts);
    }
    Ok(())
}

/// The genes, with their contigs' names. None overlaps another.
fn choose<'a>(
    (genome, regions): Test<'a>,
    genes: &Genes,
) -> Result<Vec<(&'a str, &'a Transcript)>> {
    let contigs = genome.genome().contigs().iter().enumerate();
    let mut all: Vec<_> = contigs
        .flat_map(|(index, contig)| {
            genome
                .transcripts_on(index)
                .iter()
                .map(|gene| (&contig.name[..], gene))
        })
        .filter(|(contig, gene)| {
            gene.introns().count() > 0
                && gene.span().len() <= genes.longest
                && regions.covers(contig, gene.span())
        })
        .collect();
    all.sort_by_key(|(_, gene)| Reverse(gene.introns().count()));
    let mut chosen: Vec<(&str, &Transcript)> = Vec::new();
    for (contig, gene) in all {
        let overlaps =
            |other: &(&str, &Transcript)| other.0 == contig && other.1.span().overlaps(gene.span());
        if chosen.len() < genes.count && !chosen.iter().any(overlaps) {
            chosen.push((contig, gene));
        }
    }
    ensure!(
        chosen.len() == genes.count,
        "the test regions hold {} spliced genes of up to {} bases, and not {}",
        chosen.len(),
        genes.longest,
        genes.count
    );
    Ok(chosen)
}

pub fn genes(
    caller: &Caller,
    test: Test,
    genes: &Genes,
    name: &str,
    findings: &mut Findings,
) -> Result<()> {
    let Caller::Model(scanner, _) = caller else {
        bail!("whole genes need a model")
    };
    let chosen = choose(test, genes)?;
    let spans: Regions = chosen
        .iter()
        .map(|(contig, gene)| (contig.to_string(), gene.span()))
        .collect();
    let (all, measures) = (
        scanner.evaluate_genes(test.0, Some(&spans))?,
        &mut findings.measures,
    );
    for (number, (_, gene)) in (1..).zip(chosen) {
        let found = all
            .iter()
            .find(|found| found.gene == gene.gene)
            .with_context(|| format!("{} was not measured", gene.gene))?;
        measures.put_exact(&format!("{name}.{number}"), [("name", &found.gene[..])]);
        for (kind, found) in SiteKind::ALL
            .into_iter()
            .zip([&found.donor, &found.acceptor])
        {
            let (Some(found), prefix) = (found, format!("{name}.{number}.{kind}")) else {
                continue;
            };
            measures.put_exact(
                &prefix,
                [
                    ("length", found.length),
                    ("sites", found.sites),
                    ("calls", found.calls),
                ],
            );
            measures.put(
                &prefix,
                [
                    ("recall", found.recall),
                    ("precision", found.precision),
                    ("top-k", found.top_k),
                    ("false-positives", found.false_positive_share),
                ],
            );
            for top in &found.top_percents {
                measures.put(&prefix, [(&format!("top-{}", top.percent)[..], top.recall)]);
            }
        }
    }
    Ok(())
}

fn first_bases(regions: &Regions, mut left: u64) -> Regions {
    let spans = regions
        .iter()
        .flat_map(|(contig, spans)| spans.iter().map(move |span| (contig, span)));
    spans
        .map_while(|(contig, span)| {
            let taken = span.len().min(left);
            left -= taken;
            (taken > 0).then(|| {
                (
                    contig.to_string(),
                    Interval::new(span.start, span.start + taken),
                )
            })
        })
        .collect()
}

/// A scan, and its processor time for a megabase.
fn timed<'a>(
    scanner: &Scanner,
    (genome, regions): Test<'a>,
) -> Result<(Evaluator<'a>, Option<f64>)> {
    let (clock, mut megabases) = (Clock::start(), 0.0);
    loop {
        let evaluator = scanner.evaluator(genome, Some(regions))?;
        let spent = clock.spent();
        megabases += regions.bases() as f64 / 1e6;
        if spent.cpu_seconds.unwrap_or(spent.seconds) >= SHORTEST_TIMING {
            return Ok((
                evaluator,
                spent.cpu_seconds.map(|seconds| seconds / megabases),
            ));
        }
    }
}

pub fn scan(
    caller: &Caller,
    (genome, regions): Test,
    scan: &Scan,
    name: &str,
    findings: &mut Findings,
) -> Result<()> {
    let regions = first_bases(regions, scan.bases.unwrap_or(u64::MAX));
    let mut options = ExonOptions::default();
    let (mut evaluator, thresholds, per_megabase) = match caller {
        Caller::Model(scanner, on_cpu) => {
            options.pairing = scanner.pairing();
            let (evaluator, per_megabase) = match on_cpu {
                None => timed(scanner, (genome, &regions))?,
                Some(on_cpu) => (
                    scanner.evaluator(genome, Some(&regions))?,
                    timed(on_cpu, (genome, &first_bases(&regions, TIMED_BASES)))?.1,
                ),
            };
            (evaluator, scanner.thresholds(), per_megabase)
        }
        Caller::File(path) => {
            let mut evaluator = Evaluator::new(genome, Some(&regions))?;
            let (called, notes) = evaluator.add_file(path)?;
            notes.iter().for_each(|note| eprintln!("  {note}"));
            (evaluator, called.map(|called| called.then_some(0.5)), None)
        }
    };
    findings
        .timings
        .put(name, [("cpu-seconds-per-mb", per_megabase)]);
    let found = evaluator.sites(thresholds)?;
    let measures = &mut findings.measures;
    measures.put_exact(
        name,
        [("bases", regions.bases()), ("sites", found.sites as u64)],
    );
    for (prefix, scope) in [
        (name.into(), found.genome),
        (format!("{name}.in-genes"), found.in_gene),
    ] {
        measures.put(
            &prefix,
            [
                ("top-k", Some(scope.all.top_k)),
                ("pr-auc", Some(scope.all.pr_auc)),
                ("precision", scope.all.detection.precision),
                ("recall", scope.all.detection.recall),
            ],
        );
    }
    let framed = ExonOptions {
        orfs: Some(Default::default()),
        ..options.clone()
    };
    for (place, options) in [("anywhere", options), ("in-orfs", framed)]
        .iter()
        .filter(|_| scan.exons)
    {
        for (part, found) in ["introns", "exons"]
            .into_iter()
            .zip(evaluator.structure(options))
        {
            let prefix = format!("{name}.{place}.{part}");
            measures.put_exact(
                &prefix,
                [
                    ("predicted", found.predicted.count),
                    ("annotated", found.annotated.count),
                ],
            );
            measures.put(
                &prefix,
                [
                    ("predicted-length", found.predicted.mean_length),
                    ("annotated-length", found.annotated.mean_length),
                    ("precision", found.exact.precision),
                    ("recall", found.exact.recall),
                ],
            );
        }
    }
    Ok(())
}
