//! The Rust column of `interfaces.py`, which runs it in the directory of its inputs. Prints each call's seconds as
//! JSON.

use std::error::Error;
use std::fs::read_to_string;
use std::hint::black_box;
use std::time::Instant;

use serde_json::{Map, Value};
use textral::document::{Document, Inputs};
use textral::library::Revision;
use textral::plot::{Against, PlotRenderer};
use textral::rows::{CompareRequest, KeywordRequest, WordFiles};
use textral::similarity::{Index, SearchMeasure};
use textral::{BuildOptions, IfExists, Library, TrainingSet};

/// The same allocator as the program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Timings(Map<String, Value>);

impl Timings {
    fn measure<T>(&mut self, name: &str, call: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let (start, result) = (Instant::now(), black_box(call()?));
        self.0.insert(name.to_owned(), start.elapsed().as_secs_f64().into());
        Ok(result)
    }
}

fn read(path: &str) -> Outcome<Vec<Document>> {
    Ok(Inputs::new([path]).batches().flatten().collect::<Result<_, _>>()?)
}

fn run_transaction(change: impl FnOnce(&mut TrainingSet) -> Outcome<()>) -> Outcome<Library> {
    let mut revision = Revision::begin("copy", || ())?;
    change(&mut revision.documents)?;
    Ok(revision.commit(&())?)
}

fn main() -> Outcome<()> {
    let (first, second, train) = (read_to_string("a.txt")?, read_to_string("b.txt")?, read("train.jsonl")?);
    let texts = Vec::from_iter(read("test.jsonl")?.into_iter().map(|document| document.text));
    let (mut time, mut set) = (Timings::default(), TrainingSet::new());
    time.measure("build train.jsonl", || {
        Ok((set.add_all(train), Library::build(&set, &BuildOptions::default())?))
    })?;
    let library = time.measure("info", || Ok(Library::open("lib")?))?;
    time.measure("classify test.jsonl", || Ok(library.classify_all(&texts)))?;
    time.measure("classify a.txt", || Ok(library.classify(&first)))?;
    time.measure("review test.jsonl", || Ok(library.review(&texts, Some(&set), 20)))?;
    time.measure("add a.txt --domain new", || run_transaction(|set| Ok(set.add("new", "a.txt", &first)?)))?;
    time.measure("rename new newer", || run_transaction(|set| Ok(set.rename("new", "newer", false)?)))?;
    time.measure("export", || Ok(library.export("export", IfExists::Replace)?))?;
    time.measure("lexicon", || Ok(library.lexicons().count()))?;
    let index = time.measure("index", || Ok(Index::new(library.clone(), &set, &())))?;
    time.measure("similar a.txt", || Ok(index.search(SearchMeasure::Cosine)?.nearest(&first, 10)?.len()))?;
    time.measure("keywords a.txt", || {
        Ok(serde_json::from_str::<KeywordRequest>("{}")?.keywords(&library, &first))
    })?;
    time.measure("compare a.txt b.txt", || {
        Ok(CompareRequest::default().run(
            &library,
            [&first, &second],
            &WordFiles::default(),
            Some(&index),
            &(),
        )?)
    })?;
    time.measure("plot a.txt", || {
        Ok(PlotRenderer::default().against_domains(
            "a.txt",
            &first,
            &library.analyze(&first),
            Against::Top(1),
        )?)
    })?;
    println!("{}", Value::from(time.0));
    Ok(())
}
