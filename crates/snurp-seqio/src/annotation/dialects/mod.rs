//! From the lines of each format to transcripts.

mod attributes;
pub(super) mod bed12;
pub(super) mod gene_table;
pub(super) mod gff;
