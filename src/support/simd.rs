//! Choosing an instruction set at run time.
//!
//! Hot code is generic over a [`Cpu`] token and marked `#[inline(always)]`. [`Cpu::enter`] compiles
//! it with that token's instructions enabled. A function that is *not* inlined into `enter` loses
//! them, and its intrinsics become slow calls, so recursion must pass through `enter` each time.

use std::sync::OnceLock;

use crate::support::error::{Result, choose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Scalar,
    Neon,
    Avx2,
    Avx512,
}

const LEVELS: [(&str, Level); 4] = [
    ("scalar", Level::Scalar),
    ("neon", Level::Neon),
    ("avx2", Level::Avx2),
    ("avx512", Level::Avx512),
];

impl Level {
    pub fn name(self) -> &'static str {
        LEVELS[self as usize].0
    }
}

/// Proof that the processor runs the instructions of `LEVEL`. Only this module makes tokens.
pub trait Cpu: Copy + Send + Sync + sealed::Sealed + 'static {
    const LEVEL: Level;

    /// Runs `work`, which must be an `#[inline(always)]` closure, with the instructions enabled.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;
}

mod sealed {
    pub trait Sealed {}
}

#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl sealed::Sealed for Scalar {}

impl Cpu for Scalar {
    const LEVEL: Level = Level::Scalar;

    #[inline]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! token {
    ($name:ident, $is_detected:ident: $($feature:tt),+) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name(());

        impl $name {
            fn detect() -> Option<Self> {
                ($(std::arch::$is_detected!($feature))&&+).then_some(Self(()))
            }
        }

        impl sealed::Sealed for $name {}

        impl Cpu for $name {
            const LEVEL: Level = Level::$name;

            #[inline(always)]
            fn enter<R>(self, work: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])+
                #[inline]
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: the token exists only after `detect` found these same features.
                unsafe { enabled(work) }
            }
        }
    };
}

#[cfg(target_arch = "aarch64")]
token!(Neon, is_aarch64_feature_detected: "neon");
#[cfg(target_arch = "x86_64")]
token!(Avx2, is_x86_feature_detected: "avx2", "popcnt", "lzcnt", "bmi1", "bmi2");
#[cfg(target_arch = "x86_64")]
token!(Avx512, is_x86_feature_detected: "avx2", "popcnt", "lzcnt", "bmi1", "bmi2",
    "avx512f", "avx512vl", "avx512cd", "avx512bw", "avx512dq");

/// One of the tokens, for [`with_cpu!`](crate::with_cpu) to unpack.
#[derive(Clone, Copy, Debug)]
pub enum AnyCpu {
    Scalar(Scalar),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl AnyCpu {
    pub fn level(self) -> Level {
        fn level_of<C: Cpu>(_: C) -> Level {
            C::LEVEL
        }
        crate::with_cpu!(self, |cpu| level_of(cpu))
    }
}

/// Every instruction set that this processor runs, slowest first.
pub fn supported() -> Vec<AnyCpu> {
    let found = [
        Some(AnyCpu::Scalar(Scalar)),
        #[cfg(target_arch = "aarch64")]
        Neon::detect().map(AnyCpu::Neon),
        #[cfg(target_arch = "x86_64")]
        Avx2::detect().map(AnyCpu::Avx2),
        #[cfg(target_arch = "x86_64")]
        Avx512::detect().map(AnyCpu::Avx512),
    ];
    found.into_iter().flatten().collect()
}

/// The highest level that `PLYGROUND_SIMD` allows.
pub fn ceiling() -> Result<Level> {
    match std::env::var("PLYGROUND_SIMD") {
        Ok(name) if !name.is_empty() => choose("PLYGROUND_SIMD", &name, &LEVELS),
        _ => Ok(Level::Avx512),
    }
}

/// The instruction set in use, chosen once.
#[inline]
pub fn chosen() -> AnyCpu {
    static CHOSEN: OnceLock<AnyCpu> = OnceLock::new();
    *CHOSEN.get_or_init(|| {
        let ceiling = ceiling().unwrap_or(Level::Scalar);
        let allowed = supported().into_iter().rfind(|cpu| cpu.level() <= ceiling);
        allowed.unwrap_or(AnyCpu::Scalar(Scalar))
    })
}

/// Evaluates an expression with the chosen (or a given) token, and its instructions enabled.
#[macro_export]
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {
        $crate::with_cpu!($crate::support::simd::chosen(), |$cpu| $body)
    };
    ($any:expr, |$cpu:ident| $body:expr) => {
        match $any {
            $crate::support::simd::AnyCpu::Scalar($cpu) => $crate::inside!($cpu, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::support::simd::AnyCpu::Neon($cpu) => $crate::inside!($cpu, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::support::simd::AnyCpu::Avx2($cpu) => $crate::inside!($cpu, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::support::simd::AnyCpu::Avx512($cpu) => $crate::inside!($cpu, $body),
        }
    };
}

/// Evaluates an expression with the instructions of the token `$cpu` enabled.
#[macro_export]
macro_rules! inside {
    ($cpu:expr, $body:expr) => {
        $crate::support::simd::Cpu::enter(
            $cpu,
            #[inline(always)]
            || $body,
        )
    };
}
