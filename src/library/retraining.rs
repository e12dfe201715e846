//! Retraining for libraries from earlier releases, which lack a redacted lexicon and sometimes IDFs.
//!
//! Both come from retraining on the stored documents in memory, once, on first use.

use std::borrow::Cow;

use textral_core::model::{Model, Provenance};
use textral_core::train::{BuildOptions, compute_general_idf};

use super::classifier::Library;
use super::threads::run_on_new_pool;

impl Library {
    /// Returns `None` if the documents can't be read, as in an export.
    fn get_retrained_model(&self) -> Option<&Model> {
        let learn = || {
            let set = self.training_set().ok()??;
            textral_core::train::train(&set, &BuildOptions::of(self.settings()), &()).ok()
        };
        self.retrained.get_or_init(|| run_on_new_pool(learn)).as_ref()
    }

    /// Returns the redacted model for an export.
    pub(crate) fn get_exportable_model(&self) -> Cow<'_, Model> {
        let model = &*self.model;
        if self.exports_exactly() {
            return Cow::Borrowed(model);
        }
        self.get_retrained_model().map(Cow::Borrowed).unwrap_or_else(|| {
            let (lexicon, provenance) =
                (model.lexicon.redacted(model.scoring.signal.position_boost), model.provenance);
            let provenance = Provenance { is_shareable: true, ..provenance };
            Cow::Owned(Model { provenance, ..model.clone() }.with_lexicon(lexicon))
        })
    }

    /// Returns true if an [export](Self::export) classifies identically. An earlier release's library does not, because
    /// its export is retrained without private words.
    pub fn exports_exactly(&self) -> bool {
        let settings = self.settings();
        let document_counts = self.domains().iter().map(|domain| domain.documents());
        self.model.provenance.is_shareable
            || document_counts
                .chain([settings.background_documents, settings.unlabelled_documents])
                .all(|count| count == 0)
    }

    fn get_model_with_idfs(&self) -> Option<&Model> {
        let has_documents = self.domains().iter().any(|domain| domain.documents() > 0);
        let model =
            Some(&*self.model).filter(|_| has_documents || self.settings().unlabelled_documents > 0)?;
        if model.provenance.lacks_idfs { self.get_retrained_model() } else { Some(model) }
    }

    /// Returns a normalised word's `ln(N/n + 0.01)` in the training documents. An unknown word gets the maximum. A
    /// library [without IDFs](Self::has_own_idfs) uses those of general text.
    pub fn idf(&self, word: &str) -> f32 {
        self.get_model_with_idfs().map_or_else(|| compute_general_idf(word), |model| model.lexicon.idf(word))
    }

    /// Returns false for a library built only from descriptions, and for an earlier release's export under `paper` or
    /// in format version 1.
    pub fn has_own_idfs(&self) -> bool {
        self.get_model_with_idfs().is_some()
    }
}
