//! An index as the blobs of `docs/library-format.md`.

use ndarray::Array2;
use textral_core::lexicon::Vocabulary;
use textral_store::IndexParts;

use super::contents::{Contents, count_bins, create_tokenizer};
use super::latent::Latent;
use crate::library::Library;
use crate::similarity::space::{Postings, Space};

/// Raise it with any change to the layout, the terms or the weights. An older index is then built again.
const VERSION: &[u8] = b"1";

fn encode_items<T, const SIZE: usize>(
    items: impl IntoIterator<Item = T>,
    encode: fn(T) -> [u8; SIZE],
) -> Vec<u8> {
    items.into_iter().map(encode).collect::<Vec<_>>().into_flattened()
}

fn decode_items<T, const SIZE: usize>(bytes: Vec<u8>, decode: fn([u8; SIZE]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(decode).collect()
}

impl Contents {
    pub(super) fn encode(&self) -> IndexParts {
        let Self { documents, space, postings, latent, spectra } = self;
        let posting = |&(index, weight): &(u32, f32)| {
            (u64::from(index) | u64::from(weight.to_bits()) << 32).to_le_bytes()
        };
        let parts = [
            ("version", VERSION.to_vec()),
            ("documents", serde_json::to_vec(documents).expect("strings always serialise")),
            ("terms", space.terms.lines().into()),
            ("scales", encode_items(&space.scales, |scale| scale.to_le_bytes())),
            ("starts", encode_items(&postings.starts, |start| start.to_le_bytes())),
            ("postings", encode_items(&postings.entries, posting)),
            ("factors", encode_items(&latent.factors, |factor| factor.to_le_bytes())),
            ("singular_values", encode_items(&latent.values, |value| value.to_le_bytes())),
            ("spectra", encode_items(spectra, |power| power.to_le_bytes())),
        ];
        parts.into_iter().map(|(name, data)| (name.to_owned(), data)).collect()
    }

    /// `None` for another version, or for inconsistent parts.
    pub(super) fn decode(mut parts: IndexParts, library: &Library) -> Option<Self> {
        parts.get("version").filter(|version| *version == VERSION)?;
        let mut part = |name: &str| parts.remove(name);
        let documents: Vec<_> = serde_json::from_slice(&part("documents")?).ok()?;
        let terms = Vocabulary::from_lines(String::from_utf8(part("terms")?).ok()?);
        let space = Space {
            tokenizer: create_tokenizer(library),
            terms,
            scales: decode_items(part("scales")?, f32::from_le_bytes),
        };
        let posting = |bytes| {
            let packed_pair = u64::from_le_bytes(bytes);
            (packed_pair as u32, f32::from_bits((packed_pair >> 32) as u32))
        };
        let (starts, entries) =
            (decode_items(part("starts")?, u32::from_le_bytes), decode_items(part("postings")?, posting));
        let values = decode_items(part("singular_values")?, f32::from_le_bytes);
        let factors = decode_items(part("factors")?, f32::from_le_bytes);
        let factors = Array2::from_shape_vec((documents.len(), values.len()), factors).ok()?;
        let spectra = decode_items(part("spectra")?, half::bf16::from_le_bytes);
        let fits = [space.scales.len(), starts.len().checked_sub(1)?] == [space.terms.len(); 2]
            && starts.is_sorted()
            && starts.last() == Some(&(entries.len() as u32))
            && entries.iter().all(|&(index, _)| (index as usize) < documents.len())
            && spectra.len() == documents.len() * count_bins(library);
        let postings = Postings { vectors: documents.len(), starts, entries };
        fits.then(|| Self {
            documents,
            space,
            postings,
            latent: Latent { factors, values: values.into() },
            spectra,
        })
    }
}
