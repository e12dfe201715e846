//! `compare`, `similar`, `index`, `keywords`, `topics`, `text --words` and `eval --baseline`.

use serde_json::json;

use crate::{Workspace, get_column, read_fixture};

#[test]
fn compare_gives_a_number_for_each_measure_that_applies() {
    let workspace = Workspace::with_library();
    let all = workspace
        .run("compare -l lib inbox/flu.txt corpus/medicine/vaccine.txt --format json")
        .assert_success()
        .parse_json();
    assert!(
        all.as_object().unwrap().len() == 12
            && all.as_object().unwrap().values().all(|value| value.is_number())
    );

    workspace.write("hello.txt", "Zxqv, wrtk plgh?");
    let table = workspace.run("compare inbox/flu.txt hello.txt").assert_success();
    let table = table.assert_stderr_contains(&[
        "spectrum is left out: the second text",
        "lsi is left out: the library holds no documents",
    ]);
    assert!(table.stdout.contains("\nhamming") && !table.stdout.contains("\nlsi"));
    workspace
        .run("compare inbox/flu.txt inbox/bread.txt --measure lsi")
        .assert_failure(&["lsi does not apply", "no documents"]);
    workspace.run("compare 权利 权力").assert_failure(&["权利", "--text"]);
    workspace.run("compare corpus inbox/flu.txt").assert_failure(&["corpus", "more than one document"]);

    assert_eq!(
        workspace
            .run("compare --text 权利 权力 --measure PINYIN --format json")
            .assert_success()
            .parse_json(),
        json!({ "pinyin": 0 })
    );
    let printed =
        workspace.run("compare --text =1+2x =1+2y --measure substring --show --format csv").assert_success();
    assert_eq!(printed.stdout, "\u{FEFF}substring,substring_text\n4,'=1+2\n");
    workspace.write("groups.txt", "car automobile");
    let merged = workspace
        .run("compare --text car automobile --synonyms groups.txt --format json")
        .assert_success()
        .parse_json();
    assert_eq!([&merged["cosine"], &merged["jaccard"], &merged["semantic"]], [0.0, 1.0, 1.0]);
    workspace.run("compare --text a b --vectors groups.txt").assert_failure(&["groups.txt", "word2vec"]);
}

#[test]
fn any_format_compares_as_its_text() {
    let workspace = Workspace::new();
    workspace.write("article.docx", read_fixture("article.docx"));
    let text = workspace.run("text article.docx").assert_success().stdout;
    assert_eq!(
        workspace
            .run_with_stdin("compare article.docx - --measure edit --format json", text)
            .assert_success()
            .parse_json(),
        json!({ "edit": 0 })
    );
}

#[test]
fn first_search_stores_the_index_and_a_change_drops_it() {
    let workspace = Workspace::with_library();
    let search = || workspace.run("similar -l lib inbox/flu.txt --top 2 --format jsonl").assert_success();
    let first = search().assert_stderr_contains(&["Stored a search index"]);
    assert_eq!(get_column(&first.parse_rows(), "domain"), json!(["medicine", "medicine"]));
    let (stored, second) = (workspace.read("lib"), search());
    assert!(second.stdout == first.stdout && second.stderr.is_empty() && workspace.read("lib") == stored);
    assert_eq!(workspace.run("index -l lib --format json").assert_success().parse_json()["built"], false);

    workspace.run("add -l lib inbox/flu.txt --domain medicine").assert_success();
    assert_eq!(search().parse_rows()[0]["id"], "inbox/flu.txt");
    workspace.run("remove -l lib --id inbox/flu.txt").assert_success();
    assert!(memchr::memmem::find(&workspace.read("lib"), b"inbox/flu.txt").is_none());
    let indexed = workspace.run("index -l lib --format json").assert_success().parse_json();
    assert_eq!(
        (&indexed["built"], &indexed["documents"], search().stdout),
        (&json!(true), &json!(24), first.stdout)
    );

    workspace.run("export -l lib -o copy").assert_success();
    assert!(memchr::memmem::find(&workspace.read("copy"), b"vaccine.txt").is_none());
    for command in ["index -l copy", "similar -l copy inbox", "similar -l copy --duplicates"] {
        workspace.run(command).assert_failure(&["copy", "no documents to search"]);
    }
}

#[test]
fn read_only_library_is_searched_and_not_modified() {
    let workspace = Workspace::with_library();
    let (before, mut permissions) =
        (workspace.read("lib"), workspace.resolve_path("lib").metadata().unwrap().permissions());
    permissions.set_readonly(true);
    std::fs::set_permissions(workspace.resolve_path("lib"), permissions).unwrap();
    let neighbours = workspace
        .run("similar -l lib --query 疫苗 --measure lsi --format jsonl")
        .assert_success()
        .assert_stderr_contains(&["not stored"]);
    assert_eq!(neighbours.parse_rows()[0]["domain"], "medicine");
    workspace.run("index -l lib").assert_failure(&["lib", "read-only"]);
    assert_eq!(workspace.read("lib"), before);
}

