//! `textral plot`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use textral_readers::Inputs;

use super::arguments::ClassifierArgs;
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output::print_result;
use crate::plot::{Against, PlotImage, PlotRenderer};
use crate::rows::{Details, Format, as_cells, passage_list, passages, row};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    /// One document to draw against a domain, two against each other, or none for the library's domains
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The picture to write, as PNG or SVG by its extension
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw against this domain, and not the nearest
    #[arg(long, value_name = "NAME", value_parser = textral_core::dataset::domain_name, requires = "files")]
    domain: Option<String>,
    /// Draw against the N nearest domains
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), requires = "files", conflicts_with_all = ["domain", "passages"])]
    top: Option<u16>,
    #[command(flatten)]
    renderer: PlotRenderer,
    /// Draw one document's spectrogram: its position against the domains
    #[arg(long, requires = "files", conflicts_with = "domain")]
    passages: bool,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { output, renderer, top, .. } = arguments;
    // Checked first, so that swapped arguments can't overwrite a document or a library.
    PlotImage::check_name(output)?;
    let library = arguments.classifier.open()?;
    let chosen = arguments.classifier.library.find_domain(&library, arguments.domain.as_deref())?;
    let documents = arguments
        .files
        .iter()
        .map(|path| arguments.input_options.read_single_document(path, "`classify --plot DIR` draws many"))
        .collect::<Result<Vec<_>, _>>()?;
    let analyses: Vec<_> =
        documents.iter().map(|document| (document.id.as_str(), library.analyze(&document.text))).collect();
    let (image, mut result) = match analyses.as_slice() {
        [] => (renderer.overview(&arguments.classifier.get_name(), &library)?, row(json!({}))),
        [(id, analysis)] => {
            let mut result =
                Details { top: *top, ..Details::default() }.row(id, &documents[0].text, analysis, format);
            if arguments.passages {
                let passages = passages(&library, &documents[0].text);
                result.insert("passages".into(), passage_list(&passages));
                as_cells(&mut result, format);
                (renderer.spectrogram(id, &library, &passages)?, result)
            } else {
                (
                    renderer.against_domains(id, &documents[0].text, analysis, Against::new(chosen, *top))?,
                    result,
                )
            }
        }
        _ if arguments.passages => return Err(CliError::Usage("plot --passages takes one document".into())),
        _ if top.is_some() => return Err(CliError::Usage("plot --top takes one document".into())),
        [(first_id, first), (second_id, second)] => {
            let position = chosen.or(first.nearest()).or(second.nearest()).unwrap_or(0);
            let result =
                json!({ "first": first_id, "second": second_id, "area": first.area_to(second, position) });
            (
                renderer.against_document(
                    [(first_id, &documents[0].text, first), (second_id, &documents[1].text, second)],
                    position,
                )?,
                row(result),
            )
        }
        _ => {
            return Err(CliError::Usage(
                "plot takes at most two documents: `classify --plot DIR` draws many".into(),
            ));
        }
    };
    image.save_guarded(output, &arguments.classifier.library.create_guard(Inputs::new(&arguments.files)))?;
    // Programs may index CSV columns, so it stays directly after the threshold.
    let column_index = result.keys().position(|name| name == "confidence").unwrap_or(result.len());
    result.shift_insert(column_index, "plot".into(), output.display().to_string().into());
    print_result(format, result)?;
    Ok(Completion::Complete)
}
