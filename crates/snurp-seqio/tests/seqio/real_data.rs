//! Real genomes and annotations, from the folder that `SNURP_DATA` names.

use std::{
    collections::{BTreeSet, HashMap},
    io::BufRead,
    path::{Path, PathBuf},
};

use snurp_seqio::{
    AnnotatedGenome, Annotation, Genome, Interval, Regions, Spans, Strand, WindowReader,
};

use crate::files::assert_error;

fn data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("SNURP_DATA");
    if root.is_none() {
        eprintln!("skipped: SNURP_DATA is not set");
    }
    Some(Path::new(&root?).join(folder))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!entries.is_empty());
    entries
}

/// Sites as `contig start strand kind`, and spliced genes by `contig strand`, straight from BED12 columns.
fn read_plainly(bed: &Path) -> (BTreeSet<String>, HashMap<String, Vec<Interval>>) {
    let (mut sites, mut genes) = (BTreeSet::new(), HashMap::<_, Vec<_>>::new());
    for line in snurp_seqio::open(bed).unwrap().lines() {
        let line = line.unwrap();
        let row: Vec<_> = line.split('\t').collect();
        let [start, end, sizes, offsets] = [1, 2, 10, 11].map(|i| {
            row[i]
                .split_terminator(',')
                .map(|n| n.parse().unwrap())
                .collect::<Vec<u64>>()
        });
        let (contig, strand) = (row[0], row[5]);
        let (left, right) = if strand == "+" {
            ("donor", "acceptor")
        } else {
            ("acceptor", "donor")
        };
        for next in 1..sizes.len() {
            genes
                .entry(format!("{contig} {strand}"))
                .or_default()
                .push(Interval::new(start[0], end[0]));
            let (from, to) = (
                start[0] + offsets[next - 1] + sizes[next - 1],
                start[0] + offsets[next],
            );
            if to >= from + 15 {
                sites.insert(format!("{contig} {from} {strand} {left}"));
                sites.insert(format!("{contig} {} {strand} {right}", to - 2));
            }
        }
    }
    (sites, genes)
}

#[test]
fn every_genome_loads_with_the_sites_of_its_bed12() {
    let Some(genomes) = data("genomes") else {
        return;
    };
    for folder in entries(&genomes) {
        let bed = folder.join("genes.bed.gz");
        let annotated = AnnotatedGenome::read(&folder.join("genome.fa.gz"), &bed).unwrap();
        eprintln!("{}: {:?}", folder.display(), annotated.notes());
        let (mut sites, mut genes) = read_plainly(&bed);
        for (index, contig) in annotated.genome().contigs().iter().enumerate() {
            for site in annotated.sites_on(index) {
                let site = format!(
                    "{} {} {} {}",
                    contig.name,
                    site.edge().start,
                    site.strand,
                    site.kind
                );
                assert!(sites.remove(&site), "{site} is invented");
            }
            for strand in Strand::BOTH {
                let expected = genes
                    .remove(&format!("{} {strand}", contig.name))
                    .unwrap_or_default();
                assert!(*annotated.genes_on(index, strand) == Spans::from_iter(expected));
            }
        }
        assert_eq!(sites.first(), None, "a site of {} is lost", bed.display());
        for path in entries(&folder)
            .iter()
            .filter(|p| p.extension().is_some_and(|end| end == "bed"))
        {
            assert_eq!(
                Regions::read(path).unwrap().check(annotated.genome()),
                Ok(Vec::new())
            );
        }
    }
}

#[test]
fn dialects_give_the_same_transcripts_as_bed12() {
    let Some(genomes) = data("genomes") else {
        return;
    };
    for (species, dialect) in [
        ("cparvum", "cryptodb.gff3.gz"),
        ("fly", "flybase.cds.gtf.gz"),
        ("zymoseptoria", "jgi.gff.gz"),
    ] {
        let [ours, bed] = [dialect, "genes.bed.gz"].map(|name| {
            let annotation = Annotation::read(&genomes.join(species).join(name)).unwrap();
            let transcripts = annotation.transcripts().iter();
            transcripts
                .map(|t| {
                    (
                        t.id.clone(),
                        t.contig.clone(),
                        t.sites().collect::<Vec<_>>(),
                    )
                })
                .collect::<BTreeSet<_>>()
        });
        assert_eq!(ours.symmetric_difference(&bed).next(), None, "{dialect}");
    }
}

#[test]
fn refseq_dialects_hold_nearly_every_site_of_another_release() {
    let Some(genomes) = data("genomes") else {
        return;
    };
    for (species, dialect, contig) in [
        ("arabidopsis", "Chr1.refseq.gff3.gz", "Chr1"),
        ("fly", "chr2R.refseq.gtf.gz", "chr2R"),
    ] {
        let folder = genomes.join(species);
        let genome = Genome::read(&folder.join("genome.fa.gz")).unwrap();
        let index = genome.find(contig).unwrap();
        let [refseq, bed] = [dialect, "genes.bed.gz"].map(|name| {
            AnnotatedGenome::new(
                genome.clone(),
                Annotation::read(&folder.join(name)).unwrap(),
            )
            .unwrap()
        });
        let (found, wanted) = (refseq.sites_on(index), bed.sites_on(index));
        let shared = wanted
            .iter()
            .filter(|site| found.binary_search(site).is_ok())
            .count();
        eprintln!(
            "{dialect}: {shared} of {}; {:?}",
            wanted.len(),
            refseq.notes()
        );
        assert!(shared * 100 > wanted.len() * 98);
        assert_eq!(refseq.notes().len(), 1);
    }
}

#[test]
fn rice_genes_on_arabidopsis_sequence_are_another_assembly() {
    let Some(genomes) = data("genomes") else {
        return;
    };
    let mut contigs = Genome::read(&genomes.join("arabidopsis/genome.fa.gz"))
        .unwrap()
        .contigs()
        .to_vec();
    contigs[0].name = "Chr2".to_owned();
    let rice = Annotation::read(&genomes.join("rice/genes.bed.gz")).unwrap();
    assert_error(
        AnnotatedGenome::new(Genome::from_contigs(contigs), rice),
        &["708 introns are GT-AG", "another assembly"],
    );
}

#[test]
fn window_files_load_with_one_length_each() {
    let Some(windows) = data("windows") else {
        return;
    };
    for (folder, len) in [
        ("dranetsplicer-sample", 402),
        ("ensemblesplice-hs3d", 140),
        ("genomethreader-rice", 102),
    ] {
        for path in entries(&windows.join(folder)) {
            let lengths = WindowReader::open(&path)
                .unwrap()
                .map(|window| window.unwrap().codes.len());
            assert_eq!(
                lengths.collect::<BTreeSet<_>>(),
                BTreeSet::from([len]),
                "{}",
                path.display()
            );
        }
    }
}
