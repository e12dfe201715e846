//! The columns of a table that is being written: the inputs' own, and then the fields of the results.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use textral_common::report;
use textral_readers::{ArrowRow, Cell, CellKind, Cells, Column, OUTPUT_PREFIX};

use crate::rows::{Record, Row};

/// Excel's limit, minus the columns of the results.
const MAX_COLUMNS: usize = 16_300;

/// A row whose cells have their column indices in a [`Layout`].
#[derive(Serialize, Deserialize)]
pub(crate) struct MappedRow {
    pub cells: Vec<(usize, Cell)>,
    pub fields: Row,
    /// Its columns are those of the first `cells`.
    pub arrow_row: Option<ArrowRow>,
}

pub(crate) struct InputColumn {
    /// The input's name, which may be blank or repeated.
    pub name: String,
    /// A unique name, for formats with named fields.
    pub key: String,
    pub values: ValueType,
    /// A row of the first Parquet file that has this column, and the column's index there.
    pub arrow_origin: Option<(ArrowRow, usize)>,
    /// The number of rows that have a cell in it.
    cell_count: usize,
}

/// The narrowest type that holds all of a column's values.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ValueType {
    Empty,
    /// The Arrow type of a Parquet file's column.
    Stored(String),
    Boolean,
    /// An integer that a float represents exactly.
    Integer,
    LongInteger,
    Float,
    Day,
    Moment,
    Duration,
    TextList,
    Text,
}

impl ValueType {
    fn from_cell(cell: &Cell) -> Self {
        let text = cell.text.as_str();
        match (cell.kind, text.as_bytes()) {
            (CellKind::Date, [_, _, _, _, b'-', _, _, b'-', _, _]) => Self::Day,
            (CellKind::Date, [_, _, _, _, b'-', ..]) => Self::Moment,
            (CellKind::Duration, _) => Self::Duration,
            (CellKind::Json, b"null") => Self::Empty,
            (CellKind::Json, b"true" | b"false") => Self::Boolean,
            (CellKind::Json, [b'[', ..]) if serde_json::from_str::<Vec<String>>(text).is_ok() => {
                Self::TextList
            }
            (CellKind::Json, [b'-' | b'0'..=b'9', ..]) => match text.parse::<i64>() {
                Ok(number) if number.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Self::Integer,
                Ok(_) => Self::LongInteger,
                Err(_) if cell.to_exact_float().is_some() => Self::Float,
                Err(_) => Self::Text,
            },
            _ => Self::Text,
        }
    }

    fn widen(&mut self, other: Self) {
        use ValueType::*;
        *self = match (&*self, other) {
            (_, Empty) | (Float | LongInteger, Integer) | (Moment, Day) => return,
            (Empty, widened) | (Integer, widened @ (Float | LongInteger)) | (Day, widened @ Moment) => {
                widened
            }
            (known, other) if *known == other => return,
            _ => Text,
        };
    }
}

pub(crate) struct Layout {
    pub input_columns: Vec<InputColumn>,
    /// Each field's name in a row, and in the table.
    pub fields: Vec<(String, String)>,
    /// Keyed by name, and by the number of earlier columns with that name in the same table.
    positions: HashMap<(String, usize), usize>,
    keys: HashSet<String>,
    /// The last suffix that each repeated name got.
    suffixes: HashMap<String, usize>,
    /// The previous row's columns and their indices, cached because the next row usually has the same.
    last: (Arc<[Column]>, Vec<usize>),
    /// Whether every row has an `id` column, so that the result's ID would only repeat it.
    has_input_ids: bool,
    is_frozen: bool,
    row_count: usize,
}

