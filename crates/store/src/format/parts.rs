//! The `parts` table, its checksum, and the encodings of its data.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use super::error::{StoreErrorKind, require};

/// SQLite does not notice a changed byte inside a blob.
pub(super) const CHECKSUM: &str = "checksum";

/// The rows of the `parts` table.
#[derive(Default)]
pub struct Parts(pub BTreeMap<String, Vec<u8>>);

impl<'a> FromIterator<(&'a str, Vec<u8>)> for Parts {
    fn from_iter<I: IntoIterator<Item = (&'a str, Vec<u8>)>>(parts: I) -> Self {
        Self(parts.into_iter().map(|(name, data)| (name.to_owned(), data)).collect())
    }
}

impl Parts {
    pub(super) fn get_part(&self, name: &str) -> Result<&[u8], StoreErrorKind> {
        self.0
            .get(name)
            .map(Vec::as_slice)
            .ok_or_else(|| StoreErrorKind::damaged(format!("it has no {name}")))
    }

    pub fn decode_json<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreErrorKind> {
        serde_json::from_slice(self.get_part(name)?).map_err(StoreErrorKind::damaged)
    }

    pub(super) fn decode_items<const BYTES: usize, T>(
        &self,
        name: &str,
        decode: impl Fn([u8; BYTES]) -> T,
    ) -> Result<impl Iterator<Item = T>, StoreErrorKind> {
        Ok(self.get_part(name)?.as_chunks().0.iter().copied().map(decode))
    }

    pub(super) fn verify(&self) -> Result<(), StoreErrorKind> {
        require(
            self.0.get(CHECKSUM).is_some_and(|stored| *stored == self.compute_checksum()),
            "its checksum does not match",
        )
    }

    pub(super) fn compute_checksum(&self) -> [u8; 8] {
        let mut hasher = Xxh3::new();
        self.0.iter().filter(|(name, _)| *name != CHECKSUM).for_each(|(_, data)| hasher.update(data));
        hasher.digest().to_le_bytes()
    }
}

pub(super) fn encode_numbers<const BYTES: usize>(items: impl Iterator<Item = [u8; BYTES]>) -> Vec<u8> {
    items.collect::<Vec<_>>().into_flattened()
}

pub(super) fn encode_floats(values: impl Iterator<Item = f32>) -> Vec<u8> {
    encode_numbers(values.map(f32::to_le_bytes))
}

pub(super) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("serialising a plain struct cannot fail")
}
