//! Hive-style partitions, whose columns are only in the directories' names, as in `year=2026/label=sport`.

use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use textral_common::clean_label;

use super::batches::{Pending, Stream};
use super::file_name::decode_file_name;
use crate::entry::{Cell, CellKind, Column};
use crate::format::{LABEL_NAMES, has_known_suffix, is_named};
use crate::table::Options;

const NULL_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// Each partition column's name and value.
pub(super) struct Partitions(Vec<(String, Option<String>)>);

impl Partitions {
    /// `relative` is a file's path below its input directory.
    pub fn from_path(relative: &Path) -> Self {
        let parse_partition = |directory| {
            let (name, value) = decode_file_name(directory).split_once('=').map(|parts| {
                let [name, value] = <[&str; 2]>::from(parts)
                    .map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
                (name, value)
            })?;
            Some((name, Some(value).filter(|value| value != NULL_VALUE)))
        };
        Self(relative.parent().into_iter().flatten().filter_map(parse_partition).collect())
    }

    /// Takes the rows' label from the label's partition, if there is one. Any other partition is no label.
    pub fn apply_label_partition(&self, options: &mut Options, expects_labels: bool) {
        let find_partition = |is_match: &dyn Fn(&str) -> bool| self.0.iter().find(|(name, _)| is_match(name));
        let label = find_partition(&|name| is_named(name, options.label.as_deref().unwrap_or("label")))
            .or_else(|| {
                find_partition(&|name| options.label.is_none() && has_known_suffix(name, LABEL_NAMES))
            });
        if let Some((_, value)) = label {
            (options.directory_label, options.label, options.expects_labels) =
                (value.as_deref().and_then(clean_label), None, false);
        } else if !self.0.is_empty()
            && options.directory_label.as_ref().is_some_and(|label| label.contains('='))
        {
            (options.directory_label, options.expects_labels) = (None, expects_labels);
        }
    }

    /// Appends the partition columns to the cells of each of the `rows`.
    pub fn append_cells(self, rows: Stream) -> Stream {
        if self.0.is_empty() {
            return rows;
        }
        // The last row's own columns, and those with the partitions.
        let mut cached: (Arc<[Column]>, Arc<[Column]>) = Default::default();
        Box::new(rows.filter_map(move |(origin, row)| {
            let mut entry = row.into_row()?;
            if let Some(cells) = &mut entry.cells {
                if !Arc::ptr_eq(&cached.0, &cells.columns) {
                    let partitions = self.0.iter().map(|(name, _)| Column::named(name));
                    cached =
                        (cells.columns.clone(), cells.columns.iter().cloned().chain(partitions).collect());
                }
                cells.values.resize_with(cells.columns.len(), Cell::create_null);
                let values = self.0.iter().map(|(_, value)| {
                    value.clone().map_or_else(Cell::create_null, |text| Cell { kind: CellKind::Text, text })
                });
                cells.values.extend(values);
                cells.columns = cached.1.clone();
            }
            Some((origin, Pending::Loaded(entry)))
        }))
    }
}
