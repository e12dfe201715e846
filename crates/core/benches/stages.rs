//! Times each stage of classifying on one thread, and of training on all: `cargo bench -p textral-core`.
//!
//! `TEXTRAL_TASK` names a directory with `train.jsonl` and `test.jsonl`. The default is the example corpus.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use serde_json::Value;
use textral_common::Document;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::model::Transform;
use textral_core::predict::{Prediction, Spectra};
use textral_core::signal::{BATCH_SIZE, CarrierBank, FLOOR, FastBurgEstimator, Scale};
use textral_core::text::NormalText;
use textral_core::train::{BuildOptions, train};

/// The same allocator as the program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn list_paths(directory: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path())
}

fn read_documents(file_name: &str) -> Vec<Document> {
    let Some(directory) = std::env::var_os("TEXTRAL_TASK") else {
        let paths =
            list_paths(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/corpus")).flat_map(list_paths);
        let read_file = |path: PathBuf| Document {
            id: path.display().to_string(),
            label: path.parent().and_then(Path::file_name).map(|name| name.display().to_string()),
            text: fs::read_to_string(path).unwrap(),
        };
        return paths.map(read_file).collect();
    };
    let parse_line = |(index, line): (usize, &str)| {
        let row: Value = serde_json::from_str(line).unwrap();
        let [label, text] = ["label", "text"].map(|name| row[name].as_str().map(str::to_owned));
        Document { id: index.to_string(), label, text: text.unwrap() }
    };
    let lines = fs::read_to_string(Path::new(&directory).join(file_name)).unwrap();
    lines.lines().enumerate().map(parse_line).collect()
}

fn read_training_set() -> TrainingSet {
    let mut set = TrainingSet::new();
    assert_eq!(set.add_all(read_documents("train.jsonl")), []);
    set
}

fn run_each<T, U>(items: &[T], stage: impl Fn(&T) -> U) {
    items.iter().for_each(|item| drop(black_box(stage(item))));
}

fn bench_classification(criterion: &mut Criterion) {
    let model = train(&read_training_set(), &BuildOptions::default(), &()).unwrap();
    let Transform::Carriers(estimator) = &model.transform else { unreachable!("the default is carriers") };
    let documents = read_documents("test.jsonl");
    let texts: Vec<_> = documents.iter().map(|document| NormalText::new(&document.text)).collect();
    let lines: Vec<_> =
        texts.iter().filter_map(|text| Some(model.create_scorer().score(text)?.lines)).collect();
    let lines = Vec::from_iter(&lines);
    let spectra = Spectra::from_batch(&lines, estimator);
    let batches = Vec::from_iter(documents.chunks(BATCH_SIZE));

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group("classify");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(documents.len() as u64));
    let mut stage = |name: &str, run: &(dyn Fn() + Sync)| {
        group.bench_function(name, |bencher| bencher.iter(|| pool.install(run)));
    };
    stage("normalise", &|| run_each(&documents, |document| NormalText::new(&document.text)));
    stage("segment", &|| {
        run_each(&texts, |text| {
            model.settings.analyzer.segmenter.for_each_word(text, |word| _ = black_box(word))
        })
    });
    stage("segment and look up", &|| {
        run_each(&texts, |text| {
            model.table.extract_features(&model.extractor, text, model.scoring.signal.position_boost)
        })
    });
    stage("text to pulses", &|| run_each(&texts, |text| model.create_scorer().score(text)));
    stage("spectrum", &|| {
        lines.chunks(BATCH_SIZE).for_each(|batch| drop(black_box(Spectra::from_batch(batch, estimator))))
    });
    stage("search", &|| run_each(&spectra, |spectrum| spectrum.find_nearest_domains(&model)));
    stage("text to verdict", &|| {
        run_each(&batches, |batch| {
            let predictions =
                Prediction::from_texts(&model, batch.iter().map(|document| document.text.as_str()), None);
            predictions.for_each(|prediction| drop(black_box(prediction.verdict())))
        })
    });
}

/// The start time of each stage.
#[derive(Default)]
struct StageTimer(Mutex<Vec<(&'static str, Instant)>>);

impl Progress for StageTimer {
    fn begin(&self, stage: &'static str, _: usize) {
        self.0.lock().unwrap().push((stage, Instant::now()));
    }

    fn advance(&self, _: usize) {}
}

fn bench_training(criterion: &mut Criterion) {
    let set = read_training_set();
    let time_stage = |stage: &str| {
        let timer = StageTimer::default();
        train(&set, &BuildOptions::default(), &timer).unwrap();
        timer.begin("Done", 0);
        let starts = timer.0.into_inner().unwrap();
        starts.windows(2).find(|pair| pair[0].0 == stage).map(|pair| pair[1].1 - pair[0].1).unwrap()
    };
    let mut group = criterion.benchmark_group("build");
    // Each sample is a whole build, so this takes the minimum number of samples.
    let duration = Duration::from_nanos(1);
    group.sampling_mode(SamplingMode::Flat).warm_up_time(duration).measurement_time(duration);
    for stage in ["Finding terms", "Learning weights", "Calibrating"] {
        group.bench_function(stage, |bencher| {
            bencher.iter_custom(|run_count| (0..run_count).map(|_| time_stage(stage)).sum())
        });
    }
}

/// The fast estimator, and the reference one that it is tested against.
fn bench_burg(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("burg");
    for classes in [21, 48] {
        let bank = CarrierBank::new(classes);
        let (fast_estimator, estimator) = (FastBurgEstimator::new(bank.clone()), bank.estimator());
        let lines: Vec<_> = (0..classes).map(|class| [0.5 / (1 + class) as f32; 4]).collect();
        group.bench_function(format!("fast, {BATCH_SIZE} signals, {classes} carriers"), |bencher| {
            bencher.iter(|| fast_estimator.estimate_spectra(&[(FLOOR, &lines[..]); BATCH_SIZE]));
        });
        group.bench_function(format!("reference, {classes} carriers"), |bencher| {
            let signal = bank.synthesize(&lines);
            bencher.iter(|| estimator.spectrum(&signal, Scale::UnitArea));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = bench_classification, bench_training, bench_burg
}
criterion_main!(benches);
