//! `discover`.

use std::num::NonZeroUsize;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textral::TrainingSet;
use textral::discovery::{self, DiscoverOptions};
use textral::document::Document;
use textral::library::{BuildOptions, TextKey};

use crate::errors::create_value_error;
use crate::interrupt::run_interruptible;
use crate::model::{Model, create_renderer};
use crate::threads::run;

/// A domain's name, keywords, document count and examples.
type DomainTuple = (String, Vec<String>, usize, Vec<String>);

/// A discovery, with what its library is built from.
#[pyclass(frozen, module = "textral._native")]
pub struct Proposals {
    discovery: discovery::Discovery,
    documents: Vec<Document>,
    options: DiscoverOptions,
    known: Option<Py<Model>>,
}

#[pymethods]
impl Proposals {
    #[staticmethod]
    fn discover(
        py: Python<'_>,
        texts: Vec<Option<PyBackedBytes>>,
        domain_count: Option<usize>,
        known: Option<Py<Model>>,
        word_lists: [String; 2],
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let mut options = DiscoverOptions { domain_count, ..DiscoverOptions::default() };
        options.word_lists.add_dictionary(&word_lists[0]);
        options.word_lists.add_stop_words(&word_lists[1]);
        let model = known.as_ref().map(Py::get);
        let (discovery, documents) = run_interruptible(py, threads, |progress| {
            let documents = Vec::from_iter(texts.iter().map(|text| {
                let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default()).into_owned();
                Document { id: format!("text-{}", TextKey::from_text(&text)), label: None, text }
            }));
            let library =
                model.map(|model| PyResult::Ok((&model.library, model.get_training_set()?))).transpose()?;
            let texts = Vec::from_iter(documents.iter().map(|document| document.text.as_str()));
            let discovery =
                discovery::discover(&texts, &options, library, progress).map_err(create_value_error)?;
            PyResult::Ok((discovery, documents))
        })??;
        Ok(Self { discovery, documents, options, known })
    }

    fn list_domains(&self) -> Vec<DomainTuple> {
        let domains = self.discovery.domains.iter().map(|domain| {
            let examples = domain.examples.iter().map(|&index| self.documents[index].text.clone());
            (domain.name.clone(), domain.keywords.clone(), domain.members.len(), examples.collect())
        });
        domains.collect()
    }

    fn list_assignments(&self) -> Vec<Option<usize>> {
        self.discovery.assignments.clone()
    }

    /// Also returns the warnings.
    fn build_model(&self, py: Python<'_>) -> PyResult<(Model, Vec<String>)> {
        run_interruptible(py, None, |progress| {
            let (mut set, options) = match self.known.as_ref().map(Py::get) {
                Some(model) => (model.require_documents()?.clone(), model.library.get_build_options()),
                None => (TrainingSet::new(), BuildOptions::default()),
            };
            set.word_lists_mut().merge(&self.options.word_lists);
            set.add_proposed(&self.discovery.domains, &self.documents).map_err(create_value_error)?;
            Model::train(set, &options, Vec::new(), progress)
        })?
    }

    /// Returns the PNG and the SVG.
    fn plot<'py>(&self, py: Python<'py>, language: &str) -> PyResult<(Bound<'py, PyBytes>, String)> {
        let renderer = create_renderer(language)?;
        let image = run(py, None, || renderer.map(&self.discovery))?.map_err(create_value_error)?;
        Ok((PyBytes::new(py, image.png()), image.svg().to_owned()))
    }
}
