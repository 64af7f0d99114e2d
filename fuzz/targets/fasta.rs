//! Fuzzes [`snurp_fuzz::fasta`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::fasta(bytes);
});
