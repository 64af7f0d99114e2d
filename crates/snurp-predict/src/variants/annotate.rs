//! VCF in, and the same records out with their scores.

use std::collections::BTreeSet;
use std::io::Write;

use snurp_seqio::shard::Shard;
use snurp_seqio::vcf::{Header, Record};

use super::{Skip, Summary, Variant, VariantScorer};
use crate::Result;

/// A batch ends at so many records, boundaries to score, or bytes.
const BATCH: [u64; 3] = [4096, 1 << 20, 32 << 20];

/// REFs to compare before a file, or a whole shard, is taken for another assembly's.
const FEWEST: u64 = 100;

/// The field to add to INFO.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Field {
    /// `SNURP`, and `SNURP_SKIP` with the reason for any allele that has no score.
    #[default]
    Snurp,
    /// `SpliceAI`, as version 1.3.1 of that program gives it. It needs genes.
    SpliceAi,
}

impl Field {
    /// Each key, with its description.
    fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Snurp => &[
                (
                    "SNURP",
                    "Changes in the probability of splicing: the scores (DS) of acceptor and donor gain and loss, their positions (DP) from the left-normalised POS, and the probabilities behind the largest. Format: ALLELE|GENE|STRAND|DS_AG|DS_AL|DS_DG|DS_DL|DP_AG|DP_AL|DP_DG|DP_DL|REF_P|ALT_P",
                ),
                ("SNURP_SKIP", "Why an allele has no score"),
            ],
            Self::SpliceAi => &[(
                "SpliceAI",
                "Scores (DS) and positions (DP) of acceptor and donor gain and loss, as SpliceAIv1.3.1 gives them. Format: ALLELE|SYMBOL|DS_AG|DS_AL|DS_DG|DS_DL|DP_AG|DP_AL|DP_DG|DP_DL",
            )],
        }
    }
}

impl VariantScorer<'_> {
    /// The settings that change the result, as the command's flags.
    pub fn flags(&self, field: Field) -> String {
        let switches = [
            (self.genes.is_some(), " --annotation"),
            (self.options.mask, " --mask"),
            (field == Field::SpliceAi, " --compat spliceai"),
        ];
        format!(
            "--distance {}{}",
            self.options.distance,
            String::from_iter(
                switches
                    .iter()
                    .filter(|switch| switch.0)
                    .map(|switch| switch.1)
            )
        )
    }

    /// Writes the header, if the shard is the first, and then the records in their order. An earlier
    /// run's `field` is replaced. `progress` hears the number of records written.
    ///
    /// # Errors
    /// If no contig matches or most REFs differ from the genome.
    pub fn annotate(
        &self,
        (header, records): (&Header, impl Iterator<Item = snurp_seqio::Result<Record>>),
        field: Field,
        shard: Shard,
        out: &mut impl Write,
        progress: impl Fn(u64),
    ) -> Result<Summary> {
        if field == Field::SpliceAi && self.genes.is_none() {
            return Err(crate::Error::Request(
                "SpliceAI scores a variant in each gene that holds it; give an annotation".into(),
            ));
        }
        let (mut records, mut summary, mut text) =
            (records.peekable(), Summary::default(), Vec::new());
        if shard.is_first() {
            self.write_header(header, field, &mut text);
        }
        while records.peek().is_some() {
            let (mut batch, mut sizes) = (Vec::new(), [0; 3]);
            while let Some(record) = records
                .next_if(|_| sizes.iter().zip(BATCH).all(|(size, most)| *size < most))
                .transpose()?
            {
                let boundaries: usize = record
                    .alternatives()
                    .map(|allele| allele.0.len() + 2 * self.options.distance as usize)
                    .sum();
                let boundaries = boundaries + record.reference().map_or(0, |bases| bases.len());
                sizes = [
                    sizes[0] + 1,
                    sizes[1] + boundaries as u64,
                    sizes[2] + record.size() as u64,
                ];
                batch.push(record);
            }
            self.annotate_batch(&batch, field, &mut summary, &mut text)?;
            summary.check_bases(FEWEST)?;
            if records.peek().is_some() {
                out.write_all(&std::mem::take(&mut text))?;
            }
            progress(summary.records);
        }
        if shard == Shard::WHOLE {
            summary.check_names(self.genome)?;
            summary.check_bases(1)?;
        }
        out.write_all(&text)?;
        Ok(summary)
    }

    fn write_header(&self, header: &Header, field: Field, text: &mut Vec<u8>) {
        let key = field.keys()[0].0;
        let mut stale = vec![format!("##snurp_{key}=")];
        let mut added = vec![format!(
            "{}<ID=snurp,Version=\"{}\",Model=\"{}\",Flags=\"{}\">",
            stale[0],
            env!("CARGO_PKG_VERSION"),
            self.scanner.checksums(),
            self.flags(field)
        )];
        for (key, description) in field.keys() {
            stale.push(format!("##INFO=<ID={key},"));
            added.push(format!(
                "##INFO=<ID={key},Number=.,Type=String,Description=\"{description}\">"
            ));
        }
        header.write(text, &stale, &added);
    }

    fn annotate_batch(
        &self,
        batch: &[Record],
        field: Field,
        summary: &mut Summary,
        text: &mut Vec<u8>,
    ) -> Result<()> {
        let (mut variants, mut is_spelled) = (Vec::new(), Vec::new());
        for record in batch {
            for (_, alternative) in record.alternatives() {
                let variant = (|| {
                    Some(Variant {
                        contig: record.contig().into(),
                        start: record.start()?,
                        reference: record.reference()?,
                        alternative: alternative?,
                    })
                })();
                is_spelled.push(variant.is_some());
                variants.extend(variant);
            }
        }
        let mut entries = match field {
            Field::Snurp => Vec::from_iter(
                self.score(&variants)?
                    .into_iter()
                    .map(|effects| Ok(effects?.iter().map(ToString::to_string).collect())),
            ),
            Field::SpliceAi => self.compat_fields(&variants)?,
        }
        .into_iter();
        let mut entries = is_spelled.into_iter().map(|is_spelled| {
            is_spelled
                .then(|| entries.next())
                .flatten()
                .unwrap_or(Err(Skip::NoSequence))
        });
        let keys: Vec<_> = field.keys().iter().map(|key| key.0).collect();
        for record in batch {
            let (mut scored, mut skips) = (Vec::new(), BTreeSet::new());
            for ((allele, _), entries) in record.alternatives().zip(&mut entries) {
                match entries {
                    Ok(entries) => {
                        scored.extend(entries.iter().map(|entry| format!("{allele}|{entry}")))
                    }
                    Err(skip) => _ = skips.insert(skip),
                }
            }
            summary.add(record, !scored.is_empty(), &skips, self.genome);
            let values = [scored, skips.iter().map(Skip::to_string).collect()];
            let fields = keys
                .iter()
                .zip(values)
                .filter(|(_, values)| !values.is_empty())
                .map(|(key, values)| format!("{key}={}", values.join(",")));
            record.write(text, &keys, &Vec::from_iter(fields).join(";"));
        }
        Ok(())
    }
}
