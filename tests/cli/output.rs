//! Table output with `--keep-columns`. `python/tests` reads the files with independent readers.

use serde_json::{Value, json};

use crate::{Workspace, get_column, read_fixture};

const TICKETS: &str = "id,zip,Domain,opened,text,zip\n\
    -5,00712,example.org,01/02/2026,\"The striker scored a goal, and\n\"\"the coach\"\" smiled\",1e5\n\
    @name, 0042 ,,2026-02-03,央行宣布下调贷款利率，市场反应平稳,\n\
    +7,,x,,zyzzyva,1.50\n";

fn create_workspace() -> Workspace {
    let workspace = Workspace::with_library();
    workspace.write("tickets.csv", TICKETS);
    workspace
}

fn list_keys(row: &Value) -> Vec<&str> {
    row.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn cells_round_trip_in_every_format() {
    let workspace = create_workspace();
    let plain = workspace.run("classify -l lib tickets.csv --format jsonl").assert_success().parse_rows();
    let kept = workspace
        .run("classify -l lib tickets.csv --keep-columns --format jsonl")
        .assert_success()
        .parse_rows();
    assert_eq!(
        list_keys(&kept[0])[..8],
        ["id", "zip", "Domain", "opened", "text", "zip_2", "textral_domain", "nearest"]
    );
    assert_eq!(get_column(&kept, "id"), json!(["-5", "@name", "+7"]));
    assert_eq!(get_column(&kept, "zip"), json!(["00712", " 0042 ", ""]));
    assert_eq!(get_column(&kept, "zip_2"), json!(["1e5", "", "1.50"]));
    assert_eq!(get_column(&kept, "textral_domain"), json!(["sports", "economy", null]));
    assert_eq!(get_column(&kept, "distance"), get_column(&plain, "distance"));

    for format in ["csv", "TSV", "jsonl", "xlsx", "parquet"] {
        let written = workspace
            .run(&format!("classify -l lib tickets.csv --keep-columns -o out.{format}"))
            .assert_success();
        assert_eq!(written.assert_stderr_contains(&["3 of 3 rows"]).stdout, "");
        let round_trip = workspace
            .run(&format!("classify -l lib out.{format} --keep-columns --format jsonl"))
            .assert_success()
            .parse_rows();
        for name in ["id", "zip", "Domain", "opened", "text", "zip_2", "textral_domain"] {
            let cells = |rows: &Value| {
                Vec::from_iter((0..3).map(|index| rows[index][name].as_str().unwrap_or_default().to_owned()))
            };
            assert_eq!(cells(&round_trip), cells(&kept), "{format} {name}");
        }
    }
    workspace.run("classify -l lib tickets.csv --keep-columns -o out.json").assert_success();
    assert_eq!(serde_json::from_slice::<Value>(&workspace.read("out.json")).unwrap(), kept);
}

#[test]
fn late_columns_and_error_rows_are_kept() {
    let workspace = create_workspace();
    let regular_row = "{\"text\": \"goal\", \"n\": 12345678901234567890}\n".repeat(3000);
    workspace.write(
        "a.jsonl",
        regular_row + "{\"late\": {\"a\": 1.10}, \"text\": \"goal\"}\n{\"n\": 5}\nnot JSON\n",
    );
    workspace.write("ragged.csv", "text,n\ngoal,6,7\n");
    let table = workspace
        .run("classify -l lib a.jsonl ragged.csv --keep-columns --format csv")
        .assert_failure(&["3 of 3004"])
        .stdout;
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[0].starts_with("\u{FEFF}text,n,late,id,domain,"), "{}", lines[0]);
    let starts = [
        "goal,12345678901234567890,,a.jsonl:3000,",
        "goal,,\"{\"\"a\"\": 1.10}\",",
        ",5,,a.jsonl:3002,",
        ",,,a.jsonl:3003,",
        "goal,\"6,7\",,ragged.csv:2,",
    ];
    assert_eq!(lines.len(), 3005);
    lines[3000..].iter().zip(starts).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
    let json = workspace.run("classify -l lib a.jsonl --keep-columns --format jsonl").stdout;
    assert!(json.lines().nth(3000).unwrap().starts_with("{\"late\":{\"a\": 1.10},\"text\":\"goal\",\"id\""));
}

#[test]
fn workbook_keeps_its_numbers_and_the_columns_of_each_sheet() {
    let workspace = create_workspace();
    workspace.write("book.xlsx", read_fixture("workbook.xlsx"));
    workspace.run("classify -l lib book.xlsx --keep-columns -o out.parquet").assert_success();
    let rows = workspace
        .run("classify -l lib out.parquet --keep-columns --format jsonl")
        .assert_success()
        .parse_rows();
    assert!(rows[0].as_object().unwrap().values().any(|cell| *cell == json!(20260101001_u64)), "{}", rows[0]);
    assert!(rows[2].as_object().unwrap().values().any(|cell| cell == "doctor"));
}

