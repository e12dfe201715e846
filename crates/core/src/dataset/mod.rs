//!
//! Every edit is an [`Operation`]. [`plan_operation`] validates it and returns a [`Patch`], and applying that
//! returns the inverse patch.

mod addition;
mod descriptions;
mod document;
mod document_ids;
mod domain;
mod domain_list;
mod error;
mod glossary;
mod labels;
mod operation;
mod patch;
mod patch_builder;
mod planning;
mod rows;
mod storage;
mod text_key;
mod training_set;
mod undo;

pub use document::{Labels, TrainingDocument, TrainingText};
pub use domain::{Description, DomainId};
pub use domain_list::{DescriptionError, ListedDomain, parse_domain_list};
pub use error::{EditError, NoWords};
pub(crate) use glossary::is_exhaustive_label;
pub use labels::{LabelError, domain_name, examples};
pub use operation::{ConflictPolicy, EditReport, Operation, Plan};
pub use patch::Patch;
pub use patch_builder::PatchBuilder;
pub use planning::plan_operation;
pub use rows::DocumentRow;
pub use storage::TrainingSetSource;
pub use text_key::TextKey;
pub use training_set::{MIN_DOCUMENTS, TrainingSet};
pub use undo::{HistoryEntry, UndoConflict, check_undo};
