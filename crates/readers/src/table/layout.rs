//! Detects the kind of a table, and selects its reader.

use std::io::Read;
use std::path::Path;

use textral_common::strip_compression_extension;

use super::delimited::{self, Separator};
use super::jsonl::Line;
use super::lines::Lines;
use super::options::Options;
use super::rows::Rows;
use super::{fasttext, jsonl};
use crate::entry::ReadError;
use crate::format::{
    DecodingReader, Job, decode_lossy, detect_by_signature, is_binary, is_container, is_feed,
    starts_with_json,
};

/// The text formats of tables.
pub(crate) enum Kind {
    Jsonl,
    FastText,
    Delimited(Separator),
}

/// How the rows of a possible table are read.
pub(crate) enum Layout {
    /// Incrementally.
    Streamed(Kind),
    /// By this parser, which takes the whole file, and may find that it is one document.
    Parsed(Job),
}

impl Layout {
    /// The kind of table that starts with `head`, if any. The file name decides only if the content is ambiguous, since
    /// one verdict for a whole table would be wrong.
    pub fn detect(path: &Path, head: &[u8], options: &Options) -> Result<Option<Self>, ReadError> {
        if detect_by_signature(head).is_some() {
            return Ok(is_container(head).then_some(Self::Parsed(Job::Sheets)));
        }
        let head = decode_lossy(head.to_vec());
        let start: String = head.split_whitespace().flat_map(str::chars).take(3).collect();
        let name = path.as_os_str().to_string_lossy().to_lowercase();
        let name = strip_compression_extension(&name);
        let is_named = |extensions: &[&str]| extensions.iter().any(|end| name.ends_with(end));
        let is_delimited =
            is_named(&[".csv", ".tsv", ".xls", ".xlsx"]) || (name == "-" && !options.text.is_empty());
        let is_named_jsonl = is_named(&[".jsonl", ".ndjson"]);
        let mut lines = head.lines().filter(|line| !line.trim().is_empty());
        let (first, second) = (lines.next().unwrap_or_default().trim(), lines.next());
        // The first line of a JSONL file may be the broken one.
        let has_lines = match second {
            Some(second) => {
                (first.ends_with('}') && first.starts_with('{'))
                    || (second.starts_with("{\"")
                        && first.len() > 1
                        && !first.starts_with('[')
                        && !first.ends_with('['))
            }
            None => first.starts_with('{') && !is_named(&[".json", ".ipynb"]),
        };
        // A row of a CSV file may start with a list of labels.
        let is_json = starts_with_json(&head) && (!start.starts_with("[\"") || is_named(&[".json"]))
            || (start.starts_with("[[") && is_named(&[".json"]));
        Ok(match start.as_str() {
            "" if is_named_jsonl || is_delimited => return Err(ReadError::Empty),
            "[]" if is_named(&[".json"]) => return Err(ReadError::Empty),
            _ if is_json && !has_lines => Some(Self::Parsed(Job::JsonRecords)),
            _ if is_json || is_named_jsonl => Some(Self::Streamed(Kind::Jsonl)),
            _ if is_binary(&head) => None,
            _ if is_feed(&head) => Some(Self::Parsed(Job::FeedItems)),
            _ if is_named(&[".xls", ".xlsx"]) && head.contains("<Workbook") => {
                return Err(ReadError::UnsupportedTable("Excel 2003 XML"));
            }
            // Web sites serve HTML tables with a workbook's extension. Their lines are not rows.
            _ if is_named(&[".xls", ".xlsx"]) && start.starts_with('<') => {
                Some(Self::Parsed(Job::HtmlTables))
            }
            _ if fasttext::has_label_prefix(&head) => Some(Self::Streamed(Kind::FastText)),
            _ => Separator::detect(&head, options, is_delimited).map(Kind::Delimited).map(Self::Streamed),
        })
    }
}

impl Kind {
    pub fn read_rows(
        self,
        name: String,
        source: impl Read + 'static,
        options: &Options,
    ) -> Result<Rows, ReadError> {
        match self {
            Self::Jsonl => {
                let lines = Lines::new(DecodingReader::new(source)).with_locations(name.clone());
                jsonl::read_rows(
                    &name,
                    lines.map(|(location, json)| Line { location, json, arrow_row: None }),
                    options,
                    None,
                )
            }
            Self::FastText => {
                Ok(fasttext::read_rows(name, Lines::new(DecodingReader::new(source)), options.keeps_columns))
            }
            Self::Delimited(separator) => {
                delimited::read_rows(name, Lines::new(DecodingReader::new(source)), separator, options)
            }
        }
    }
}
