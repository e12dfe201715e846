//! `textral text`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use textral_common::Document;
use textral_core::text::{NormalText, Segmenter, WordLists};
use textral_readers::Entry;

use super::arguments::INPUT_HELP;
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output::RowPrinter;
use crate::console::{escape_controls, print_message};
use crate::library::Library;
use crate::rows::{Format, Row, error_row, row, with_warning};

#[derive(Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "FILE", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    /// Print its normalised words instead, each with its part of speech
    #[arg(long)]
    words: bool,
    /// How Chinese splits into words [default: the library's, or jieba]
    #[arg(long, ignore_case = true, requires = "words")]
    segmenter: Option<SplitOptions>,
    /// Split as this library does, with its dictionary
    #[arg(short = 'l', long, value_name = "LIB", requires = "words")]
    library: Option<PathBuf>,
    #[command(flatten)]
    input_options: InputOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitOptions {
    /// The most probable split
    Jieba,
    /// The longest dictionary word at each step, from left to right
    #[value(alias = "forward_maximum_matching")]
    MaximumMatching,
}

struct Splitter(Segmenter, WordLists);

#[derive(Serialize)]
struct Word<'a> {
    word: &'a str,
    tag: &'a str,
}

impl Splitter {
    fn new(arguments: &Arguments) -> Result<Self, CliError> {
        let library = arguments.library.as_ref().map(Library::open).transpose()?;
        let segmenter = match arguments.segmenter {
            Some(SplitOptions::Jieba) => Segmenter::Jieba,
            Some(SplitOptions::MaximumMatching) => Segmenter::ForwardMaximumMatching,
            None => {
                library.as_ref().map_or(Segmenter::Jieba, |library| library.settings().analyzer.segmenter)
            }
        };
        Ok(Self(segmenter, library.map(|library| library.word_lists().clone()).unwrap_or_default()))
    }

    fn split_words<'a>(&'a self, text: &'a NormalText) -> Vec<Word<'a>> {
        let mut words = Vec::new();
        self.0.for_each_word_with(&self.1, text, |word| words.push(Word { word, tag: self.1.tag(word) }));
        words
    }

    /// `word/tag word/tag`.
    fn format_line(&self, text: &str) -> String {
        let text = NormalText::new(text);
        let mut line = String::from_iter(
            self.split_words(&text).iter().flat_map(|word| [word.word, "/", word.tag, " "]),
        );
        line.pop();
        line
    }
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let splitter = arguments.words.then(|| Splitter::new(arguments)).transpose()?;
    let content = if arguments.words { "words" } else { "text" };
    let mut rows = (format != Format::Table)
        .then(|| RowPrinter::new(format, ["id", "label", content, "error", "warning"]));
    let mut completion = Completion::Complete;
    for batch in arguments.input_options.create_inputs(&arguments.inputs)?.entries() {
        let create_document_row = |entry: &Entry| match &entry.document {
            Ok(document) => with_warning(
                to_document_row(document, entry.labels.as_deref(), splitter.as_ref(), format),
                entry.warning.as_deref(),
            ),
            Err(unreadable) => error_row(unreadable),
        };
        match &mut rows {
            Some(rows) => rows.print(batch.par_iter().map(create_document_row).collect::<Vec<_>>())?,
            None => print_texts(&batch, splitter.as_ref())?,
        }
        for unreadable in batch.into_iter().filter_map(|entry| entry.document.err()) {
            print_message(format_args!("error: {unreadable}"));
            completion = Completion::SomeDocumentsFailed;
        }
    }
    rows.map_or(Ok(()), RowPrinter::finish)?;
    Ok(completion)
}

fn to_document_row(
    Document { id, text, .. }: &Document,
    labels: Option<&[String]>,
    splitter: Option<&Splitter>,
    format: Format,
) -> Row {
    let label = match labels {
        Some([only]) => json!(only),
        labels_list => json!(labels_list),
    };
    row(match splitter {
        None => json!({ "id": id, "label": label, "text": text }),
        Some(splitter) if format == Format::Csv => {
            json!({ "id": id, "label": label, "words": splitter.format_line(text) })
        }
        Some(splitter) => {
            json!({ "id": id, "label": label, "words": splitter.split_words(&NormalText::new(text)) })
        }
    })
}

fn print_texts(batch: &[Entry], splitter: Option<&Splitter>) -> io::Result<()> {
    let is_terminal = io::stdout().is_terminal();
    let mut output = io::BufWriter::new(io::stdout().lock());
    for Document { text, .. } in batch.iter().flat_map(|entry| &entry.document) {
        let line = splitter.map(|splitter| splitter.format_line(text));
        let text = line.as_ref().unwrap_or(text);
        if is_terminal {
            text.lines()
                .try_for_each(|line| writeln!(output, "{}", escape_controls(&line.replace('\t', "    "))))?;
        } else {
            write!(output, "{text}{}", if text.ends_with('\n') { "" } else { "\n" })?;
        }
    }
    output.flush()
}
