//! fastText's training files: a text on each line, with its `__label__name` among the words.

use std::io::Read;
use std::sync::Arc;

use textral_common::clean_label;

use super::label_value::is_null_marker;
use super::lines::Lines;
use super::rows::{Row, Rows};
use crate::entry::{Cell, CellKind, Cells, Column, Entry};

const LABEL_PREFIX: &str = "__label__";

/// Whether the first line starts or ends with a label.
pub(super) fn has_label_prefix(head: &str) -> bool {
    let mut words = head.trim_start().split(['\n', '\r']).next().unwrap_or_default().split_whitespace();
    [words.next(), words.next_back()].into_iter().flatten().any(|word| word.starts_with(LABEL_PREFIX))
}

pub(super) fn read_rows(name: String, lines: Lines<impl Read + 'static>, keeps_columns: bool) -> Rows {
    let columns: Arc<[Column]> = ["label", "text"].map(Column::named).into();
    Box::new(lines.with_locations(name).map(move |(id, line)| {
        let line = match line {
            Ok(line) => line,
            Err(cause) => return Row::Read(Entry::from_error(id, cause)),
        };
        let (labels, words): (Vec<_>, Vec<_>) =
            line.split_whitespace().partition(|word| word.starts_with(LABEL_PREFIX));
        // Commas may separate the labels.
        let labels =
            labels.iter().flat_map(|word| word.split(LABEL_PREFIX)).map(|label| label.trim_end_matches(','));
        let (labels, text) = (
            Vec::from_iter(labels.filter(|label| !is_null_marker(label)).filter_map(clean_label)),
            words.join(" "),
        );
        let cells = keeps_columns.then(|| {
            let values = [labels.join(" "), text.clone()].map(|text| Cell { kind: CellKind::Text, text });
            Cells { columns: columns.clone(), values: values.into(), is_regular: true, arrow_row: None }
        });
        Row::Read(Entry {
            cells,
            ..Entry::with_labels(id, Some(labels).filter(|labels| !labels.is_empty()), text)
        })
    }))
}
