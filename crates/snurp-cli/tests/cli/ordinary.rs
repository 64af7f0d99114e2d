//! Files as users save them, and files that are wrong, for every command that reads them.

use std::io::Write;

use snurp::seqio::{Interval, Output, Transcript};

use crate::Folder;
use crate::world::{FILES, gzip, readers};

/// Each form of a file must give every command the result that the clean one does.
#[track_caller]
fn same(folder: &Folder, file: &str, commands: &[&str], forms: &[Vec<u8>]) {
    let clean = std::fs::read(folder.path(file)).unwrap();
    let results = || {
        Vec::from_iter(
            commands
                .iter()
                .map(|command| folder.result(command)[0].clone()),
        )
    };
    let expected = results();
    for (number, form) in forms.iter().enumerate() {
        folder.write(file, form);
        for ((command, found), expected) in commands.iter().zip(results()).zip(&expected) {
            let difference = found
                .lines()
                .zip(expected.lines())
                .find(|(found, expected)| found != expected);
            assert!(
                found == *expected,
                "form {number} of {file}: {command}: {difference:?}"
            );
        }
    }
    folder.write(file, clean);
}

/// Every command that reads the file must refuse this content, with these words.
#[track_caller]
fn refused(folder: &Folder, file: &str, content: impl AsRef<[u8]>, words: &[&str]) {
    let clean = std::fs::read(folder.path(file)).unwrap();
    folder.write(file, content);
    readers(file).for_each(|command| folder.refuses(command, words));
    folder.write(file, clean);
}

fn bgzip(folder: &Folder, bytes: &[u8]) -> Vec<u8> {
    let mut output = Output::create(Some(&folder.path("packed.gz"))).unwrap();
    output.write_all(bytes).unwrap();
    output.finish().unwrap();
    std::fs::read(folder.path("packed.gz")).unwrap()
}

#[test]
fn line_endings_blank_lines_a_byte_order_mark_and_compression_change_nothing() {
    let folder = Folder::world();
    for file in FILES {
        let clean = std::fs::read(folder.path(file)).unwrap();
        let mut forms = vec![gzip(&clean), bgzip(&folder, &clean)];
        if file != "model" {
            forms.push(
                format!(
                    "\u{feff}{}",
                    folder.text(file).trim_end().replace('\n', "\r\n\r\n")
                )
                .into(),
            );
        }
        same(&folder, file, &Vec::from_iter(readers(file)), &forms);
    }
}

#[test]
fn case_width_uracil_iupac_letters_and_descriptions_change_nothing() {
    let folder = Folder::world();
    for file in ["genome", "windows"] {
        let respelled = folder
            .text(file)
            .lines()
            .fold(Vec::new(), |mut text, line| {
                if line.starts_with('>') {
                    text.extend(format!("{line} dna:chromosome REF\n").bytes());
                } else {
                    let bases = line.replace("NN", "RY").to_lowercase().replace('t', "u");
                    text.extend(
                        bases
                            .as_bytes()
                            .chunks(7)
                            .flat_map(|piece| [piece, b"\n"].concat()),
                    );
                }
                text
            });
        same(&folder, file, &Vec::from_iter(readers(file)), &[respelled]);
    }
}

#[test]
fn another_convention_of_names_is_matched_and_said_once() {
    let folder = Folder::world();
    for file in ["genes", "regions", "calls", "changes", "bases"] {
        let clean = folder.text(file);
        for command in readers(file) {
            folder.write(file, &clean);
            let [expected, _] = folder.result(command);
            folder.write(file, format!("\n{clean}").replace("\n1\t", "\nchr1\t"));
            let [found, notes] = folder.result(command);
            assert!(
                found.replace("\nchr1\t", "\n1\t") == expected,
                "{file}: {command}"
            );
            assert_eq!(
                notes.matches("under another name").count(),
                1,
                "{file}: {command}: {notes}"
            );
        }
        folder.write(file, &clean);
        refused(
            &folder,
            file,
            format!("\n{clean}").replace("\n1\t", "\nscaffold_9\t"),
            &["\"scaffold_9\"", "\"1\""],
        );
    }
}

/// A transcript's features of one type, with these attributes.
fn lines(
    transcript: &Transcript,
    kind: &str,
    parts: impl IntoIterator<Item = Interval>,
    attributes: &str,
) -> String {
    let line = |part: Interval| {
        format!(
            "1\t.\t{kind}\t{}\t{}\t.\t{}\t.\t{attributes}\n",
            part.start + 1,
            part.end,
            transcript.strand
        )
    };
    parts.into_iter().map(line).collect()
}

