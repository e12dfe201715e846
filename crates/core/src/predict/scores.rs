//! From a text's features to a score for each class.
//!
//! Verdicts, passages, mixtures and calibration all use [`Scorer::compute_class_scores`]. A new source of evidence needs
//! a list in [`Features`], a sum in that function, and a margin for the word attributions.

use crate::embedding::{Vector, WordVector, ZERO, add_scaled, dot, for_each_dot_product, sum_words};
use crate::lexicon::{Evidence, Extractor, Feature, Features, RowTable, TextStats};
use crate::model::{Model, ScoringParams, compute_unknown_ratio};
use crate::signal::Amplitudes;
use crate::text::NormalText;

/// The decay band of the embedding's pulses.
const EMBEDDING_BAND: usize = 1;

/// The rows to score with: a model's own, or those of a fold during training.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub table: &'a RowTable,
    pub extractor: &'a Extractor,
    pub params: &'a ScoringParams,
    pub domain_count: usize,
}

/// The factors that normalise a text's features.
#[derive(Clone, Copy)]
pub struct Normalization {
    pub term_factor: f32,
    pub embedding_factor: f32,
    pub stats: TextStats,
}

impl Normalization {
    /// `None` if no feature has a value.
    pub fn new(evidence: &Evidence, scoring: &ScoringParams) -> Option<Self> {
        let (params, fractions) = (&scoring.signal, evidence.compute_embedded_fractions());
        let coverage =
            evidence.known_mass / (evidence.known_mass + evidence.unknown_mass).max(f32::MIN_POSITIVE);
        // Unknown words count towards the norm of the term vector.
        let squares =
            evidence.term_squares * (1.0 + params.unknown_word_weight * compute_unknown_ratio(coverage));
        let is_cross_lingual =
            (0..2).any(|language| scoring.is_unseen_language[language] && fractions[language] > 0.5);
        // A few words that the table happens to have, in a language that it lacks, give a short vector.
        let embedded_fraction: f32 = fractions.iter().sum();
        let length = embedded_fraction * if is_cross_lingual { params.cross_lingual_gain } else { 1.0 };
        (squares + evidence.embedding_squares > 0.0).then(|| Self {
            term_factor: if squares > 0.0 { squares.sqrt().recip() } else { 0.0 },
            embedding_factor: length / evidence.embedding_squares.sqrt().max(1e-9),
            stats: TextStats {
                word_count: evidence.word_count as f32,
                coverage: coverage + (1.0 - coverage) * params.embedded_coverage * embedded_fraction,
                is_cross_lingual,
            },
        })
    }

    /// Adds the product of a text's summed vectors with each class's `weights`.
    pub fn add_embedding_scores(&self, sum: &Vector, weights: &[Vector], amplitudes: &mut [Amplitudes]) {
        for_each_dot_product(sum, weights, |class, product| {
            amplitudes[class][EMBEDDING_BAND] += self.embedding_factor * product
        });
    }
}

/// The heights of a text's pulses, summed by class and by decay time.
pub struct ClassScores {
    /// For each domain, and last for the background.
    pub amplitudes: Vec<Amplitudes>,
    /// The embedding's product with the weights that all domains share.
    pub shared_score: f32,
    pub features: Features,
    pub normalization: Normalization,
}

impl ClassScores {
    /// One class's score.
    pub fn get_score(&self, class: usize) -> f32 {
        self.amplitudes[class].iter().sum()
    }
}

impl Model {
    pub fn create_scorer(&self) -> Scorer<'_> {
        Scorer {
            table: &self.table,
            extractor: &self.extractor,
            params: &self.scoring,
            domain_count: self.domains.len(),
        }
    }
}

pub(super) fn sum_vectors<'a>(vectors: impl IntoIterator<Item = &'a Feature<WordVector>>) -> Vector {
    sum_words(vectors.into_iter().map(|vector| (vector.source, vector.value)))
}

impl Scorer<'_> {
    /// Each feature's pulse in a class has the height `value · weight`. `None` if the text has no known term.
    pub fn compute_class_scores(&self, text: &NormalText) -> Option<ClassScores> {
        let (table, mut amplitudes) = (self.table, vec![Amplitudes::default(); self.domain_count + 1]);
        let features = table.extract_features(self.extractor, text, self.params.signal.position_boost);
        let sum = sum_vectors(&features.vectors);
        let evidence = Evidence { embedding_squares: dot(&sum, &sum), ..features.evidence };
        let normalization = Normalization::new(&evidence, self.params)?;
        let terms = features.terms.iter().map(|term| (term.source, normalization.term_factor * term.value));
        table.sum_rows(terms, &mut amplitudes);
        normalization.add_embedding_scores(&sum, &table.embeddings, &mut amplitudes);
        let shared_product = table.shared_embedding.as_ref().map_or(0.0, |weights| dot(&sum, weights));
        Some(ClassScores {
            amplitudes,
            shared_score: normalization.embedding_factor * shared_product,
            features,
            normalization,
        })
    }

    /// The embedding weights of `class` minus those of `runner_up`.
    pub fn compute_embedding_margin(&self, class: usize, runner_up: Option<usize>) -> Vector {
        let weight = |class: usize| self.table.embeddings.get(class).unwrap_or(&ZERO);
        let mut margin = *weight(class);
        add_scaled(&mut margin, runner_up.map_or(&ZERO, weight), -1.0);
        margin
    }

    /// For each third of the text, the margin of `second` over `first` from the features that first occur there.
    pub fn compute_segment_margins(&self, scores: &ClassScores, first: usize, second: usize) -> [f32; 3] {
        let (Features { terms, vectors, .. }, factors) = (&scores.features, scores.normalization);
        let last = terms
            .iter()
            .map(|term| term.first)
            .chain(vectors.iter().map(|vector| vector.first))
            .max()
            .unwrap_or(0);
        let get_third =
            |position: u32| usize::from(position > last / 3) + usize::from(position > last / 3 * 2);
        let (mut margins, mut squares) = ([0.0; 3], [0.0; 3]);
        for term in terms {
            let (third, value) = (get_third(term.first), factors.term_factor * term.value);
            margins[third] += value * self.table.compute_margin(term.source, second, Some(first));
            squares[third] += value * value * self.table.get_squares(term.source);
        }
        let direction = self.compute_embedding_margin(second, Some(first));
        std::array::from_fn(|third| {
            let sum = sum_vectors(vectors.iter().filter(|vector| get_third(vector.first) == third));
            let length = (squares[third] + factors.embedding_factor.powi(2) * dot(&sum, &sum)).sqrt();
            (margins[third] + factors.embedding_factor * dot(&sum, &direction))
                / length.max(f32::MIN_POSITIVE)
        })
    }
}
