//! The choice of instruction set, made at run time.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    static CHOSEN: Cell<Level> = Cell::new(Level::new());
}

/// An instruction set that this processor supports.
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Level);

impl Isa {
    /// The set that kernels use on this thread: the best one, unless another was installed.
    pub fn current() -> Self {
        Self(CHOSEN.get())
    }

    /// Every set worth telling apart on this processor, best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut sets = vec![Self(best)];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        sets.extend(best.as_avx2().map(|avx2| Self(Level::Avx2(avx2))));
        sets.push(Self(Level::baseline()));
        sets.dedup_by_key(|set| set.name());
        sets
    }

    /// Makes kernels on this thread use this set, for tests and benchmarks.
    pub fn install(self) {
        CHOSEN.set(self.0);
    }

    /// The set's usual name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            _ => "baseline",
        }
    }
}

/// Defines a function whose body is compiled once per instruction set. The first parameter names
/// the SIMD token, of type `S`, and is not part of the signature.
macro_rules! kernel {
    ($(#[$meta:meta])* $vis:vis fn $name:ident($simd:ident, $($arg:ident: $type:ty),* $(,)?) $body:block) => {
        $(#[$meta])*
        $vis fn $name($($arg: $type),*) {
            #[inline(always)]
            #[allow(clippy::too_many_arguments)]
            fn body<S: fearless_simd::Simd>($simd: S, $($arg: $type),*) $body
            fearless_simd::dispatch!($crate::Isa::current().0, simd => body(simd, $($arg),*));
        }
    };
}
