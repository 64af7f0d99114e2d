//! Fuzzes [`snurp_fuzz::annotation`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::annotation(bytes);
});
