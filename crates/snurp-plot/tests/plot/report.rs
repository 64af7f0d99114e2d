use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use snurp_plot::{Report, training_curves};

use crate::browser::{self, Browser};
use crate::drawing::Drawing;
use crate::gallery;

const MARKUP: &str = "<b>x&y</b>";

/// Writes a page where it can be looked at after the test.
fn write(name: &str, html: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("plot-{name}.html"));
    fs::write(&path, html).unwrap();
    path
}

#[test]
fn names_stay_text() {
    let report = gallery::report([MARKUP, "\"'\0\u{1b}\u{ffff}]]>"]);
    for (slug, svg) in report.figures() {
        assert!(svg.contains("&lt;b&gt;x&amp;y"), "{slug}");
        let ids = Drawing(svg).select(|node| node.attribute("id").map(String::from));
        assert!(ids.is_empty(), "{slug}");
    }
    let html = report.html();
    assert!(!html.contains("<b>x") && !html.contains("NaN") && !html.contains("inf"));
    let page = Drawing(html.replace("<!DOCTYPE html>", ""));
    let text = |name| {
        page.select(|node| {
            node.text()
                .filter(|_| node.has_tag_name(name))
                .map(String::from)
        })
    };
    assert_eq!(text("h1"), [MARKUP]);
    assert_eq!(text("h2"), ["\"'\u{fffd}\u{fffd}\u{fffd}]]>"]);
    assert_eq!(text("td")[0], MARKUP);
}

#[test]
fn slugs_are_safe_and_distinct() {
    let figure = training_curves("Step", "Loss", [("a", [(1.0, 1.0)])]);
    let mut report = Report::new("Title");
    for title in ["../A b", "a/B", "a b 2", "基因", &"x".repeat(300)] {
        report.figure(figure.clone().with_title(title));
    }
    let slugs: Vec<_> = report.figures().map(|(slug, _)| slug).collect();
    assert_eq!(
        slugs,
        ["a-b", "a-b-2", "a-b-2-2", "figure", &"x".repeat(60)]
    );
}

#[test]
fn tables_align_numbers_and_close_empty_cells() {
    let html = Report::new("")
        .table(["Kind", "Sites"], [["donor", "1,204"], ["", "n/a"]])
        .html();
    for cell in [
        "<td>donor</td>",
        "<td></td>",
        r#"<td class="number">n/a</td>"#,
    ] {
        assert!(html.contains(cell), "{cell} is not in {html}");
    }
}

#[test]
fn a_browser_shows_every_figure_offline_and_saves_it() {
    let report = gallery::report(["Arabidopsis", "rice"]);
    let Some(mut browser) = browser::check(&write("plain", &report.html())) else {
        return;
    };
    let shown = "[...document.querySelectorAll('svg')].filter(svg => svg.checkVisibility()).length";
    assert_eq!(browser.evaluate(shown), 11);

    let downloads = browser.folder.path().join("downloads");
    let allow = json!({"behavior": "allow", "downloadPath": downloads});
    browser.call("Page.setDownloadBehavior", allow);
    let (slug, svg) = report.figures().last().unwrap();
    browser.evaluate("[...document.links].pop().click()");
    browser.wait_for(|event| event["params"]["state"] == "completed");
    assert_eq!(
        fs::read_to_string(downloads.join(format!("{slug}.svg"))).unwrap(),
        svg
    );

    let long = format!("{MARKUP} 100%23 \u{1} {}", "a rather long name ".repeat(5));
    let awkward = gallery::report([&long, &"WM_scaffold".repeat(9)]);
    assert_eq!(browser.faults(&write("awkward", &awkward.html())), [""; 0]);
    let heading = browser.evaluate("document.querySelector('h1').textContent");
    assert_eq!(heading, long.replace('\u{1}', "\u{fffd}"));
}

#[test]
fn the_browser_check_notices_faults() {
    let Some(mut browser) = Browser::start() else {
        return;
    };
    let page = r#"<img src="absent.png"><script>console.error("oops")</script>
        <svg width="40" viewBox="0 0 40 150"><text y="20">overflowing</text><text y="22">it</text></svg>"#;
    let faults = browser.faults(&write("faulty", page)).join("\n");
    for fault in [
        "request: file:",
        "oops",
        "no inline icon",
        "cut off: overflowing",
        "it covers",
    ] {
        assert!(faults.contains(fault), "{fault} is not in {faults}");
    }
}
