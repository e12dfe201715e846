//! A library with its cached training set and index.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use textral::document::Reader;
use textral::library::{LibrarySource, OpenError, Operation};
use textral::plot::{Against, PlotRenderer};
use textral::similarity::{Index, IndexCache};
use textral::{BuildOptions, ErrorReport, IfExists, Library, Progress, TrainingSet, rows};

use crate::editing::TrainingInputs;
use crate::errors::{convert_store_error, create_value_error};
use crate::files::{InputOptions, ParserOptions, create_reader};
use crate::interrupt::run_interruptible;
use crate::similarity::{self, CompareOptions, Measures};
use crate::threads::run;
use crate::verdicts::{self, VerdictTuple};

type Threads = Option<NonZeroUsize>;

#[pyclass(frozen, module = "textral._native")]
pub struct Model {
    pub library: Library,
    /// Those of an opened library are read from its file when they are first needed.
    documents: OnceLock<Arc<TrainingSet>>,
    index: IndexCache,
}

fn if_exists(force: bool) -> IfExists {
    if force { IfExists::Replace } else { IfExists::Refuse }
}

pub fn create_renderer(language: &str) -> PyResult<PlotRenderer> {
    let error = |_| create_value_error(format_args!("language must be en or zh, not {language:?}"));
    language.parse().map(PlotRenderer::new).map_err(error)
}

impl Model {
    fn new(library: Library) -> Self {
        Self { library, documents: OnceLock::new(), index: IndexCache::default() }
    }

    pub fn get_training_set(&self) -> PyResult<Option<&TrainingSet>> {
        if self.documents.get().is_none() {
            self.library
                .training_set()
                .map_err(convert_store_error)?
                .map(|set| self.documents.set(set.into()));
        }
        Ok(self.documents.get().map(Arc::as_ref))
    }

    pub fn require_documents(&self) -> PyResult<&TrainingSet> {
        self.get_training_set()?
            .ok_or_else(|| create_value_error("this library holds no training texts to retrain on"))
    }

    /// Appends the build's warnings to `warnings`.
    pub fn train(
        set: TrainingSet,
        options: &BuildOptions,
        mut warnings: Vec<String>,
        progress: &dyn Progress,
    ) -> PyResult<(Self, Vec<String>)> {
        let library = Library::build_with_progress(&set, options, progress).map_err(create_value_error)?;
        warnings.extend(rows::build_warnings(&library));
        Ok((Self { documents: Arc::new(set).into(), ..Self::new(library) }, warnings))
    }

    fn apply_operation(
        &self,
        operation: &Operation,
        mut warnings: Vec<String>,
        progress: &dyn Progress,
    ) -> PyResult<(Self, Vec<String>)> {
        let mut set = self.require_documents()?.clone();
        warnings.extend(set.apply_operation(operation).map_err(create_value_error)?.report.list_warnings());
        Self::train(set, &self.library.get_build_options(), warnings, progress)
    }

    fn index(&self, progress: &dyn Progress) -> PyResult<Option<Arc<Index>>> {
        self.index
            .load_library(&self.library, self.documents.get().map(Arc::as_ref), progress)
            .map_err(convert_store_error)
    }

    fn find_position(&self, domain: Option<&str>) -> PyResult<Option<usize>> {
        domain.map(|name| self.library.position(name)).transpose().map_err(create_value_error)
    }
}

#[pymethods]
impl Model {
    /// Also returns the warnings.
    #[staticmethod]
    fn build(
        py: Python<'_>,
        inputs: TrainingInputs,
        options: (String, f64),
        threads: Threads,
    ) -> PyResult<(Self, Vec<String>)> {
        let options =
            BuildOptions { method: options.0.parse().map_err(create_value_error)?, reject_rate: options.1 };
        run_interruptible(py, threads, |progress| {
            let (set, warnings) = inputs.into_training_set()?;
            Self::train(set, &options, warnings, progress)
        })?
    }

    #[staticmethod]
    fn of_domains(py: Python<'_>, list: &str) -> PyResult<(Self, Vec<String>)> {
        let library = run(py, None, || Library::of_domains(list))?.map_err(create_value_error)?;
        Ok((Self::new(library.clone()), rows::build_warnings(&library)))
    }

