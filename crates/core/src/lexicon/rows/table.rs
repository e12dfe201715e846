//! The rows of a lexicon, with their index.

use super::index::{RowId, RowIndex, find_row};
use super::row::{IS_WITHIN_WORD, Row, add_rows};
use crate::embedding::Vector;
use crate::signal::Amplitudes;
use crate::text::Key;
use crate::vectorized;

/// Everything that scoring a text needs of a lexicon.
#[derive(Clone)]
pub struct RowTable {
    pub index: RowIndex,
    /// From the most frequent term on, so that most rows of a text are in the cache.
    pub rows: Vec<u8>,
    pub class_count: usize,
    /// These three are as in [`Weights`](crate::lexicon::Weights).
    pub unknown_idf: f32,
    pub embeddings: Vec<Vector>,
    pub shared_embedding: Option<Vector>,
}

impl RowTable {
    #[inline(always)]
    pub(super) fn get_row(&self, id: RowId) -> Row<'_> {
        Row::new(&self.rows, id.get_block_index(), self.class_count)
    }

    pub(crate) fn find_row(&self, key: Key) -> RowId {
        let index = &self.index;
        vectorized!(find_row(index, key))
    }

    /// Whether the row is a word, a stem or a subword.
    pub(crate) fn is_within_word(&self, id: RowId) -> bool {
        self.get_row(id).get_flags() & IS_WITHIN_WORD != 0
    }

    /// The squared length of the row's terms.
    #[inline]
    pub(crate) fn get_squares(&self, id: RowId) -> f32 {
        self.get_row(id).get_squares()
    }

    /// The row's weight in `class` minus its weight in `runner_up`.
    #[inline]
    pub(crate) fn compute_margin(&self, id: RowId, class: usize, runner_up: Option<usize>) -> f32 {
        let row = self.get_row(id);
        row.get_weight(class) - runner_up.map_or(0.0, |other| row.get_weight(other))
    }

    /// For each class and band, adds the rows' weights times their values.
    pub(crate) fn sum_rows(&self, terms: impl Iterator<Item = (RowId, f32)>, amplitudes: &mut [Amplitudes]) {
        let rows = terms.map(|(id, value)| (self.get_row(id), value));
        vectorized!(add_rows(&self.rows, rows, &mut amplitudes[..self.class_count]));
    }
}