impl Layout {
    pub(super) fn new(fields: Vec<String>) -> Self {
        Self {
            input_columns: Vec::new(),
            fields: fields.into_iter().map(|name| (name.clone(), name)).collect(),
            positions: HashMap::new(),
            keys: HashSet::new(),
            suffixes: HashMap::new(),
            last: Default::default(),
            has_input_ids: true,
            is_frozen: false,
            row_count: 0,
        }
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    /// Registers a record's columns, and returns its row unless it is filtered out.
    pub(super) fn map_record(
        &mut self,
        Record { cells, mut fields }: Record,
    ) -> io::Result<Option<MappedRow>> {
        let has_input_id = cells.as_ref().is_some_and(|cells| cells.has_column("id"));
        self.has_input_ids &= has_input_id;
        self.row_count += 1;
        // If the `id` field was dropped for the inputs' own IDs, the error message must name this row.
        if let Some(row) =
            fields.as_mut().filter(|_| !has_input_id && self.fields.iter().all(|(name, _)| name != "id"))
            && let (Some(Value::String(id)), Some(Value::String(error))) = (row.get("id"), row.get("error"))
        {
            row["error"] = format!("{id}: {error}").into();
        }
        let Some(cells) = cells else {
            return Ok(fields.map(|fields| MappedRow { cells: Vec::new(), fields, arrow_row: None }));
        };
        if !Arc::ptr_eq(&self.last.0, &cells.columns) {
            self.last = (cells.columns.clone(), self.map_columns(&cells)?);
        }
        for ((column, cell), &index) in cells.columns.iter().zip(&cells.values).zip(&self.last.1) {
            self.input_columns[index].cell_count += 1;
            if column.stored_type.is_none() || cells.arrow_row.is_none() {
                self.input_columns[index].values.widen(ValueType::from_cell(cell));
            }
        }
        Ok(fields.map(|fields| MappedRow {
            cells: self.last.1.iter().copied().zip(cells.values).collect(),
            fields,
            arrow_row: cells.arrow_row,
        }))
    }

    fn map_columns(&mut self, Cells { columns, arrow_row, .. }: &Cells) -> io::Result<Vec<usize>> {
        let mut repeats = HashMap::<&str, usize>::new();
        let column_indices =
            columns.iter().enumerate().map(|(source_index, Column { name, stored_type, .. })| {
                let before = *repeats.entry(name).and_modify(|count| *count += 1).or_default();
                let index = *self.positions.entry((name.clone(), before)).or_insert(self.input_columns.len());
                if index == MAX_COLUMNS {
                    return Err(io::Error::new(
                        io::ErrorKind::InvalidData,
                        report!(
                            "too_many_columns",
                            "the rows have over {max_count} different columns",
                            max_count = MAX_COLUMNS
                        ),
                    ));
                } else if index == self.input_columns.len() {
                    let key = self.make_unique_name(if name.is_empty() {
                        format!("column_{}", index + 1)
                    } else {
                        name.clone()
                    });
                    self.input_columns.push(InputColumn {
                        name: name.clone(),
                        key,
                        values: ValueType::Empty,
                        arrow_origin: None,
                        cell_count: 0,
                    });
                }
                if let (Some(stored_type), Some(arrow_row)) = (stored_type, arrow_row) {
                    let column = &mut self.input_columns[index];
                    column.values.widen(ValueType::Stored(stored_type.clone()));
                    column.arrow_origin.get_or_insert_with(|| (arrow_row.clone(), source_index));
                }
                Ok(index)
            });
        column_indices.collect()
    }

    fn make_unique_name(&mut self, name: String) -> String {
        let mut key = name.clone();
        while !self.keys.insert(key.clone()) {
            let suffix = self.suffixes.entry(name.clone()).and_modify(|suffix| *suffix += 1).or_insert(2);
            key = format!("{name}_{suffix}");
        }
        key
    }

    /// Fixes the fields' names. Collisions are case-insensitive, as in spreadsheets and databases.
    pub(super) fn freeze(&mut self) {
        if std::mem::replace(&mut self.is_frozen, true) {
            return;
        }
        let used_names: HashSet<String> =
            self.input_columns.iter().map(|column| column.name.trim().to_lowercase()).collect();
        let mut fields = std::mem::take(&mut self.fields);
        fields.retain(|(name, _)| !(name == "id" && self.has_input_ids && used_names.contains("id")));
        for (name, display_name) in &mut fields {
            *display_name = self.make_unique_name(if used_names.contains(name) {
                format!("{OUTPUT_PREFIX}{name}")
            } else {
                name.clone()
            });
        }
        self.fields = fields;
    }

    /// Whether some row so far has no cell in `column`.
    #[cfg(feature = "writers")]
    pub fn has_gaps(&self, column: &InputColumn) -> bool {
        column.cell_count < self.row_count
    }

    /// The names for a header row.
    pub fn iter_header(&self) -> impl Iterator<Item = &str> {
        self.input_columns
            .iter()
            .map(|column| column.name.as_str())
            .chain(self.fields.iter().map(|(_, display_name)| display_name.as_str()))
    }

    /// A row's cell in each of the inputs' columns, if it has a value there.
    pub fn list_cells<'a>(&self, row: &'a MappedRow) -> Vec<Option<&'a Cell>> {
        let mut cells = vec![None; self.input_columns.len()];
        row.cells
            .iter()
            .filter(|(_, cell)| !cell.is_null())
            .for_each(|(index, cell)| cells[*index] = Some(cell));
        cells
    }
}

/// A format's writer. The layout is final before its first call, unless it `accepts_late_columns`.
pub(crate) trait Sink: Send {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()>;

    fn finish(self: Box<Self>, layout: &Layout) -> io::Result<()>;

    fn accepts_late_columns(&self) -> bool {
        false
    }

    fn reads_arrow_rows(&self) -> bool {
        false
    }
}
