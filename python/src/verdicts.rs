//! One document's verdict, as the fields of `textral.Verdict`.

use textral::document::{Document, Entry};
use textral::library::Analysis;
use textral::rows::RowFilter;
use textral::{ErrorReport, rows};

type Mixture = [(String, Option<f64>); 2];

/// `domain`, `nearest`, `distance`, `threshold`, `confidence`, `mixture`, `id`, `error`, `distance_to`,
/// `domains`, `columns` as JSON, and the error's report or else the warning as JSON. A tuple can have no more items.
pub type VerdictTuple = (
    Option<String>,
    Option<String>,
    Option<f64>,
    Option<f64>,
    Option<f64>,
    Option<Mixture>,
    Option<String>,
    Option<String>,
    Option<&'static str>,
    Option<Vec<String>>,
    Option<String>,
    Option<String>,
);

pub fn from_analysis(analysis: &Analysis, id: Option<String>) -> VerdictTuple {
    let rows::Answer { verdict, confidence, distance_to, mixture, domains, .. } = rows::Answer::of(analysis);
    let domain = verdict.domain().map(str::to_owned);
    let (distance, threshold) =
        verdict.nearest.as_ref().map(|domain_match| (domain_match.distance, domain_match.threshold)).unzip();
    let mixture = mixture.map(|parts| parts.map(|part| (part.domain.to_owned(), part.share)));
    let domains = domains.map(|names| names.into_iter().map(str::to_owned).collect());
    let nearest = verdict.nearest.map(|domain_match| domain_match.domain);
    (domain, nearest, distance, threshold, confidence, mixture, id, None, distance_to, domains, None, None)
}

pub fn with_warning(mut verdict: VerdictTuple, warning: Option<&str>) -> VerdictTuple {
    verdict.11 = verdict.11.or(warning.map(|warning| serde_json::json!({ "warning": warning }).to_string()));
    verdict
}

pub fn from_error(error: ErrorReport, id: Option<String>) -> VerdictTuple {
    let report = serde_json::to_string(&error).ok();
    (None, None, None, None, None, None, id, Some(error.message), None, None, None, report)
}

/// `None` if it is filtered out.
pub fn from_entry(filter: &RowFilter, entry: &Entry, analysis: &Analysis) -> Option<VerdictTuple> {
    let mut answer = match &entry.document {
        Ok(Document { id, .. }) => {
            filter.keeps(Some(analysis)).then(|| from_analysis(analysis, Some(id.clone())))?
        }
        Err(unreadable) => {
            filter.keeps(None).then(|| from_error(unreadable.to_row_report(), Some(unreadable.id.clone())))?
        }
    };
    answer.10 = entry.cells.clone().map(textral::output::cells_as_json);
    Some(with_warning(answer, entry.warning.as_deref()))
}
