//! A row of a text table or a sheet.

use crate::entry::CellKind;
use crate::format::SheetRow;

/// A row of cells that is not empty.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The row number, from 1.
    pub row_number: u64,
    pub cells: Vec<String>,
    /// Empty for a text table.
    pub kinds: Vec<CellKind>,
    /// Each cell's column, in a sparse row. A sheet's row may have one cell in its 16,384th column.
    pub sparse_columns: Option<Vec<usize>>,
}

impl Record {
    pub fn from_sheet_row(SheetRow { number: row_number, cells, .. }: SheetRow) -> Self {
        let (columns, kinds, cells) = cells.into_iter().collect();
        Self { row_number, cells, kinds, sparse_columns: Some(columns) }
    }

    /// The number of columns up to its last cell.
    fn get_width(&self) -> usize {
        self.sparse_columns
            .as_ref()
            .and_then(|columns| columns.last())
            .map_or(self.cells.len(), |last| last + 1)
    }

    pub fn into_dense(self) -> Self {
        let width = self.get_width();
        let Some(columns) = self.sparse_columns else { return self };
        let (mut cells, mut kinds) = (vec![String::new(); width], vec![CellKind::Text; width]);
        for ((column, cell), kind) in columns.into_iter().zip(self.cells).zip(self.kinds) {
            (cells[column], kinds[column]) = (cell, kind);
        }
        Self { row_number: self.row_number, cells, kinds, sparse_columns: None }
    }

    fn get_column(&self, cell_index: usize) -> usize {
        self.sparse_columns.as_ref().map_or(cell_index, |columns| columns[cell_index])
    }

    /// The columns and texts of the cells that are not empty.
    pub fn iter_cells(&self) -> impl Iterator<Item = (usize, &String)> {
        self.cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .map(|(index, cell)| (self.get_column(index), cell))
    }

    pub fn get_value(&self, column: usize) -> Option<&str> {
        let index = self
            .sparse_columns
            .as_ref()
            .map_or(Some(column), |columns| columns.binary_search(&column).ok())?;
        let cell = self.cells.get(index).filter(|_| self.kinds.get(index) != Some(&CellKind::Error))?;
        Some(cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub fn count_non_empty(&self) -> usize {
        (0..self.cells.len()).filter_map(|index| self.get_value(self.get_column(index))).count()
    }

    pub fn count_bytes(&self) -> usize {
        self.cells.iter().map(|cell| cell.len() + size_of::<String>()).sum()
    }
}
