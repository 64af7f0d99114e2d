//! Fuzzes [`snurp_fuzz::vcf`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::vcf(bytes);
});
