//! Classifying files, directories and tables.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc;

use pyo3::prelude::*;
use textral::document::{Columns, Entry, Inputs, Reader, Workers, overlapped};
use textral::output::{OutputError, OutputFile, ResultWriter};
use textral::rows::{Classifying, Details, RowFilter};
use textral::{IfExists, Library};

use crate::errors::{convert_write_error, create_value_error};
use crate::threads::get_pool;
use crate::verdicts::{self, VerdictTuple};

/// The program and arguments of a process that parses files, its time limit, and whether OCR is off.
pub type ParserOptions = (PathBuf, Vec<PathBuf>, u64, bool);

pub fn create_reader((program, arguments, seconds, no_ocr): ParserOptions) -> Reader {
    Reader::with_workers(Workers::new(program, arguments).time_limit(seconds)).ocr(!no_ocr)
}

/// What to read, and which rows to keep.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct InputOptions {
    paths: Vec<PathBuf>,
    text_columns: Vec<String>,
    id_column: Option<String>,
    keep_columns: bool,
    only: Vec<String>,
    parser_options: ParserOptions,
    threads: Option<NonZeroUsize>,
}

impl InputOptions {
    fn create_inputs(&self) -> Inputs {
        Inputs::new(&self.paths)
            .with_columns(Columns { id: self.id_column.clone(), ..Columns::default() })
            .with_text_columns(self.text_columns.clone())
            .keeping_columns(self.keep_columns)
            .with_reader(create_reader(self.parser_options.clone()))
    }

    /// Runs `work` on each batch on the pool, and passes its result to `consume` without the GIL. Returns the
    /// readers' notes.
    fn for_each_batch<T: Send>(
        self,
        py: Python<'_>,
        mut work: impl FnMut(Vec<Entry>) -> T + Send,
        mut consume: impl FnMut(T) -> PyResult<()> + Send,
    ) -> PyResult<Vec<String>> {
        let (listener, notes) = mpsc::channel();
        let inputs = self.create_inputs().with_notes(move |note| drop(listener.send(note)));
        // Only the caller's thread receives Ctrl-C, so it consumes the batches.
        let (pool, (sender, batches)) = (get_pool(py, self.threads)?, mpsc::sync_channel(0));
        py.detach(move || {
            std::thread::scope(|scope| {
                scope.spawn(move || {
                    pool.install(|| overlapped(inputs.entries(), |batch| sender.send(work(batch))))
                });
                batches.into_iter().try_for_each(|batch| {
                    consume(batch).and_then(|()| Python::attach(|py| py.check_signals()))
                })
            })
        })?;
        Ok(notes.try_iter().collect())
    }

    pub fn classify(self, py: Python<'_>, library: &Library) -> PyResult<(Vec<VerdictTuple>, Vec<String>)> {
        let (filter, mut all) =
            (RowFilter::new(library, &self.only).map_err(create_value_error)?, Vec::new());
        let work = |batch: Vec<Entry>| {
            library.analyze_each(&batch, Entry::get_text, |index, analysis| {
                verdicts::from_entry(&filter, &batch[index], &analysis)
            })
        };
        let notes = self.for_each_batch(py, work, |answers| {
            all.extend(answers.into_iter().flatten());
            Ok(())
        })?;
        Ok((all, notes))
    }

    /// Returns the number of rows, and the warnings.
    pub fn write(
        self,
        py: Python<'_>,
        library: &Library,
        path: PathBuf,
        if_exists: IfExists,
    ) -> PyResult<(usize, Vec<String>)> {
        let (only, pool) =
            (RowFilter::new(library, &self.only).map_err(create_value_error)?, get_pool(py, self.threads)?);
        let failed = |error: io::Error| convert_write_error(OutputError::Io(path.clone(), error));
        let mut file =
            py.detach(|| OutputFile::create(&path, if_exists, &self.paths)).map_err(convert_write_error)?;
        let classifying = Classifying::new(library, Details::default(), file.format().cells()).only(only);
        let table =
            file.table(classifying.columns(), self.create_inputs().has_one_table()).map_err(failed)?;
        let mut writer = ResultWriter::new(table);
        let work = |mut batch: Vec<Entry>| {
            let rows = classifying.rows(&batch);
            writer.write_batch(&mut batch, rows)
        };
        let mut notes = self.for_each_batch(py, work, |written| written.map_err(failed))?;
        let counts = writer.get_counts().clone();
        match &counts.first_error {
            Some(error) if counts.is_all_unreadable() => return Err(create_value_error(error)),
            Some(error) => notes
                .push(format!("{} documents could not be read, such as {error}", counts.unreadable_count)),
            None => {}
        }
        py.detach(|| pool.install(|| writer.finish())).map_err(failed)?;
        py.detach(|| file.commit()).map_err(convert_write_error)?;
        Ok((counts.row_count, notes))
    }
}
