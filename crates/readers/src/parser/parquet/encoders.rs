//! JSON for the Arrow values that arrow-json would change or refuse.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, MapArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{NullableEncoder, make_encoder};
use arrow_json::{Encoder, EncoderFactory, EncoderOptions};
use arrow_schema::{ArrowError, DataType, FieldRef, TimeUnit};
use serde_json::Value;

use crate::entry::format_duration;

#[derive(Debug)]
pub(super) struct LosslessEncoders;

struct ClosureEncoder<F>(F);

impl<F: FnMut(usize, &mut Vec<u8>)> Encoder for ClosureEncoder<F> {
    fn encode(&mut self, index: usize, output: &mut Vec<u8>) {
        self.0(index, output);
    }
}

/// An encoder that writes the value that `convert` gives for an index.
fn create_encoder<'a>(convert: impl Fn(usize) -> Value + 'a) -> Box<dyn Encoder + 'a> {
    Box::new(ClosureEncoder(move |index, output: &mut Vec<u8>| drop(write!(output, "{}", convert(index)))))
}

impl EncoderFactory for LosslessEncoders {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        options: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let encoder = match array.data_type() {
            // JSON has no NaN and no infinities, and they would become null.
            DataType::Float32 | DataType::Float64 => {
                let values = cast(array, &DataType::Float64)?.as_primitive::<Float64Type>().values().clone();
                if values.iter().all(|value| value.is_finite()) {
                    return Ok(None);
                }
                create_encoder(move |index| match values[index] {
                    value if value.is_finite() => value.into(),
                    value => value.to_string().into(),
                })
            }
            // A value beyond the calendar's range, such as a database's `infinity`, stays a number.
            DataType::Timestamp(..) | DataType::Date32 | DataType::Date64 => {
                let (formatter, numbers) =
                    (ArrayFormatter::try_new(array, &FormatOptions::new())?, cast(array, &DataType::Int64)?);
                create_encoder(move |index| match formatter.value(index).try_to_string() {
                    Ok(text) => text.into(),
                    Err(_) => numbers.as_primitive::<Int64Type>().value(index).into(),
                })
            }
            DataType::Duration(unit) => {
                let unit_nanoseconds = match unit {
                    TimeUnit::Second => 1_000_000_000,
                    TimeUnit::Millisecond => 1_000_000,
                    TimeUnit::Microsecond => 1_000,
                    TimeUnit::Nanosecond => 1,
                };
                let counts = cast(array, &DataType::Int64)?.as_primitive::<Int64Type>().values().clone();
                create_encoder(move |index| {
                    format_duration(i128::from(counts[index]) * unit_nanoseconds).into()
                })
            }
            // Impala and older versions of Hive don't mark their strings as such. Other bytes are in hexadecimal.
            DataType::BinaryView => {
                let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
                create_encoder(move |index| match str::from_utf8(array.as_binary_view().value(index)) {
                    Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
                    _ => formatter.value(index).to_string().into(),
                })
            }
            DataType::Map(..) => create_map_encoder(field, array.as_map(), options)?,
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(encoder, array.nulls().cloned())))
    }
}

/// Writes a map as an object, with any key as a string.
fn create_map_encoder<'a>(
    field: &'a FieldRef,
    map: &'a MapArray,
    options: &'a EncoderOptions,
) -> Result<Box<dyn Encoder + 'a>, ArrowError> {
    let keys = ArrayFormatter::try_new(map.keys(), &FormatOptions::new())?;
    let mut values = make_encoder(field, map.values(), options)?;
    Ok(Box::new(ClosureEncoder(move |index: usize, output: &mut Vec<u8>| {
        let entries = map.value_offsets()[index] as usize..map.value_offsets()[index + 1] as usize;
        output.push(b'{');
        for entry in entries.clone() {
            let separator = if entry > entries.start { "," } else { "" };
            output.extend(format!("{separator}{}:", Value::from(keys.value(entry).to_string())).bytes());
            if values.is_null(entry) { output.extend(b"null") } else { values.encode(entry, output) }
        }
        output.push(b'}');
    })))
}
