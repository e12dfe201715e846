//! Classification and stored results.

use serde_json::{Value, json};

use super::{read_texts, wait_until};
use crate::{Workspace, compress_gzip, get_column, read_fixture};

#[test]
fn files_tables_and_texts_get_the_rows_of_the_command_line() {
    let workspace = Workspace::with_library();
    workspace.write("a.pdf", read_fixture("article.pdf"));
    workspace.write("b.pdf", read_fixture("password.pdf"));
    workspace.write("c.xlsx", read_fixture("workbook.xlsx"));
    workspace.write("d.csv.gz", compress_gzip(b"Title\n\nID;Text\n7;The striker scored a goal\n8;a;b\n"));
    workspace.write("e.txt", "");
    workspace.write("f.txt", encoding_rs::GBK.encode("央行宣布下调利率，银行贷款增加，市场信心回升。").0);
    let names = ["a.pdf", "b.pdf", "c.xlsx", "d.csv.gz", "e.txt", "f.txt", "inbox/降息.txt"];
    let contents = names.map(|name| workspace.read(name));
    let files: Vec<_> = names.into_iter().zip(contents.iter().map(Vec::as_slice)).collect();
    let expected = workspace.run(&format!("classify -l lib --format jsonl {}", names.join(" "))).parse_rows();
    let server = workspace.serve("-l lib --threads 1");
    assert_eq!(server.upload("/api/classify", &files).assert_status(200), expected);

    let expected = workspace
        .run("classify -l lib --format jsonl inbox --top 2 --explain --passages")
        .assert_success()
        .parse_rows();
    let details = "/api/classify?top=2&explain=true&passages=true";
    assert_eq!(server.post(details, read_texts(&workspace, "inbox")).assert_status(200), expected);
    assert_eq!(server.get("/api/library"), workspace.run("info -l lib --format json").parse_json());
    let terms = workspace.run("lexicon -l lib --domain sports --top 3 --format json").parse_json();
    assert_eq!(server.get("/api/library/lexicon?domain=Sports&limit=3")["terms"], terms);
}

#[test]
fn invalid_item_fails_its_row_and_invalid_request_reports_its_cause() {
    let workspace = Workspace::new();
    let server = workspace.serve("");
    let rows = server
        .post("/api/classify", json!([{ "id": 7, "text": "" }, { "id": "b" }, { "text": "goal" }]))
        .assert_status(200);
    assert_eq!(get_column(&rows, "id"), json!(["7", "b", "request:3"]));
    assert!(rows[1]["error"].as_str().unwrap().contains("no \"text\""));
    assert_eq!(server.post("/api/classify", json!([])).assert_status(200), json!([]));
    server.post("/api/classify", json!({ "text": "goal" })).assert_error(400, "[{\"id\", \"text\"}]");
    server.post("/api/classify", json!(["goal"])).assert_error(400, "item 1");
    server.upload("/api/classify", &[]).assert_error(400, "file");
    server.post("/api/classify?top=many", json!([])).assert_error(400, "top");
    server.request("GET /api/results/99").assert_error(404, "no result 99");
    server.request("GET /api/library/lexicon?domain=none").assert_error(404, "no domain");
    server.request("GET /api/classify").assert_error(405, "Not Allowed");
}

#[test]
fn results_survive_a_kill_and_can_be_searched_and_deleted() {
    let workspace = Workspace::with_library();
    let (library, server) = (workspace.read("lib"), workspace.serve("-l lib"));
    let rows = server.post("/api/classify?numbered=true", read_texts(&workspace, "inbox")).assert_status(200);
    assert_eq!(get_column(&rows, "result"), json!([1, 2, 3, 4]));
    server
        .upload("/api/classify", &[("empty", b""), ("100%_sure", b"Xyzzyplugh scored a goal")])
        .assert_status(200);
    server.post("/api/classify?store=false", read_texts(&workspace, "inbox")).assert_status(200);
    drop(server);

    let server = workspace.serve("-l lib");
    let search = |query: &str| get_column(&server.get(&format!("/api/results?{query}"))["results"], "result");
    assert_eq!(search(""), json!([6, 5, 4, 3, 2, 1]));
    assert_eq!(search("limit=2&before=5"), json!([4, 3]));
    assert_eq!(
        [search("search=XYZZY"), search("search=%25"), search("search=_")],
        [json!([6]), json!([6]), json!([6])]
    );
    assert_eq!([search("search=%E5%A4%AE%E8%A1%8C"), search("domain=medicine")], [json!([4]), json!([3])]);
    assert_eq!([search("outcome=error"), search("outcome=none&before=5")], [json!([5]), json!([1])]);
    assert_eq!(server.get("/api/results/3")["distance"], rows[2]["distance"]);

    let is_on_disk = || {
        workspace.list_files("kept").iter().any(|name| {
            memchr::memmem::find(&workspace.read(&format!("kept/{name}")), b"Xyzzyplugh").is_some()
        })
    };
    assert!(is_on_disk());
    server.request("DELETE /api/results?serach=flu").assert_error(400, "serach");
    server.request("DELETE /api/results?limit=1").assert_error(400, "`limit` is not supported");
    assert_eq!(server.request("DELETE /api/results/6").assert_status(200)["deleted"], 1);
    assert!(!is_on_disk());
    assert_eq!(server.request("DELETE /api/results?after=2").assert_status(200)["deleted"], 3);
    assert_eq!((search(""), workspace.read("lib")), (json!([2, 1]), library));
}

