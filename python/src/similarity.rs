//! `compare`, `similar` and `keywords`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use textral::rows::{self, CompareResult, KeywordRequest, WordFiles};
use textral::similarity::{Inapplicable, Index};
use textral::{Library, Progress};

use crate::errors::create_value_error;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CompareOptions {
    measure: Option<String>,
    tf: String,
    keywords: Option<NonZeroUsize>,
    synonyms: Option<PathBuf>,
    vectors: Option<PathBuf>,
}

/// Each measure that applies with its value and whether that is a count, and the warnings.
pub type Measures = (Vec<(String, f64, bool)>, Vec<String>);

pub fn compare(
    library: &Library,
    index: impl FnOnce() -> PyResult<Option<Arc<Index>>>,
    [first, second]: &[String; 2],
    CompareOptions { measure, tf, keywords, synonyms, vectors }: CompareOptions,
    progress: &dyn Progress,
) -> PyResult<Measures> {
    let measure = measure.as_deref().map(str::parse).transpose().map_err(create_value_error)?;
    let request =
        rows::CompareRequest { measure, tf: tf.parse().map_err(create_value_error)?, keywords, show: false };
    let files = WordFiles { synonyms, vectors };
    let index = if request.needs_index() { index()? } else { None };
    let CompareResult { values, warnings, .. } = request
        .run(library, [first, second], &files, index.as_deref(), progress)
        .map_err(create_value_error)?;
    let values =
        values.into_iter().map(|(name, value)| (name, value.as_f64().unwrap_or(f64::NAN), value.is_u64()));
    Ok((values.collect(), warnings))
}

pub fn find_similar(
    index: Option<&Index>,
    text: &str,
    measure: &str,
    top: usize,
) -> PyResult<Vec<(String, Option<String>, f64)>> {
    let measure = measure.parse().map_err(create_value_error)?;
    let neighbours =
        index.ok_or(Inapplicable::NoDocuments).and_then(|index| index.search(measure)?.nearest(text, top));
    Ok(neighbours
        .map_err(create_value_error)?
        .into_iter()
        .map(|neighbours| (neighbours.id.to_owned(), neighbours.domain.map(str::to_owned), neighbours.score))
        .collect())
}

pub fn extract_keywords(
    library: &Library,
    text: &str,
    (method, top, tf, tags): (String, NonZeroUsize, String, String),
) -> PyResult<Vec<(String, u32, f64)>> {
    let (method, tf) = (method.parse().map_err(create_value_error)?, tf.parse().map_err(create_value_error)?);
    let request = KeywordRequest { method, top, tf, pos: Some(tags.parse().map_err(create_value_error)?) };
    let neighbours = request.keywords(library, text).into_iter();
    Ok(neighbours.map(|keyword| (keyword.term, keyword.count, keyword.score)).collect())
}
