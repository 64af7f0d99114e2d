use crate::{Lab, assert_has};

const PAGE: &str = r#"
[[cell]]
name = "short"
architecture = "irnn"
budget = "short"
dataset = "plant"

[[claim]]
text = "Better than never"
holds_if = ["irnn-plant: own.accuracy > 0%"]
cause = "unseen"

[[claim]]
text = "Perfect"
holds_if = ["irnn-plant: own.accuracy >= 100%"]
cause = "too few steps"
evidence = ["irnn-plant: model.steps > short: model.steps"]

[[table]]
title = "Accuracy"
heading = "Species"
value = "irnn-{species}: {measure}"
columns = [
  { title = "Own", with.measure = "own.accuracy" },
  { title = "Absent", with.measure = "absent.accuracy" },
  { title = "Steps", with.measure = "model.steps", format = "count" },
]
rows = [
  { title = "{species}", with.species = ["plant", "absent"], paper = ["96.1 - -", "- - 7"] },
  { title = "Theirs", quoted = true, paper = ["90.0 - -"] },
]

[[figure]]
title = "Mistakes"
kind = "confusion"
cells = "irnn-plant"
"#;

const WRITE: &str = "results --profile tiny -o page.md";

#[test]
fn the_page_follows_the_records() {
    let (lab, check) = (Lab::new(PAGE), format!("{WRITE} --check"));
    lab.run(WRITE);
    for line in [
        "| plant | not run (96.1) | not run | not run | 20 steps |",
        "| Perfect | not run |",
        "Mistakes: not run.",
    ] {
        assert_has(&lab.read("page.md"), line);
    }

    lab.run("experiment trial --profile tiny");
    assert_has(&lab.fail(&check), "page.md is out of date");
    lab.run(WRITE);
    lab.run(&check);
    let accuracy = 100.0
        * lab.record("irnn-plant")["measures"]["own.accuracy"]
            .as_f64()
            .unwrap();
    for line in [
        &format!("| plant | {accuracy:.2} (96.1) | no data | 20 | 20 steps; plant |"),
        "| absent | no data | no data | no data (7) |",
        "| Theirs | (90.0) |  |  | quoted |",
        &format!("| Better than never | holds: {accuracy:.2} against 0.00 |"),
        &format!(
            "**does not hold**: {accuracy:.2} against 100.00. Likeliest cause: too few steps (its test bears that out"
        ),
        "![Mistakes](page/mistakes.svg)",
        "Of 3 cells, 2 have run, 0 have not, and 1 have no data.",
    ] {
        assert_has(&lab.read("page.md"), line);
    }
    lab.write("page/mistakes.svg", "");
    assert_has(&lab.fail(&check), "mistakes.svg is out of date");

    for (from, to, message) in [
        (
            "\"own.accuracy\"",
            "\"own.acuracy\"",
            "has no measure `own.acuracy`",
        ),
        (
            "> 0%",
            "> short: own.accuracy",
            "compares cells of different budgets",
        ),
        ("96.1 - -", "96.1 -", "are not 3 figures"),
    ] {
        lab.edit("trial.toml", from, to);
        assert_has(&lab.fail(WRITE), message);
        lab.edit("trial.toml", to, from);
    }

    lab.edit("profiles.toml", "steps = 20", "steps = 21");
    lab.run(WRITE);
    assert_has(&lab.read("page.md"), "| plant | not run (96.1) |");
}