#[test]
fn download_has_every_result_and_no_formula() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    let names = (0..2100).map(|number| format!("=cmd|\"{number}\",\nx"));
    server
        .post("/api/classify", names.map(|id| json!({ "id": id, "text": "goal" })).collect())
        .assert_status(200);
    let reply = server.request("GET /api/results.csv");
    assert!(reply.body.starts_with("\u{FEFF}result,".as_bytes()) && reply.head.contains("attachment"));
    let ids: Vec<String> =
        csv::Reader::from_reader(&reply.body[..]).records().map(|row| row.unwrap()[3].to_owned()).collect();
    assert_eq!(ids, Vec::from_iter((0..2100).rev().map(|number| format!("'=cmd|\"{number}\",\nx"))));
}

#[test]
fn result_has_word_spans_and_a_spectrum_for_any_domain() {
    let workspace = Workspace::with_library();
    let (server, text) =
        (workspace.serve("-l lib"), "🙂 ＧＤＰ：央行下調利率，銀行貸款增加。The Bank cut rates.");
    workspace.write("x", text);
    server.upload("/api/classify", &[("x", text.as_bytes())]).assert_status(200);
    let (analysis, letters) = (server.get("/api/results/1/analysis"), Vec::from_iter(text.chars()));
    let marked = analysis["words"].as_array().unwrap().iter().map(|word| {
        let [start, end] = [0, 1].map(|index| word["spans"][0][index].as_u64().unwrap() as usize);
        Value::from(String::from_iter(&letters[start..end]))
    });
    assert_eq!(marked.collect::<Value>(), get_column(&analysis["words"], "word"));
    assert!(analysis["words"].as_array().unwrap().len() > 3);

    let last = &analysis["top"][2];
    let query = format!("domain={}", last["domain"].as_str().unwrap());
    assert_eq!(server.get(&format!("/api/results/1/spectrum?{query}"))["distance"], last["distance"]);
    workspace.run(&format!("plot -l lib x -o x.png --{query}")).assert_success();
    assert_eq!(
        server.request(&format!("GET /api/results/1/spectrum.png?{query}")).body,
        workspace.read("x.png")
    );
}

#[test]
fn external_library_change_is_reloaded() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --reject-rate 0");
    workspace.run("remove -l lib --domain sports").assert_success();
    wait_until(|| server.get("/api/server")["edition"] == 1);
    let expected = workspace.run("classify -l lib inbox --reject-rate 0 --format jsonl").parse_rows();
    assert_eq!(server.post("/api/classify", read_texts(&workspace, "inbox")).assert_status(200), expected);
}

#[test]
fn openapi_and_routes_have_the_same_endpoints() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    let description = server.get("/api/openapi.json");
    let paths = description["paths"].as_object().unwrap();
    for (path, operations) in paths {
        let head = server.request(&format!("PUT {}", path.replace(['{', '}'], ""))).head;
        let allowed = head.lines().find_map(|line| line.strip_prefix("allow: ")).expect(path).to_lowercase();
        for method in ["get", "post", "delete"] {
            assert_eq!(allowed.contains(method), operations.get(method).is_some(), "{method} {path}");
        }
    }
    let routes =
        include_str!("../../../src/web/api/mod.rs").split('"').filter(|text| text.starts_with("/api/"));
    assert!(routes.clone().count() > 10 && routes.into_iter().all(|route| paths.contains_key(route)));
}
