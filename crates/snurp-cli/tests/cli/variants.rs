use snurp::models::Architecture;
use snurp::models::architectures::spliceai::Config;

use crate::{EXCERPT, Folder};

const HEADER: &str = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";
/// The G of a minus-strand donor.
const LOST: &str = "Chr1_excerpt\t4026\t.\tC\tT\t.\t.\t.\n";

fn infos(vcf: &str) -> Vec<&str> {
    vcf.lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').nth(7).unwrap())
        .collect()
}

#[test]
fn records_keep_their_order_and_their_bytes_and_say_why_they_have_no_score() {
    let folder = Folder::new();
    let header = b"##fileformat=VCFv4.2\n##note=\"caf\xe9\"\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS1\n";
    let records: [(&[u8], &str); 7] = [
        (
            b"1_excerpt\t4026\tid\tc\tt,*\t1e3\tq\tN=\"a b\xe9\";FLAG",
            ";SNURP=t|.|+|",
        ),
        (
            b"Chr1_excerpt\t4025\t.\tAC\tAT\t.\t.\tA=1;",
            "SNURP=AT|.|+|",
        ),
        (
            b"Chr1_excerpt\t4026\t.\tC\t<DEL>\t.\t.\tEND=4100",
            ";SNURP_SKIP=no_sequence",
        ),
        (
            b"Chr1_excerpt\t4026\t.\tC\tC]2:5]\t.\t.\tA",
            ";SNURP_SKIP=no_sequence",
        ),
        (
            b"Chr1_excerpt\t4026\t.\tG\tT\t.\t.\tA",
            ";SNURP_SKIP=ref_mismatch",
        ),
        (b"other\t1\t.\tG\tT\t.\t.\tA", ";SNURP_SKIP=unknown_contig"),
        (
            b"Chr1_excerpt\t4026\t.\tC\tC\t.\t.\tA",
            ";SNURP_SKIP=no_change",
        ),
    ];
    folder.write(
        "a.vcf",
        [
            &header[..],
            &records
                .map(|(record, _)| [record, b"\tGT\t0/1\n"].concat())
                .concat(),
        ]
        .concat(),
    );
    let output = folder.run("variants a.vcf --genome genome.fa.gz", "");
    let lines: Vec<_> = output.stdout.split(|&byte| byte == b'\n').collect();
    assert_eq!(lines[1], b"##note=\"caf\xe9\"");
    let added: Vec<_> = lines[6..]
        .iter()
        .zip(records)
        .map(|(line, (record, opening))| {
            let added = str::from_utf8(line.strip_prefix(record).unwrap())
                .unwrap()
                .strip_suffix("\tGT\t0/1")
                .unwrap();
            assert!(added.starts_with(opening), "{added}");
            added
        })
        .collect();
    assert_eq!(
        added[0],
        format!(";{};SNURP_SKIP=no_sequence", added[1].replace("AT|", "t|"))
    );
    assert!(added[1].ends_with("|1|0.996|0.000"), "{}", added[1]);
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(notes.contains("2 of 7 records scored; skipped: 3 no_sequence, 1 unknown_contig, 1 ref_mismatch, 1 no_change"), "{notes}");
    assert!(
        notes.contains("samtools faidx") && notes.contains("another name"),
        "{notes}"
    );

    folder.write("again.vcf", &output.stdout);
    assert_eq!(
        folder
            .run("variants again.vcf --genome genome.fa.gz", "")
            .stdout,
        output.stdout
    );
}

#[test]
fn a_vcf_as_users_save_it_gives_the_same_output() {
    let (folder, clean) = (Folder::new(), format!("{HEADER}{LOST}"));
    folder.write("a.vcf", &clean);
    let expected = folder.out(&format!("variants a.vcf {EXCERPT}"));
    assert!(infos(&expected)[0].starts_with("SNURP=T|gene-"));
    let checksum = snurp::Model::open("eukaryote").unwrap().checksum();
    assert!(expected.contains(&format!(
        "Version=\"{}\",Model=\"{checksum}\",Flags=\"--distance 50 --annotation\"",
        env!("CARGO_PKG_VERSION")
    )));
    for text in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().into(),
        clean.replace(".\n", ".  \n"),
        clean.replace('\n', "\n\n"),
    ] {
        assert_eq!(
            String::from_utf8(folder.run(&format!("variants - {EXCERPT}"), &text).stdout).unwrap(),
            expected
        );
    }
    folder.out(&format!("variants a.vcf {EXCERPT} -o b.vcf.gz"));
    folder.index();
    assert_eq!(
        folder.out("variants b.vcf.gz --genome genome.fa --annotation genes.gff3.gz"),
        expected
    );
}

