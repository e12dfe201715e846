//! The Arrow types in which a Parquet file's columns are read, and written back.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Type as PhysicalType;
use serde_json::Value;

use crate::entry::{CellKind, Column};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Strings are views into their dictionary page, so that a repeated one is not copied before its size is checked.
    Reading,
    Output,
}

/// The file's schema for `purpose`, with its metadata.
pub(super) fn convert_schema(stored: &ArrowReaderMetadata, purpose: Purpose) -> Schema {
    let mut leaf_types = stored.parquet_schema().columns().iter().map(|column| column.physical_type());
    let fields = stored.schema().fields().iter().map(|field| convert_field(field, purpose, &mut leaf_types));
    Schema::new_with_metadata(Vec::from_iter(fields), stored.schema().metadata().clone())
}

/// `leaf_types` yields the physical type of each leaf, depth first.
fn convert_field(
    field: &FieldRef,
    purpose: Purpose,
    leaf_types: &mut dyn Iterator<Item = PhysicalType>,
) -> FieldRef {
    let mut convert = |child| convert_field(child, purpose, leaf_types);
    let data_type = match field.data_type() {
        DataType::List(item) => DataType::List(convert(item)),
        DataType::LargeList(item) => DataType::LargeList(convert(item)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(convert(item), *length),
        DataType::Map(entries, is_sorted) => DataType::Map(convert(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(convert).collect()),
        leaf => convert_leaf(leaf, leaf_types.next(), purpose),
    };
    Arc::new(Field::clone(field).with_data_type(data_type))
}

fn convert_leaf(data_type: &DataType, physical_type: Option<PhysicalType>, purpose: Purpose) -> DataType {
    match (data_type, purpose) {
        // Spark's timestamps are instants, and reach the year 9999, which nanoseconds do not.
        (DataType::Timestamp(_, zone), _) if physical_type == Some(PhysicalType::INT96) => {
            DataType::Timestamp(
                TimeUnit::Microsecond,
                zone.clone().or((purpose == Purpose::Output).then(|| "UTC".into())),
            )
        }
        (_, Purpose::Output) => data_type.clone(),
        (DataType::Dictionary(_, values), _) => convert_leaf(values, physical_type, purpose),
        (DataType::Utf8 | DataType::LargeUtf8, _) => DataType::Utf8View,
        (DataType::Binary | DataType::LargeBinary, _) => DataType::BinaryView,
        _ => data_type.clone(),
    }
}

/// The columns at `indices` of both schemas.
pub(super) fn list_columns(
    reading_schema: &Schema,
    output_schema: &Schema,
    indices: &[usize],
) -> Vec<Column> {
    let metadata: Value = output_schema
        .metadata()
        .get("huggingface")
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let create_column = |&index: &usize| {
        let field = output_schema.field(index);
        let string_kind = match reading_schema.field(index).data_type() {
            DataType::Date32 | DataType::Date64 | DataType::Timestamp(_, None) => CellKind::Date,
            DataType::Duration(_) => CellKind::Duration,
            _ => CellKind::Text,
        };
        Column {
            name: field.name().clone(),
            stored_type: Some(field.data_type().to_string()),
            string_kind,
            class_names: find_class_names(&metadata["info"]["features"][field.name()]).unwrap_or_default(),
        }
    };
    indices.iter().map(create_column).collect()
}

/// The names of a Hugging Face `feature` that is a `ClassLabel`, or a list of them.
fn find_class_names(feature: &Value) -> Option<Vec<String>> {
    let class_label = [feature, &feature["feature"], &feature[0]]
        .into_iter()
        .find(|feature| feature["_type"] == "ClassLabel")?;
    serde_json::from_value(class_label["names"].clone()).ok()
}
