//! Reads the training inputs of `build` and `add`.

use std::path::{Path, PathBuf};

use clap::Args;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::text::WordLists;
use textral_core::train::BuildError;
use textral_readers::{FileId, Inputs, overlapped, read_plain_text};

use super::error::{CliError, Completion};
use super::labelled::LabelledInputs;
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use crate::library::{LabelSource, add_entries, require_known_labels, resolve_ids};
use crate::rows::format_numbered_ids_warning;

const MAX_LISTED_COPIES: usize = 3;

#[derive(Args)]
#[command(mut_arg("inputs", |inputs| inputs.required(false).required_unless_present_any(["describe", "unlabelled"])))]
pub struct TrainingInputs {
    #[command(flatten)]
    labelled: LabelledInputs,
    /// Domains that need no document: a list or a table, with `name` or `name: keywords or a sentence` for each
    #[arg(long, value_name = "FILE")]
    describe: Vec<PathBuf>,
    /// Documents of the kind to be classified, to learn from without labels. May be given more than once
    #[arg(long, value_name = "INPUT", alias = "unlabeled")]
    unlabelled: Vec<PathBuf>,
    /// Documents on other subjects, which teach the library what to reject. May be given more than once
    #[arg(long, value_name = "INPUT")]
    background: Vec<PathBuf>,
    /// Words to keep whole, one on each line. May be given more than once
    #[arg(long, value_name = "FILE")]
    dictionary: Vec<PathBuf>,
    /// Words to ignore, one on each line. May be given more than once
    #[arg(long, value_name = "FILE")]
    stop_words: Vec<PathBuf>,
}

impl TrainingInputs {
    pub fn iter_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.labelled.inputs, &self.background, &self.unlabelled]
            .into_iter()
            .flatten()
            .chain(self.iter_list_paths())
    }

    fn iter_list_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.describe, &self.dictionary, &self.stop_words].into_iter().flatten()
    }

    /// Returns the training set, and a message suffix about skipped documents. Walks skip `library`, which holds
    /// `stored`.
    pub fn read(
        &self,
        library: &Path,
        stored: &TrainingSet,
        bar: &StatusBar,
    ) -> Result<(TrainingSet, String, Completion), CliError> {
        let open = |paths: &[PathBuf]| {
            let inputs = self.labelled.create_existing_inputs(paths)?.excluding(library);
            Ok::<_, CliError>(self.iter_list_paths().fold(inputs, |inputs, list| inputs.excluding(list)))
        };
        // `build corpus --background corpus/other` must not make a domain of that directory, nor must `build corpus/*`.
        let other_paths = || self.background.iter().chain(&self.unlabelled);
        let is_other = |path: &PathBuf| {
            path.is_dir()
                && self.background.iter().any(|other| FileId::from_path(other) == FileId::from_path(path))
        };
        let labelled_paths =
            Vec::from_iter(self.labelled.inputs.iter().filter(|path| !is_other(path)).cloned());
        let inputs = other_paths().fold(open(&labelled_paths)?, Inputs::excluding);
        let inputs = require_known_labels(inputs, stored.domain_sizes().into_keys());
        let [background, unlabelled] = [open(&self.background)?, open(&self.unlabelled)?]
            .map(|inputs| self.labelled.input_options.ignore_labels(inputs));
        let (mut set, mut skipped) = (TrainingSet::new(), SkippedReport::new(bar));
        read_lists(&self.dictionary, set.word_lists_mut(), WordLists::add_dictionary)?;
        read_lists(&self.stop_words, set.word_lists_mut(), WordLists::add_stop_words)?;
        for path in &self.describe {
            let list = read_plain_text(path).map_err(|error| CliError::with_path(path, error))?;
            set.describe_lines(&list).map_err(|error| CliError::with_path(path, error))?;
        }

        let sources = [
            (&inputs, self.labelled.get_label_source()),
            (&background, LabelSource::Fixed(&[])),
            (&unlabelled, LabelSource::Unlabelled),
        ];
        for (inputs, label_source) in sources {
            overlapped(inputs.entries(), |mut batch| {
                bar.advance(batch.len());
                resolve_ids(&mut batch, stored, Some(inputs));
                let outcomes = add_entries(&mut set, batch, label_source);
                outcomes.into_iter().filter_map(Result::err).for_each(|document| skipped.record(document));
                Ok::<_, CliError>(())
            })?;
        }
        let (skipped_summary, completion) = skipped.finish();

        let directory_labels =
            if self.labelled.domain.is_none() { inputs.folder_labels() } else { Vec::new() };
        // A single empty directory is more likely a mistake than a domain.
        if directory_labels.len() > 1 || !set.domain_sizes().is_empty() {
            for label in set.describe_empty(&directory_labels) {
                bar.warn(format_args!(
                    "{label:?} is learned from its name: its directory has no document to learn from"
                ));
            }
        }
        if !self.background.is_empty() && set.background_size() == 0 {
            return Err(BuildError::SmallBackground(0).into());
        }
        for (name, labels) in set.spellings() {
            let name = stored.domain_named(name).unwrap_or(name);
            for label in labels.into_keys().filter(|label| *label != name) {
                bar.warn(format_args!("the label {label:?} is taken as {name:?}"));
            }
        }
        format_numbered_ids_warning(&set).into_iter().for_each(|warning| bar.warn(warning));
        Ok((set, skipped_summary, completion))
    }
}

pub fn read_lists(
    paths: &[PathBuf],
    lists: &mut WordLists,
    add: fn(&mut WordLists, &str) -> usize,
) -> Result<(), CliError> {
    for path in paths {
        if add(lists, &read_plain_text(path).map_err(|error| CliError::with_path(path, error))?) == 0 {
            return Err(CliError::with_path(path, "the list has no words: put one on each line"));
        }
    }
    Ok(())
}

pub fn warn_about_copies(set: &TrainingSet, bar: &StatusBar) {
    // A list of labels is intentional. Separate copies under different labels may be a mistake.
    let mut texts = set.texts_with_several_labels();
    texts.retain(|copies| copies.iter().any(|copy| copy.id != copies[0].id));
    if let Some(unlisted_count @ 1..) = texts.len().checked_sub(MAX_LISTED_COPIES) {
        bar.warn(format_args!(
            "{unlisted_count} texts besides those below appear under several labels, and are learned for each"
        ));
    }
    for copies in texts.iter().take(MAX_LISTED_COPIES) {
        let locations = copies
            .iter()
            .map(|copy| format!("{:?} ({})", copy.label.as_deref().unwrap_or_default(), copy.id));
        let locations = locations.collect::<Vec<_>>().join(" and ");
        bar.warn(format_args!(
            "the same text appears under {} labels, and is learned for each: {locations}",
            copies.len()
        ));
    }
}
