use std::time::SystemTime;

use snurp::train::RecipeFile;

use crate::{Lab, assert_has};

const RUN: &str = "search trial --profile tiny";

#[test]
fn a_stagewise_search_builds_on_its_best_and_repeats_no_training() {
    let lab = Lab::new(
        r#"
[search]
architecture = "irnn"
dataset = "plant"
budget = "full"
stages = [
  [{ set = ["training.rate"], values = [1e-9, 0.01] }],
  [{ set = ["architecture.units"], values = [8, 16] }, { set = ["training.batch"], values = [16] }],
]"#,
    );
    let first = lab.run(RUN);
    assert_has(&first.err, "4 scored, 0 skipped");
    assert!(
        first
            .out
            .lines()
            .skip(1)
            .all(|line| line.contains("\"rate\":0.01")),
        "{}",
        first.out
    );
    let best = RecipeFile::read(&lab.path("work/search/trial.tiny.plant/best.toml")).unwrap();
    let recipe = best.run(best.architecture.clone().unwrap()).unwrap().recipe;
    assert_eq!((recipe.rate, recipe.batch), (0.01, 16));

    let journal = "work/search/trial.tiny.plant/journal.json";
    let written = || -> SystemTime { lab.path(journal).metadata().unwrap().modified().unwrap() };
    let before = written();
    assert_eq!(lab.run(RUN).out, first.out);
    assert_eq!(written(), before);

    // As if it had been killed in its sixth training of eight.
    let mut entries: Vec<serde_json::Value> = serde_json::from_str(&lab.read(journal)).unwrap();
    assert_eq!(entries.len(), 8);
    entries.truncate(6);
    entries[5]["outcome"].take();
    lab.write(journal, &serde_json::to_string(&entries).unwrap());
    assert_eq!(lab.run(RUN).out, first.out);

    lab.edit("trial.toml", "architecture.units", "architecture.unts");
    assert_has(
        &lab.fail(RUN),
        "trial.toml:23: `architecture.unts`: there is no such setting",
    );
}

#[test]
fn a_random_search_skips_and_counts_what_is_too_deep() {
    let lab = Lab::new(
        r#"
[[dataset]]
name = "wide"
protocol = "deep-splicer"
genome = "plant"
max_windows = 200

[search]
architecture = "deep-splicer"
dataset = "wide"
budget = "short"
points = 6
choices = [
  { set = ["architecture.blocks"], values = [[[4, 3], [4, 3]], [[4, 3], [4, 3], [4, 3], [4, 3], [4, 3]]] },
  { set = ["architecture.blocks.*.width"], values = [3, 5] },
]"#,
    );
    let said = lab.run(RUN);
    for line in said.out.lines() {
        assert_eq!(
            line.starts_with("skipped"),
            line.matches("filters").count() == 5,
            "{line}"
        );
    }
    let skipped = said.out.matches("skipped").count();
    assert!((1..6).contains(&skipped));
    assert_has(
        &said.err,
        &format!("{} scored, {skipped} skipped", 6 - skipped),
    );
    assert!(
        said.out
            .lines()
            .any(|line| line.contains("\"width\":3") && line.contains("\"width\":5"))
    );
}
