//! The crate as its users meet it: through files.

mod annotation;
mod calls;
mod coordinates;
mod fasta;
mod files;
mod gff3_writer;
mod output;
mod real_data;
mod regions;
mod sequence;
mod windows;
