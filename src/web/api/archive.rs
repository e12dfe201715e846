//! A batch as a ZIP archive, with a directory for each domain.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use chrono::{DateTime, Datelike, Timelike};
use zip::ZipWriter;
use zip::write::FullFileOptions;

use super::answered_batch::AnsweredBatch;
use crate::output::{TableFormat, TableWriter};
use crate::rows::{Format, Record, Row};
use crate::sort::{ArchiveNames, OutputCategory};
use crate::web::data::BatchMember;
use crate::web::error::ApiResult;

/// Lists the documents that could not be read, and the files that were not uploaded.
const ERRORS_NAME: &str = "errors.csv";
const ERROR_FIELDS: [&str; 3] = ["id", "error", "error_code"];
/// The name of a table that an earlier version stored.
const DEFAULT_TABLE_NAME: &str = "table.csv";
/// Info-ZIP's extra field for times in UTC, and its flag for the modification time.
const EXTENDED_TIMESTAMP: (u16, u8) = (0x5455, 1);

pub(super) fn write_archive(batch: &AnsweredBatch, file: &File, temporary_directory: &Path) -> ApiResult<()> {
    let mut archive = Archive {
        writer: ZipWriter::new(BufWriter::new(file)),
        names: ArchiveNames::default(),
        temporary_directory,
    };
    let (mut table, mut errors) = (Table::default(), Vec::new());
    batch.for_each_page(Format::Json, |page| {
        for (BatchMember { result_id, text, cells, file_index, table_name, modified, .. }, mut row) in page {
            let answer = row["answer"].as_str().map(str::to_owned);
            let id = row["id"].as_str().unwrap_or_default();
            if cells.is_some() {
                let key = (file_index, table_name.unwrap_or_else(|| DEFAULT_TABLE_NAME.to_owned()));
                if key != table.key {
                    let next = Table { key, modified, parts: BTreeMap::new() };
                    archive.add_parts(std::mem::replace(&mut table, next))?;
                }
                table
                    .parts
                    .entry((answer, text.is_some()))
                    .or_default()
                    .push(Record { cells, fields: Some(Row::new()) });
            } else {
                let original_file = batch.app.data.get_result_file(result_id)?;
                if let Some(content) = original_file.as_deref().or(text.as_deref().map(str::as_bytes)) {
                    let name = archive.names.next(
                        get_category(&answer, text.is_some()),
                        id,
                        original_file.is_some(),
                    );
                    archive.start_entry(name, &modified)?.write_all(content)?;
                }
            }
            if text.is_none() {
                row.retain(|name, _| ERROR_FIELDS.contains(&name.as_str()));
                errors.push(Record { cells: None, fields: Some(row) });
            }
        }
        Ok(())
    })?;
    archive.add_parts(table)?;
    if !errors.is_empty() {
        let upload_time = batch.summary["created"].as_str().unwrap_or_default();
        archive.add_table(OutputCategory::Unreadable, ERRORS_NAME, upload_time, &ERROR_FIELDS, errors)?;
    }
    Ok(archive.writer.finish().map_err(io::Error::from)?.flush()?)
}

fn get_category(answer: &Option<String>, is_readable: bool) -> OutputCategory<'_> {
    let fallback = if is_readable { OutputCategory::None } else { OutputCategory::Unreadable };
    answer.as_deref().map_or(fallback, OutputCategory::Domain)
}

/// One uploaded table. Each directory gets a table of the same name, with its part of the rows.
#[derive(Default)]
struct Table {
    /// Its `file_index` and its name.
    key: (i64, String),
    modified: String,
    /// The rows, by the arguments of [`get_category`].
    parts: BTreeMap<(Option<String>, bool), Vec<Record>>,
}

struct Archive<'a> {
    writer: ZipWriter<BufWriter<&'a File>>,
    names: ArchiveNames,
    temporary_directory: &'a Path,
}

impl Archive<'_> {
    /// An entry has its time in the client's zone, and also in UTC for the programs that read that.
    fn start_entry(&mut self, name: String, modified: &str) -> io::Result<&mut (impl Write + Send)> {
        let time = DateTime::parse_from_rfc3339(modified).map_err(io::Error::other)?;
        let [month, day, hour, minute, second] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|field| field as u8);
        // The format has no year before 1980.
        let local_time =
            zip::DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, second);
        let mut options = FullFileOptions::default()
            .compression_level(Some(1))
            .last_modified_time(local_time.unwrap_or_default());
        if let Ok(seconds) = i32::try_from(time.timestamp()) {
            let (header_id, flags) = EXTENDED_TIMESTAMP;
            options.add_extra_data(header_id, [&[flags][..], &seconds.to_le_bytes()].concat(), false)?;
        }
        self.writer.start_file(name, options)?;
        Ok(&mut self.writer)
    }

    fn add_parts(&mut self, Table { key: (_, name), modified, parts }: Table) -> io::Result<()> {
        parts.into_iter().try_for_each(|((answer, is_readable), records)| {
            self.add_table(get_category(&answer, is_readable), &name, &modified, &[], records)
        })
    }

    /// A table in a format that textral can't write gets `.csv` after its name.
    fn add_table(
        &mut self,
        category: OutputCategory,
        name: &str,
        modified: &str,
        fields: &[&str],
        records: Vec<Record>,
    ) -> io::Result<()> {
        let (format, name) = match name.rsplit_once('.').and_then(|(_, extension)| extension.parse().ok()) {
            Some(format) => (format, name.to_owned()),
            None => (TableFormat::Csv, format!("{name}.csv")),
        };
        let (name, temporary_directory) = (self.names.next(category, &name, true), self.temporary_directory);
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        let mut table =
            TableWriter::new(self.start_entry(name, modified)?, format, fields, false, temporary_directory)?;
        table.write(records)?;
        table.finish()
    }
}
