//! A spectral library: building it, classifying with it and storing it.

mod assembly;
mod classifier;
mod references;
mod retraining;
mod source;
mod threads;
mod transaction;

pub use assembly::{
    AddedDocument, LabelSource, SkippedDocument, add_entries, label_entry, require_known_labels,
};
pub use classifier::{Analysis, Library, RejectRateError, UnknownDomain};
pub use references::{has_unresolved_ids, resolve_ids};
pub(crate) use source::get_file_version;
pub use source::{FileVersion, LibrarySource, OpenError};
pub use textral_core::dataset::{
    ConflictPolicy, DescriptionError, EditError, EditReport, HistoryEntry, LabelError, MIN_DOCUMENTS,
    NoWords, Operation, Patch, Plan, TextKey, TrainingSet, UndoConflict, check_undo, domain_name, examples,
    plan_operation,
};
pub use textral_core::model::{
    Basis, ConfusedPair, Domain, Hyperparameters, LabelIssue, LexiconEntry, MAX_DOMAINS, Method,
    PrecisionError, Settings,
};
pub use textral_core::predict::{Candidate, Prediction, RejectionReason, WordAttribution};
pub use textral_core::train::{BuildError, BuildOptions};
pub use textral_store::atomic_file::IfExists;
pub use textral_store::{
    FORMAT_VERSION, StoreError, StoreErrorKind, check_destination, check_guarded_destination, list_documents,
};
pub(crate) use threads::run_on_new_pool;
pub use transaction::{CommitError, Revision};
