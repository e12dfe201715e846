//! The sample texts, for the tests of the Rust library.

use textral::document::Inputs;
use textral::{BuildOptions, Library, Method, TrainingSet};

pub const FOOTBALL: &str = include_str!("../../examples/inbox/derby.txt");
pub const RATE_CUT: &str = include_str!("../../examples/inbox/降息.txt");
pub const FLU: &str = include_str!("../../examples/inbox/flu.txt");
pub const BREAD: &str = include_str!("../../examples/inbox/bread.txt");

pub fn create_sample_set() -> TrainingSet {
    let mut set = TrainingSet::new();
    for batch in Inputs::new(["examples/corpus"]).batches() {
        assert_eq!(set.add_all(batch.into_iter().map(Result::unwrap).collect()), []);
    }
    set
}

pub fn build(set: &TrainingSet, method: Method) -> Library {
    Library::build(set, &BuildOptions { method, ..BuildOptions::default() }).unwrap()
}