#[test]
fn every_dialect_of_annotation_gives_the_same_results() {
    let folder = Folder::world();
    let transcripts = folder.transcripts();
    let dialect = |write: &dyn Fn(&Transcript) -> String| {
        Vec::from(String::from_iter(transcripts.iter().map(write)))
    };
    let within = |t: &Transcript, stretch: Interval| {
        Vec::from_iter(t.exons.iter().filter_map(|exon| exon.intersection(stretch)))
    };
    let coding = |t: &Transcript| within(t, t.cds.unwrap_or_default());
    let gtf = |t: &Transcript| format!("gene_id \"{}\"; transcript_id \"{}\";", t.gene, t.id);

    let gencode = dialect(&|t| {
        lines(t, "exon", t.exons.clone(), &gtf(t)) + &lines(t, "CDS", coding(t), &gtf(t))
    });
    let without_exons = dialect(&|t| {
        let cds = t.cds.unwrap_or_default();
        let untranslated = [
            within(t, Interval::new(0, cds.start)),
            within(t, Interval::new(cds.end, u64::MAX)),
        ];
        lines(t, "UTR", untranslated.concat(), &gtf(t)) + &lines(t, "CDS", coding(t), &gtf(t))
    });
    // Children come before their parents.
    let ensembl = dialect(&|t| {
        let parent = format!("Parent={}", t.id);
        lines(t, "CDS", coding(t), &parent)
            + &lines(t, "exon", t.exons.iter().rev().copied(), &parent)
            + &lines(
                t,
                "mRNA",
                [t.span()],
                &format!("ID={}; Parent={}", t.id, t.gene),
            )
    });
    let with_tail = [&ensembl[..], b"##FASTA\n>1\nACGT\n"].concat();
    same(
        &folder,
        "genes",
        &Vec::from_iter(readers("genes")),
        &[gencode, without_exons, with_tail],
    );

    // These lose the CDS, which training uses, or the genes' names.
    let frameshifts = dialect(&|t| {
        let halves = t.exons.iter().flat_map(|exon| {
            [
                Interval::new(exon.start, exon.start + 5),
                Interval::new(exon.start + 6, exon.end),
            ]
        });
        match t.exons.len() {
            1 => lines(t, "exon", [t.span()], &gtf(t)),
            _ => lines(t, "exon", halves, &gtf(t)),
        }
    });
    let bed12 = dialect(&|t| {
        let Interval { start, end } = t.span();
        let sizes = String::from_iter(t.exons.iter().map(|exon| format!("{},", exon.len())));
        let starts = String::from_iter(
            t.exons
                .iter()
                .map(|exon| format!("{},", exon.start - start)),
        );
        format!(
            "1\t{start}\t{end}\t{}\t0\t{}\t{start}\t{start}\t0\t{}\t{sizes}\t{starts}\n",
            t.gene,
            t.strand,
            t.exons.len()
        )
    });
    let by_sites = readers("genes")
        .filter(|command| !command.starts_with("train") && !command.ends_with("--per-gene"));
    same(
        &folder,
        "genes",
        &Vec::from_iter(by_sites),
        &[frameshifts, bed12],
    );
}

#[test]
fn an_annotation_of_another_assembly_gives_its_share_of_gt_ag() {
    let folder = Folder::world();
    let shifted = folder.transcripts().into_iter().map(|t| {
        let exons = t
            .exons
            .iter()
            .map(|exon| Interval::new(exon.start + 7, exon.end + 7));
        lines(&t, "exon", exons, &format!("Parent={}", t.id))
    });
    refused(
        &folder,
        "genes",
        String::from_iter(shifted),
        &["genes: ", "% of", "GT-AG", "another assembly"],
    );
}

#[test]
fn tiny_contigs_change_nothing_on_the_others() {
    let folder = Folder::world();
    let tiny = format!(">a\n>b\nG\n>c\nGT\n>d\nAG{}GT\n", "N".repeat(196));
    let confined = readers("genome").filter(|command| {
        ["regions", "--site", "variants"]
            .iter()
            .any(|word| command.contains(word))
    });
    let confined =
        confined.filter(|command| !command.starts_with("train") && !command.starts_with("dataset"));
    let genome = tiny + &folder.text("genome");
    same(
        &folder,
        "genome",
        &Vec::from_iter(confined),
        &[genome.clone().into()],
    );

    folder.write("genome", genome);
    readers("genome").for_each(|command| _ = folder.result(command));
    let sites = folder.out("scan genome --min-prob 0");
    let places = sites
        .lines()
        .map(|line| Vec::from_iter(line.split('\t').take(3)).join(" "));
    assert!(
        places
            .take_while(|place| !place.starts_with('1'))
            .eq(["c 0 2", "d 0 2", "d 198 200"])
    );
    folder.write("bases", "b\t0\t1\nc\t0\t2\nd\t0\t200\n");
    assert_eq!(
        folder
            .out("variants --all-snvs bases -R genome")
            .matches("\tSNURP=")
            .count(),
        3 * 7
    );
}

#[test]
fn wrong_files_are_refused_by_name_and_cause() {
    let folder = Folder::world();
    for file in FILES {
        let (packed, named) = (
            gzip(&std::fs::read(folder.path(file)).unwrap()),
            format!("{file}:"),
        );
        refused(
            &folder,
            file,
            &packed[..packed.len() - 12],
            &[&named, "cut off"],
        );
        let causes = match file {
            "model" => ["empty", "not a model"],
            "shard" => ["not a shard"; 2],
            _ => ["empty", "FASTQ"],
        };
        refused(&folder, file, "", &[&named, causes[0]]);
        refused(
            &folder,
            file,
            "@read\nACGT\n+\nIIII\n",
            &[&named, causes[1]],
        );
    }
    for file in ["genome", "genes", "regions", "calls", "changes", "windows"] {
        let zeroed = folder.text(file) + "\0\0\0\0\n";
        refused(&folder, file, zeroed, &[&format!("{file}:"), "damaged"]);
    }
    for file in ["genome", "windows"] {
        refused(
            &folder,
            file,
            ">p\nMKVLEEQFPILLSW\n",
            &[&format!("{file}:2:"), "protein"],
        );
    }
    refused(
        &folder,
        "genome",
        folder.text("genome") + ">1\nACGT\n",
        &["genome:3:", "twice"],
    );
    refused(
        &folder,
        "model",
        &snurp::built_in()[0].bytes[..100_000],
        &["model:", "cut off"],
    );
}

#[test]
fn a_score_that_is_not_a_number_is_an_error() {
    let (folder, model) = (Folder::world(), snurp::Model::open("eukaryote").unwrap());
    let huge = model.weights().iter().map(|weight| weight * 1e20).collect();
    refused(
        &folder,
        "model",
        snurp::Model::with_weights(model.card, huge)
            .unwrap()
            .to_bytes()
            .unwrap(),
        &["not a number"],
    );
}
