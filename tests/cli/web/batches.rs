//! Listing and downloading batches.

use std::io::{Cursor, Read};
use std::sync::Arc;

use serde_json::json;

use super::deletion::is_on_disk;
use crate::{Workspace, get_column, read_fixture};

const TABLE: &[u8] = b"ticket,text\n007,The striker scored a goal in the football match\nXyzzy,The central bank cut interest rates\n";

#[test]
fn table_download_keeps_order_columns_and_corrections() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    assert_eq!(server.post("/api/batches", json!({})).assert_status(201), json!({ "batch": 1 }));
    server.upload("/api/classify?batch=1", &[("t.csv", TABLE)]).assert_status(200);
    server.post("/api/results/2/correction", json!({ "domain": "medicine" })).assert_status(202);
    server.post("/api/domains/rename", json!({ "old": "medicine", "new": "health" })).assert_status(202);
    server.wait_until_rebuilt();
    let rows = server.get("/api/batches/1/download?output=json");
    let columns = ["ticket", "answer", "reviewed"].map(|name| get_column(&rows, name));
    assert_eq!(columns, [json!(["007", "Xyzzy"]), json!(["sports", "health"]), json!([false, true])]);
    assert!(
        server
            .request("GET /api/batches/1/download?output=csv")
            .body
            .starts_with("\u{FEFF}ticket,text,answer,".as_bytes())
    );
    assert_eq!(server.get("/api/batches/1")["counts"], json!({ "economy": 0, "health": 1, "sports": 1 }));
    assert_eq!(server.get("/api/batches/1/review"), json!([1]));

    assert_eq!(server.request("DELETE /api/results?batch=1").assert_status(200)["deleted"], 2);
    assert_eq!((server.get("/api/batches"), is_on_disk(&workspace, "Xyzzy")), (json!([]), false));
    server.upload("/api/classify?batch=1", &[("t.csv", TABLE)]).assert_error(404, "no batch");
    server.upload("/api/classify?keep_columns=true", &[("t.csv", TABLE)]).assert_status(200);
    assert_eq!(
        (get_column(&server.get("/api/batches"), "documents"), is_on_disk(&workspace, "Xyzzy")),
        (json!([2]), false)
    );
}

#[test]
fn archive_has_the_original_files_under_safe_names() {
    let workspace = Workspace::new();
    let (server, pdf) = (workspace.serve(""), read_fixture("article.pdf"));
    server.post("/api/batches", json!({ "domains": "economy, sport" })).assert_status(201);
    server
        .upload(
            "/api/classify?batch=1",
            &[("../a.pdf", &pdf), ("../A.pdf", &pdf), ("empty", b""), ("t.csv", TABLE)],
        )
        .assert_status(200);
    let mut archive =
        zip::ZipArchive::new(Cursor::new(server.request("GET /api/batches/1/download?output=zip").body))
            .unwrap();
    let names = [
        "economy/%2E%2E/a.pdf",
        "economy/%2E%2E/A (2).pdf",
        "_unreadable/empty",
        "economy/t.csv",
        "sport/t.csv",
        "_unreadable/errors.csv",
    ];
    assert_eq!(Vec::from_iter(archive.file_names()), names);
    let mut copy = Vec::new();
    archive.by_index(1).unwrap().read_to_end(&mut copy).unwrap();
    assert!(copy == pdf);
    let table = std::io::read_to_string(archive.by_name("economy/t.csv").unwrap()).unwrap();
    assert_eq!(table, "\u{FEFF}ticket,text\nXyzzy,The central bank cut interest rates\n");
    assert_eq!(server.get("/api/results/4/analysis")["domain"], "sport", "not the starter's \"sports\"");
}

