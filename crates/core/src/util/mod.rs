//! Support code with no knowledge of texts.

mod interval;
mod progress;
mod simd;

pub(crate) use interval::compute_wilson_interval;
pub use progress::{Interrupt, Progress};
pub use simd::list_levels;
pub(crate) use simd::{Aligned, allocate_zeros, prefetch, retain_unpredictable};
