//! `textral similar --duplicates`.

use std::path::Path;

use serde_json::json;
use textral_common::Document;
use textral_core::dataset::TrainingSet;
use textral_readers::Inputs;
use textral_store::{StoreError, StoreErrorKind};

use super::error::{CliError, Completion};
use super::output::RowPrinter;
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use crate::console::print_message;
use crate::rows::{Format, row};
use crate::similarity::{Pair, near_duplicates_from};

const BATCH_ROW_COUNT: usize = 10_000;

pub fn run(
    library: Option<&Path>,
    inputs: Option<Inputs>,
    min_score: f64,
    format: Format,
) -> Result<Completion, CliError> {
    let set = library.map(TrainingSet::open::<StoreError>).transpose().map_err(|error| match error.kind {
        StoreErrorKind::NoTexts => StoreError { kind: StoreErrorKind::NothingToSearch, ..error },
        _ => error,
    })?;
    let bar = StatusBar::with_counter("Reading");
    let mut skipped = SkippedReport::new(&bar);
    let input_documents = inputs.as_ref().map_or(Vec::new(), |inputs| skipped.read_all(inputs));
    let (_, completion) = skipped.finish();
    let mut documents: Vec<Document> =
        set.iter().flat_map(TrainingSet::collect_first_rows).map(|row| row.to_document()).collect();
    documents.sort_by(|a, b| a.id.cmp(&b.id));
    let first_input_index = if inputs.is_some() { documents.len() } else { 0 };
    documents.extend(input_documents);
    let texts: Vec<&str> = documents.iter().map(|document| document.text.as_str()).collect();
    let pairs = near_duplicates_from(&texts, first_input_index, min_score)
        .map_err(|error| CliError::Usage(error.to_string()))?;
    drop(bar);

    let pair_row = |pair: &Pair| {
        let (first, second) = (&documents[pair.first], &documents[pair.second]);
        row(json!({
            "first": first.id,
            "second": second.id,
            "score": pair.score,
            "first_label": first.label,
            "second_label": second.label,
            "group": pair.group,
        }))
    };
    let mut rows =
        RowPrinter::new(format, ["first", "second", "score", "first_label", "second_label", "group"]);
    pairs
        .chunks(BATCH_ROW_COUNT)
        .try_for_each(|pairs| rows.print(Vec::from_iter(pairs.iter().map(pair_row))))?;
    rows.finish()?;
    if pairs.is_empty() {
        print_message(format_args!("No pair has a score of {min_score} or more."));
    }
    Ok(completion)
}
