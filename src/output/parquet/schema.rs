//! The schema of a Parquet file that is written: the inputs' fields and metadata, and the fields of the results.

use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};
use serde_json::{Value, json};
use textral_readers::ArrowRow;

use crate::output::layout::{InputColumn, Layout, ValueType};

/// Spark reads only the columns that this entry of the metadata lists.
const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

fn to_data_type(values: &ValueType) -> DataType {
    match values {
        ValueType::Boolean => DataType::Boolean,
        ValueType::Integer | ValueType::LongInteger => DataType::Int64,
        ValueType::Float => DataType::Float64,
        ValueType::Day => DataType::Date32,
        ValueType::Moment => DataType::Timestamp(TimeUnit::Millisecond, None),
        ValueType::Duration => DataType::Duration(TimeUnit::Millisecond),
        ValueType::TextList => DataType::new_list(DataType::Utf8, true),
        ValueType::Empty | ValueType::Text | ValueType::Stored(_) => DataType::Utf8,
    }
}

pub(super) fn build_schema(layout: &Layout) -> Result<Schema, ArrowError> {
    let mut input_schemas = Vec::<(&ArrowRow, SchemaRef)>::new();
    let mut fields = Vec::new();
    for column @ InputColumn { key, values, arrow_origin, .. } in &layout.input_columns {
        let (ValueType::Stored(_), Some((row, index))) = (values, arrow_origin) else {
            fields.push(Field::new(key, to_data_type(values), true));
            continue;
        };
        if input_schemas.last().is_none_or(|(last, _)| !last.shares_batch(row)) {
            input_schemas.push((row, row.decode_batch()?.schema()));
        }
        let field = input_schemas[input_schemas.len() - 1].1.field(*index);
        // The writer lists a dictionary's values as they occur, so their order is not the input's.
        fields.push(
            field
                .clone()
                .with_name(key)
                .with_nullable(field.is_nullable() || layout.has_gaps(column))
                .with_dict_is_ordered(false),
        );
    }
    fields.extend(layout.fields.iter().map(|(name, display_name)| {
        let values = match name.as_str() {
            "distance" | "threshold" | "confidence" => ValueType::Float,
            "result" => ValueType::Integer,
            "reviewed" => ValueType::Boolean,
            "domains" => ValueType::TextList,
            _ => ValueType::Text,
        };
        Field::new(display_name, to_data_type(&values), true)
    }));
    let mut schema = Schema::new(fields);
    // The metadata describes one file's columns, and is wrong if another file has changed their types.
    if let Some((_, input_schema)) = input_schemas.first()
        && input_schema.fields().iter().all(|input| {
            schema.field_with_name(input.name()).is_ok_and(|field| field.data_type() == input.data_type())
        })
    {
        schema.metadata = input_schema.metadata().clone();
        let spark_schema =
            schema.metadata.remove(SPARK_SCHEMA_KEY).and_then(|json| extend_spark_schema(&json, &schema));
        schema.metadata.extend(spark_schema.map(|json| (SPARK_SCHEMA_KEY.to_owned(), json)));
    }
    Ok(schema)
}

/// Spark's schema with all the fields of `schema`. `None` if one of those has a type that results never have.
fn extend_spark_schema(json: &str, schema: &Schema) -> Option<String> {
    let spark_schema: Value = serde_json::from_str(json).ok()?;
    let convert_field = |field: &Field| {
        if let Some(known) =
            spark_schema["fields"].as_array()?.iter().find(|known| known["name"] == **field.name())
        {
            return Some(known.clone());
        }
        let spark_type = match field.data_type() {
            DataType::Utf8 => json!("string"),
            DataType::Float64 => json!("double"),
            DataType::List(item) if *item.data_type() == DataType::Utf8 => {
                json!({ "type": "array", "elementType": "string", "containsNull": true })
            }
            _ => return None,
        };
        Some(json!({ "name": field.name(), "type": spark_type, "nullable": true, "metadata": {} }))
    };
    let fields: Vec<Value> =
        schema.fields().iter().map(|field| convert_field(field)).collect::<Option<_>>()?;
    Some(json!({ "type": "struct", "fields": fields }).to_string())
}
