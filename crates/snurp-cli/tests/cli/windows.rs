use crate::{EXCERPT, Folder};

#[test]
fn a_papers_data_set_is_built_trained_on_measured_and_classified() {
    let folder = Folder::new();
    folder.out(&format!(
        "dataset {EXCERPT} --protocol deep-splicer --flank 130 -o set"
    ));
    let [_, log] = folder.both("train --dataset set --epochs 2 -o model");
    assert!(
        log.contains("epoch 2: loss")
            && log.contains("validation accuracy")
            && log.contains("random by window, 80/10/10"),
        "{log}"
    );
    assert_eq!(
        folder.json("models model")["architecture"]["name"],
        "deep-splicer"
    );

    let measures = folder.json("evaluate --dataset set --model model");
    assert_eq!(measures["split"], "random by window, 80/10/10");
    let table = folder.out("classify set/test.fa --model model");
    let rows: Vec<Vec<_>> = table
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(rows[0], ["name", "donor", "acceptor", "other"]);
    let right = rows[1..]
        .iter()
        .filter(|row| row[0].ends_with(rows[0][(1..4).max_by_key(|&column| row[column]).unwrap()]));
    assert_eq!(
        measures["confusion"]["accuracy"],
        right.count() as f64 / (rows.len() - 1) as f64
    );

    folder.write("short.fa", ">a\nACGT\n");
    folder.refuses(
        "classify short.fa --model model",
        &["short.fa:1:", "4 bases", "261", "snurp scan"],
    );
    folder.refuses(
        "classify set/test.fa --model eukaryote",
        &["does not classify windows"],
    );
    folder.refuses("evaluate --dataset set", &["does not classify windows"]);
    folder.refuses("train --dataset set --arch snurpnet", &["--genome"]);
    folder.refuses(
        "train --dataset set --arch ensemblesplice",
        &["--kind donor"],
    );
}

#[test]
fn a_donor_and_an_acceptor_model_work_together() {
    let folder = Folder::new();
    folder.write("valid.bed", "Chr1_excerpt\t200000\t250000\n");
    folder.write("test.bed", "Chr1_excerpt\t250000\t280000\n");
    for kind in ["donor", "acceptor"] {
        let [_, log] = folder.both(&format!("dataset {EXCERPT} --protocol bilstm-gru --kind {kind} --valid valid.bed --test test.bed -o {kind}s"));
        assert!(log.contains("split by regions"), "{log}");
        folder.out(&format!(
            "train --dataset {kind}s --arch irnn --steps 60 -o {kind}"
        ));
    }
    let models = "--model donor --model acceptor --regions test.bed";
    let sites = folder.out(&format!("scan genome.fa.gz {models}"));
    assert!(sites.contains("\tdonor\t") && sites.contains("\tacceptor\t"));
    assert!(
        folder.json(&format!("evaluate {EXCERPT} {models}"))["introns"]["annotated"]["count"]
            .as_u64()
            > Some(0)
    );
    assert!(
        folder
            .out(&format!("exons genome.fa.gz {models}"))
            .contains("\texon\t")
    );
    assert!(
        folder
            .out(&format!("evaluate {EXCERPT} {models} --per-gene"))
            .contains("\tacceptor\t")
    );
    folder.refuses(
        "exons genome.fa.gz --model donor",
        &["no model scores acceptors"],
    );
    folder.refuses(
        "evaluate --dataset donors --model acceptor",
        &["donors: ", "acceptors at 40", "donors at 30"],
    );
    folder.refuses(
        "train --dataset donors --arch deep-splicer",
        &["too deep", "longer window"],
    );
}

#[test]
fn a_model_of_window_files_alone_says_that_its_threshold_is_not_fitted() {
    let folder = Folder::new();
    folder.out(&format!(
        "dataset {EXCERPT} --protocol bilstm-gru --kind donor -o set"
    ));
    let text = folder.text("set/train.fa");
    for class in ["donor", "other"] {
        let windows = text
            .split('>')
            .filter_map(|record| record.split_once(&format!("|{class}\n")))
            .map(|record| record.1);
        folder.write(class, windows.collect::<String>());
    }
    folder.out("dataset --windows donor=donor --windows other=other --split 90/0/10 -o files");
    folder.refuses("train --dataset files", &["give --arch"]);
    assert!(
        folder.both("train --dataset files --arch irnn --steps 2 -o model")[1]
            .contains("no genomic sequence")
    );
    folder.write("gene.fa", ">g\nCCAGGTAAGTCC\n");
    assert!(folder.both("scan gene.fa --model model")[1].contains("not fitted"));
    folder.refuses(
        "evaluate --dataset files --model model --part valid",
        &["no valid windows"],
    );
    folder.refuses("dataset --windows donor=donor", &["other"]);
}
