//! The table of word vectors that textral embeds. Its README has the layout and the credits.

#![no_std]

/// Which table this is. A released one never changes.
pub const EDITION: u32 = 1;

/// The table. It starts on a line of the cache, so that each vector is one line.
pub static TABLE: &[u8] = &ALIGNED.0;

#[repr(C, align(64))]
struct AlignedBytes<T: ?Sized>(T);

static ALIGNED: &AlignedBytes<[u8]> = &AlignedBytes(*include_bytes!("table.bin"));
