//! What any game or search may use, and which knows of none.

pub mod adam;
pub mod bits;
pub mod error;
pub mod header;
pub mod memory;
#[cfg(target_arch = "aarch64")]
pub mod neon;
pub mod parallel;
pub mod poll;
pub mod random;
pub mod simd;
pub mod spread;
pub mod vector;
