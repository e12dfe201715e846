//! Times the stages that read or write files: `cargo bench --bench files`. The core's benchmark has the others.
//!
//! `TEXTRAL_TASK` names a directory with `train.jsonl` and `test.jsonl`. The default is the example corpus.

use std::path::{Path, PathBuf};
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use textral::document::Inputs;
use textral::{BuildOptions, IfExists, Library, TrainingSet};

/// The same allocator as the program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn create_inputs(file_name: &str) -> Inputs {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/corpus").into();
    let path: PathBuf =
        std::env::var_os("TEXTRAL_TASK").map_or(examples, |directory| Path::new(&directory).join(file_name));
    Inputs::new([path])
}

fn read_training_set() -> TrainingSet {
    let mut set = TrainingSet::new();
    let documents = create_inputs("train.jsonl").batches().flatten().map(Result::unwrap).collect();
    assert_eq!(set.add_all(documents), []);
    set
}

fn bench_files(criterion: &mut Criterion) {
    let (set, directory) = (read_training_set(), tempfile::tempdir().unwrap());
    let (library, path) =
        (Library::build(&set, &BuildOptions::default()).unwrap(), directory.path().join("library"));
    let save_library = || library.save(&path, &set, IfExists::Replace).unwrap();
    save_library();
    let mut group = criterion.benchmark_group("build");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("Reading", |bencher| bencher.iter(read_training_set));
    group.bench_function("Saving", |bencher| bencher.iter(save_library));
    group.finish();

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let read_test_set = || create_inputs("test.jsonl").batches().for_each(drop);
    let mut group = criterion.benchmark_group("classify");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("open", |bencher| bencher.iter(|| pool.install(|| drop(Library::open(&path)))));
    group.bench_function("read", |bencher| bencher.iter(|| pool.install(read_test_set)));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = bench_files
}
criterion_main!(benches);
