//! One gene throughout: exons 1-10, 31-40 and 61-70 of the minus strand, coding from 4 to 35.

use std::io::Cursor;

use snurp_seqio::{AnnotatedGenome, Annotation, Interval, Result, SiteKind, Strand};

use crate::files::{assert_error, bgzip, genome, savings};

const FASTA: &str =
    ">chr1\nGGGGGGGGGGCTGGGGGGGGGGGGGGGGACGGGGGGGGGGCTGGGGGGGGGGGGGGGGACGGGGGGGGGG\n";
const BED12: &str = "chr1\t0\t70\tt1\t0\t-\t3\t35\t0\t3\t10,10,10,\t0,30,60,\n";

/// GFF from lines of `type start end attributes`, on the minus strand of `chr1`.
fn gff(lines: &str) -> String {
    let line = |line: &str| match line.trim().splitn(4, ' ').collect::<Vec<_>>()[..] {
        [kind, start, end, rest] => format!("chr1\tx\t{kind}\t{start}\t{end}\t.\t-\t.\t{rest}\n"),
        _ => format!("{}\n", line.trim()),
    };
    lines.lines().map(line).collect()
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Annotation> {
    Annotation::from_reader(Cursor::new(bytes.into()), "genes")
}

fn join(fasta: &'static str, annotation: &str) -> Result<AnnotatedGenome> {
    AnnotatedGenome::new(genome(fasta), read(annotation)?)
}

fn introns(text: &str) -> Vec<Vec<(u64, u64)>> {
    let annotation = read(text).unwrap();
    let transcripts = annotation.transcripts().iter();
    transcripts
        .map(|t| {
            t.introns()
                .map(|intron| (intron.start, intron.end))
                .collect()
        })
        .collect()
}

/// Asserts that `text`, however saved and in either order, is the gene.
#[track_caller]
fn check(text: &str, id: &str, gene: &str, is_coding: bool) {
    let mut forms = savings(text);
    if !text.contains('>') {
        forms.push((
            "reversed",
            text.lines().rev().collect::<Vec<_>>().join("\n").into(),
        ));
    }
    for (how, bytes) in forms {
        let annotation = read(bytes).expect(how);
        let mut expected = read(BED12).unwrap().transcripts()[0].clone();
        (expected.id, expected.gene) = (id.to_owned(), gene.to_owned());
        expected.cds = is_coding.then_some(Interval::new(3, 35));
        assert_eq!(annotation.transcripts(), [expected], "{how}");
    }
}

#[test]
fn minus_strand_donors_are_at_the_right_ends_of_introns() {
    let annotated = join(FASTA, BED12).unwrap();
    let sites: Vec<_> = annotated
        .sites_on(0)
        .iter()
        .map(|s| (s.boundary, s.kind))
        .collect();
    let [donor, acceptor] = SiteKind::ALL;
    assert_eq!(
        sites,
        [(10, acceptor), (30, donor), (40, acceptor), (60, donor)]
    );
    assert_eq!(
        Strand::BOTH.map(|strand| annotated.genes_on(0, strand).bases()),
        [0, 70]
    );
    assert_eq!(
        annotated.notes(),
        ["1 transcript read; 100.0% of 2 introns are GT-AG"]
    );
}

#[test]
fn bed12() {
    check(
        &format!("track name=genes\nbrowser hide all\n# note\n{BED12}"),
        "t1",
        "t1",
        true,
    );
    check(
        "chr1 0 70 t1 0 - 0 0 0 3 10,10,10 0,30,60\n",
        "t1",
        "t1",
        false,
    );
    check(
        "chr1\t0\t70\tt 1\t0\t-\t3\t35\t0\t3\t\"10,10,10\"\t\"0,30,60\"\tmore\n",
        "t 1",
        "t 1",
        true,
    );
}

#[test]
fn outer_blocks_are_stretched_to_the_transcripts_ends() {
    check(
        "chr1 0 70 t1 0 - 3 35 0 3 8,10,5 2,30,60\n",
        "t1",
        "t1",
        true,
    );
}

#[test]
fn ncbi_gff3_with_a_fasta_tail() {
    let text = gff("##gff-version 3
        region 1 70 ID=chr1:1..70;Name=1
        gene 1 70 ID=gene-A;Name=A;Note=5\" end
        mRNA 1 70 ID=rna-A%2C1;Parent=gene-A
        exon 61 70 ID=e1;Parent=rna-A%2C1;transcript_id=NM_1;product=the \"A\" protein
        exon 31 40 ID=e2;Parent=rna-A%2C1;transcript_id=NM_1
        exon 1 10 ID=e3;Parent=rna-A%2C1;transcript_id=NM_1
        CDS 31 35 ID=cds-A;Parent=rna-A%2C1
        CDS 4 10 ID=cds-A;Parent=rna-A%2C1
        ###");
    check(&text, "rna-A,1", "gene-A", true);
    check(
        &format!("{text}##FASTA\n{FASTA}"),
        "rna-A,1",
        "gene-A",
        true,
    );
}

#[test]
fn ensembl_gff3_with_spaces_after_semicolons() {
    let text = gff("lnc_RNA 1 70 ID=transcript:T; Parent=gene:G; 
        biological_region 5 9 .
        exon 1 10 Name=E3; Parent=transcript:T; rank=3; 
        exon 31 40 Parent=transcript:T;Note=\"unclosed
        exon 61 70 flag;Parent=transcript:T;;");
    check(&text, "transcript:T", "gene:G", false);
}

#[test]
fn gencode_gtf() {
    let text = gff(r#"gene 1 70 gene_id "G"; transcript_id "";
        exon 61 70 gene_id "G"; note "a; transcript_id b=c"; transcript_id "T"; level 2;
        exon 31 40 gene_id "G"; transcript_id "T"; # a "comment
        exon 1 10 transcript_id T; gene_id G
        CDS 31 35 gene_id "G"; transcript_id "T";
        CDS 7 10 gene_id "G"; transcript_id "T";
        stop_codon 4 6 gene_id "G"; transcript_id "T";
        UTR 1 6 gene_id "G"; transcript_id "T";"#);
    check(&text, "T", "G", true);
}

#[test]
fn augustus_gtf_with_cds_and_utr_only() {
    let text = gff(r#"gene 1 70 g1
        transcript 1 70 g1.t1
        5'-UTR 61 70 transcript_id "g1.t1"; gene_id "g1";
        5'-UTR 36 40 transcript_id "g1.t1"; gene_id "g1";
        CDS 31 35 transcript_id "g1.t1"; gene_id "g1";
        intron 11 30 transcript_id "g1.t1"; gene_id "g1";
        CDS 7 10 transcript_id "g1.t1"; gene_id "g1";
        stop_codon 4 6 transcript_id "g1.t1"; gene_id "g1";
        three_prime_utr 1 3 transcript_id "g1.t1"; gene_id "g1";"#);
    check(&text, "g1.t1", "g1", true);
}

#[test]
fn gff2_and_gff1_groups() {
    for group in [
        "name \"t\"; transcriptId 7",
        "Transcript \"t\"",
        "name\u{a0}t",
        "t",
    ] {
        let text = gff(&format!(
            "exon 1 10 {group}\nexon 31 40 {group}\nexon 61 70 {group}"
        ));
        check(&text, "t", "t", false);
    }
}

#[test]
fn an_exon_may_have_several_parents() {
    let text = gff("exon 1 10 Parent=a,b\nexon 31 40 Parent=a\nexon 61 70 Parent=b,a");
    assert_eq!(introns(&text), [vec![(10, 30), (40, 60)], vec![(10, 60)]]);
}

#[test]
fn cds_lines_without_a_parent_are_joined_by_id() {
    assert_eq!(introns(&gff("CDS 1 10 ID=c\nCDS 31 40 ID=c")), [[(10, 30)]]);
}

#[test]
fn touching_exons_and_small_gaps_invent_no_site() {
    let text = gff(
        "exon 1 100 t\nexon 20 30 t\nexon 90 110 t\nexon 111 120 t\nexon 122 130 t
        exon 145 150 t\nexon 166 170 t\nexon 166 170 t",
    );
    assert_eq!(introns(&text), [[(150, 165)]]);
    let bed = "c 0 170 t 0 + 0 0 0 7 100,11,21,10,9,6,5 0,19,89,110,121,144,165";
    assert_eq!(introns(bed), [[(150, 165)]]);
}

#[test]
fn a_reused_name_joins_nothing_across_genes_contigs_or_strands() {
    let exon = |start: u64, gene: &str| {
        gff(&format!(
            "exon {start} {} gene_id {gene}; transcript_id t",
            start + 9
        ))
    };
    let text = exon(1, "a")
        + &exon(31, "b")
        + &exon(61, "a").replace("chr1", "chr2")
        + &exon(91, "a").replace('-', "+");
    assert_eq!(introns(&text), [[]; 4]);
}

#[test]
fn what_is_skipped_is_counted() {
    let strandless = gff("exon 1 10 Parent=b").replace('-', "?");
    let text = gff("exon 1 10 Parent=a\nexon 1 10 ID=e\nstart_codon 1 3 c\nstop_codon 61 63 c")
        + &strandless;
    assert_eq!(
        read(text).unwrap().report().to_string(),
        "1 transcript read, 1 skipped (no strand), 3 features skipped (no Parent or transcript_id)"
    );
    assert_eq!(
        read(BED12.replace('-', ".") + BED12)
            .unwrap()
            .report()
            .without_strand,
        1
    );
}

#[test]
fn wrong_files_name_file_line_and_cause() {
    let exon = gff("exon 1 10 Parent=a");
    for (text, pieces) in [
        (String::new(), ["genes: ", "empty"]),
        ("##gff-version 3\n".into(), ["genes: ", "no genes"]),
        (
            BED12.replace("\t0\t70", "\t0.0\t70"),
            ["genes:1: ", "the start is \"0.0\""],
        ),
        (FASTA.into(), ["genes:1: ", "FASTA"]),
        ("##fileformat=VCFv4.2\n".into(), ["genes:1: ", "VCF"]),
        ("#\nchr1\t0\t70\tt1\t0\t-\n".into(), ["genes:2: ", "BED12"]),
        (exon.replace('\t', " "), ["genes:1: ", "tabs"]),
        (format!("{exon}\n{}", &exon[..14]), ["genes:3: ", "cut off"]),
        (gff("exon 1 10 transcript_id \"t"), ["genes:1: ", "cut off"]),
        (gff("exon 0 10 t"), ["genes:1: ", "counted from 1"]),
        (gff("exon 1e3 2e3 t"), ["genes:1: ", "\"1e3\""]),
        (gff("exon 10 1 t"), ["genes:1: ", "after the end"]),
        (exon.replace('-', "minus"), ["genes:1: ", "not a strand"]),
        (gff("gene 1 70 ID=g"), ["genes: ", "exon or CDS"]),
        (BED12.replace("60,\n", ""), ["genes:1: ", "cut off"]),
        (BED12.replace("0,\n", ""), ["genes:1: ", "out of order"]),
        (
            BED12.replace("60,", "61,"),
            ["genes:1: ", "the blocks run from 0 to 71"],
        ),
        (
            BED12.replace("60,", "18446744073709551615"),
            ["genes:1: ", "block start"],
        ),
    ] {
        assert_error(read(text), &pieces);
    }
    let whole = bgzip(&format!("{exon}##FASTA\n{FASTA}"));
    assert_error(read(&whole[..whole.len() - 28]), &["genes:", "cut off"]);
}

#[test]
fn aliases_are_said_once_and_absent_contigs_counted() {
    let on = |contig: &str| BED12.replace("chr1", contig);
    let text = on("1") + &on("1") + &on("Un") + &on("1").replace("\t0\t70", "\t100\t170");
    let annotated = join(FASTA, &text).unwrap();
    assert_eq!(
        (
            annotated.transcripts_on(0).len(),
            annotated.sites_on(0).len()
        ),
        (2, 4)
    );
    assert_eq!(
        annotated.notes()[1..],
        [
            "contigs matched under another name, such as \"1\" in the annotation for \"chr1\" in the genome",
            "1 transcript skipped on contigs that the genome lacks: \"Un\"",
            "1 transcript skipped (past a contig's end)",
        ]
    );
}

#[test]
fn no_matching_contig_shows_names_from_both() {
    assert_error(
        join(">scaffold_1\nACGT\n", BED12),
        &["genes: ", "\"chr1\"", "\"scaffold_1\""],
    );
}

#[test]
fn another_assembly_gives_the_share_of_gt_ag() {
    let shifted = BED12.replace("0,30,60", "0,29,60");
    assert_error(
        join(FASTA, &shifted),
        &["genes: ", "0.0% of 2 introns are GT-AG", "another assembly"],
    );
    assert_error(
        join(">chr1\nACGT\n", BED12),
        &["genes: ", "another assembly"],
    );
}
