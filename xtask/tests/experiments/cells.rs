use std::fs;

use snurp::Model;

use crate::{Lab, assert_has};

const RUN: &str = "experiment trial --profile tiny --threads 1";

#[test]
fn a_cell_repeats_and_runs_only_once() {
    let [first, second] = [Lab::new(""), Lab::new("")];
    assert_eq!(
        first.run(&format!("{RUN} --list")).out,
        "irnn-plant\t1\t20 steps\tto run\nirnn-absent\t1\t20 steps\tno data\n"
    );
    for lab in [&first, &second] {
        assert_has(&lab.run(RUN).err, "1 no data, 1 run now");
    }
    let record = first.record("irnn-plant");
    assert_eq!(record, second.record("irnn-plant"));
    assert_eq!(record["trained_on"][0]["threads"], 1);
    assert_eq!(record["origins"]["absent"], serde_json::json!([]));
    assert!(record["measures"]["own.accuracy"].as_f64().unwrap() > 0.3);
    assert_has(&first.run(RUN).err, "1 done, 1 no data");

    let kept = Model::open(first.path("work/models/tiny/irnn-plant.1.safetensors")).unwrap();
    assert_eq!(kept.card.provenance.steps, 20);
}

#[test]
fn a_change_runs_the_cell_again_and_trains_only_if_it_must() {
    let lab = Lab::new("");
    lab.run(RUN);
    for (file, from, to, trains) in [
        ("plant/test.bed", "280000", "281000", false),
        ("trial.toml", "tests = [\"absent\"]", "", false),
        ("plant/train.bed", "240000", "230000", true),
        (
            "trial.toml",
            "scans =",
            "training.rate = 0.002\nscans =",
            true,
        ),
    ] {
        let before = lab.record("irnn-plant");
        lab.edit(file, from, to);
        let said = lab.run(RUN).err;
        assert_has(&said, "1 run now");
        let model = |record: &serde_json::Value| record["measures"]["model.sha256"].clone();
        assert_eq!(
            model(&lab.record("irnn-plant")) != model(&before),
            trains,
            "{to}"
        );
        assert_eq!(said.contains("epoch"), trains, "{to}");
    }
}

#[test]
fn a_failed_evaluation_stops_no_other_cell_and_keeps_its_training() {
    let lab = Lab::new(
        "genes.plant = 1000\n[[cell]]\nname = 'default'\nbuilt_in = 'eukaryote'\nscans = ['common']",
    );
    let said = lab.fail(RUN);
    assert_has(&said, "irnn-plant failed: in the evaluation genes-plant");
    assert_has(&said, "1 failed, 1 no data, 1 run now");
    assert!(
        lab.record("default")["measures"]["scan-common.top-k"]
            .as_f64()
            .unwrap()
            > 0.8
    );

    lab.edit("trial.toml", "1000", "1");
    assert!(!lab.run(RUN).err.contains("epoch"));
    assert!(
        lab.record("irnn-plant")["measures"]["genes-plant.1.donor.sites"]
            .as_u64()
            .unwrap()
            > 2
    );
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    for (from, to, message) in [
        ("scans =", "scnas =", "trial.toml:15: unknown field `scnas`"),
        ("scans =", "training.rte = 1\nscans =", "trial.toml:15: "),
        ("scans =", "settings.unts = 1\nscans =", "trial.toml:15: "),
        (
            "scans =",
            "training.length.minutes = 1\nscans =",
            "trial.toml:15: `minutes`",
        ),
        (
            "[\"common\"]",
            "[\"comon\"]",
            "trial.toml:15: there is no scan `comon`",
        ),
        (
            "genome =",
            "flank = '3'\ngenome =",
            "trial.toml:7: the protocol bilstm-gru has no `flank`",
        ),
        (
            "irnn-{species}",
            "irnn",
            "trial.toml:9: the name \"irnn\" is given twice",
        ),
        ("irnn-{species}", "../{species}", "must be of letters"),
    ] {
        let lab = Lab::new("");
        lab.edit("trial.toml", from, to);
        assert_has(&lab.fail(RUN), message);
    }
    assert_has(
        &Lab::new("").fail(&format!("{RUN} --only gru-*")),
        "no cell of trial matches",
    );
}

