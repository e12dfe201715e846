//! Lossless compression of parts.

use std::io;

use rayon::prelude::*;

use super::error::StoreErrorKind;
use super::lexicon::ENTRY_BYTES;
use super::parts::Parts;

/// The suffix of an export's parts, which are decompressed when the file is opened.
pub(crate) const PACKED: &str = ".packed";
/// The suffix of a library's lexicon, which is decompressed when it is first used.
pub(super) const DEFERRED: &str = ".deferred";

impl Parts {
    pub fn compress(self, level: i32, suffix: &str) -> io::Result<Self> {
        let parts = self.0.into_par_iter().map(|(name, data)| {
            let planes = transpose_bytes(&data, get_item_size(&name));
            Ok((name + suffix, zstd::bulk::compress(&planes, level)?))
        });
        parts.collect::<io::Result<_>>().map(Self)
    }

    /// Parts without `suffix` pass through.
    pub fn decompress(self, suffix: &str) -> Result<Self, StoreErrorKind> {
        let parts = self.0.into_iter().map(|(name, data)| {
            let Some(name) = name.strip_suffix(suffix) else { return Ok((name, data)) };
            let planes = zstd::decode_all(data.as_slice()).map_err(StoreErrorKind::damaged)?;
            let width = get_item_size(name);
            Ok((
                name.to_owned(),
                if width == 1 { planes } else { transpose_bytes(&planes, planes.len() / width) },
            ))
        });
        parts.collect::<Result<_, _>>().map(Self)
    }
}

fn get_item_size(part: &str) -> usize {
    match part {
        "entries" => ENTRY_BYTES,
        "spectra" | "scales" | "idfs" | "starts" | "meanings" | "centroids" => 4,
        _ => 1,
    }
}

/// Transposes rows of `width` bytes into byte planes, which compress far better.
fn transpose_bytes(bytes: &[u8], width: usize) -> Vec<u8> {
    let mut columns = Vec::with_capacity(bytes.len());
    for column in 0..width {
        columns.extend(bytes.chunks_exact(width).map(|row| row[column]));
    }
    columns
}

/// zstd's levels.
pub(crate) const HIGH_COMPRESSION_LEVEL: i32 = 12;

pub(crate) const FAST_COMPRESSION_LEVEL: i32 = 1;
