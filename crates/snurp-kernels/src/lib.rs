//! SIMD arithmetic on slices for snurp, with instructions chosen at run time
