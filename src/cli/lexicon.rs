//! `textral lexicon`.

use clap::Args;
use rayon::prelude::*;

use super::arguments::LibraryArgument;
use super::error::{CliError, Completion};
use super::output::RowPrinter;
use crate::rows::{Format, row};

const BATCH_ROW_COUNT: usize = 10_000;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryArgument,
    /// Show only this domain's terms
    #[arg(long, value_name = "NAME", value_parser = textral_core::dataset::domain_name)]
    domain: Option<String>,
    /// Show only the N terms of greatest weight in each domain
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let library = arguments.library.open()?;
    let chosen = arguments.library.find_domain(&library, arguments.domain.as_deref())?;
    let mut rows = RowPrinter::new(format, ["domain", "term", "kind", "tfidf", "entropy", "weight"]);
    let all = chosen.is_none().then(|| library.lexicons()).into_iter().flatten();
    for mut entries in all.chain(chosen.map(|position| library.lexicon(position))) {
        entries.truncate(arguments.top.unwrap_or(usize::MAX));
        for entries in entries.chunks(BATCH_ROW_COUNT) {
            rows.print(entries.par_iter().map(row).collect::<Vec<_>>())?;
        }
    }
    rows.finish()?;
    Ok(Completion::Complete)
}
