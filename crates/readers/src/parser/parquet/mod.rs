//! A Parquet table's rows as JSON lines, so that they are read as those of JSONL are.

mod encoders;
mod schema;

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch, StructArray, make_array};
use arrow_json::EncoderOptions;
use arrow_json::writer::make_encoder;
use arrow_schema::{ArrowError, DataType, Field, Fields, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::reader::ChunkReader;

use super::output::{CHUNK_BYTES, Send, send_chunk};
use super::text::create_damaged_error;
use crate::entry::{ArrowRow, ParseError};
use crate::format::{ColumnSelection, ParquetFileRequest, check_expansion, is_named};
use encoders::LosslessEncoders;
use schema::{Purpose, convert_schema, list_columns};

const BATCH_ROW_COUNT: usize = 256;
/// Arrow's readers and encoders recurse into the schema, so this prevents a stack overflow.
const MAX_SCHEMA_DEPTH: usize = 128;

pub(super) fn send_bytes(bytes: Vec<u8>, keeps_columns: bool, send: Send) -> Result<(), ParseError> {
    send_table(bytes::Bytes::from(bytes), None, keeps_columns, send)
}

/// `request` is a [`ParquetFileRequest`] as JSON.
pub(super) fn send_file(request: &[u8], keeps_columns: bool, send: Send) -> Result<(), ParseError> {
    let ParquetFileRequest { path, selection } =
        serde_json::from_slice(request).map_err(create_damaged_error)?;
    send_table(File::open(path).map_err(create_damaged_error)?, selection, keeps_columns, send)
}

fn send_table(
    source: impl ChunkReader + 'static,
    selection: Option<ColumnSelection>,
    keeps_columns: bool,
    send: Send,
) -> Result<(), ParseError> {
    let (file_bytes, metadata) =
        (source.len(), ParquetMetaDataReader::new().parse_and_finish(&source).map_err(create_damaged_error)?);
    let mut level = vec![metadata.file_metadata().schema()];
    for _ in 0..=MAX_SCHEMA_DEPTH {
        level = level
            .iter()
            .filter(|node| node.is_group())
            .flat_map(|node| node.get_fields())
            .map(Arc::as_ref)
            .collect();
    }
    if !level.is_empty() {
        return Err(ParseError::TooDeep(MAX_SCHEMA_DEPTH));
    }
    let stored = ArrowReaderMetadata::try_new(Arc::new(metadata), ArrowReaderOptions::new())
        .map_err(create_damaged_error)?;
    let [view_schema, output_schema] =
        [Purpose::Reading, Purpose::Output].map(|purpose| Arc::new(convert_schema(&stored, purpose)));
    let indices = select_columns(view_schema.fields(), selection);
    let columns = list_columns(&view_schema, &output_schema, &indices);
    send_chunk(serde_json::to_string(&columns).map_err(create_damaged_error)?, send)?;

    let options = ArrowReaderOptions::new().with_schema(view_schema);
    let metadata =
        ArrowReaderMetadata::try_new(stored.metadata().clone(), options).map_err(create_damaged_error)?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(source, metadata);
    let mask = ProjectionMask::roots(builder.parquet_schema(), indices);
    let options =
        EncoderOptions::default().with_explicit_nulls(true).with_encoder_factory(Arc::new(LosslessEncoders));
    let mut text_bytes = 0;
    for batch in builder
        .with_projection(mask)
        .with_batch_size(BATCH_ROW_COUNT)
        .build()
        .map_err(create_damaged_error)?
    {
        let batch = batch.map_err(create_damaged_error)?;
        let rows = StructArray::from(batch.clone());
        text_bytes += count_text_bytes(&rows);
        check_expansion(file_bytes, text_bytes)?;
        let field = Arc::new(Field::new("", rows.data_type().clone(), false));
        let mut encoder = make_encoder(&field, &rows, &options).map_err(create_damaged_error)?;
        let (mut lines, mut start) = (Vec::new(), 0);
        for end in 1..=rows.len() {
            encoder.encode(end - 1, &mut lines);
            lines.push(b'\n');
            if lines.len() >= CHUNK_BYTES || end == rows.len() {
                let mut chunk =
                    String::from_utf8(std::mem::take(&mut lines)).map_err(create_damaged_error)?;
                if keeps_columns {
                    let first_row = encode_rows(&batch.slice(start, end - start), &output_schema)
                        .map_err(create_damaged_error)?;
                    chunk = format!("{}\n{chunk}", first_row.batch);
                }
                send_chunk(chunk, send)?;
                start = end;
            }
        }
    }
    Ok(())
}

/// The first row of `batch`, whose columns are cast to `schema`.
fn encode_rows(batch: &RecordBatch, schema: &SchemaRef) -> Result<ArrowRow, ArrowError> {
    let columns = batch
        .columns()
        .iter()
        .zip(schema.fields())
        .map(|(column, field)| arrow_cast::cast(column, field.data_type()));
    ArrowRow::from_batch(&RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)?)
}

fn select_columns(fields: &Fields, selection: Option<ColumnSelection>) -> Vec<usize> {
    let has_column = |name: &String| fields.iter().any(|field| is_named(field.name(), name));
    let selection = selection.filter(|selection| selection.required.iter().all(has_column));
    let is_selected = |&index: &usize| {
        selection
            .as_ref()
            .is_none_or(|selection| selection.names.iter().any(|name| is_named(fields[index].name(), name)))
    };
    (0..fields.len()).filter(is_selected).collect()
}

fn count_text_bytes(array: &dyn Array) -> u64 {
    match array.data_type() {
        DataType::Utf8View => array.as_string_view().total_bytes_len() as u64,
        DataType::BinaryView => array.as_binary_view().total_bytes_len() as u64,
        _ => array
            .to_data()
            .child_data()
            .iter()
            .map(|child| count_text_bytes(&make_array(child.clone())))
            .sum(),
    }
}
