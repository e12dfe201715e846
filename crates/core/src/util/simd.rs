//! SIMD with run-time dispatch.
//!
//! A kernel is an `#[inline(always)]` function over [`Simd`](fearless_simd::Simd). Each is tested at every level
//! against a scalar reference.

use aligned_vec::{AVec, ConstAlign};

/// Calls a kernel with the best instruction set of this processor, or with `level`.
#[macro_export]
macro_rules! vectorized {
    ($kernel:ident($($argument:expr),*)) => {
        $crate::vectorized!(fearless_simd::Level::new(), $kernel($($argument),*))
    };
    ($level:expr, $kernel:ident($($argument:expr),*)) => {
        fearless_simd::dispatch!($level, simd => $kernel(simd, $($argument),*))
    };
}

/// A vector aligned to a cache line, so that no SIMD load crosses two lines.
pub(crate) type Aligned<T> = AVec<T, ConstAlign<CACHE_LINE>>;

const CACHE_LINE: usize = 64;

#[inline]
pub(crate) fn allocate_zeros<T: Copy + Default>(length: usize) -> Aligned<T> {
    let mut values = AVec::with_capacity(CACHE_LINE, length);
    values.resize(length, T::default());
    values
}

/// Prefetches `items[index]` into the L2 cache. `index` may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    branches::prefetch_read_data::<_, 1>(items.as_ptr().wrapping_add(index));
}

/// Like `Vec::retain`, with no branch: each item is written, and the count advances only to keep it.
#[inline(always)]
pub(crate) fn retain_unpredictable<T: Copy>(items: &mut Vec<T>, keep: impl Fn(&T) -> bool) {
    let (slots, mut count) = (items.as_mut_slice(), 0);
    for index in 0..slots.len() {
        let item = slots[index];
        slots[count] = item;
        count += usize::from(keep(&item));
    }
    items.truncate(count);
}

/// Lists the SIMD levels that this processor supports.
pub fn list_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let intermediate_levels = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let intermediate_levels = [None];
    intermediate_levels.into_iter().flatten().chain([Level::baseline(), best]).collect()
}
