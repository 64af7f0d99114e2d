//! The formats that are text.

use std::io::Cursor;
use std::path::Path;

use snurp::seqio::shard::Shards;
use snurp::seqio::{
    AnnotatedGenome, Annotation, Contig, FastaReader, Genes, Genome, IndexedFasta, Interval,
    Reference, Regions, Sequence, Spans, WindowReader, read_calls, vcf, write_call,
};

use crate::accepted;

/// A contig `1` whose introns are GT-AG if they start at a multiple of 20, and end at one.
fn genome() -> Genome {
    let sequence = Sequence::from_ascii(&b"GTAAGTCCTTTTTTTTGCAG".repeat(50)).unwrap();
    Genome::from_contigs(vec![Contig {
        name: "1".into(),
        sequence,
    }])
}

/// Gives `read` a file that holds `bytes`, in a folder of its own.
fn with_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

/// GFF3, GTF, GFF2, BED12 and gene tables.
pub fn annotation(bytes: &[u8]) -> bool {
    let Some(annotation) = accepted(Annotation::from_reader(Cursor::new(bytes.to_vec()), "file"))
    else {
        return false;
    };
    for transcript in annotation.transcripts() {
        assert!(transcript.exons.is_sorted());
        let span = transcript.span();
        assert!(
            transcript
                .sites()
                .all(|site| span.intersection(site.edge()) == Some(site.edge()))
        );
    }
    let reference = Reference::Whole(genome());
    if let Some(genes) = accepted(Genes::new(annotation.clone(), &reference)) {
        accepted(genes.check_assembly(&reference));
    }
    if let Some(joined) = accepted(AnnotatedGenome::new(genome(), annotation)) {
        assert!(
            joined
                .sites_on(0)
                .iter()
                .all(|site| site.edge().end <= joined.genome().bases())
        );
    }
    true
}

/// Regions, calls and shards.
pub fn bed(bytes: &[u8]) -> bool {
    with_file(bytes, |path| {
        let regions = accepted(Regions::read(path));
        regions
            .as_ref()
            .map(|regions| accepted(regions.check(&genome())));
        let calls = accepted(read_calls(path).and_then(Iterator::collect::<Result<Vec<_>, _>>));
        for (contig, call) in calls.iter().flatten() {
            assert!((0.0..=1.0).contains(&call.probability) && call.site.edge().len() == 2);
            write_call(&mut Vec::new(), contig, call);
        }
        let merged = Shards::check(&[path.into()])
            .and_then(|shards| shards.merge(Some(&path.with_file_name("out"))));
        accepted(merged).is_some() || regions.is_some()
    })
}

/// Genomes and windows; and what follows a zero byte, as the genome's index.
pub fn fasta(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let (text, index) = (parts.next().unwrap_or_default(), parts.next());
    if let Some(index) = index {
        with_file(text, |path| {
            std::fs::write(path.with_added_extension("fai"), index).unwrap();
            let fasta = accepted(IndexedFasta::open(path))??;
            for (number, (_, length)) in fasta.contigs().enumerate() {
                let wanted = Spans::from_iter([Interval::new(0, 100)]);
                assert_eq!(
                    accepted(fasta.contig(number, &wanted))?.sequence.len(),
                    length
                );
            }
            Some(())
        });
    }
    let contigs = accepted(
        FastaReader::new(Cursor::new(text.to_vec()), "file").collect::<Result<Vec<_>, _>>(),
    );
    let windows = accepted(
        WindowReader::new(Cursor::new(text.to_vec()), "file")
            .and_then(Iterator::collect::<Result<Vec<_>, _>>),
    );
    if let (Some(contigs), Some(windows)) = (&contigs, &windows) {
        let packed = windows
            .iter()
            .map(|window| Sequence::from_codes(&window.codes));
        assert!(packed.eq(contigs.iter().map(|contig| contig.sequence.clone())));
    }
    contigs.is_some() || windows.is_some()
}

/// VCF. What is written must read back as the same variants.
pub fn vcf(bytes: &[u8]) -> bool {
    let rewrite = |bytes: &[u8]| {
        let reader = accepted(vcf::Reader::new(Cursor::new(bytes.to_vec()), "file"))?;
        let (mut out, mut variants) = (Vec::new(), Vec::new());
        reader
            .header()
            .write(&mut out, &["##INFO=<ID=OLD,".into()], &["##added".into()]);
        for record in reader {
            let record = accepted(record)?;
            record.write(&mut out, &["OLD"], "NEW=1");
            let alleles: Vec<_> = record.alternatives().map(|allele| allele.1).collect();
            variants.push((
                record.contig().into_owned(),
                record.start(),
                record.reference(),
                alleles,
            ));
        }
        Some((out, variants))
    };
    let Some((written, variants)) = rewrite(bytes) else {
        return false;
    };
    assert_eq!(rewrite(&written).map(|again| again.1), Some(variants));
    true
}
