//! `textral similar`.

use std::path::PathBuf;

use clap::builder::ArgPredicate;
use clap::{ArgGroup, Args};
use textral_common::Document;

use super::duplicates;
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::listing::{Batch, print_rows};
use super::output::RowPrinter;
use super::search_index::open_index;
use crate::console::print_message;
use crate::rows::{Format, SearchRequest, WordFiles};
use crate::similarity::{DEFAULT_MIN_SCORE, SearchMeasure};

#[derive(Args)]
#[command(group(ArgGroup::new("wanted").required(true).multiple(true).args(["inputs", "query", "duplicates"])))]
#[command(mut_arg("measure", |measure| measure.default_value_if("query", ArgPredicate::IsPresent, "semantic")))]
pub struct Arguments {
    /// The library whose documents are searched
    #[arg(short = 'l', long, value_name = "LIB", required_unless_present = "duplicates")]
    library: Option<PathBuf>,
    /// The documents to find the like of: files, directories, tables, or - for standard input
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Find the like of this text, by its meaning unless --measure says otherwise
    #[arg(long, value_name = "TEXT", conflicts_with = "inputs", allow_hyphen_values = true)]
    query: Option<String>,
    #[command(flatten)]
    search_request: SearchRequest,
    #[command(flatten)]
    files: WordFiles,
    /// List the groups of near-duplicates in the library instead, or those that any FILE is in
    #[arg(long, conflicts_with_all = ["query", "measure", "top", "synonyms", "vectors"])]
    duplicates: bool,
    /// The least share of their word pairs that near-duplicates have in common
    #[arg(long, value_name = "S", default_value_t = DEFAULT_MIN_SCORE, requires = "duplicates")]
    min_score: f64,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { library, search_request, files, .. } = arguments;
    let inputs = library
        .iter()
        .fold(arguments.input_options.create_inputs(&arguments.inputs)?, |inputs, excluded_path| {
            inputs.excluding(excluded_path)
        });
    let path = match library {
        Some(path) if !arguments.duplicates => path,
        None if arguments.inputs.is_empty() => {
            return Err(CliError::Usage("name a library with -l, or some files".into()));
        }
        _ => {
            let inputs = (!arguments.inputs.is_empty()).then_some(inputs);
            return duplicates::run(library.as_deref(), inputs, arguments.min_score, format);
        }
    };
    match (&files.vectors, &files.synonyms) {
        (Some(_), Some(_)) => {
            return Err(CliError::Usage("a search takes --vectors or --synonyms, not both".into()));
        }
        (Some(_), _) | (_, Some(_)) if search_request.measure != SearchMeasure::Semantic => {
            return Err(CliError::Usage("--vectors and --synonyms are for --measure semantic".into()));
        }
        _ => {}
    }
    let (synonyms, index) = (files.synonyms()?, open_index(path)?);
    let typed = arguments
        .query
        .iter()
        .map(|text| vec![Ok(Document { id: text.clone(), label: None, text: text.clone() })]);
    let mut batches = typed.chain(inputs.batches());
    // Only the vectors of words that occur are kept, so all queries are read first.
    let buffered: Vec<Batch> = if files.vectors.is_some() { batches.by_ref().collect() } else { Vec::new() };
    let words = index
        .library()
        .words_of(&Vec::from_iter(buffered.iter().flatten().flatten().map(|query| &query.text)));
    let vectors = files.vectors(|word| words.contains(word) || index.has_word(word))?;
    files
        .warning(vectors.as_ref())
        .into_iter()
        .for_each(|warning| print_message(format_args!("warning: {warning}")));
    let search = match (&vectors, &synonyms) {
        (Some(vectors), _) => index.search_with_vectors(vectors),
        (_, Some(synonyms)) => index.search_with_synonyms(synonyms),
        _ => index.search(search_request.measure).map_err(|reason| {
            CliError::with_path(path, format!("{} does not apply: {reason}", search_request.measure))
        })?,
    };
    let rows = RowPrinter::new(format, ["id", "domain", "score", "query", "error"]);
    let empty_warning = "it shares no term with any of the library's documents";
    print_rows(buffered.into_iter().chain(batches), rows, empty_warning, |query| {
        search_request.rows(&search, query)
    })
}
