//! The layout of a batch of signals.

use fearless_simd::f32x8;

/// The number of signals that are processed at once, one in each SIMD lane. No result depends on the other lanes.
pub const BATCH_SIZE: usize = 8;

/// One value of each signal in a batch.
pub(super) type Lanes<S> = f32x8<S>;