#[test]
fn only_filters_rows() {
    let workspace = create_workspace();
    let ids = |only: &str| {
        get_column(
            &workspace
                .run(&format!("classify -l lib tickets.csv {only} --format jsonl"))
                .assert_success()
                .parse_rows(),
            "id",
        )
    };
    assert_eq!(ids("--only Sports"), json!(["-5"]));
    assert_eq!(ids("--only _none --only economy"), json!(["@name", "+7"]));
    workspace.run("classify -l lib tickets.csv --only law").assert_failure(&["no domain \"law\""]);
    workspace
        .run("classify -l lib tickets.csv --only medicine --keep-columns -o none.csv")
        .assert_success()
        .assert_stderr_contains(&["0 of 3"]);
    assert!(workspace.read("none.csv").starts_with("\u{FEFF}id,zip,Domain".as_bytes()));
    workspace.run("classify -l lib tickets.csv gone.txt --only sports").assert_failure(&["skipped gone.txt"]);
}

#[test]
fn no_file_is_replaced_without_force_and_no_input_at_all() {
    let workspace = create_workspace();
    workspace.write("old.csv", "precious");
    workspace.write("inbox/data.csv", TICKETS);
    std::fs::hard_link(workspace.resolve_path("tickets.csv"), workspace.resolve_path("linked.csv")).unwrap();
    workspace.run("classify -l lib tickets.csv -o old.csv").assert_failure(&["old.csv", "--force"]);
    workspace
        .run("classify -l lib tickets.csv -o old.csv --force --text-column body")
        .assert_failure(&["nothing was written"]);
    workspace.run("classify -l lib tickets.csv -o out.txt").assert_failure(&["xlsx or parquet"]);
    for arguments in ["tickets.csv -o ./tickets.csv", "tickets.csv -o linked.csv", "inbox -o inbox/data.csv"]
    {
        workspace.run(&format!("classify -l lib {arguments} --force")).assert_failure(&["one of the inputs"]);
    }
    let piped = workspace
        .create_command("classify - -o tickets.csv --force")
        .stdin(std::fs::File::open(workspace.resolve_path("tickets.csv")).unwrap())
        .output();
    assert_eq!(piped.unwrap().status.code(), Some(2));
    assert_eq!(
        [workspace.read("old.csv"), workspace.read("tickets.csv"), workspace.read("inbox/data.csv")],
        ["precious", TICKETS, TICKETS].map(Vec::from)
    );

    workspace.run("classify -l lib tickets.csv -o old.csv --force").assert_success();
    assert!(workspace.read("old.csv").starts_with("\u{FEFF}id,domain".as_bytes()));
    workspace
        .run("classify -l lib inbox -o inbox/new.csv")
        .assert_success()
        .assert_stderr_contains(&["5 of 5"]);
    assert!(!workspace.list_files(".").iter().any(|name| name.contains(".textral-")));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&workspace.resolve_path("inbox/new.csv").metadata().unwrap())
            & 0o777,
        0o600
    );
}

#[test]
fn formula_stays_text_and_oversized_excel_cell_is_rejected() {
    let workspace = create_workspace();
    workspace.write("a.csv", "text,=head\ngoal,=1+1\ngoal,@SUM(A1)\ngoal,-2+3\ngoal,-1.5\n");
    let table = workspace.run("classify -l lib a.csv --keep-columns --format csv").assert_success().stdout;
    let cells = Vec::from_iter(table.lines().map(|line| line.split(',').nth(1).unwrap()));
    assert_eq!(cells, ["'=head", "'=1+1", "'@SUM(A1)", "'-2+3", "-1.5"]);
    workspace.write("long.csv", format!("text\ngoal\n{}\n", "goal ".repeat(7000)));
    workspace
        .run("classify -l lib long.csv --keep-columns -o out.xlsx")
        .assert_failure(&["out.xlsx", "row 2", "32767"]);
    assert!(!workspace.resolve_path("out.xlsx").exists());
}

#[test]
fn corrupt_parquet_or_compressed_table_is_an_error() {
    let workspace = create_workspace();
    workspace.run("classify -l lib tickets.csv --keep-columns -o whole.parquet").assert_success();
    let complete_file = workspace.read("whole.parquet");
    assert_eq!(
        workspace.run_with_stdin("text - --format jsonl", &complete_file).assert_success().stdout,
        workspace.run("text whole.parquet --format jsonl").stdout
    );
    let compressed = [
        zstd::encode_all(TICKETS.as_bytes(), 3).unwrap(),
        liblzma::encode_all(TICKETS.as_bytes(), 6).unwrap(),
    ];
    for content in compressed.iter().chain([&complete_file]) {
        workspace.write("cut", &content[..content.len() - 9]);
        workspace.run("text cut").assert_failure(&["cut", "damaged or incomplete"]);
    }
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..30 {
        let mut bytes = complete_file.clone();
        (0..4).for_each(|_| bytes[random.usize(5..complete_file.len())] = random.u8(..));
        workspace.write("changed.parquet", bytes);
        let outcome = workspace.run("text changed.parquet");
        assert!([0, 2].contains(&outcome.status), "{}", outcome.stderr);
    }
}

#[test]
fn invalid_row_in_a_table_with_ids_reports_its_line() {
    let workspace = create_workspace();
    workspace.write("a.jsonl", "{\"id\": 1, \"text\": \"goal\"}\n".repeat(600) + "{broken");
    let rows = workspace
        .run("classify -l lib a.jsonl --keep-columns --format jsonl")
        .assert_failure(&["1 of 601"])
        .parse_rows();
    assert_eq!(list_keys(&rows[0])[..3], ["id", "text", "domain"]);
    assert!(rows[600]["error"].as_str().unwrap().starts_with("a.jsonl:601: "), "{}", rows[600]);
}
