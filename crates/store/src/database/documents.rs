//! The `documents` table: a library's training texts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::Connection;
use textral_common::Document;
use textral_core::dataset::{DocumentRow, TrainingSet};
use textral_core::model::Model;
use xxhash_rust::xxh3::xxh3_128;
use zstd::bulk::Compressor;

use super::read::LibraryFile;
use crate::format::{
    FAST_COMPRESSION_LEVEL, StoreErrorKind, StoredDomain, convert_write_error, hash_row, require,
};

const SCHEMA: &str = "CREATE TABLE documents (id TEXT NOT NULL, label TEXT, text BLOB NOT NULL, unlabelled INTEGER NOT NULL) STRICT";
const COMPRESSION_BATCH_SIZE: usize = 4096;
const CHANGED: &str = "its documents do not match the stored digest";

/// A library's compressed texts, by their hashes. Saving again then compresses only the new texts.
#[derive(Default)]
pub struct CompressedTexts(HashMap<u128, Vec<u8>>);

/// Calls `write_parts`, and then writes the table.
pub(super) fn write(
    connection: &mut Connection,
    set: &TrainingSet,
    CompressedTexts(known): &CompressedTexts,
    first: impl Fn(&Connection) -> Result<(), StoreErrorKind> + Sync,
) -> Result<(), StoreErrorKind> {
    // One thread writes to SQLite while the others compress the next chunk.
    let (documents, mut pending_batch) = (set.collect_sorted_rows(), None);
    for chunk in documents.chunks(COMPRESSION_BATCH_SIZE).chain([&[][..]]) {
        let (connection, first) = (&mut *connection, &first);
        let write = move || match pending_batch {
            None => {
                first(connection).and_then(|()| connection.execute_batch(SCHEMA).map_err(convert_write_error))
            }
            Some((chunk, texts)) => insert(connection, chunk, texts).map_err(convert_write_error),
        };
        let texts = chunk.par_iter().with_min_len(16).map_init(
            || None,
            |cached, item| {
                let text = &item.text.content;
                match known.get(&xxh3_128(text.as_bytes())) {
                    Some(compressed) => Ok(Cow::from(compressed)),
                    None => compress(cached, text).map(Cow::from),
                }
            },
        );
        let (written, texts) = rayon::join(write, || texts.collect::<io::Result<_>>());
        written?;
        pending_batch = Some((chunk, texts?));
    }
    Ok(())
}

fn insert(connection: &Connection, documents: &[DocumentRow], texts: Vec<Cow<[u8]>>) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO documents VALUES (?, ?, ?, ?)")?;
    documents.iter().zip(texts).try_for_each(|(item, text)| {
        insert.execute((item.id, item.label, text, item.is_unlabelled)).map(drop)
    })
}

/// Creating a compressor takes longer than compressing a short text, so it is `cached`.
fn compress(cached: &mut Option<Compressor>, text: &str) -> io::Result<Vec<u8>> {
    let compressor = match cached {
        Some(compressor) => compressor,
        None => cached.insert(Compressor::new(FAST_COMPRESSION_LEVEL)?),
    };
    compressor.include_checksum(true)?;
    compressor.compress(text.as_bytes())
}

impl LibraryFile {
    /// The model, its training set and its compressed texts. It fails if a document was changed or removed, since
    /// retraining on the rest would lose it permanently.
    pub fn read_training_set(&self) -> Result<(Model, TrainingSet, CompressedTexts), StoreErrorKind> {
        self.require_texts()?;
        let mut parts = self.read_parts("true")?.migrate(self.read_version()?)?;
        let (model, expected): (_, Option<u64>) =
            (parts.decode_model()?, parts.decode_json("documents_checksum")?);
        let mut known = CompressedTexts::default();
        let mut read = |condition: &str| {
            let rows = self
                .select(&format!("SELECT id, label, text FROM documents WHERE {condition}"), |row| {
                    row.try_into()
                })?;
            let documents =
                rows.into_par_iter().map(|(id, label, compressed): (String, Option<String>, Vec<u8>)| {
                    let bytes = zstd::decode_all(compressed.as_slice()).map_err(StoreErrorKind::damaged)?;
                    let text =
                        simdutf8::basic::from_utf8(&bytes).map_err(StoreErrorKind::damaged)?.to_owned();
                    Ok((Document { id, label, text }, (xxh3_128(&bytes), compressed)))
                });
            let (documents, compressed): (Vec<_>, Vec<_>) =
                documents.collect::<Result<_, StoreErrorKind>>()?;
            known.0.extend(compressed);
            Ok::<_, StoreErrorKind>(documents)
        };
        let mut set = TrainingSet::new();
        *set.word_lists_mut() = model.extractor.tokenizer.word_lists.clone();
        set.limit_terms(model.settings.max_terms);
        for StoredDomain { id, name, description } in
            parts.decode_json::<BTreeMap<String, _>>("descriptions")?.into_values()
        {
            match id {
                Some(id) => set.insert_domain(id, name, description),
                None => set.update_description(&name, &description),
            }
        }
        let (mut checksum, mut wordless) = (0_u64, Vec::new());
        for is_unlabelled in [false, true] {
            let rows = read(&format!(
                "{} = {is_unlabelled}",
                crate::format::get_unlabelled_column(self.read_version()?)
            ))?;
            let hashes =
                rows.par_iter().map(|row| hash_row(&row.id, row.label.as_deref(), &row.text, is_unlabelled));
            checksum = checksum.wrapping_add(hashes.reduce(|| 0, u64::wrapping_add));
            wordless.extend(set.insert_rows(rows, is_unlabelled).into_iter().filter_map(Result::err));
        }
        set.spelling_counts.clear();
        let is_complete =
            expected.map_or_else(|| model.is_consistent_with(&set), |expected| expected == checksum);
        require(is_complete && wordless.is_empty(), CHANGED)?;
        Ok((model, set, known))
    }

    /// The ID and label of each document that is unlabelled, or of each that is not.
    pub fn list_documents(&self, unlabelled: bool) -> Result<Vec<(String, Option<String>)>, StoreErrorKind> {
        self.require_texts()?;
        if crate::format::has_unique_ids(self.read_version()?) {
            let query = format!("SELECT id, label FROM documents WHERE unlabelled = {unlabelled}");
            return self.select(&query, |row| row.try_into());
        }
        let (_, set, _) = self.read_training_set()?;
        let rows = set.iter_rows().filter(|row| row.is_unlabelled == unlabelled);
        Ok(rows.map(|row| (row.id.to_owned(), row.label.map(str::to_owned))).collect())
    }
}
