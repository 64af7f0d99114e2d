//! Fuzzes [`snurp_fuzz::checkpoint`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::checkpoint(bytes);
});
