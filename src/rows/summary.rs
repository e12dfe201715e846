//! A library's settings, domains and cross-validated metrics.

use serde_json::json;
use textral_core::dataset::MIN_DOCUMENTS;
use textral_core::eval::Evaluation;
use textral_core::model::Basis;

use super::cells::{Row, row};
use crate::library::Library;

/// What `info` shows.
pub fn summary(library: &Library) -> Row {
    let evaluation = library.cross_validation();
    let metrics = evaluation.as_ref().map(Evaluation::figures);
    let domains = library.domains().iter().enumerate().map(|(position, domain)| {
        json!({
            "domain": domain.name(),
            "documents": domain.documents(),
            "spectra": domain.spectra().nrows(),
            "carrier": library.carrier(position),
            "threshold": domain.threshold(),
            "languages": Some(domain.languages()).filter(|languages| !languages.is_empty()),
            "cv_precision": metrics.as_ref().and_then(|metrics| metrics.domains[position].precision),
            "cv_recall": metrics.as_ref().and_then(|metrics| metrics.domains[position].recall),
            "cv_rejected": evaluation.as_ref().and_then(|evaluation| evaluation.rejected(position)),
            "chinese_name": domain.chinese_name(),
            "cv_precision_interval": metrics.as_ref().and_then(|metrics| metrics.domains[position].precision_interval),
            "cv_recall_interval": metrics.as_ref().and_then(|metrics| metrics.domains[position].recall_interval),
        })
    });
    let mut summary = row(json!({
        "format_version": library.format_version(),
        "documents": library.domains().iter().map(|domain| domain.documents()).sum::<usize>().saturating_sub(library.model.provenance.extra_label_count),
        "terms": library.terms(),
    }));
    let mut settings = row(library.settings());
    // Programs may index CSV columns, so the newer fields go last.
    let optional_settings = ["meaning", "subwords", "stop_terms", "unlabelled_documents", "left_out"];
    let optional_settings = optional_settings.map(|name| settings.shift_remove_entry(name));
    let [hyperparameters, pair_limit] =
        ["hyperparameters", "pair_limit"].map(|name| settings.shift_remove(name));
    summary.extend(settings);
    summary.extend(row(json!({
        "holds_texts": library.holds_texts(),
        "dictionary_words": library.word_lists().dictionary().len(),
        "stop_words": library.word_lists().stop_words().len(),
        "cv_accuracy": metrics.as_ref().and_then(|metrics| metrics.accuracy),
        "cv_macro_f1": metrics.as_ref().and_then(|metrics| metrics.macro_f1),
        "domains": domains.collect::<Vec<_>>(),
    })));
    summary.extend(optional_settings.into_iter().flatten());
    summary.extend(row(json!({
        "basis": library.basis(),
        "cv_accuracy_interval": metrics.as_ref().and_then(|metrics| metrics.accuracy_interval),
        "hyperparameters": hyperparameters,
        "pair_limit": pair_limit,
    })));
    summary
}

/// Warnings about a library's omitted and small domains.
pub fn build_warnings(library: &Library) -> Vec<String> {
    const MAX_LISTED_DOMAINS: usize = 10;
    let list = |domains: Vec<(&str, usize)>, description: &str| {
        let mut names = Vec::from_iter(
            domains.iter().take(MAX_LISTED_DOMAINS).map(|(name, size)| format!("{name:?} ({size})")),
        );
        names.extend(
            (domains.len() > MAX_LISTED_DOMAINS)
                .then(|| format!("and {} more", domains.len() - MAX_LISTED_DOMAINS)),
        );
        (!domains.is_empty()).then(|| format!("{description}: {}", names.join(", ")))
    };
    let left_out = library.settings().left_out.iter().map(|(name, &size)| (name.as_str(), size));
    let domains = library.domains().iter().map(|domain| (domain.name(), domain.documents()));
    let small = domains.filter(|(_, size)| (1..MIN_DOCUMENTS).contains(size));
    let warnings = [
        list(
            left_out.collect(),
            "too little to learn from, so no domain yet, though their documents are kept",
        ),
        list(small.collect(), &format!("learned from fewer than {MIN_DOCUMENTS} documents")),
    ];
    warnings.into_iter().flatten().collect()
}

/// A note on how the confidence was calibrated, unless that was on labelled documents.
pub fn basis_note(library: &Library) -> Option<String> {
    let source = match library.basis()? {
        Basis::HeldOut => return None,
        Basis::Unlabelled => "the unlabelled documents",
        _ => "a built-in prior",
    };
    Some(format!(
        "No labelled document has checked these domains. Their threshold comes from {source}, \
         and `confidence` is what is usual for such a library."
    ))
}

/// Says that documents shared an ID, if any did.
pub fn format_numbered_ids_warning(set: &textral_core::dataset::TrainingSet) -> Option<String> {
    let ids = set.list_numbered_ids();
    Some(format!(
        "several documents have the same ID, so the later ones get a number, as in {:?}",
        ids.first()?
    ))
}
