//! Every `snurp` command of the README and the manual, on stand-ins for the files that it names.

use crate::{Folder, root};

/// What makes a command quick, and possible without a GPU.
const SHORTCUTS: [(&str, &str); 5] = [
    ("examples/data/arabidopsis", "genome"),
    (" --minutes 5", ""),
    (" --top 100", ""),
    (" --device cuda", ""),
    ("~/.local/share/", ""),
];

fn stand_ins() -> Folder {
    let folder = Folder::world();
    let seed = |name: &str| std::fs::read(root().join("fuzz/seeds").join(name)).unwrap();
    let text = |name: &str| folder.text(name).into_bytes();
    std::fs::create_dir_all(folder.path("DIR/models")).unwrap();
    std::fs::create_dir_all(folder.path("DIR/annotations")).unwrap();
    let windows = folder.text("genome")[1000..1401].to_owned();
    for (names, content) in [
        ("genome.fa genome.fa.gz new.fa other.fa.gz", text("genome")),
        (
            "genes.gff3 genes.gtf some-genes.gff3 genes.bed.gz DIR/annotations/grch38.txt",
            text("genes"),
        ),
        ("test.bed genes.bed", text("regions")),
        ("exons.bed", text("bases")),
        ("calls.vcf.gz in.vcf", text("changes")),
        ("true.fa", text("windows")),
        ("false.fa", text("others")),
        ("more.fa", folder.text("windows").replace('A', "C").into()),
        ("windows.fa", format!("{windows}A").into()),
        ("401-bases.fa", windows.into()),
        ("mane_10000nt_rs10.pt", seed("pytorch/zip.pt")),
        ("deep_splicer_weights.h5", seed("keras/deep-splicer.h5")),
        ("spliceai1.h5 spliceai2.h5", seed("keras/spliceai.h5")),
    ] {
        names
            .split(' ')
            .for_each(|name| folder.write(name, &content));
    }
    std::fs::create_dir_all(folder.path("examples/models")).unwrap();
    for entry in std::fs::read_dir(root().join("examples/models"))
        .unwrap()
        .map(Result::unwrap)
    {
        std::fs::copy(
            entry.path(),
            folder.path("examples/models").join(entry.file_name()),
        )
        .unwrap();
    }
    (1..=5).for_each(|number| {
        folder.write(
            &format!("DIR/models/spliceai{number}.h5"),
            seed("keras/spliceai.h5"),
        )
    });
    for shard in 1..=8 {
        folder.out(&format!(
            "scan genome.fa --format spsc --shard {shard}/8 -o part{shard}.shard"
        ));
    }
    folder.out("dataset -g genome -a genes --protocol dranetsplicer --kind donor -o donors");
    folder.out("train --dataset donors --arch irnn --steps 1 -o donors.safetensors");
    folder
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut pages = Vec::from_iter(
        std::fs::read_dir(root().join("docs"))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages.sort();
    let (folder, mut count) = (stand_ins(), 0);
    for page in pages.into_iter().chain([root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .flat_map(|rest| rest.split("```").next().unwrap().lines());
        for line in blocks.filter_map(|line| line.strip_prefix("snurp ")) {
            let line = line.split(" #").next().unwrap().split(" >").next().unwrap();
            let mut line = SHORTCUTS
                .iter()
                .fold(line.to_owned(), |line, (slow, quick)| {
                    line.replace(slow, quick)
                });
            if line.starts_with("train") {
                line += " --steps 1";
            } else if line.starts_with("explain") && !line.contains("--site") {
                line += " --top 1 --flank 3";
            }
            let shards = String::from_iter((1..=8).map(|shard| format!(" part{shard}.shard")));
            folder.out(&line.replace(" part*.shard", &shards));
            count += 1;
        }
    }
    assert!(count > 30, "{count}");
}