#[test]
fn declared_files_keep_their_order_and_are_stored_once() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    let files = json!([
        { "name": "t.csv" },
        { "name": "a.txt", "modified": "2021-03-05T04:30:00+08:00" },
        { "name": "lost.txt" },
        { "name": "big.txt", "size": 1_u64 << 40 },
    ]);
    server.post("/api/batches", json!({ "files": files })).assert_status(201);
    for _ in 0..2 {
        let rows = server.upload("/api/classify?batch=1&file_index=1&numbered=true", &[("a.txt", b"A goal")]);
        assert_eq!(rows.assert_status(200)[0]["result"], 2);
        server.upload("/api/classify?batch=1&file_index=0", &[("t.csv", TABLE)]).assert_status(200);
    }
    server.upload("/api/classify?batch=1", &[("extra.txt", b"A goal")]).assert_status(200);
    let rows = server.get("/api/batches/1/download?output=json");
    assert_eq!(
        get_column(&rows, "id"),
        json!(["t.csv:2", "t.csv:3", "a.txt", "lost.txt", "big.txt", "extra.txt"])
    );
    let missing = server.get("/api/batches/1/missing");
    assert_eq!(get_column(&missing, "error_code"), json!(["not_uploaded", "upload_too_large"]));
    assert_eq!(
        (get_column(&missing, "file_index"), &server.get("/api/batches/1")["missing"]),
        (json!([2, 3]), &json!(2))
    );

    let body = server.request("GET /api/batches/1/download?output=zip").body;
    let mut archive = zip::ZipArchive::new(Cursor::new(body)).unwrap();
    let name = archive.file_names().find(|name| name.ends_with("a.txt")).unwrap().to_owned();
    let entry = archive.by_name(&name).unwrap();
    assert_eq!(entry.last_modified().unwrap().to_string(), "2021-03-05 04:30:00");
    let Some(zip::ExtraField::ExtendedTimestamp(times)) = entry.extra_data_fields().next() else {
        panic!("no UTC time")
    };
    assert_eq!(times.mod_time(), Some(1_614_889_800));

    server
        .post("/api/batches", json!({ "files": [{ "name": "a", "modified": "today" }] }))
        .assert_error(400, "RFC 3339");
    server.upload("/api/classify?file_index=0", &[("a.txt", b"A goal")]).assert_error(400, "`batch`");
}

#[test]
fn parquet_download_keeps_types_and_deletion_erases_one_row() {
    use arrow_array::types::Int8Type;
    use arrow_array::{ArrayRef, DictionaryArray, DurationSecondArray, RecordBatch};
    use parquet::arrow::ArrowWriter;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

    let columns: [(&str, ArrayRef); 2] = [
        ("text", Arc::new(DictionaryArray::<Int8Type>::from_iter(["A late goal", "Xyzzy rates"]))),
        ("took", Arc::new(DurationSecondArray::from(vec![Some(i64::MAX), None]))),
    ];
    let (input, mut file) = (RecordBatch::try_from_iter(columns).unwrap(), Vec::new());
    let mut writer = ArrowWriter::try_new(&mut file, input.schema(), None).unwrap();
    writer.write(&input).and_then(|()| writer.close()).unwrap();
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    server.post("/api/batches", json!({})).assert_status(201);
    server.upload("/api/classify?batch=1", &[("a.parquet", &file)]).assert_status(200);
    let download = || {
        let body = axum::body::Bytes::from(server.request("GET /api/batches/1/download?output=parquet").body);
        ParquetRecordBatchReader::try_new(body, 10).unwrap().next().unwrap().unwrap()
    };
    assert_eq!(download().project(&[0, 1]).unwrap(), input);

    server.request("DELETE /api/results/2").assert_status(200);
    let database = rusqlite::Connection::open(
        server.get("/api/server")["data"].as_str().map(|path| workspace.resolve_path(path)).unwrap(),
    )
    .unwrap();
    let batch: String = database.query_one("SELECT arrow_batch FROM sources", [], |row| row.get(0)).unwrap();
    let stored = textral_readers::ArrowRow { batch: batch.into(), index: 0 }.decode_batch().unwrap();
    assert!(format!("{stored:?}").contains("goal") && !format!("{stored:?}").contains("Xyzzy"));
}