#[test]
fn query_without_results_does_not_stop_other_queries() {
    let workspace = Workspace::with_library();
    let neighbours = workspace.run(
        "similar -l lib gone.txt inbox/bread.txt inbox/derby.txt --measure spectrum --top 1 --format jsonl",
    );
    let rows = neighbours.assert_failure(&["2 of the documents"]).parse_rows();
    assert_eq!(get_column(&rows, "query"), json!(["gone.txt", "inbox/bread.txt", "inbox/derby.txt"]));
    assert_eq!(get_column(&rows, "domain"), json!([null, null, "sports"]));
    assert_eq!(
        workspace
            .run("similar -l lib --query zorba --format json")
            .assert_success()
            .assert_stderr_contains(&["zorba"])
            .parse_json(),
        json!([])
    );
    workspace.write("groups.txt", "jab vaccine");
    workspace
        .run("similar -l lib --query jab --measure cosine --synonyms groups.txt")
        .assert_failure(&["--measure semantic"]);
    workspace.write("vectors.txt", "jab 1 0\nvaccine 1 0");
    for source in ["--synonyms groups.txt", "--vectors vectors.txt"] {
        let neighbours = workspace
            .run(&format!("similar -l lib --query jab --measure semantic {source} --format jsonl"))
            .assert_success();
        assert_eq!(neighbours.parse_rows()[0]["id"], "corpus/medicine/vaccine.txt");
    }
}

#[test]
fn duplicates_in_a_library_and_among_new_files() {
    let workspace = Workspace::new();
    let copy =
        |from: &str, to: &str| workspace.write(to, [&workspace.read(from)[..], "谢谢".as_bytes()].concat());
    copy("corpus/medicine/疫苗.txt", "corpus/medicine/z.txt");
    copy("corpus/sports/league.txt", "inbox/again.txt");
    workspace.run("build corpus -o lib").assert_success();
    let pairs = |arguments: &str| {
        let rows = workspace
            .run(&format!("similar --duplicates {arguments} --format jsonl"))
            .assert_success()
            .parse_rows();
        json!([get_column(&rows, "first"), get_column(&rows, "second")])
    };
    assert_eq!(pairs("-l lib"), json!([["corpus/medicine/z.txt"], ["corpus/medicine/疫苗.txt"]]));
    assert_eq!(pairs("corpus"), pairs("-l lib"));
    assert_eq!(pairs("-l lib inbox"), json!([["corpus/sports/league.txt"], ["inbox/again.txt"]]));
    assert_eq!(pairs("-l lib --min-score 1"), json!([[], []]));
    workspace
        .run("similar --duplicates -l lib --min-score 1")
        .assert_success()
        .assert_stderr_contains(&["No pair"]);
    workspace.run("similar --duplicates -l lib --min-score 70").assert_failure(&["0.3 to 1"]);
}

#[test]
fn keywords_words_and_topics() {
    let workspace = Workspace::new();
    let neighbours = workspace
        .run_with_stdin("keywords - --pos v --top 1 --format jsonl", "银行提高利率，银行提高")
        .assert_success()
        .parse_rows();
    assert_eq!(
        (get_column(&neighbours, "term"), get_column(&neighbours, "count")),
        (json!(["提高"]), json!([2]))
    );
    workspace.run("keywords inbox --pos noun").assert_failure(&["noun", "n (nouns)"]);

    assert_eq!(
        workspace.run_with_stdin("text - --words", "研究生命的 DNA").assert_success().stdout,
        "研究/vn 生命/vn 的/uj dna/eng\n"
    );
    let longest = workspace
        .run_with_stdin("text - --words --segmenter maximum-matching --format jsonl", "研究生命")
        .assert_success()
        .parse_rows();
    assert_eq!(get_column(&longest[0]["words"], "word"), json!(["研究生", "命"]));

    let topics = workspace
        .run("topics corpus -k 6 --top 3 --format jsonl")
        .assert_success()
        .assert_stderr_contains(&["Purity"])
        .parse_rows();
    let documents =
        workspace.run("topics corpus -k 6 --documents --format jsonl").assert_success().parse_rows();
    for topic in topics.as_array().unwrap() {
        let members = || documents.as_array().unwrap().iter().filter(|row| row["topic"] == topic["topic"]);
        let pure = members().filter(|row| row["label"] == topic["label"]).count();
        assert_eq!(
            (&topic["documents"], &topic["purity"]),
            (&json!(members().count()), &json!(pure as f64 / members().count() as f64))
        );
    }
    workspace
        .run("topics inbox -k 5")
        .assert_success()
        .assert_stderr_contains(&["too few terms for 5 topics"]);
    workspace.run("topics inbox/flu.txt").assert_failure(&["more documents"]);
}

#[test]
fn eval_shows_the_baseline_and_changes_nothing_else() {
    let workspace = Workspace::with_library();
    workspace.append(
        "test.jsonl",
        format!("{}\n", json!({ "label": "sports", "text": "The coach praised the team." })),
    );
    workspace.append("test.jsonl", format!("{}\n", json!({ "label": "sports", "text": "央行下调利率" })));
    let [plain, with_baseline] = ["", " --baseline centroid"].map(|flag| {
        workspace.run(&format!("eval -l lib test.jsonl --format json{flag}")).assert_success().parse_json()
    });
    assert_eq!(
        (&with_baseline["centroid_accuracy"], &with_baseline["domains"][2]["centroid_f1"]),
        (&json!(0.5), &json!(2.0 / 3.0))
    );
    assert!(plain["accuracy"] == with_baseline["accuracy"] && plain.get("centroid_accuracy").is_none());
    workspace.run("eval test.jsonl --baseline centroid").assert_failure(&["starter", "no documents"]);
}
