//! Splits lines into cells, as RFC 4180 says.
//!
//! With the csv crate, an unclosed quotation mark silently consumes the following rows. Here a mark quotes a cell only
//! if another one closes that cell, and is otherwise text.

use std::collections::VecDeque;

use super::record::Record;
use crate::entry::{MAX_DOCUMENT_BYTES, MAX_ROW_CELLS, ReadError};
use crate::format::unescape_formula;

/// How a quotation mark is escaped inside a quoted cell.
#[derive(Clone, Copy, PartialEq)]
enum Escape {
    Doubled,
    /// Spark's default.
    Backslash,
}

/// A position in the buffered lines: the line's index, and the offset in it.
type Position = (usize, usize);

struct ParsedRow {
    cells: Vec<String>,
    line_count: usize,
    /// Whether a quotation mark is in an unquoted cell, which the RFC forbids.
    has_stray_quote: bool,
}

/// Yields the non-empty rows, or a row number and its error.
pub(super) struct Records<L> {
    lines: L,
    /// The current row's lines, and those that were read in the search for a closing quote.
    buffered: VecDeque<Result<String, ReadError>>,
    separator: Option<char>,
    row_number: u64,
    /// The number of cells in the previous row.
    width: usize,
    /// Whether a row has ended in CR or CRLF.
    pub has_carriage_returns: bool,
}

impl<L: Iterator<Item = Result<String, ReadError>>> Records<L> {
    pub fn new(lines: L, separator: Option<char>) -> Self {
        Self {
            lines,
            buffered: VecDeque::new(),
            separator,
            row_number: 0,
            width: 0,
            has_carriage_returns: false,
        }
    }

    /// A buffered line with its terminator. It is empty if it could not be read.
    fn get_line(&self, index: usize) -> &str {
        self.buffered[index].as_deref().unwrap_or_default()
    }

    fn get_line_content(&self, index: usize) -> &str {
        self.get_line(index).trim_end_matches(['\r', '\n'])
    }

    /// Parses the row that starts at the first buffered line.
    fn parse_row(&mut self, escape: Escape) -> Result<ParsedRow, ReadError> {
        let (mut cells, mut has_stray_quote, (mut index, mut offset)) = (Vec::new(), false, (0, 0));
        while cells.len() < MAX_ROW_CELLS {
            let line = self.get_line_content(index);
            let start = line[offset..]
                .trim_start_matches(' ')
                .strip_prefix('"')
                .map(|content| (index, line.len() - content.len()));
            let range = start.and_then(|start| Some((start, self.find_closing_quote(start, escape)?)));
            let quoted =
                range.filter(|&(start, end)| !self.is_unquoted_tsv(start, end)).map(|(start, end)| {
                    (index, offset) = end;
                    self.unquote(start, end, escape)
                });
            let line = self.get_line_content(index);
            let end = self
                .separator
                .and_then(|separator| line[offset..].find(separator))
                .map_or(line.len(), |length| offset + length);
            has_stray_quote |= quoted.is_none() && line[offset..end].contains('"');
            cells.push(unescape_formula(quoted.unwrap_or_else(|| line[offset..end].to_owned())));
            if end == line.len() {
                return Ok(ParsedRow { cells, line_count: index + 1, has_stray_quote });
            }
            offset = end + 1;
        }
        Err(ReadError::TooManyCells)
    }

    /// The first unescaped quotation mark from the given position on, if it ends a cell.
    fn find_closing_quote(&mut self, (mut index, mut offset): Position, escape: Escape) -> Option<Position> {
        let (escape_byte, mut byte_count) = (if escape == Escape::Backslash { b'\\' } else { b'"' }, 0);
        while byte_count <= MAX_DOCUMENT_BYTES {
            if index == self.buffered.len() {
                self.buffered.push_back(self.lines.next()?);
            }
            self.buffered[index].as_ref().ok()?;
            let line = self.get_line_content(index);
            let bytes = line.as_bytes();
            while let Some(mark) =
                memchr::memchr2(b'"', escape_byte, &bytes[offset..]).map(|length| offset + length)
            {
                let is_escape = bytes[mark] == escape_byte
                    && bytes.get(mark + 1).is_some_and(|next| [b'"', escape_byte].contains(next));
                if bytes[mark] == b'"' && !is_escape {
                    let next = line[mark + 1..].trim_start_matches(' ').chars().next();
                    return (next.is_none() || next == self.separator).then_some((index, mark));
                }
                offset = mark + 1 + usize::from(is_escape);
            }
            byte_count += (line.len() + size_of::<Result<String, ReadError>>()) as u64;
            (index, offset) = (index + 1, 0);
        }
        None
    }

    fn unquote(&self, (first, start): Position, (last, end): Position, escape: Escape) -> String {
        let content = String::from_iter((first..=last).map(|index| {
            let line = self.get_line(index);
            &line[if index == first { start } else { 0 }..if index == last { end } else { line.len() }]
        }));
        match escape {
            Escape::Doubled => content.replace("\"\"", "\""),
            Escape::Backslash => {
                Vec::from_iter(content.split(r"\\").map(|part| part.replace("\\\"", "\""))).join("\\")
            }
        }
    }

    /// TSV has no quoting by its own specification, though spreadsheets write some. So there, two marks are text if they
    /// are in different cells, and each line that they span is a whole row.
    fn is_unquoted_tsv(&self, (first, start): Position, (last, end): Position) -> bool {
        let is_whole_row = |line: &str| line.is_empty() || line.split('\t').count() == self.width;
        self.separator == Some('\t')
            && self.width > 1
            && (last > first || self.get_line(first)[start..end].contains('\t'))
            && (first..=last).all(|index| is_whole_row(self.get_line_content(index)))
    }

    /// Takes the next row's lines from the buffer. A row that is valid only with backslashes is read with them.
    fn take_cells(&mut self) -> Result<Vec<String>, ReadError> {
        let mut parsed = self.parse_row(Escape::Doubled);
        if parsed.as_ref().is_ok_and(|row| row.has_stray_quote)
            && let Ok(row @ ParsedRow { has_stray_quote: false, .. }) = self.parse_row(Escape::Backslash)
        {
            parsed = Ok(row);
        }
        let line_count = parsed.as_ref().map_or(1, |row| row.line_count);
        self.has_carriage_returns |= self.get_line(line_count - 1).trim_end_matches('\n').ends_with('\r');
        self.buffered.drain(..line_count).try_for_each(|line| line.map(drop))?;
        Ok(parsed?.cells)
    }
}

impl<L: Iterator<Item = Result<String, ReadError>>> Iterator for Records<L> {
    type Item = Result<Record, (u64, ReadError)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.buffered.is_empty() {
                self.buffered.push_back(self.lines.next()?);
            }
            self.row_number += 1;
            let cells = match self.take_cells() {
                Ok(cells) => cells,
                Err(cause) => return Some(Err((self.row_number, cause))),
            };
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                self.width = cells.len();
                return Some(Ok(Record { row_number: self.row_number, cells, ..Record::default() }));
            }
        }
    }
}
