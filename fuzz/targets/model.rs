//! Fuzzes [`snurp_fuzz::model`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    snurp_fuzz::model(bytes);
});
