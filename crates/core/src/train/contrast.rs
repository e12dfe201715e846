//! `carriers` learns by contrast. A domain that dominates a language would learn only that language.
//!
//! Other libraries get no general background: it gains small ones too little for the time it takes.

use crate::dataset::DocumentRow;
use crate::text::Language;

/// A domain dominates a language with this share of its documents, when all classes count as equally large.
const DOMINANT_SHARE: f64 = 0.6;
/// A language with a smaller fraction of a domain's documents is ignored.
const MIN_DOMAIN_FRACTION: f64 = 0.05;

/// A general background for each language that one domain dominates, as a lone domain does.
/// `documents` have their classes, and the one after the last domain is the user's background.
pub(super) fn generate_backgrounds(
    documents: &[(usize, DocumentRow)],
    domains: usize,
) -> Vec<(Language, Vec<String>)> {
    // A domain's name counts as one more document, in every language.
    let name_counts = || (0..=domains).map(|class| f64::from(class < domains));
    let mut sizes: Vec<f64> = Vec::from_iter(name_counts());
    documents.iter().for_each(|&(class, _)| sizes[class] += 1.0);
    let backgrounds = [Language::Chinese, Language::English].into_iter().filter_map(|language| {
        let written = || documents.iter().filter(move |(_, item)| item.text.language == language);
        let mut shares = Vec::from_iter(name_counts().zip(&sizes).map(|(count, size)| count / size.max(1.0)));
        written().for_each(|&(class, _)| shares[class] += 1.0 / sizes[class]);
        let total: f64 = shares.iter().sum();
        let is_dominated = shares[..domains]
            .iter()
            .any(|&share| share >= MIN_DOMAIN_FRACTION && share > DOMINANT_SHARE * total);
        let texts: Vec<&str> = written()
            .filter(|(class, _)| *class < domains)
            .map(|(_, item)| item.text.content.as_str())
            .collect();
        (is_dominated && !texts.is_empty())
            .then(|| (language, super::general_text::generate_background(language, &texts)))
    });
    backgrounds.collect()
}
