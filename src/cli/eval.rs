//! `textral eval`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use textral_core::Progress;
use textral_readers::{Inputs, overlapped};

use super::arguments::{ClassifierArgs, create_plot_directory};
use super::error::{CliError, Completion};
use super::labelled::LabelledInputs;
use super::output::print_result;
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use crate::console::print_message;
use crate::library::{Library, has_unresolved_ids, label_entry, resolve_ids};
use crate::plot::PlotRenderer;
use crate::rows::{Evaluating, Format};
use crate::similarity::Centroids;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    #[command(flatten)]
    labelled: LabelledInputs,
    /// Write confusion.png, error-curve.png and precision-coverage.png into this directory
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    renderer: PlotRenderer,
    /// Score another classifier, learned from the library's documents, beside it
    #[arg(long, ignore_case = true)]
    baseline: Option<Baseline>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Baseline {
    /// The cosine to each domain's mean TF-IDF vector
    Centroid,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let library = arguments.classifier.open()?;
    let inputs = arguments.labelled.create_existing_inputs(&arguments.labelled.inputs)?;
    let mut inputs = arguments.classifier.library.path.iter().fold(inputs, Inputs::excluding);
    if let Some(directory) = &arguments.plot {
        create_plot_directory(directory)?;
        inputs = inputs.excluding(directory);
    }
    let baseline =
        arguments.baseline.map(|Baseline::Centroid| fit_centroids(&arguments.classifier, &library));
    let mut evaluating = Evaluating::new(&library, baseline.transpose()?);
    let bar = StatusBar::with_counter("Classifying");
    let mut skipped = SkippedReport::new(&bar);
    let mut stored = None;
    overlapped(inputs.entries(), |mut batch| {
        if stored.is_none() && has_unresolved_ids(&batch) {
            stored = Some(library.training_set()?.unwrap_or_default());
        }
        stored.iter().for_each(|stored| resolve_ids(&mut batch, stored, Some(&inputs)));
        let outcomes =
            batch.into_iter().map(|entry| label_entry(entry, arguments.labelled.get_label_source()));
        let documents = Vec::from_iter(
            outcomes.filter_map(|outcome| outcome.map_err(|error| skipped.record(error)).ok()),
        );
        evaluating.add(&documents);
        bar.advance(documents.len());
        Ok::<_, CliError>(())
    })?;
    let (_, completion) = skipped.finish();
    drop(bar);

    let evaluation = evaluating.evaluation();
    let metrics = evaluation.figures();
    if metrics.documents == 0 {
        return Err(CliError::Usage("there are no labelled documents to score".into()));
    }
    if metrics.false_rejection.is_none() {
        print_message(
            "warning: no label is one of the library's domains, so the right answer to every document is none",
        );
    }
    if let Some(directory) = &arguments.plot {
        let (renderer, guard) = (&arguments.renderer, arguments.classifier.library.create_guard(inputs));
        renderer.confusion_matrix(evaluation)?.save_guarded(&directory.join("confusion.png"), &guard)?;
        renderer.error_curve(evaluation)?.save_guarded(&directory.join("error-curve.png"), &guard)?;
        renderer
            .precision_curve(evaluating.coverage())?
            .save_guarded(&directory.join("precision-coverage.png"), &guard)?;
    }
    print_result(format, evaluating.row())?;
    Ok(completion)
}

fn fit_centroids(classifier: &ClassifierArgs, library: &Library) -> Result<Centroids, CliError> {
    let set = library.training_set()?.ok_or_else(|| {
        CliError::Usage(format!(
            "{}: it holds no documents for --baseline to learn from",
            classifier.get_name()
        ))
    })?;
    Ok(Centroids::new(library, &set))
}
