//! Compiles a lexicon into rows.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::correction::{MAX_PATTERN_WORD_COUNT, iter_patterns};
use super::index::{RowId, RowIndex};
use super::row::{BLOCK_BYTES, IS_WITHIN_WORD, RowValues};
use super::table::RowTable;
use super::word_parts::WordParts;
use crate::lexicon::extractor::{Extractor, Subwords};
use crate::lexicon::vocabulary::{TermId, Vocabulary};
use crate::lexicon::weights::Weights;
use crate::signal::BANDS;
use crate::text::{Key, TermKind, TokenStream, is_negator};

const TERMS_PER_TASK: usize = 4096;

impl RowTable {
    /// Has a row for each term with a scale. Under `paper` there is none.
    pub fn compile(
        extractor: &Extractor,
        vocabulary: &Vocabulary,
        weights: &Weights,
        class_count: usize,
    ) -> Self {
        // Positive floats sort as their bit patterns do.
        let ranks = (0..).zip(&weights.rows).filter(|(_, info)| info.scale > 0.0);
        let mut terms = Vec::from_iter(ranks.map(|(term, info): (TermId, _)| (info.idf.to_bits(), term)));
        terms.par_sort_unstable();
        let compile_chunk = |terms: &[(u32, TermId)]| {
            let stream = TokenStream::new(&extractor.tokenizer, vocabulary.lines());
            let mut compiler = Compiler {
                extractor,
                stream,
                vocabulary,
                weights,
                parts: WordParts::default(),
                values: RowValues::default(),
            };
            let mut bytes = Vec::new();
            let entries = Vec::from_iter(terms.iter().map(|&(_, term)| {
                let (key, block_index) = (
                    Key::from_span(vocabulary.lines(), vocabulary.get_span(term)),
                    bytes.len() / BLOCK_BYTES,
                );
                compiler.fold_term(term, key).write(class_count, &mut bytes);
                (key, block_index, is_negator(vocabulary.get_term(term)))
            }));
            (bytes, entries)
        };
        let chunks: Vec<_> = terms.par_chunks(TERMS_PER_TASK).map(compile_chunk).collect();

        // The rows start with the unknown one.
        let (mut rows, mut entries) = (vec![0; BLOCK_BYTES], Vec::with_capacity(terms.len()));
        for (bytes, chunk_entries) in chunks {
            let start = rows.len() / BLOCK_BYTES;
            entries.extend(
                chunk_entries
                    .into_iter()
                    .map(|(key, block_index, is_negator)| (key, RowId::new(start + block_index, is_negator))),
            );
            rows.extend(bytes);
        }
        if extractor.subwords != Subwords::None {
            let words = terms.iter().zip(&entries).map(|(&(_, term), &(_, row))| {
                iter_patterns(vocabulary.lines(), vocabulary.get_span(term))
                    .map(move |key| (key, row))
                    .peekable()
            });
            let words = words.filter_map(|mut patterns| patterns.peek().is_some().then_some(patterns));
            let patterns = Vec::from_iter(words.take(MAX_PATTERN_WORD_COUNT).flatten());
            entries.extend(patterns);
        }
        Self {
            index: RowIndex::new(&entries, xxh3_64(vocabulary.lines().as_bytes())),
            rows,
            class_count,
            unknown_idf: weights.unknown_idf,
            embeddings: weights.embeddings.clone(),
            shared_embedding: weights.shared_embedding,
        }
    }
}

struct Compiler<'a> {
    extractor: &'a Extractor,
    /// Over the vocabulary's lines.
    stream: TokenStream<'a>,
    vocabulary: &'a Vocabulary,
    weights: &'a Weights,
    /// These two are reused for each term.
    parts: WordParts,
    values: RowValues,
}

impl Compiler<'_> {
    /// Sums the term's weights, and a word's with those of its parts. The row has the band of the greatest.
    fn fold_term(&mut self, term: TermId, key: Key) -> &RowValues {
        let Self { extractor, stream, vocabulary, weights, parts, values } = self;
        let kind = TermKind::of(vocabulary.get_term(term)).0;
        if kind == TermKind::Word {
            parts.analyze(extractor, stream, vocabulary.get_span(term), key, 0);
        } else {
            parts.clear();
        }
        let is_within_word = matches!(kind, TermKind::Word | TermKind::Stem | TermKind::Subword);
        values.flags = parts.flags | if is_within_word { IS_WITHIN_WORD } else { 0 };
        values.vectors.clone_from(&parts.vectors);
        values.weights.clear();
        (values.squares, values.mass, values.band) = (0.0, 0.0, 0);
        let mut max_weight = 0.0;
        let terms = [term].into_iter().chain(parts.keys.iter().filter_map(|&key| vocabulary.find(key)));
        for info in terms.map(|term| weights.rows[term as usize]).filter(|info| info.scale > 0.0) {
            values.squares += info.scale * info.scale;
            values.mass += info.idf * info.idf;
            for entry in weights.get_class_weights([info.start, info.end]) {
                let weight = info.scale * entry.weight;
                values.weights.push((entry.slot / BANDS as u16, weight));
                if weight > max_weight {
                    (max_weight, values.band) = (weight, (entry.slot % BANDS as u16) as u8);
                }
            }
        }
        values.weights.sort_by_key(|&(class, _)| class);
        values.weights.dedup_by(|current, kept| {
            kept.1 += if current.0 == kept.0 { current.1 } else { 0.0 };
            current.0 == kept.0
        });
        values
    }
}
