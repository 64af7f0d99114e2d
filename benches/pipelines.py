"""What snurp's output is worth to minimap2 and AUGUSTUS, and whether pyBigWig reads its tracks.

The programs `snurp`, `minimap2` (2.30 or later) and `augustus` must be on the path.
"""

from __future__ import annotations

import argparse
import gzip
import itertools
import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

Span = tuple[int, int]


@dataclass
class Gene:
    strand: str
    exons: list[Span]
    coding: Span

    def introns(self) -> set[Span]:
        return {(left[1], right[0]) for left, right in itertools.pairwise(self.exons)}

    def coding_exons(self) -> set[Span]:
        parts = [(max(start, self.coding[0]), min(end, self.coding[1])) for start, end in self.exons]
        return {(start, end) for start, end in parts if start < end}


def run(folder: Path, *words: str) -> str:
    return subprocess.run(words, cwd=folder, check=True, text=True, capture_output=True).stdout


def cut(data: Path, part: str, most: int) -> tuple[str, list[Gene]]:
    """The opening bases of a part's first region, and the genes that lie wholly in them."""
    contig, first, last = (data / f"{part}.bed").read_text().split()[:3]
    start, end = int(first), min(int(last), int(first) + most)
    with gzip.open(data / "genome.fa.gz", "rt") as file:
        record = next(text for text in file.read().split(">")[1:] if text.split(maxsplit=1)[0] == contig)
    genes = []
    with gzip.open(data / "genes.bed.gz", "rt") as file:
        for row in map(str.split, file):
            if row[0] == contig and start <= int(row[1]) and int(row[2]) <= end:
                sizes, offsets = ([int(item) for item in column.split(",") if item] for column in row[10:12])
                starts = [int(row[1]) - start + offset for offset in offsets]
                exons = [(place, place + size) for place, size in zip(starts, sizes, strict=True)]
                genes.append(Gene(row[5], exons, (int(row[6]) - start, int(row[7]) - start)))
    return "".join(record.splitlines()[1:])[start:end].upper(), genes


def minimap2(folder: Path, bases: str, genes: list[Gene]) -> None:
    """Five reads of each spliced gene, in which substitutions, insertions and deletions are equally common."""
    reads, dice = [gene for gene in genes if gene.introns()] * 5, random.Random(0)
    run(folder, "snurp", "scan", "genome.fa", "-o", "sites.spsc")

    def misread(base: str) -> str:
        return dice.choice([dice.choice("ACGT".replace(base, "")), base + dice.choice("ACGT"), ""])

    for rate in (0.05, 0.1, 0.15):
        with (folder / "reads.fa").open("w") as file:
            for number, gene in enumerate(reads):
                spliced = "".join(bases[start:end] for start, end in gene.exons)
                noisy = "".join(misread(base) if dice.random() < rate else base for base in spliced)
                print(f">{number}\n{noisy}", file=file)
        for flags in ([], ["--spsc=sites.spsc"]):
            right = wrong = 0
            sam = run(folder, "minimap2", "-ax", "splice", "--secondary=no", *flags, "genome.fa", "reads.fa")
            for row in (line.split("\t") for line in sam.splitlines() if not line.startswith("@")):
                place, found = int(row[3]) - 1, set()
                for length, operation in re.findall(r"(\d+)([MDN])", row[5]):
                    found |= {(place, place + int(length))} if operation == "N" else set()
                    place += int(length)
                right += len(found & reads[int(row[0])].introns())
                wrong += len(found - reads[int(row[0])].introns())
            total = sum(len(gene.introns()) for gene in reads)
            print(f"minimap2 {flags}, {rate:.0%} errors: {right} of {total} junctions right, {wrong} wrong")


def augustus(folder: Path, species: str, genes: list[Gene]) -> None:
    """Coding exons that have the annotated strand and both ends."""
    run(folder, "snurp", "scan", "genome.fa", "-o", "sites.hints")
    true = {(gene.strand, *exon) for gene in genes for exon in gene.coding_exons()}
    for flags in ([], ["--hintsfile=sites.hints", "--extrinsicCfgFile=./sites.hints.cfg"]):
        settings = [f"--species={species}", "--softmasking=0", "--stopCodonExcludedFromCDS=false", "--sample=0"]
        rows = [line.split("\t") for line in run(folder, "augustus", *settings, *flags, "genome.fa").splitlines()]
        found = {(row[6], int(row[3]) - 1, int(row[4])) for row in rows if row[2:3] == ["CDS"]}
        right = len(found & true)
        print(f"AUGUSTUS {flags}: recall {right / len(true):.3f}, precision {right / len(found):.3f}, of {len(true)}")


def bigwig(folder: Path) -> None:
    """Each track must hold its bedGraph's values, and keep the highest when zoomed out."""
    import pyBigWig

    for ending in ("bw", "bg"):
        run(folder, "snurp", "scan", "genome.fa", "-o", f"sites.{ending}")
    for path in sorted(folder.glob("sites.*.bw")):
        rows = [line.split() for line in path.with_suffix(".bg").read_text().splitlines()[1:]]
        track = pyBigWig.open(str(path))
        assert [[str(start), str(end), f"{value:.6f}"] for start, end, value in track.intervals("region")] == [
            row[1:] for row in rows
        ]
        assert abs(track.stats("region", type="max")[0] - max(float(row[3]) for row in rows)) < 1e-6
        print(f"pyBigWig reads the {len(rows)} values of {path.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["minimap2", "augustus", "bigwig"])
    parser.add_argument("data", type=Path, help="a folder with genome.fa.gz, genes.bed.gz and the regions")
    parser.add_argument("--part", default="test")
    parser.add_argument("--bases", type=int, default=1_000_000)
    parser.add_argument("--species", default="arabidopsis", help="for AUGUSTUS")
    options = parser.parse_args()
    bases, genes = cut(options.data, options.part, options.bases)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "genome.fa").write_text(f">region\n{bases}\n")
        if options.tool == "minimap2":
            minimap2(folder, bases, genes)
        elif options.tool == "augustus":
            augustus(folder, options.species, genes)
        else:
            bigwig(folder)


if __name__ == "__main__":
    main()