    /// With no path, the starter library.
    #[staticmethod]
    fn open(py: Python<'_>, path: Option<PathBuf>, reject_rate: Option<f64>) -> PyResult<Self> {
        let source = LibrarySource { path, reject_rate, ..LibrarySource::default() };
        run(py, None, || source.open())?.map(Self::new).map_err(|error| match error {
            OpenError::Store(error) => convert_store_error(error),
            other => create_value_error(other),
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self::new(run(py, None, || Library::from_bytes(bytes))?.map_err(create_value_error)?))
    }

    fn with_precision(&self, precision: f64) -> PyResult<Self> {
        let library = self.library.clone().with_precision(precision).map_err(create_value_error)?;
        Ok(Self { documents: self.documents.clone(), ..Self::new(library) })
    }

    fn add(
        &self,
        py: Python<'_>,
        inputs: TrainingInputs,
        on_conflict: &str,
    ) -> PyResult<(Self, Vec<String>)> {
        let on_conflict = on_conflict.parse().map_err(create_value_error)?;
        run_interruptible(py, None, |progress| {
            let (additions, warnings) = inputs.into_training_set()?;
            self.apply_operation(
                &Operation::Add { additions: Box::new(additions), on_conflict },
                warnings,
                progress,
            )
        })?
    }

    /// `operation` is an [`Operation`] as JSON.
    fn edit(&self, py: Python<'_>, operation: &str) -> PyResult<(Self, Vec<String>)> {
        let operation = serde_json::from_str(operation).map_err(create_value_error)?;
        run_interruptible(py, None, |progress| self.apply_operation(&operation, Vec::new(), progress))?
    }

    /// Each document's ID, label and text, once for each of its labels.
    fn list_documents(&self, py: Python<'_>) -> PyResult<Vec<(String, Option<String>, String)>> {
        run(py, None, || {
            Ok(self.require_documents()?.documents().map(|row| (row.id, row.label, row.text)).collect())
        })?
    }

    fn review(&self, py: Python<'_>, texts: Vec<Option<PyBackedBytes>>, top: usize) -> PyResult<Vec<usize>> {
        run(py, None, || {
            let texts = Vec::from_iter(
                texts.iter().map(|text| String::from_utf8_lossy(text.as_deref().unwrap_or_default())),
            );
            Ok(self.library.review(&texts, self.get_training_set()?, top))
        })?
    }

    fn has_several_labels(&self) -> bool {
        self.library.has_several_labels()
    }

    /// The domain that a name stands for.
    fn domain_named(&self, name: &str) -> PyResult<&str> {
        Ok(self.library.domains()[self.library.position(name).map_err(create_value_error)?].name())
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, None, || self.library.to_bytes())?.map_err(create_value_error)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, with_texts: bool, force: bool) -> PyResult<()> {
        let if_exists = if_exists(force);
        run(py, None, || {
            if !with_texts {
                return self.library.export(&path, if_exists).map_err(convert_store_error);
            }
            let reason = "this library holds no training texts to save: `export` writes it without them";
            let set = self
                .get_training_set()?
                .ok_or_else(|| create_value_error(format_args!("{}: {reason}", path.display())))?;
            self.library.save(&path, set, if_exists).map_err(convert_store_error)
        })?
    }

    fn domains(&self) -> Vec<&str> {
        self.library.domains().iter().map(|domain| domain.name()).collect()
    }

    fn chinese_names(&self) -> Vec<Option<&str>> {
        self.library.domains().iter().map(|domain| domain.chinese_name()).collect()
    }

