use crate::{EXCERPT, Folder, browser};

impl Folder {
    /// A report's text, once a browser has found nothing wrong with it.
    #[track_caller]
    fn page(&self, name: &str) -> String {
        browser::check(&self.path(name));
        let page = self.text(name);
        assert!(!page.contains("NaN"));
        page
    }
}

fn rows(table: &str) -> Vec<Vec<&str>> {
    table
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect()
}

#[test]
fn the_best_calls_are_explained_and_a_name_with_markup_stays_text() {
    let folder = Folder::new();
    let bases: String = folder
        .text("genome.fa.gz")
        .lines()
        .skip(1)
        .take(300)
        .collect();
    folder.write("odd.fa", format!("><b>x&y</b>\n{bases}\n"));
    let table = folder.out("explain odd.fa --top 4 --flank 50 --report why.html --figures figures");
    let rows = rows(&table);
    assert_eq!((rows.len(), rows[49][3], rows[50][3]), (400, "-1", "1"));
    let page = folder.page("why.html");
    assert!(page.contains("&lt;b&gt;x&amp;y&lt;/b&gt;") && !page.contains("<b>x"));
    assert!(std::fs::read_dir(folder.path("figures")).unwrap().count() >= 5);

    // A site's name names it to --site.
    let alone = folder.out(&format!("explain odd.fa --flank 50 --site {}", rows[0][0]));
    assert!(self::rows(&alone) == rows[..100]);
    folder.refuses(
        "explain odd.fa --method deepshap",
        &["tokens differ", "--method mutagenesis"],
    );
    folder.refuses("explain odd.fa --method gradcam", &["--method mutagenesis"]);
    folder.refuses(
        "explain odd.fa --site chr9:5:+:donor",
        &["chr9", "<b>x&y</b>"],
    );
    folder.refuses(
        "explain odd.fa --site <b>x&y</b>:99999999:+:donor",
        &["no GT or GC"],
    );
}

#[test]
fn a_window_model_is_trained_measured_and_explained_with_a_report_for_each() {
    let folder = Folder::new();
    folder.out(&format!("dataset {EXCERPT} --protocol deep-splicer -o set"));
    folder.out("train --dataset set --epochs 3 -o model --report train.html");
    assert!(folder.page("train.html").contains("validation accuracy"));
    folder.out("evaluate --dataset set --model model --report measures.html");
    assert!(folder.page("measures.html").contains("random by window"));

    folder.out("explain --dataset set --model model --top 30 -o scores.npz --report why.html");
    let page = folder.page("why.html");
    assert!(
        ["a. ", "b. ", "c. ", "d. ", "e. "]
            .iter()
            .all(|panel| page.contains(&format!(">{panel}")))
    );
    for name in ["scores.npz", "scores.sequences.npz"] {
        let archive =
            String::from_utf8_lossy(&std::fs::read(folder.path(name)).unwrap()).into_owned();
        assert!(archive.contains("arr_0.npy") && archive.contains(", 4, 401)"));
    }
    folder.refuses(
        "explain --dataset set --model model --layer last",
        &["\"last\"", "block4.second.conv"],
    );
    folder.write("short.txt", "ACGT\n");
    folder.refuses(
        "explain --dataset set --model model --references short.txt",
        &["short.txt:1:", "401"],
    );

    folder.write("unknown.fa", format!(">n\n{}\n", "N".repeat(600)));
    folder.out("explain unknown.fa --model model --site n:300:+:donor --report unknown.html");
    assert!(folder.page("unknown.html").contains("Every base is N"));
    assert_eq!(
        folder
            .out("explain unknown.fa --report none.html")
            .lines()
            .count(),
        1
    );
    assert!(folder.page("none.html").contains("no calls"));
}

#[test]
fn a_genomes_report_shows_a_gene() {
    let folder = Folder::new();
    folder.out(&format!("evaluate {EXCERPT} --report measures.html"));
    assert!(folder.page("measures.html").contains("One gene: "));
}
