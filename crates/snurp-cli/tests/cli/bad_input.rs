use crate::{EXCERPT, Folder};

#[test]
fn what_is_missing_or_does_not_suit_the_model_names_the_remedy() {
    let folder = Folder::new();
    folder.refuses("scan missing.fa", &["missing.fa"]);
    folder.refuses("scan genes.gff3.gz", &["genes.gff3.gz", "GFF"]);
    folder.refuses(
        "scan genome.fa.gz --model eukaryot",
        &["eukaryot:", "eukaryote"],
    );
    folder.refuses("scan genome.fa.gz --all-positions", &["window model"]);
    folder.refuses(
        &format!("train {EXCERPT} --arch dranetsplicer"),
        &["snurp dataset"],
    );
    folder.refuses("train --dataset nowhere", &["nowhere"]);
    if !cfg!(feature = "cuda") {
        folder.refuses("scan genome.fa.gz --device cuda", &["--features cuda"]);
    }
}
