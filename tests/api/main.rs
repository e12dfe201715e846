//! Tests of the Rust library.

#[path = "../common/mod.rs"]
mod common;
mod discovery;
mod documents;
mod domain_lists;
mod edits;
mod embeddings;
mod keywords;
mod learning;
mod library;
mod many_domains;
mod matching;
mod privacy;
mod search;
mod signal;
mod similarity;
mod tables;
mod text;
mod verdicts;

use proptest::test_runner::{Config, RngSeed};

use crate::common::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

fn create_seeded_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
