//! Sends a parser's output to its caller.

use super::text::create_damaged_error;
use crate::entry::ParseError;
use crate::format::Message;

pub(super) const CHUNK_BYTES: usize = 1 << 20;

/// Sends a message, and returns false if the receiver has disconnected.
pub(super) type Send<'a> = &'a dyn Fn(Message) -> bool;

pub(super) fn send_chunk(chunk: String, send: Send) -> Result<(), ParseError> {
    if send(Message::Chunk(chunk)) { Ok(()) } else { Err(create_damaged_error("nobody reads on")) }
}

pub(super) fn send_lines(lines: Vec<String>, send: Send) -> Result<(), ParseError> {
    let (mut chunk, count) = (String::new(), lines.len());
    for (index, line) in lines.into_iter().enumerate() {
        chunk.extend([&line, "\n"]);
        if chunk.len() >= CHUNK_BYTES || index + 1 == count {
            send_chunk(std::mem::take(&mut chunk), send)?;
        }
    }
    Ok(())
}
