//! Inputs of any size, made of copies of the bundled excerpt in which one base in a hundred differs.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use snurp::Strand;
use snurp::seqio::shard::{Job, ShardWriter};
use snurp::seqio::{AnnotatedGenome, Format, Output, base, read_calls};

pub struct Inputs<'a> {
    folder: &'a Path,
    excerpt: AnnotatedGenome,
    letters: Vec<u8>,
}

impl<'a> Inputs<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let excerpt = crate::excerpt()?;
        let mut codes = vec![0; excerpt.genome().bases() as usize];
        excerpt.genome().contigs()[0]
            .sequence
            .read(Strand::Forward, 0, &mut codes);
        Ok(Self {
            folder,
            excerpt,
            letters: codes.into_iter().map(base::to_ascii).collect(),
        })
    }

    /// The bases in one copy.
    pub fn copy_length(&self) -> usize {
        self.letters.len()
    }

    fn create(&self, name: &str) -> Result<BufWriter<File>> {
        Ok(BufWriter::new(File::create(self.folder.join(name))?))
    }

    /// The copies' bases, one copy after another.
    fn bases(&self) -> impl Iterator<Item = u8> {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let copy = move || {
            let mut copy = self.letters.clone();
            for _ in 0..copy.len() / 75 {
                copy[random.random_range(0..self.letters.len())] =
                    b"ACGT"[random.random_range(0..4)];
            }
            copy
        };
        std::iter::repeat_with(copy).flatten()
    }

    /// FASTA with contigs or windows of these lengths, named by number.
    pub fn fasta(&self, name: &str, lengths: impl IntoIterator<Item = usize>) -> Result<()> {
        let (mut file, mut bases, mut line) = (self.create(name)?, self.bases(), Vec::new());
        for (number, length) in lengths.into_iter().enumerate() {
            writeln!(file, ">{number}")?;
            for start in (0..length).step_by(80) {
                line.clear();
                line.extend(bases.by_ref().take(80.min(length - start)));
                line.push(b'\n');
                file.write_all(&line)?;
            }
        }
        Ok(file.flush()?)
    }

    /// The genes of contigs that each hold so many copies, as `genes.gtf`.
    pub fn genes(&self, contigs: usize, copies: usize) -> Result<()> {
        let mut file = self.create("genes.gtf")?;
        for copy in 0..contigs * copies {
            let (contig, shift) = (copy / copies, (copy % copies * self.copy_length()) as u64);
            for transcript in self.excerpt.transcripts_on(0) {
                let names = format!(
                    "gene_id \"{}.{copy}\"; transcript_id \"{}.{copy}\";",
                    transcript.gene, transcript.id
                );
                for exon in &transcript.exons {
                    let [first, last] = [exon.start + 1, exon.end].map(|place| place + shift);
                    writeln!(
                        file,
                        "{contig}\t.\texon\t{first}\t{last}\t.\t{}\t.\t{names}",
                        transcript.strand
                    )?;
                }
            }
        }
        Ok(file.flush()?)
    }

    /// Substitutions spread evenly over contigs of this length, as `calls.vcf`.
    pub fn variants(&self, contigs: usize, length: usize, count: usize) -> Result<()> {
        let mut file = self.create("calls.vcf")?;
        writeln!(file, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO")?;
        for (place, from) in self
            .bases()
            .enumerate()
            .step_by(contigs * length / count)
            .take(count)
        {
            let (from, to) = (char::from(from), if from == b'A' { 'G' } else { 'A' });
            writeln!(
                file,
                "{}\t{}\t.\t{from}\t{to}\t.\t.\t.",
                place / length,
                place % length + 1
            )?;
        }
        Ok(file.flush()?)
    }

    /// The calls of `sites.bed`, on contigs of this length, as `sites.shard`.
    pub fn shard(&self, length: usize) -> Result<()> {
        let job = Job {
            calls: Some((Format::Bed, 0.003)),
            models: String::new(),
            inputs: String::new(),
            settings: "none".into(),
        };
        let mut writer = ShardWriter::new(
            Output::create(Some(&self.folder.join("sites.shard")))?,
            "1/1".parse()?,
            &job,
        )?;
        for call in read_calls(&self.folder.join("sites.bed"))? {
            let (contig, call) = call?;
            writer.write_calls((&contig, length as u64), &[call])?;
        }
        Ok(writer.finish().map(drop)?)
    }
}
