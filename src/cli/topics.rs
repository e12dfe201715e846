//! `textral topics`.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use textral_common::Document;
use textral_core::text::label_key;
use textral_readers::Inputs;

use super::arguments::{INPUT_HELP, LibraryArgument};
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output::RowPrinter;
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use crate::console::print_message;
use crate::keywords::{MAX_TOPICS, Topics};
use crate::rows::{Format, list_cell, row};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryArgument,
    #[arg(required = true, value_name = "INPUT", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    /// The number of topics
    #[arg(short = 'k', long, value_name = "K", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=MAX_TOPICS as i64))]
    clusters: u16,
    /// List up to N terms of each topic. 0 lists the whole thesaurus
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// List each document's main topic instead
    #[arg(long, conflicts_with = "top")]
    documents: bool,
    /// Chooses where the clustering starts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let tokenizer = arguments.library.open()?.word_tokenizer();
    let inputs = arguments
        .library
        .path
        .iter()
        .fold(arguments.input_options.create_inputs(&arguments.inputs)?, Inputs::excluding);
    let bar = StatusBar::with_counter("Reading");
    let mut skipped = SkippedReport::new(&bar);
    let documents = skipped.read_all(&inputs);
    let (_, completion) = skipped.finish();
    let texts: Vec<&str> = documents.iter().map(|document| document.text.as_str()).collect();
    let topics = Topics::find(&tokenizer, &texts, arguments.clusters.into(), arguments.seed, &bar)
        .map_err(|error| CliError::Usage(error.to_string()))?;
    drop(bar);

    let majorities = compute_majorities(&documents, &topics);
    match arguments.documents {
        true => print_documents(&documents, &topics, format)?,
        false => print_topics(&topics, majorities.as_deref(), arguments.top, format)?,
    }
    let (clustering, requested_count) = (topics.topics.len(), arguments.clusters);
    if clustering < requested_count.into() {
        print_message(format_args!(
            "The documents share too few terms for {requested_count} topics, and give {clustering}."
        ));
    }
    if let Some(majorities) = majorities {
        let labelled = documents.iter().filter(|document| document.label.is_some()).count();
        let purity =
            majorities.iter().map(|majority| majority.document_count).sum::<usize>() as f64 / labelled as f64;
        print_message(format_args!(
            "Purity: {:.1}% of the labelled documents have their topic's commonest label.",
            100.0 * purity
        ));
    }
    Ok(completion)
}

/// A topic's most frequent label, the number of its documents with that label, and the number with any label.
struct Majority<'a> {
    label: Option<&'a str>,
    document_count: usize,
    labelled: usize,
}

/// `None` unless the documents have more than one label. The clustering does not use the labels.
fn compute_majorities<'a>(documents: &'a [Document], clustering: &Topics) -> Option<Vec<Majority<'a>>> {
    let (mut counts, mut spellings) = (vec![BTreeMap::new(); clustering.topics.len()], BTreeMap::new());
    for (document, topic) in documents.iter().zip(&clustering.of_documents) {
        if let (Some(label), &Some(topic)) = (&document.label, topic) {
            let label: &str = spellings.entry(label_key(label)).or_insert(label.as_str());
            *counts[topic].entry(label).or_insert(0) += 1;
        }
    }
    let majority = |counts: BTreeMap<&'a str, usize>| {
        let (label, documents) =
            counts.iter().max_by_key(|&(_, count)| count).map(|(&label, &count)| (label, count)).unzip();
        Majority { label, document_count: documents.unwrap_or(0), labelled: counts.values().sum() }
    };
    (spellings.len() > 1).then(|| counts.into_iter().map(majority).collect())
}

fn print_topics(
    clustering: &Topics,
    majorities: Option<&[Majority]>,
    top: usize,
    format: Format,
) -> io::Result<()> {
    let topics = clustering.topics.iter().enumerate().map(|(index, topic)| {
        let mut fields = row(json!({ "topic": index + 1, "documents": topic.documents }));
        if let Some(&Majority { label, document_count: documents, labelled }) =
            majorities.map(|all| &all[index])
        {
            let purity = (labelled > 0).then(|| documents as f64 / labelled as f64);
            fields.extend(row(json!({ "label": label, "purity": purity })));
        }
        let terms = topic.terms.get(..top).filter(|_| top > 0).unwrap_or(&topic.terms);
        fields.insert("terms".into(), list_cell(terms, format, String::clone));
        fields
    });
    let topics: Vec<_> = topics.collect();
    let mut rows = RowPrinter::new(format, topics.first().into_iter().flat_map(|first| first.keys()));
    rows.print(topics)?;
    rows.finish()
}

fn print_documents(documents: &[Document], clustering: &Topics, format: Format) -> io::Result<()> {
    let assignments =
        documents.iter().zip(&clustering.of_documents).map(|(Document { id, label, .. }, topic)| {
            row(json!({ "id": id, "label": label, "topic": topic.map(|index| index + 1) }))
        });
    let mut rows = RowPrinter::new(format, ["id", "label", "topic"]);
    rows.print(Vec::from_iter(assignments))?;
    rows.finish()
}
