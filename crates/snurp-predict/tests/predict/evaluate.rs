use snurp_predict::{Evaluator, ExonOptions, Scanner};
use snurp_seqio::{
    AnnotatedGenome, Annotation, Call, Contig, Genome, Interval, Sequence, Site, Strand,
};

use crate::excerpt;

#[test]
fn measures_of_a_gene_small_enough_to_check_by_eye() {
    let intron = format!("GT{}AG", "C".repeat(46));
    let text = format!(
        "{0}{intron}{0}{intron}{0}{1}",
        "C".repeat(50),
        "C".repeat(250)
    );
    let genome = Genome::from_contigs(vec![Contig {
        name: "c".into(),
        sequence: Sequence::from_ascii(text.as_bytes()).unwrap(),
    }]);
    let genes =
        Annotation::from_reader(&b"c 0 250 t 0 + 0 0 0 3 50,50,50 0,100,200"[..], "a.bed").unwrap();
    let genome = AnnotatedGenome::new(genome, genes).unwrap();

    // The first intron is found, the second faintly, and a false one beyond the gene strongly.
    let mut evaluator = Evaluator::new(&genome, None).unwrap();
    for (start, probability) in [(50, 0.8), (150, 0.1), (300, 0.9)] {
        evaluator.add(
            0,
            &Site::of_intron(Interval::new(start, start + 50), Strand::Forward).map(|site| Call {
                site,
                probability,
                bases: *b"NN",
            }),
        );
    }
    let found = evaluator
        .finish([Some(0.5); 2], &ExonOptions::default())
        .unwrap();
    assert_eq!(
        (found.sites, found.in_gene.all.top_k, found.genome.all.top_k),
        (4, 1.0, 0.5)
    );
    assert!((found.genome.all.pr_auc - (1.0 / 2.0 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
    assert_eq!(
        (
            found.genome.all.detection.precision,
            found.genome.all.detection.recall
        ),
        (Some(0.5), Some(0.5))
    );
    let tenths = [1, 5, 8, 9].map(|tenth| {
        (
            found.calibration[tenth].weight,
            found.calibration[tenth].observed,
        )
    });
    assert_eq!(
        tenths,
        [
            (2.0, Some(1.0)),
            (0.0, None),
            (2.0, Some(1.0)),
            (2.0, Some(0.0))
        ]
    );
    let (introns, exons) = (found.introns.unwrap(), found.exons.unwrap());
    assert_eq!(
        (
            introns.predicted.count,
            introns.annotated.mean_length,
            introns.exact.f1
        ),
        (2, Some(50.0), Some(0.5))
    );
    assert_eq!(
        (
            exons.predicted.mean_length,
            exons.annotated.count,
            exons.exact.true_positives
        ),
        (Some(200.0), 1, 0)
    );
}

#[test]
fn the_default_model_finds_the_sites_and_introns_of_sequence_that_it_never_saw() {
    let (scanner, genome) = (Scanner::open("eukaryote").unwrap(), excerpt());
    let found = scanner.evaluate(&genome, None).unwrap();
    assert!(found.in_gene.all.top_k > 0.8, "{found:?}");
    assert!(found.introns.unwrap().exact.f1 > Some(0.7));

    let genes = scanner.evaluate_genes(&genome, None).unwrap();
    let donors = || genes.iter().filter_map(|gene| gene.donor.as_ref());
    assert!(donors().count() > 40 && donors().all(|gene| gene.length > 5000));
    assert!(snurp_metrics::mean(donors().map(|gene| gene.recall)) > Some(0.6));
}
