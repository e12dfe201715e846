//! The rows of `classify`, a batch at a time.

use textral_common::Document;
use textral_readers::Entry;

use super::answer::{Details, error_row, with_warning};
use super::cells::{Format, Record, Row};
use crate::library::{Analysis, Library, UnknownDomain};
use crate::sort::OutputCategory;

/// Selects rows by their verdicts. The default keeps all.
#[derive(Debug, Clone, Default)]
pub struct RowFilter {
    domains: Vec<String>,
    none: bool,
    unreadable: bool,
}

impl RowFilter {
    /// From names of the library's domains. `_none` stands for none, and `_unreadable` for an error.
    pub fn new(library: &Library, names: &[String]) -> Result<Self, UnknownDomain> {
        let mut filter = Self::default();
        for name in names {
            match name {
                _ if name.eq_ignore_ascii_case(&OutputCategory::None.get_directory_name()) => {
                    filter.none = true
                }
                _ if name.eq_ignore_ascii_case(&OutputCategory::Unreadable.get_directory_name()) => {
                    filter.unreadable = true
                }
                _ => filter.domains.push(library.domains()[library.position(name)?].name().to_owned()),
            }
        }
        Ok(filter)
    }

    /// Whether a document's row is kept. One that could not be read has no analysis.
    pub fn keeps(&self, analysis: Option<&Analysis>) -> bool {
        let is_all = self.domains.is_empty() && !self.none && !self.unreadable;
        is_all
            || match analysis.map(|analysis| analysis.domains()) {
                None => self.unreadable,
                Some(domains) if domains.is_empty() => self.none,
                Some(domains) => self.domains.iter().any(|name| domains.contains(&name.as_str())),
            }
    }
}

/// Turns documents into rows.
pub struct Classifying<'a> {
    library: &'a Library,
    details: Details,
    format: Format,
    filter: RowFilter,
}

impl<'a> Classifying<'a> {
    /// `format` determines whether a row's lists are arrays or cells.
    pub fn new(library: &'a Library, details: Details, format: Format) -> Self {
        Self { library, details, format, filter: RowFilter::default() }
    }

    /// Omits the rows that `filter` does not keep.
    pub fn only(self, filter: RowFilter) -> Self {
        Self { filter, ..self }
    }

    /// The names of the fields that a row may have.
    pub fn columns(&self) -> Vec<String> {
        self.list_columns_with(None, None)
    }

    /// Like [`Self::columns`], with the fields that name a plot and a copy.
    pub(crate) fn list_columns_with(
        &self,
        plot: Option<&'static str>,
        copy: Option<&'static str>,
    ) -> Vec<String> {
        let mut columns =
            Vec::from_iter(["id", "domain", "nearest", "distance", "threshold"].into_iter().chain(plot));
        let domains = self.library.has_several_labels().then_some("domains");
        let added = self.details.columns().chain(copy).chain(["distance_to"]).chain(domains);
        // Programs may index CSV columns, so new ones go last. In a terminal table the long `error` goes last.
        match self.format {
            Format::Table => columns.extend(added.chain(["warning", "error"])),
            _ => columns.extend(["error"].into_iter().chain(added).chain(["warning"])),
        }
        columns.extend(self.format.list_error_columns());
        columns.into_iter().map(str::to_owned).collect()
    }

    /// A document's row and, if it was readable, its analysis. `None` if it is filtered out.
    pub fn row(&self, entry: &Entry) -> Option<(Row, Option<Analysis<'a>>)> {
        self.create_row(entry, self.library.analyze(entry.get_text()))
    }

    fn create_row(&self, entry: &Entry, analysis: Analysis<'a>) -> Option<(Row, Option<Analysis<'a>>)> {
        match &entry.document {
            Ok(Document { id, text, .. }) => {
                let is_kept = self.filter.keeps(Some(&analysis));
                let row = is_kept.then(|| self.details.row(id, text, &analysis, self.format))?;
                Some((with_warning(row, entry.warning.as_deref()), Some(analysis)))
            }
            Err(unreadable) => self.filter.keeps(None).then(|| (error_row(unreadable), None)),
        }
    }

    /// Calls `convert` with each entry's index and its [row](Self::row), on all cores.
    pub(crate) fn map_rows<T: Send>(
        &self,
        batch: &[Entry],
        convert: impl Fn(usize, Option<(Row, Option<Analysis<'a>>)>) -> T + Sync,
    ) -> Vec<T> {
        self.library.analyze_each(batch, Entry::get_text, |index, analysis| {
            convert(index, self.create_row(&batch[index], analysis))
        })
    }

    /// Each document's row, computed on all cores. `None` if it is filtered out.
    pub fn rows(&self, batch: &[Entry]) -> Vec<Option<Row>> {
        self.map_rows(batch, |_, row| Some(row?.0))
    }

    /// Like [`Self::rows`], paired with each entry's cells.
    pub fn records(&self, batch: Vec<Entry>) -> Vec<Record> {
        let rows = self.rows(&batch);
        batch.into_iter().zip(rows).map(|(entry, fields)| Record { cells: entry.cells, fields }).collect()
    }
}