#[test]
fn a_genes_name_stays_text() {
    let folder = Folder::new();
    folder.write("a.vcf", format!("{HEADER}{LOST}"));
    folder.write(
        "a.bed",
        "Chr1_excerpt\t4000\t4100\ta|b;c=d, e\t0\t-\t0\t0\t0\t1\t100\t0\n",
    );
    assert!(
        infos(&folder.out("variants a.vcf -R genome.fa.gz -A a.bed"))[0]
            .starts_with("SNURP=T|a%7Cb%3Bc%3Dd%2C%20e|-|")
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    let cases = [
        (
            format!("{HEADER}{LOST}{}", &LOST[..20]),
            &["a.vcf:4", "cut off"][..],
        ),
        (HEADER[..25].into(), &["cut off"]),
        (
            format!("{HEADER}{}", LOST.replace("4026", "4,026")),
            &["a.vcf:3", "position"],
        ),
        (
            format!("{HEADER}{LOST}{}", LOST.replace("\tC\t", "\tA\t").repeat(2)),
            &["2 of 3", "another assembly?"],
        ),
        (
            format!("{HEADER}{}", LOST.replace("Chr1_excerpt", "NC_1")),
            &["\"NC_1\"", "\"Chr1_excerpt\""],
        ),
        (">a\nACGT\n".into(), &["FASTA"]),
        (String::new(), &["empty"]),
    ];
    for (text, words) in cases {
        folder.write("a.vcf", text);
        folder.refuses("variants a.vcf --genome genome.fa.gz", words);
    }
    folder.write("a.vcf", format!("{HEADER}{LOST}"));
    folder.fails(
        2,
        "variants a.vcf --genome genome.fa.gz --mask",
        &["--annotation"],
    );
    folder.fails(
        2,
        &format!("variants a.vcf {EXCERPT} --compat spliceai"),
        &["pip install spliceai", "--spliceai-dir"],
    );
    folder.refuses(
        &format!("variants a.vcf {EXCERPT} --compat spliceai --model eukaryote"),
        &["SpliceAI family"],
    );
    folder.refuses(
        &format!("variants a.vcf {EXCERPT} --compat spliceai --spliceai-dir ."),
        &["spliceai1.h5"],
    );
    folder.fails(
        2,
        "variants a.vcf -R genome.fa.gz -A grch38",
        &["--spliceai-dir"],
    );
    folder.write(
        "shifted.fa",
        folder.text("genome.fa.gz").replacen('\n', "\nACG", 1),
    );
    folder.refuses(
        "variants a.vcf -R shifted.fa -A genes.gff3.gz",
        &["GT-AG", "another assembly"],
    );
}

#[test]
fn all_snvs_are_three_records_a_base_with_the_scores_of_a_vcf() {
    let folder = Folder::new();
    folder.write("a.bed", "Chr1_excerpt\t4020\t4030\n");
    folder.write("a.vcf", format!("{HEADER}{LOST}"));
    let (all, one) = (
        folder.out(&format!("variants --all-snvs a.bed {EXCERPT}")),
        folder.out(&format!("variants a.vcf {EXCERPT}")),
    );
    assert_eq!(infos(&all).len(), 30);
    assert!(
        all.contains("##contig=<ID=Chr1_excerpt,length=304300>\n")
            && all.contains(one.lines().last().unwrap())
    );
}

#[test]
fn compat_has_spliceais_flags_and_quirks() {
    let Some(data) = std::env::var_os("SNURP_DATA") else {
        return eprintln!("skipped: SNURP_DATA is not set");
    };
    let folder = Folder::new();
    std::fs::copy(
        std::path::Path::new(&data).join("weights/openspliceai/arabidopsis_400nt_rs10.pt"),
        folder.path("a.pt"),
    )
    .unwrap();
    let model = snurp::Model::open(folder.path("a.pt")).unwrap();
    assert!(matches!(
        model.card.architecture,
        Architecture::SpliceAi(Config { context: 400, .. })
    ));
    let sites = folder.out("scan genome.fa.gz --strand + --min-prob 0.999");
    let donor: u64 = sites
        .lines()
        .filter(|line| line.ends_with("GT"))
        .map(|line| line.split('\t').nth(1).unwrap().parse().unwrap())
        .find(|&start| start > 6000)
        .unwrap();
    // In the second gene the nearest exon boundary is another one.
    let row = |name, end| format!("{name}\t1_excerpt\t+\t0\t90000\t0,80000,\t{end},90000,\t\n");
    folder.write(
        "table",
        format!(
            "#NAME\tCHROM\tSTRAND\tTX_START\tTX_END\tEXON_START\tEXON_END\n{}{}",
            row("Z", donor),
            row("A", donor + 1)
        ),
    );
    let records = [
        (donor + 1, "G", "A"),
        (donor + 1, "GT", "G"),
        (donor + 1, "GT", "CC"),
        (4026, "C", "T"),
    ];
    folder.write(
        "a.vcf",
        [
            HEADER.into(),
            records
                .map(|(position, from, to)| {
                    format!("Chr1_excerpt\t{position}\t.\t{from}\t{to}\t.\t.\t.\n")
                })
                .concat(),
        ]
        .concat(),
    );
    folder.out(
        "variants --compat spliceai -m a.pt -I a.vcf -O b.vcf -R genome.fa.gz -A table -D 20 -M 1",
    );
    let text = folder.text("b.vcf");
    let infos = infos(&text);
    for info in &infos[..2] {
        let [own, other] = &Vec::from_iter(
            info.split(',')
                .map(|entry| Vec::from_iter(entry.split('|'))),
        )[..] else {
            panic!("{info}")
        };
        assert!(
            own[5].parse::<f32>().unwrap() > 0.5 && own[5].len() == 4,
            "{info}"
        );
        assert_eq!(
            [own[1], own[9], other[1], other[5], other[9]],
            ["Z", "-1", "A", "0.00", "-1"]
        );
    }
    assert_eq!(
        infos[2..],
        ["SpliceAI=CC|Z|.|.|.|.|.|.|.|.,CC|A|.|.|.|.|.|.|.|.", "."]
    );
}
