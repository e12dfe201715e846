//! Rows of a Parquet file in Arrow's own format, so that a Parquet file can be written with their exact values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One row of a record batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ArrowRow {
    /// An Arrow IPC stream of one batch, in Base64, since it travels in JSON.
    pub batch: Arc<str>,
    pub index: usize,
}

impl ArrowRow {
    pub fn shares_batch(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.batch, &other.batch)
    }
}

#[cfg(feature = "arrow")]
mod codec {
    use std::sync::Arc;

    use arrow_array::cast::AsArray;
    use arrow_array::{ArrayRef, RecordBatch};
    use arrow_ipc::reader::StreamReader;
    use arrow_ipc::writer::StreamWriter;
    use arrow_schema::{ArrowError, DataType};
    use arrow_select::dictionary::garbage_collect_any_dictionary;
    use base64::prelude::{BASE64_STANDARD, Engine};

    impl super::ArrowRow {
        /// The first row of `batch`.
        pub fn from_batch(batch: &RecordBatch) -> Result<Self, ArrowError> {
            let columns = batch.columns().iter().map(drop_unused_values).collect::<Result<_, _>>()?;
            let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
            writer.write(&RecordBatch::try_new(batch.schema(), columns)?)?;
            Ok(Self { batch: BASE64_STANDARD.encode(writer.into_inner()?).into(), index: 0 })
        }

        pub fn decode_batch(&self) -> Result<RecordBatch, ArrowError> {
            let bytes = BASE64_STANDARD
                .decode(&*self.batch)
                .map_err(|error| ArrowError::IpcError(error.to_string()))?;
            StreamReader::try_new(&bytes[..], None)?
                .next()
                .ok_or(ArrowError::IpcError("expected a batch".into()))?
        }

        /// Gives each row a batch of its own, which holds nothing of the others.
        pub fn isolate_rows(rows: &mut [&mut Self]) -> Result<(), ArrowError> {
            for rows in rows.chunk_by_mut(|a, b| a.shares_batch(b)) {
                let batch = rows[0].decode_batch()?;
                for row in rows {
                    **row = Self::from_batch(&batch.slice(row.index, 1))?;
                }
            }
            Ok(())
        }
    }

    /// A slice of these types still holds the values of the whole array.
    fn drop_unused_values(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
        Ok(match array.data_type() {
            DataType::Utf8View => Arc::new(array.as_string_view().gc()),
            DataType::BinaryView => Arc::new(array.as_binary_view().gc()),
            DataType::Dictionary(..) => garbage_collect_any_dictionary(array.as_any_dictionary())?,
            _ => array.clone(),
        })
    }
}