#[test]
fn only_and_shards_pick_among_the_cells() {
    let lab = Lab::new("");
    for pick in ["--only *-absent", "--shard 2/2"] {
        assert_eq!(
            lab.run(&format!("{RUN} --list {pick}")).out,
            "irnn-absent\t1\t20 steps\tno data\n"
        );
    }
}

#[test]
fn outside_predictions_become_a_record() {
    let lab = Lab::new(
        "[[cell]]\nname = 'oracle'\npredictions = 'oracle.tsv'\ndataset = 'plant'\n\
         [[cell]]\nname = 'caller'\npredictions = 'calls.bed'\nscans = ['common']",
    );
    let listed = lab.run(&format!("{RUN} --only oracle --datasets")).out;
    let windows = lab.read(&format!(
        "{}/test.fa",
        listed.trim().rsplit('\t').next().unwrap()
    ));
    let names: Vec<_> = windows
        .lines()
        .filter_map(|line| line.strip_prefix('>'))
        .collect();
    // Right about donors, and takes all the rest, which is half acceptors, for others.
    let rows = names.iter().map(|name| {
        format!(
            "{name}\t{}\r\n",
            if name.ends_with("|donor") {
                "0\t1\t0"
            } else {
                "1\t0\t0"
            }
        )
    });
    lab.write(
        "oracle.tsv",
        &format!(
            "name\tother\tdonor\tacceptor\r\n{}",
            rows.collect::<String>()
        ),
    );

    let genome =
        snurp::seqio::AnnotatedGenome::read(&crate::excerpt("fa.gz"), &crate::excerpt("gff3.gz"))
            .unwrap();
    let calls = genome.sites_on(0).iter().map(|site| {
        format!(
            "Chr1_excerpt\t{}\t{}\t{}\t900\t{}\t0.9\n",
            site.edge().start,
            site.edge().end,
            site.kind,
            site.strand
        )
    });
    lab.write("calls.bed", &calls.collect::<String>());
    lab.run(&format!("{RUN} --only {{oracle,caller}}"));
    assert_eq!(lab.record("oracle")["measures"]["own.accuracy"], 0.6666667);
    assert_eq!(lab.record("caller")["measures"]["scan-common.top-k"], 1.0);

    let good = lab.read("oracle.tsv");
    for (bad, message) in [
        (good.replacen("1\t0", "2\t0", 1), "is not a probability"),
        (
            good.replacen(names[1], names[0], 1),
            "oracle.tsv:3: the window here is",
        ),
        (
            good.replacen("\tdonor", "\tsite", 1),
            "oracle.tsv:1: the header has no column donor",
        ),
        (format!("{good}more\t1\t0\t0"), "predictions for"),
    ] {
        lab.write("oracle.tsv", &bad);
        assert_has(&lab.fail(&format!("{RUN} --only oracle")), message);
    }
}

/// The process is stopped for as long as there is between checkpoints, which costs no work.
#[cfg(unix)]
#[test]
fn a_killed_cell_goes_on_from_its_checkpoint_to_the_same_record() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::thread::sleep;
    use std::time::Duration;

    let [whole, killed] = [(); 2].map(|()| Lab::new("budget = 'long'"));
    let mut child = killed.command(RUN).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("epoch 1:")));
    let signal = |name: &str| {
        let line = format!("kill -{name} {}", child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &line])
                .status()
                .unwrap()
                .success()
        );
    };
    signal("STOP");
    let pause = std::thread::spawn(|| sleep(Duration::from_secs(31)));
    let beside = killed.command(RUN).output();
    let reference = whole.command(RUN).output();
    pause.join().unwrap();
    signal("CONT");
    let has_checkpoint = || {
        let mut files = fs::read_dir(killed.path("work/trained")).unwrap();
        files.any(|file| {
            file.unwrap()
                .path()
                .extension()
                .is_some_and(|ending| ending == "checkpoint")
        })
    };
    while !has_checkpoint() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    assert_has(
        &String::from_utf8_lossy(&beside.unwrap().stderr),
        "1 left to another process",
    );
    assert!(reference.unwrap().status.success());
    assert_has(&killed.run(RUN).err, "resuming after step");
    assert_eq!(killed.record("irnn-plant"), whole.record("irnn-plant"));
    assert!(!has_checkpoint());
}
