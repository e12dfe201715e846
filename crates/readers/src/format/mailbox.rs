//! Detects mail, and splits a mailbox into its messages.

use std::io::{BufRead, BufReader, Read};
use std::iter;

use crate::entry::{MAX_DOCUMENT_BYTES, ReadError};

/// The prefix of the line before each message of a mailbox.
const SEPARATOR: &[u8] = b"From ";
/// Only mail programs write these. A paper may start with "Received:".
const TRANSPORT_HEADERS: [&str; 5] =
    ["mime-version", "message-id", "return-path", "content-transfer-encoding", "delivered-to"];

fn parse_header_name(line: &[u8]) -> Option<&[u8]> {
    let name = line.iter().take(80).take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    let (name, remaining) = line.split_at(name.count());
    (!name.is_empty() && remaining.starts_with(b":")).then_some(name)
}

/// A memo has "From:" and "Subject:" too, but no address, or no empty line before its text.
pub(crate) fn is_message(bytes: &[u8]) -> bool {
    let is_mailbox = is_mailbox(bytes);
    if !is_mailbox && parse_header_name(bytes).is_none() {
        return false;
    }
    let (mut has_sender, mut has_other_header, mut is_machine_written) = (false, false, false);
    let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = bytes.split(|&byte| byte == line_end).skip(is_mailbox.into());
    for line in lines.take_while(|line| !line.trim_ascii().is_empty()) {
        let Some(name) = parse_header_name(line) else {
            match line[0].is_ascii_whitespace() {
                true => continue,
                false => return is_machine_written,
            }
        };
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        has_sender |= is("from") && line.contains(&b'@');
        has_other_header |= is("subject") || is("received");
        is_machine_written |= TRANSPORT_HEADERS.into_iter().any(is);
    }
    is_mailbox || is_machine_written || (has_sender && has_other_header)
}

/// The message in Apple Mail's EMLX format, which puts its length before it and a property list after it. Other `bytes`
/// are unchanged.
pub(crate) fn strip_emlx_frame(bytes: &[u8]) -> &[u8] {
    let find_message = || {
        let (line, message) = bytes.split_at(bytes.iter().take(20).position(|&byte| byte == b'\n')? + 1);
        let length: usize = str::from_utf8(line).ok()?.trim().parse().ok()?;
        Some(&message[..length.min(message.len())])
    };
    find_message().unwrap_or(bytes)
}

/// A separator has a sender and a time, or nothing. Prose may start with "From" too.
fn is_separator(line: &[u8]) -> bool {
    let has_time =
        |text: &[u8]| text.windows(3).any(|three| matches!(three, [b'0'..=b'9', b':', b'0'..=b'9']));
    line.strip_prefix(SEPARATOR).is_some_and(|text| matches!(text.trim_ascii(), b"" | b"-") || has_time(text))
}

/// Whether `head` starts with a separator, and a header follows. Thunderbird may put a quoted separator between them.
pub(crate) fn is_mailbox(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n');
    let starts_message =
        |line: &[u8]| parse_header_name(line).is_some() || line.strip_prefix(b">").is_some_and(is_separator);
    head.starts_with(SEPARATOR)
        && lines.next().is_some_and(is_separator)
        && lines.next().is_some_and(starts_message)
}

/// Streams the messages, without their separators, so a mailbox may have any size. An I/O error is the last item.
///
/// mail-parser's own splitter would split a message at every unescaped "From ".
pub(crate) fn split_messages(source: impl Read) -> impl Iterator<Item = Result<Vec<u8>, ReadError>> {
    let (mut source, mut next) = (Some(BufReader::new(source)), Vec::new());
    iter::from_fn(move || {
        let (mut message, mut is_too_large, mut previous) = (std::mem::take(&mut next), false, 0);
        loop {
            let start = message.len();
            match source.as_mut()?.take(MAX_DOCUMENT_BYTES).read_until(b'\n', &mut message) {
                Ok(0) => source = None,
                Ok(_) if previous > 0 && is_mailbox(&message[previous..]) => {
                    next = message.split_off(previous)
                }
                Ok(_) => {
                    previous = start;
                    if start as u64 > MAX_DOCUMENT_BYTES {
                        message.drain(1..start);
                        (previous, is_too_large) = (1, true);
                    }
                    continue;
                }
                Err(error) => {
                    source = None;
                    return Some(Err(error.into()));
                }
            }
            let is_too_large = is_too_large || message.len() as u64 > MAX_DOCUMENT_BYTES;
            return Some(if is_too_large {
                Err(ReadError::TooLarge)
            } else {
                Ok(unescape_message(&message))
            });
        }
    })
}

/// Removes the leading separators, and one `>` from each line that is escaped as `>From `.
fn unescape_message(message: &[u8]) -> Vec<u8> {
    let lines = message.split_inclusive(|&byte| byte == b'\n').map(|line| {
        let quote_count = line.iter().take_while(|&&byte| byte == b'>').count();
        &line[usize::from(quote_count > 0 && line[quote_count..].starts_with(SEPARATOR))..]
    });
    Vec::from_iter(lines.skip_while(|line| line.starts_with(SEPARATOR))).concat()
}
