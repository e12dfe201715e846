//! Encodes a lexicon's terms and entries, and decodes them.

use textral_core::lexicon::{Entry, Lexicon, TermInfo, Vocabulary, Weights};
use textral_core::signal::BANDS;

use super::error::{StoreErrorKind, require};
use super::parts::{Parts, encode_floats, encode_numbers};

pub(super) const INCONSISTENT: &str = "its lexicon is inconsistent";
pub(super) const ENTRY_BYTES: usize = 15;

impl Parts {
    pub(super) fn encode_lexicon(Lexicon { vocabulary, weights }: &Lexicon) -> Self {
        let starts = weights.rows.iter().map(|row| row.start).chain([weights.entries.len() as u32]);
        Self::from_iter([
            ("terms", vocabulary.lines().into()),
            ("scales", encode_floats(weights.rows.iter().map(|row| row.scale))),
            ("idfs", encode_floats(weights.rows.iter().map(|row| row.idf))),
            ("starts", encode_numbers(starts.map(u32::to_le_bytes))),
            ("entries", encode_numbers(weights.entries.iter().map(encode_entry))),
        ])
    }

    /// `dense` has the weights that belong to no term.
    pub(super) fn decode_lexicon(&self, classes: usize, dense: Weights) -> Result<Lexicon, StoreErrorKind> {
        let starts: Vec<u32> = self.decode_items("starts", u32::from_le_bytes)?.collect();
        let mut idfs = self.decode_items("idfs", f32::from_le_bytes)?;
        let rows = self.decode_items("scales", f32::from_le_bytes)?.zip(starts.windows(2));
        let rows: Vec<TermInfo> = rows
            .map(|(scale, span)| TermInfo {
                scale,
                idf: idfs.next().unwrap_or(0.0),
                start: span[0],
                end: span[1],
            })
            .collect();
        let mut is_valid = rows.iter().all(|row| row.scale.is_finite() && row.start <= row.end);
        let entries = self.decode_items("entries", decode_entry)?.inspect(|entry| {
            is_valid &= (usize::from(entry.class) < classes)
                & (usize::from(entry.band) < BANDS)
                & entry.weight.is_finite()
                // No number of documents gives a higher entropy.
                & (0.0..64.0).contains(&entry.entropy);
        });
        let weights = Weights { entries: entries.collect(), rows, ..dense };
        let terms = simdutf8::basic::from_utf8(self.get_part("terms")?).map_err(StoreErrorKind::damaged)?;
        let vocabulary = Vocabulary::from_lines(terms.to_owned());
        is_valid &= starts.get(weights.rows.len()..) == Some(&[weights.entries.len() as u32]);
        require(is_valid && weights.rows.len() == vocabulary.len(), INCONSISTENT)?;
        Ok(Lexicon { vocabulary, weights })
    }
}

fn encode_entry(entry: Entry) -> [u8; ENTRY_BYTES] {
    let mut bytes = [0; ENTRY_BYTES];
    bytes[..2].copy_from_slice(&entry.class.to_le_bytes());
    bytes[2] = entry.band;
    bytes[3..]
        .copy_from_slice([entry.weight, entry.tfidf, entry.entropy].map(f32::to_le_bytes).as_flattened());
    bytes
}

fn decode_entry([low, high, band, values @ ..]: [u8; ENTRY_BYTES]) -> Entry {
    let value = |index: usize| f32::from_le_bytes(values.as_chunks().0[index]);
    Entry {
        class: u16::from_le_bytes([low, high]),
        band,
        weight: value(0),
        tfidf: value(1),
        entropy: value(2),
    }
}
