//! Decompresses gzip, zstd and xz.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;
use liblzma::read::XzDecoder;
use liblzma::stream::{CONCATENATED, Stream};
use textral_common::report;

use crate::entry::{MAX_DOCUMENT_BYTES, ParseError, ReadError};

/// Four times what the strongest preset of xz needs.
const MAX_XZ_MEMORY: u64 = 256 << 20;
/// Data that is held in memory may decompress to `FREE_EXPANSION_BYTES`, plus `MAX_EXPANSION_RATIO` per compressed
/// byte. Text compresses about 4 times, a repetitive log 100 times, and a constant run 1,000 times or more.
const FREE_EXPANSION_BYTES: u64 = 16 << 20;
const MAX_EXPANSION_RATIO: u64 = 500;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
}

impl Compression {
    pub fn detect(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // pzstd starts with a skippable frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    pub fn decompress<'a>(self, source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        let source: Box<dyn Read> = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(source)),
            Self::Zstd => Box::new(zstd::Decoder::new(source)?),
            Self::Xz => Box::new(XzDecoder::new_stream(
                source,
                Stream::new_stream_decoder(MAX_XZ_MEMORY, CONCATENATED)?,
            )),
        };
        Ok(Box::new(Decompressor { compression: self, source }))
    }
}

/// A decoder whose errors name the compression format.
struct Decompressor<'a> {
    compression: Compression,
    source: Box<dyn Read + 'a>,
}

impl Read for Decompressor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).map_err(|error| {
            let report = report!(
                "damaged_compression",
                "the {format} file is damaged or incomplete ({cause})",
                format = self.compression.to_string(),
                cause = error.to_string()
            );
            io::Error::new(error.kind(), report)
        })
    }
}

pub(crate) fn check_expansion(compressed_bytes: u64, unpacked_bytes: u64) -> Result<(), ParseError> {
    if unpacked_bytes
        <= FREE_EXPANSION_BYTES.saturating_add(compressed_bytes.saturating_mul(MAX_EXPANSION_RATIO))
    {
        return Ok(());
    }
    Err(ParseError::UnpacksTooLarge(format!(
        "{} MiB plus {MAX_EXPANSION_RATIO} times its compressed size",
        FREE_EXPANSION_BYTES >> 20
    )))
}

/// The number of bytes read from a source, before decompression.
#[derive(Clone, Default)]
pub(crate) struct ByteCounter(Rc<Cell<u64>>);

struct CountingReader<R>(R, ByteCounter);

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.0.update(|count| count + length as u64))
    }
}

impl ByteCounter {
    pub fn wrap_source<R: Read>(&self, source: R) -> impl Read + use<R> {
        CountingReader(source, self.clone())
    }

    /// Reads the decompressed stream to its end, and fails as soon as it exceeds a limit.
    pub fn read_unpacked(&self, mut unpacked: impl Read) -> Result<Vec<u8>, ReadError> {
        const CHUNK_BYTES: u64 = 1 << 20;
        let mut bytes = Vec::new();
        while unpacked.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)? > 0 {
            check_expansion(self.0.get(), bytes.len() as u64)?;
            if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
                return Err(ReadError::TooLarge);
            }
        }
        Ok(bytes)
    }
}
