//! One document's row, with the requested details.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use textral_common::ErrorReport;
use textral_core::predict::Candidate;
use textral_readers::Unreadable;

use super::cells::{Format, Row, row};
use crate::library::{Analysis, Library};

const SUPPORTING_WORD_COUNT: usize = 10;
const OPPOSING_WORD_COUNT: usize = 5;

/// The fields that every verdict has.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// `domain`, `nearest`, `distance` and `threshold`.
    #[serde(flatten)]
    pub verdict: textral_core::matching::Verdict,
    /// The probability that the nearest domain is correct.
    pub confidence: Option<f64>,
    /// `blend` if the distance is not that to the nearest domain alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_to: Option<&'static str>,
    /// The two domains of a document that is about both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mixture: Option<[Candidate<'a>; 2]>,
    /// Every domain that applies, from a library whose documents may have several labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domains: Option<Vec<&'a str>>,
}

impl<'a> Answer<'a> {
    /// The answer that an analysis gives.
    pub fn of(analysis: &Analysis<'a>) -> Self {
        let (verdict, confidence) = (analysis.verdict(), analysis.confidence());
        Self {
            verdict,
            confidence,
            distance_to: analysis.blend().map(|_| "blend"),
            mixture: analysis.mixture(),
            domains: analysis.library().has_several_labels().then(|| analysis.domains()),
        }
    }
}

/// What to add to a document's row.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct Details {
    /// List the N nearest domains, each with its distance and its share of the power
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..)))]
    pub top: Option<u16>,
    /// List the words that count for and against the nearest domain
    #[cfg_attr(feature = "cli", arg(long))]
    pub explain: bool,
    /// Classify each passage along the document too
    #[cfg_attr(feature = "cli", arg(long))]
    pub passages: bool,
}

impl Details {
    /// The names of the fields that follow the verdict.
    pub fn columns(&self) -> impl Iterator<Item = &'static str> + use<> {
        let requested = [
            (self.top.is_some(), "top"),
            (self.explain, "for"),
            (self.explain, "against"),
            (self.passages, "passages"),
        ];
        ["confidence", "mixture"]
            .into_iter()
            .chain(requested.into_iter().filter_map(|(is_requested, name)| is_requested.then_some(name)))
    }

    /// The row of the document that `analysis` was made from.
    pub fn row(&self, id: &str, text: &str, analysis: &Analysis, format: Format) -> Row {
        #[derive(Serialize)]
        struct IdentifiedAnswer<'a> {
            id: &'a str,
            #[serde(flatten)]
            answer: Answer<'a>,
        }
        let mut answer = row(IdentifiedAnswer { id, answer: Answer::of(analysis) });
        if let Some(count) = self.top {
            answer.insert(
                "top".into(),
                json!(Vec::from_iter(analysis.ranking().into_iter().take(count.into()))),
            );
        }
        if self.explain {
            let reasons = analysis.explain(text);
            let supporting = reasons.iter().take(SUPPORTING_WORD_COUNT).filter(|reason| reason.weight > 0.0);
            let opposing =
                reasons.iter().rev().take(OPPOSING_WORD_COUNT).filter(|reason| reason.weight < 0.0);
            answer.insert("for".into(), json!(Vec::from_iter(supporting)));
            answer.insert("against".into(), json!(Vec::from_iter(opposing)));
        }
        if self.passages {
            answer.insert("passages".into(), passage_list(&passages(analysis.library(), text)));
        }
        as_cells(&mut answer, format);
        answer
    }
}

/// For a table or a spreadsheet, turns each list in a verdict's row into one cell of short descriptions.
pub fn as_cells(row: &mut Row, format: Format) {
    if matches!(format, Format::Json | Format::Jsonl) {
        return;
    }
    for (name, value) in row {
        let Value::Array(items) = value else { continue };
        if name == "passages" {
            // Merges adjacent passages with the same domain.
            items.dedup_by(|current, run| {
                let is_same = current["domain"] == run["domain"];
                if is_same {
                    run["end"] = current["end"].take();
                }
                is_same
            });
        }
        *value = list_cell(items, format, |item| {
            let (domain, number) =
                (item["domain"].as_str().unwrap_or("(none)"), |field| item[field].as_f64().unwrap_or(0.0));
            match name.as_str() {
                "mixture" => format!("{domain} {:.0}%", 100.0 * number("share")),
                "top" => format!("{domain} {:.3}", number("distance")),
                "passages" => format!("{}–{} {domain}", item["start"], item["end"]),
                _ => item["word"].as_str().or(item.as_str()).unwrap_or_default().to_owned(),
            }
        });
    }
}

/// An array for programs. A table or a spreadsheet gets one cell of short descriptions.
pub fn list_cell<T: serde::Serialize>(items: &[T], format: Format, describe: impl Fn(&T) -> String) -> Value {
    match format {
        Format::Json | Format::Jsonl => json!(items),
        Format::Table | Format::Csv => items.iter().map(describe).collect::<Vec<_>>().join(", ").into(),
    }
}

/// Each passage with its range in characters, as Python and spreadsheets count them.
pub fn passages<'a>(library: &'a Library, text: &str) -> Vec<(Range<usize>, Analysis<'a>)> {
    let mut end = 0;
    let spans = textral_core::text::passages(text).into_iter().map(|bytes| {
        let start = end;
        end += text[bytes.clone()].chars().count();
        (start..end, &text[bytes])
    });
    spans
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|(span, passage)| (span, library.analyze(passage)))
        .collect()
}

/// The passages' verdicts.
pub fn passage_list(passages: &[(Range<usize>, Analysis)]) -> Value {
    let rows = passages.iter().map(|(span, analysis)| {
        let mut passage = row(json!({ "start": span.start, "end": span.end }));
        passage.extend(row(Answer { mixture: None, ..Answer::of(analysis) }));
        Value::Object(passage)
    });
    rows.collect()
}

/// `row`, with the `warning` of a document that was only partly read.
pub fn with_warning(mut row: Row, warning: Option<&str>) -> Row {
    row.extend(warning.map(|warning| ("warning".to_owned(), warning.into())));
    row
}

/// The row of a document that could not be read.
pub fn error_row(unreadable: &Unreadable) -> Row {
    create_error_row(json!({ "id": unreadable.id }), unreadable.to_row_report())
}

/// `fields`, and then `error`, `error_code` and `error_parameters`.
pub(crate) fn create_error_row(fields: Value, error: impl Into<ErrorReport>) -> Row {
    row(fields).into_iter().chain(row(error.into())).collect()
}

/// The first `max_length` characters of `text`, on one line.
pub fn start_of(text: &str, characters: usize) -> String {
    let mut letters = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let start: String = letters.by_ref().take(characters).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
