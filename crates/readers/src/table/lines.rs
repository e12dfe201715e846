//! Splits a stream at LF, CR or CRLF.

use std::io::{BufRead, BufReader, Read};

use crate::entry::{MAX_DOCUMENT_BYTES, ReadError};

/// Yields lines with their terminators. A line that is too long or not UTF-8 yields an error, and an I/O error is
/// the last item.
pub(super) struct Lines<R> {
    source: Option<BufReader<R>>,
    /// Reused for each line.
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self { source: Some(BufReader::with_capacity(1 << 16, source)), line: Vec::new() }
    }

    /// The lines that are not blank, each with its `name:number`.
    pub fn with_locations(self, name: String) -> impl Iterator<Item = (String, Result<String, ReadError>)> {
        let filled = self
            .zip(1_u64..)
            .filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim_start().is_empty()));
        filled.map(move |(line, line_number)| (format!("{name}:{line_number}"), line))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<String, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (line, mut length, mut is_after_cr) = (&mut self.line, 0, false);
        line.clear();
        loop {
            let source = self.source.as_mut()?;
            let buffer = match source.fill_buf() {
                Ok([]) if length == 0 => return None,
                Ok([]) => break,
                Ok(buffer) => buffer,
                Err(error) => {
                    self.source = None;
                    return Some(Err(error.into()));
                }
            };
            // The LF of a CRLF may be in the next buffer.
            let end = if is_after_cr {
                Some(usize::from(buffer[0] == b'\n'))
            } else {
                memchr::memchr2(b'\n', b'\r', buffer).map(|index| index + 1)
            };
            let consumed = end.unwrap_or(buffer.len());
            length += consumed as u64;
            if length <= MAX_DOCUMENT_BYTES {
                line.extend_from_slice(&buffer[..consumed]);
            }
            is_after_cr = buffer[..consumed].ends_with(b"\r");
            source.consume(consumed);
            if end.is_some() && !is_after_cr {
                break;
            }
        }
        if length > MAX_DOCUMENT_BYTES {
            return Some(Err(ReadError::TooLarge));
        }
        // Files joined with `cat` keep their byte order marks.
        if line.starts_with("\u{FEFF}".as_bytes()) {
            line.drain(..3);
        }
        Some(simdutf8::basic::from_utf8(line).map(str::to_owned).map_err(|_| ReadError::NotUtf8))
    }
}
