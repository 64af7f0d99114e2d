use snurp_metrics::Curves;
use snurp_plot::{Report, calibration, gene_track, precision_recall};
use snurp_predict::{Evaluation, Evaluator};
use snurp_seqio::{Interval, SiteKind};

/// Bases shown on either side of the gene, and the most that are shown of it.
const MARGIN: u64 = 500;
const LONGEST: u64 = 20_000;

/// The measures of calls on a genome: the tables, precision against recall, calibration, and the
/// first gene with five introns or more, or else the first with any.
pub fn evaluation(evaluator: &mut Evaluator, measures: &Evaluation) -> Report {
    let mut report = Report::new("Calls against the annotation");
    for (title, table) in [
        ("Sites", Some(measures.site_table())),
        ("Introns and exons", measures.part_table()),
    ] {
        table.inspect(|table| _ = report.section(title).table(&table.header, &table.rows));
    }
    let measured = [&measures.genome.donor, &measures.genome.acceptor];
    let kinds: Vec<_> = SiteKind::ALL
        .into_iter()
        .filter(|kind| measured[kind.index()].is_some())
        .collect();
    let curves: Vec<_> = kinds
        .iter()
        .map(|&kind| Curves::new(&evaluator.ranking(kind, false)).thinned(0.002))
        .collect();
    let bins = kinds
        .iter()
        .map(|&kind| (kind, evaluator.reliability(&[kind])));
    report
        .section("Genome-wide")
        .figure(precision_recall(kinds.iter().zip(&curves)))
        .figure(calibration(bins));

    let (genome, contigs) = (evaluator.genome(), evaluator.genome().genome().contigs());
    let genes = || {
        (0..contigs.len()).flat_map(|contig| {
            genome
                .transcripts_on(contig)
                .iter()
                .map(move |gene| (contig, gene))
        })
    };
    let with = |introns| {
        genes().find(|&(contig, gene)| {
            gene.introns().count() >= introns && evaluator.covers(contig, gene.span())
        })
    };
    if let Some((contig, gene)) = with(5).or_else(|| with(1)) {
        let (span, thresholds) = (
            gene.span(),
            measured.map(|figures| figures.as_ref().map_or(1.0, |figures| figures.threshold)),
        );
        let view = Interval::new(
            span.start.saturating_sub(MARGIN),
            (span.end.min(span.start + LONGEST) + MARGIN).min(contigs[contig].sequence.len()),
        );
        let calls = evaluator
            .calls_on(contig)
            .iter()
            .filter(|call| call.probability >= thresholds[call.site.kind.index()] / 4.0);
        report
            .section(format!("One gene: {}", gene.gene))
            .figure(gene_track(
                &contigs[contig].name,
                view,
                calls,
                genome.transcripts_on(contig),
            ));
    }
    report
}
