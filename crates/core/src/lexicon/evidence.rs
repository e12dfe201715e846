//! The totals of a text's terms, and the statistics that follow from them.

/// Sums over a text, apart from its scores.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    /// The squared lengths of its term vector and of its embedding, before they are normalised.
    pub term_squares: f32,
    pub embedding_squares: f32,
    /// The squared TF-IDF of its known terms, and of its unknown words.
    pub known_mass: f32,
    pub unknown_mass: f32,
    /// The occurrences of words and numbers, excluding stop words.
    pub word_count: u32,
    /// The occurrences of English and of Chinese words that the embedding table has, whole or in pieces.
    pub embedded_word_counts: [u32; 2],
}

impl Evidence {
    /// The shares of the words that have an English embedding, and a Chinese one.
    pub fn compute_embedded_fractions(&self) -> [f32; 2] {
        compute_fractions(self.embedded_word_counts, self.word_count)
    }
}

pub(super) fn compute_fractions(counts: [u32; 2], total: u32) -> [f32; 2] {
    counts.map(|count| count as f32 / total.max(1) as f32)
}

/// How much evidence a text has.
#[derive(Debug, Clone, Copy, Default)]
pub struct TextStats {
    /// Its length, without stop words.
    pub word_count: f32,
    /// The known fraction of its squared TF-IDF. A word that only the embedding table has counts in part.
    pub coverage: f32,
    /// Whether its language was absent from training, so that only the embeddings apply.
    pub is_cross_lingual: bool,
}
