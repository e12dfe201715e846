//! A table's rows.

use super::inference;
use super::json_row::JsonRow;
use crate::entry::Entry;

/// A parsed row, or a JSON line whose parsing is deferred to the thread pool.
#[expect(clippy::large_enum_variant, reason = "a box would cost an allocation for each row")]
pub(crate) enum Row {
    Read(Entry),
    Json(JsonRow),
}

pub(crate) type Rows = Box<dyn Iterator<Item = Row>>;

/// Takes the first rows, from which the columns are detected.
pub(super) fn take_sample<T>(rows: &mut impl Iterator<Item = T>, bytes: impl Fn(&T) -> usize) -> Vec<T> {
    let (mut first, mut size) = (Vec::new(), 0);
    while first.len() < inference::SAMPLE_ROWS && size < inference::SAMPLE_BYTES {
        let Some(row) = rows.next() else { break };
        size += bytes(&row);
        first.push(row);
    }
    first
}
