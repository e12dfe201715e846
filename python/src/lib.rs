//! `textral._native`. The package's Python files check the arguments and shape the results.

mod discovery;
mod editing;
mod errors;
mod files;
mod interrupt;
mod model;
mod similarity;
mod threads;
mod verdicts;

use pyo3::prelude::*;

/// As in the program. Python's own allocations are not affected.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{discovery::Proposals, model::Model, threads::set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn label_key(label: &str) -> String {
        textral::text::label_key(label)
    }

    /// Replaces the file in one step.
    #[pyfunction]
    fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
        py.detach(|| textral::output::write_file(&path, content, &Default::default()))
            .map_err(crate::errors::convert_write_error)
    }

    /// The command line. It takes rayon's global pool, so it can run only once in a process.
    #[pyfunction]
    fn run_program(py: Python<'_>, arguments: Vec<OsString>, worker: (PathBuf, Vec<OsString>)) -> u8 {
        py.detach(|| textral::cli::run(arguments, Some(worker)))
    }

    #[pyfunction]
    fn serve_as_worker(py: Python<'_>) -> PyResult<()> {
        Ok(py.detach(textral::document::serve_as_worker)?)
    }
}