    fn basis(&self) -> Option<&'static str> {
        self.library.basis().map(Into::into)
    }

    fn idf_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, None, || Vec::from_iter(rows::idf_warning(&self.library)))
    }

    fn holds_texts(&self) -> bool {
        self.library.holds_texts()
    }

    /// Each is UTF-8, or with `parser_options` a file's content.
    fn classify(
        &self,
        py: Python<'_>,
        documents: Vec<Option<PyBackedBytes>>,
        parser_options: Option<ParserOptions>,
        threads: Threads,
    ) -> PyResult<Vec<VerdictTuple>> {
        let reader = parser_options.map(create_reader);
        let classify_chunk = |documents: &[Option<PyBackedBytes>]| {
            let texts: Vec<_> =
                documents.par_iter().map(|document| decode_document(document, reader.as_ref())).collect();
            self.library.analyze_each(
                &texts,
                |text| text.as_ref().map_or("", |(text, _)| text),
                |index, analysis| match &texts[index] {
                    Ok((_, warning)) => {
                        verdicts::with_warning(verdicts::from_analysis(&analysis, None), warning.as_deref())
                    }
                    Err(error) => verdicts::from_error(error.clone(), None),
                },
            )
        };
        run(py, threads, || {
            documents.par_chunks(CHUNK_SIZE).with_max_len(1).flat_map_iter(classify_chunk).collect()
        })
    }

    /// Also returns the warnings.
    fn classify_files(
        &self,
        py: Python<'_>,
        input_options: InputOptions,
    ) -> PyResult<(Vec<VerdictTuple>, Vec<String>)> {
        input_options.classify(py, &self.library)
    }

    fn write_rows(
        &self,
        py: Python<'_>,
        input_options: InputOptions,
        path: PathBuf,
        force: bool,
    ) -> PyResult<(usize, Vec<String>)> {
        input_options.write(py, &self.library, path, if_exists(force))
    }

    /// A row for each text and a column for each domain, as native `f64`s. NaN means no distance.
    fn distances(
        &self,
        py: Python<'_>,
        texts: Vec<Option<PyBackedBytes>>,
        threads: Threads,
    ) -> PyResult<Vec<u8>> {
        let row = |text: &Option<PyBackedBytes>| {
            let analysis =
                self.library.analyze(&String::from_utf8_lossy(text.as_deref().unwrap_or_default()));
            let distance = move |position| {
                analysis.against(position).map_or(f64::NAN, |domain_match| domain_match.distance)
            };
            (0..self.library.domains().len()).map(distance).flat_map(f64::to_ne_bytes)
        };
        run(py, threads, || texts.par_iter().flat_map_iter(row).collect())
    }

    /// As native `f32`s.
    fn spectrum(&self, py: Python<'_>, text: &str, domain: Option<&str>) -> PyResult<Vec<u8>> {
        let position = self.find_position(domain)?;
        let bytes = py.detach(|| {
            let analysis = self.library.analyze(text);
            Some(
                analysis
                    .spectrum(position.or(analysis.nearest())?)?
                    .iter()
                    .flat_map(|power| power.to_ne_bytes())
                    .collect(),
            )
        });
        bytes.ok_or_else(|| create_value_error("the text has no known term, so it has no spectrum"))
    }

    /// Each document is a name and a text. Returns the PNG and the SVG.
    fn plot<'py>(
        &self,
        py: Python<'py>,
        documents: Vec<[String; 2]>,
        domain: Option<&str>,
        top: Option<u16>,
        language: &str,
    ) -> PyResult<(Bound<'py, PyBytes>, String)> {
        let position = self.find_position(domain)?;
        let renderer = create_renderer(language)?;
        let image = run(py, None, || {
            let analyses: Vec<_> = documents.iter().map(|[_, text]| self.library.analyze(text)).collect();
            let documents = documents
                .iter()
                .zip(&analyses)
                .map(|([name, text], analysis)| (name.as_str(), text.as_str(), analysis));
            match Vec::from_iter(documents)[..] {
                [] => renderer.overview("Library", &self.library),
                [(name, text, analysis)] => {
                    renderer.against_domains(name, text, analysis, Against::new(position, top))
                }
                [first, second, ..] => renderer.against_document(
                    [first, second],
                    position.or(first.2.nearest()).or(second.2.nearest()).unwrap_or(0),
                ),
            }
        });
        let image = image?.map_err(create_value_error)?;
        Ok((PyBytes::new(py, image.png()), image.svg().to_owned()))
    }

    fn compare(
        &self,
        py: Python<'_>,
        texts: [String; 2],
        compare_request: CompareOptions,
    ) -> PyResult<Measures> {
        run_interruptible(py, None, |progress| {
            similarity::compare(&self.library, || self.index(progress), &texts, compare_request, progress)
        })?
    }

    fn similar(
        &self,
        py: Python<'_>,
        text: &str,
        measure: &str,
        top: usize,
    ) -> PyResult<Vec<(String, Option<String>, f64)>> {
        run_interruptible(py, None, |progress| {
            similarity::find_similar(self.index(progress)?.as_deref(), text, measure, top)
        })?
    }

    fn keywords(
        &self,
        py: Python<'_>,
        text: &str,
        options: (String, NonZeroUsize, String, String),
    ) -> PyResult<Vec<(String, u32, f64)>> {
        run(py, None, || similarity::extract_keywords(&self.library, text, options))?
    }
}

/// Bounds the decoded texts that each thread holds at once.
const CHUNK_SIZE: usize = 32;

/// A document's text and warning. With a `reader` its bytes are a file's content, and otherwise UTF-8.
fn decode_document<'a>(
    document: &'a Option<PyBackedBytes>,
    reader: Option<&Reader>,
) -> Result<(Cow<'a, str>, Option<String>), ErrorReport> {
    match (document.as_deref(), reader) {
        (None, _) => Ok(("".into(), None)),
        (Some(bytes), None) => simdutf8::basic::from_utf8(bytes)
            .map(|text| (text.into(), None))
            .map_err(|_| ErrorReport::new("invalid_utf8", "the text is not valid UTF-8")),
        (Some(bytes), Some(reader)) => {
            Ok(reader.extract(bytes).map(|extraction| (extraction.text.into(), extraction.warning))?)
        }
    }
}
