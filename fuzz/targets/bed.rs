//! Fuzzes [`snurp_fuzz::bed`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::bed(bytes);
});
