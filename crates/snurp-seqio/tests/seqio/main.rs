//! The crate as its users meet it: through files.

mod annotation;
mod calls;
mod coordinates;
mod fasta;
mod files;
mod formats;
mod gff3_writer;
mod indexed;
mod output;
mod real_data;
mod regions;
mod sequence;
mod windows;
