# Each genome's name and FASTA file. With a .fai beside it, a shard reads only its own part.
genomes:
  excerpt: examples/data/arabidopsis.fa.gz

# These are the defaults.
output: results
format: bed
model: eukaryote
shards: 8
threads: 4
# More flags for `snurp scan`, such as [--min-prob, 0.1].
flags: []
snurp: snurp
