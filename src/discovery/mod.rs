//! Proposes the domains of a collection that has no labels, or the subjects that a library lacks.
//!
//! ```
//! use textral::discovery::{DiscoverOptions, discover};
//! use textral::document::{Document, Inputs};
//! use textral::{BuildOptions, Library, TrainingSet};
//!
//! let documents: Vec<Document> = Inputs::new(["examples/tickets.csv"]).batches().flatten().collect::<Result<_, _>>()?;
//! let texts = Vec::from_iter(documents.iter().map(|document| document.text.as_str()));
//! let discovery = discover(&texts, &DiscoverOptions::default(), None, &())?;
//!
//! let mut set = TrainingSet::new();
//! set.add_proposed(&discovery.domains, &documents)?;
//! let library = Library::build(&set, &BuildOptions::default())?;
//! assert_eq!(library.domains().len(), discovery.domains.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use serde::Serialize;
use serde_json::json;
use textral_common::Document;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::discover::KnownDomains;
pub use textral_core::discover::{
    DiscoverError, DiscoverOptions, Discovery, MAX_PROPOSED_DOMAINS, MIN_COLLECTION_SIZE, ProposedDomain,
};

use crate::library::Library;
use crate::rows::{Format, Row, list_cell, row, start_of};

/// The fields of [`format_domain`].
pub const DOMAIN_FIELDS: [&str; 4] = ["domain", "document_count", "keywords", "examples"];
/// The length of an example's text in a terminal, and elsewhere.
const EXAMPLE_CHARACTERS: [usize; 2] = [40, 160];

/// Proposes domains for `texts`. With a `library`, it proposes only the subjects that this lacks. They are found
/// far more reliably with the library's training set than by its verdicts alone.
pub fn discover(
    texts: &[&str],
    options: &DiscoverOptions,
    library: Option<(&Library, Option<&TrainingSet>)>,
    progress: &dyn Progress,
) -> Result<Discovery, DiscoverError> {
    let known = library.map(|(library, set)| KnownDomains { model: &library.model, set });
    textral_core::discover::discover(texts, options, known, progress)
}

#[derive(Serialize)]
struct Example<'a> {
    id: &'a str,
    start: String,
}

/// A proposed domain's row. `documents` are those of the discovery.
pub fn format_domain(domain: &ProposedDomain, documents: &[Document], format: Format) -> Row {
    let examples = Vec::from_iter(domain.examples.iter().map(|&index| Example {
        id: &documents[index].id,
        start: start_of(&documents[index].text, EXAMPLE_CHARACTERS[usize::from(format != Format::Table)]),
    }));
    row(json!({
        "domain": domain.name,
        "document_count": domain.members.len(),
        "keywords": list_cell(&domain.keywords, format, String::clone),
        "examples": list_cell(&examples, format, |example| format!("“{}”", example.start)),
    }))
}

/// A collection's readable documents, and the error rows of the others at their positions.
#[cfg(feature = "cli")]
pub(crate) struct ReadCollection {
    pub documents: Vec<Document>,
    errors: Vec<Option<Row>>,
}

#[cfg(feature = "cli")]
impl ReadCollection {
    pub fn new(results: impl IntoIterator<Item = Result<Document, textral_readers::Unreadable>>) -> Self {
        let mut documents = Vec::new();
        let errors = results.into_iter().map(|result| result.map(|document| documents.push(document)).err());
        Self { errors: errors.map(|error| error.as_ref().map(crate::rows::error_row)).collect(), documents }
    }

    pub fn list_texts(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.text.as_str()).collect()
    }

    #[cfg(feature = "web")]
    pub fn iter_errors(&self) -> impl Iterator<Item = &Row> {
        self.errors.iter().flatten()
    }

    /// A row for each input: its `id` and `domain`, or its error.
    pub fn iter_rows(&self, discovery: &Discovery) -> impl Iterator<Item = Row> {
        let mut assignments = self.documents.iter().zip(&discovery.assignments).map(|(document, position)| {
            row(json!({ "id": document.id, "domain": position.map(|position| &discovery.domains[position].name) }))
        });
        self.errors.iter().filter_map(move |error| error.clone().or_else(|| assignments.next()))
    }
}
