//! Parquet files. The columns of a Parquet input pass through as Arrow arrays, and the others are parsed from their text.

mod schema;

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::{
    ArrayRef, DurationMillisecondArray, RecordBatch, StringArray, UInt64Array, new_null_array,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use serde_json::Value;
use textral_readers::{ArrowRow, parse_duration};

use super::layout::{Layout, MappedRow, Sink, ValueType};

/// A group of rows is held in memory until it is written.
const GROUP_BYTES: usize = 32 << 20;
/// The maximum size of a record batch, whose string offsets have 32 bits.
const BATCH_CELLS: usize = 1 << 16;
/// Each column's dictionary encoder reserves about 80 KiB, so a wider table has none.
const MAX_DICTIONARY_COLUMNS: usize = 500;

pub(super) struct Parquet<W: Write + Send> {
    /// `None` once the writer has started.
    output: Option<W>,
    started: Option<(ArrowWriter<W>, SchemaRef)>,
}

impl<W: Write + Send> Parquet<W> {
    pub fn new(output: W) -> Self {
        Self { output: Some(output), started: None }
    }
}

fn start_writer<W: Write + Send>(output: W, layout: &Layout) -> io::Result<(ArrowWriter<W>, SchemaRef)> {
    let schema = Arc::new(schema::build_schema(layout).map_err(io::Error::other)?);
    // Readers that don't know Arrow's schema look for the metadata here.
    let metadata = schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(schema.fields().len() <= MAX_DICTIONARY_COLUMNS)
        .set_max_row_group_bytes(Some(GROUP_BYTES))
        .set_key_value_metadata(Some(metadata.collect()))
        // Without this, a 64-bit date would be written as a plain number.
        .set_coerce_types(true);
    Ok((ArrowWriter::try_new(output, schema.clone(), Some(properties.build()))?, schema))
}

/// The `rows` all have the same Arrow batch, or none.
fn build_batch(layout: &Layout, schema: &SchemaRef, rows: &[MappedRow]) -> Result<RecordBatch, ArrowError> {
    let source = rows[0].arrow_row.as_ref().map(ArrowRow::decode_batch).transpose()?;
    let row_indices =
        UInt64Array::from_iter_values(rows.iter().flat_map(|row| &row.arrow_row).map(|row| row.index as u64));
    let cells = Vec::from_iter(rows.iter().map(|row| layout.list_cells(row)));
    let mut stored_arrays = vec![None; layout.input_columns.len()];
    for ((index, _), array) in rows[0].cells.iter().zip(source.iter().flat_map(RecordBatch::columns)) {
        stored_arrays[*index] = Some(array);
    }
    let input_arrays = layout.input_columns.iter().enumerate().map(|(index, column)| {
        let data_type = schema.field(index).data_type();
        match (&column.values, stored_arrays[index]) {
            (ValueType::Stored(_), Some(array)) => arrow_select::take::take(array, &row_indices, None),
            (ValueType::Stored(_), None) => Ok(new_null_array(data_type, rows.len())),
            _ => parse_array(cells.iter().map(|cells| Some(cells[index]?.text.as_str().into())), data_type),
        }
    });
    let result_arrays =
        layout.fields.iter().zip(&schema.fields()[layout.input_columns.len()..]).map(|((name, _), field)| {
            let texts = rows.iter().map(|row| match row.fields.get(name)? {
                Value::Null => None,
                Value::String(text) => Some(text.into()),
                other => Some(other.to_string().into()),
            });
            parse_array(texts, field.data_type())
        });
    RecordBatch::try_new(schema.clone(), input_arrays.chain(result_arrays).collect::<Result<_, _>>()?)
}

fn parse_array<'a>(
    texts: impl Iterator<Item = Option<Cow<'a, str>>>,
    data_type: &DataType,
) -> Result<ArrayRef, ArrowError> {
    match data_type {
        DataType::List(_) => {
            let mut lists = ListBuilder::new(StringBuilder::new());
            lists.extend(texts.map(|text| serde_json::from_str::<Vec<Option<String>>>(&text?).ok()));
            Ok(Arc::new(lists.finish()))
        }
        DataType::Duration(_) => {
            let milliseconds = texts.map(|text| Some((1e3 * parse_duration(&text?)?).round() as i64));
            Ok(Arc::new(DurationMillisecondArray::from_iter(milliseconds)))
        }
        _ => cast_with_options(
            &StringArray::from_iter(texts),
            data_type,
            &CastOptions { safe: false, ..CastOptions::default() },
        ),
    }
}

impl<W: Write + Send> Sink for Parquet<W> {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()> {
        if let Some(output) = self.output.take() {
            self.started = Some(start_writer(output, layout)?);
        }
        let (writer, schema) = self.started.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let has_same_source = |a: &MappedRow, b: &MappedRow| match (&a.arrow_row, &b.arrow_row) {
            (Some(a), Some(b)) => a.shares_batch(b),
            (a, b) => a.is_none() && b.is_none(),
        };
        let batch_size = (BATCH_CELLS / schema.fields().len().max(1)).clamp(1, 1024);
        for rows in rows.chunk_by(has_same_source).flat_map(|rows| rows.chunks(batch_size)) {
            let batch = build_batch(layout, schema, rows).map_err(|error| {
                // A damaged file's last row has no value for a column that allows no null.
                let cause =
                    rows[0].fields.get("error").filter(|_| rows[0].cells.is_empty()).and_then(Value::as_str);
                io::Error::other(cause.map_or_else(|| error.to_string(), str::to_owned))
            });
            writer.write(&batch?)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, layout: &Layout) -> io::Result<()> {
        self.write(layout, &[])?;
        self.started.map_or(Ok(()), |(writer, _)| writer.into_inner()?.flush())
    }

    fn reads_arrow_rows(&self) -> bool {
        true
    }
}
