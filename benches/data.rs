//! Everything around the models, on the bundled excerpt: the readers, building data sets, and the
//! measures. None of it should take longer than a model does.

use std::hint::black_box;
use std::io::Cursor;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, Throughput};
use snurp::datasets::windows::{Dataset, GenomeSource, Protocol};
use snurp::metrics::{Calibration, Classification, Ranking};
use snurp::seqio::{AnnotatedGenome, Annotation, FastaReader, Genome, WindowReader};
use snurp::{Scanner, SiteKind};

fn bench<T>(criterion: &mut Criterion, name: &str, items: usize, mut work: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group("data");
    group
        .throughput(Throughput::Elements(items as u64))
        .bench_function(name, |bencher| bencher.iter(|| black_box(work())));
}

fn main() -> Result<()> {
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1));
    let criterion = &mut criterion
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    let [fasta, genes] = ["fa.gz", "gff3.gz"].map(|ending| {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../examples/data/arabidopsis")
            .with_extension(ending)
    });
    let (genome, scanner) = (
        AnnotatedGenome::read(&fasta, &genes)?,
        Scanner::open(snurp::DEFAULT_MODEL)?,
    );
    let (bases, text) = (
        genome.genome().bases() as usize,
        std::io::read_to_string(snurp::seqio::open(&fasta)?)?,
    );

    bench(criterion, "bases of plain FASTA read", bases, || {
        FastaReader::new(Cursor::new(text.clone()), "").count()
    });
    bench(criterion, "bases of gzip FASTA read", bases, || {
        Genome::read(&fasta).unwrap()
    });
    bench(criterion, "bases whose gzip GFF3 is read", bases, || {
        Annotation::read(&genes).unwrap()
    });
    bench(criterion, "bases scanned and measured", bases, || {
        scanner.evaluate(&genome, None).unwrap()
    });
    let windows = format!(">name\n{}\n", &"GATTACA".repeat(58)[..402]).repeat(1000);
    bench(criterion, "windows read", 1000, || {
        WindowReader::new(Cursor::new(windows.clone()), "")
            .unwrap()
            .count()
    });

    for protocol in [
        Protocol::Dranetsplicer {
            kind: Some(SiteKind::Donor),
        },
        Protocol::DEEP_SPLICER,
        Protocol::BILSTM_GRU,
    ] {
        let builder = Dataset::builder(protocol).genome(GenomeSource::new("excerpt", &genome));
        let built = builder.build()?;
        let count = built.train.len()
            + built.valid.len()
            + built.test.len()
            + built.manifest.counts.genomic;
        bench(
            criterion,
            &format!("windows of {} built", protocol.name()),
            count,
            || builder.build().unwrap(),
        );
    }

    const CALLS: usize = 100_000;
    let score = |at: usize| (at * 7919 % 100_003) as f32 / 100_003.0;
    let calls: Vec<_> = (0..CALLS)
        .map(|at| (score(at), score(at) > score(3 * at), 1.0))
        .collect();
    bench(criterion, "calls ranked", CALLS, || {
        Ranking::new(calls.iter().map(|call| (call.0, call.1)), CALLS).average_precision()
    });
    bench(criterion, "calls calibrated on", CALLS, || {
        Calibration::fit(&calls)
    });
    let (labels, probabilities): (Vec<_>, _) = (
        (0..CALLS).map(|at| (at % 3) as u8).collect(),
        ndarray::Array2::from_shape_fn((CALLS, 3), |(row, class)| score(3 * row + class)),
    );
    bench(criterion, "windows measured", CALLS, || {
        Classification::new(&labels, probabilities.view()).unwrap()
    });
    criterion.final_summary();
    Ok(())
}
