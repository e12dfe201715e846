"""Tables in and out, checked with other libraries' readers and writers, and the program in the wheel."""

import datetime as dt
import decimal
import json
import pickle
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textral

GOAL = "The striker scored a late goal, and the coach praised the team."
RATES = "央行宣布下调贷款利率，市场反应平稳。"


def test_workbook_round_trips_types_and_text(library, tmp_path):
    day, timestamp = dt.datetime(2026, 2, 3), dt.datetime(2026, 2, 3, 4, 5, 6)
    rows = [
        ["单号", "邮编", "日期", "金额", "内容", "domain"],
        ["-5", "00712", day, 1.5, GOAL, True],
        ["@name", 42, timestamp, -3, RATES, "=1+1"],
        ["+7", None, dt.time(9, 30), 2**40, "zyzzyva", " a\nb "],
    ]
    book = openpyxl.Workbook()
    book.active.append(["Read this before you change anything in the next sheet."])
    sheet = book.create_sheet()
    for row in [["Tickets"], *rows]:
        sheet.append(row)
    sheet["B4"].number_format, sheet["F4"].data_type = "00000", "s"
    book.save(tmp_path / "in.xlsx")

    with pytest.warns(UserWarning, match="内容"):
        assert library.classify_files(tmp_path / "in.xlsx", keep_columns=True, output=tmp_path / "out.xlsx") == 3
    [sheet] = openpyxl.load_workbook(tmp_path / "out.xlsx")
    rows[2][1] = "00042"
    assert [list(row[:6]) for row in sheet.values] == rows
    assert [row[7] for row in sheet.values] == ["textral_domain", "sports", "economy", None]
    assert isinstance(sheet["J2"].value, float) and all(cell.data_type != "f" for row in sheet for cell in row)
    with pytest.raises(FileExistsError, match="force"):
        library.classify_files(tmp_path / "in.xlsx", output=tmp_path / "out.xlsx")
    with pytest.raises(ValueError, match="inputs"):
        library.classify_files(tmp_path / "in.xlsx", output=tmp_path / "in.xlsx", force=True)


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "lz4", "brotli"])
def test_parquet_round_trips_types(library, tmp_path, compression):
    timestamp = dt.datetime(2026, 2, 3, 4, 5, 6, 789)
    table = pa.table(
        {
            "id": pa.array([2**62 + 1, -5, None]),
            "mail": [{"body": GOAL, "size": 1}, {"body": RATES, "size": None}, None],
            "small": pa.array([1, 2, None], pa.int8()),
            "score": pa.array([0.1, float("inf"), None], pa.float32()),
            "exact": [0.1 + 0.2, 1e300, -0.0],
            "price": [decimal.Decimal("1.50"), decimal.Decimal("-12345678901234567890.01"), None],
            "day": [timestamp.date(), None, dt.date(1899, 1, 1)],
            "naive": pa.array([timestamp] * 3, pa.timestamp("ns")),
            "zoned": pa.array([timestamp] * 3, pa.timestamp("us", "Asia/Shanghai")),
            "long_day": pa.array([timestamp.date()] * 3, pa.date64()),
            "tags": [["a", "b"], [], None],
            "raw": [b"\x00\xff", b"", None],
            "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
            "took": [dt.timedelta(seconds=90), None, None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet", compression=compression)
    options = {"text_column": "mail.body", "keep_columns": True}
    library.classify_files(tmp_path / "in.parquet", output=tmp_path / "out.parquet", **options)
    actual = pq.read_table(tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "in.parquet")
    assert actual.select(table.column_names).to_pylist() == table.to_pylist()
    assert actual.schema.types[: table.num_columns] == table.schema.types
    assert actual["domain"].to_pylist() == ["sports", "economy", None]
    [verdict] = library.classify_files(tmp_path / "in.parquet", only="sports", **options)
    assert (verdict.columns["id"], verdict.columns["tags"]) == (2**62 + 1, ["a", "b"])


def test_multi_label_and_precision_survive_pickling(corpus, inbox, library):
    texts, labels = corpus
    mixed = [(f"{texts[index]} {texts[-index]}", [labels[index], labels[-index]]) for index in range(1, 7)]
    multi_label = textral.Library.build(texts + [text for text, _ in mixed], labels + [both for _, both in mixed])
    [verdict] = pickle.loads(pickle.dumps(multi_label)).classify([f"{inbox[1]} {inbox[3]}"])
    assert sorted(verdict.domains) == ["economy", "sports"] and library.classify(inbox)[0].domains is None

    precise = library.with_precision(0.9)
    assert pickle.loads(pickle.dumps(precise)).classify(inbox) == precise.classify(inbox) != library.classify(inbox)
    with pytest.raises(ValueError, match="can't promise"):
        library.with_precision(0.999)


def test_plot_is_saved_as_svg_in_chinese(library, tmp_path):
    library.plot(GOAL + " <&>", top=2, language="zh").save(tmp_path / "a.svg")
    words = "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "置信度" in words and "striker" in words
    with pytest.raises(ValueError, match="en or zh"):
        library.plot(GOAL, language="fr")


def test_package_installs_the_program(program, root):
    command, pdf = Path(sys.executable).with_name("textral"), root / "tests/fixtures/documents/article.pdf"
    process = subprocess.run([command, "classify", pdf, "missing.txt", "--format", "jsonl"], capture_output=True)
    rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert process.returncode == 2 and rows == program("classify", pdf, "missing.txt")
    with subprocess.Popen([command, "classify", "-"], stdin=subprocess.PIPE) as reader:
        # Exceeds the pipe's buffer, so the program has started reading when this returns.
        reader.stdin.write(b"goal " * 100_000)
        reader.send_signal(2)
        assert reader.wait(60) == -2


@pytest.mark.parametrize("copy_count", [1, 2])
def test_parquet_columns_and_metadata_pass_through(library, tmp_path, copy_count):
    frame = pd.DataFrame({"text": [GOAL, RATES], "count": pd.array([2**62 + 1, None], "Int64")}, index=["a", "b"])
    table = pa.Table.from_pandas(frame)
    extra_columns = {
        "until": pa.array([2**63 - 1, 0], pa.timestamp("us")),
        "took": pa.array([95_400_000_001, None], pa.duration("us")),
        "scores": pa.array([[(1, 0.5)], []], pa.map_(pa.int32(), pa.float64())),
        "hash": pa.array([b"\x00\xff", b"ab"]),
    }
    for name, values in extra_columns.items():
        table = table.append_column(pa.field(name, values.type, metadata={"unit": name}), values)
    pq.write_table(table, tmp_path / "in.parquet")
    library.classify_files([tmp_path / "in.parquet"] * copy_count, keep_columns=True, output=tmp_path / "out.parquet")
    actual = pq.read_table(tmp_path / "out.parquet").select(table.column_names)
    assert actual.equals(pa.concat_tables([table] * copy_count))
    assert actual.schema.field("took").metadata == {b"unit": b"took"}
    assert pd.read_parquet(tmp_path / "out.parquet", columns=["count"])["count"].iloc[0] == 2**62 + 1


def test_durations_and_long_decimals_keep_their_values_in_a_workbook(library, tmp_path):
    took, amount = dt.timedelta(hours=26, minutes=30), decimal.Decimal("123456789012345678.91")
    pq.write_table(pa.table({"text": [GOAL], "took": [took], "amount": [amount]}), tmp_path / "0.parquet")
    for source, target in [("0.parquet", "1.xlsx"), ("1.xlsx", "2.parquet")]:
        library.classify_files(tmp_path / source, keep_columns=True, output=tmp_path / target)
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "1.xlsx").active[2][1:3]] == [took, str(amount)]
    assert pq.read_table(tmp_path / "2.parquet")["took"].to_pylist() == [took]


def test_class_indices_get_their_names(tmp_path):
    feature = {"_type": "Sequence", "feature": {"_type": "ClassLabel", "names": ["sport", "economy"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    table = pa.table({"text": [GOAL, RATES, "zyzzyva"], "label": [[0], [1], [-1]]}, metadata=metadata)
    pq.write_table(table, tmp_path / "in.parquet")
    command = [sys.executable, "-m", "textral", "text", tmp_path / "in.parquet", "--format", "jsonl"]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["sport", "economy", None]
    with pytest.raises(ValueError, match="vectors of 0 and 1"):
        textral.Library.build([GOAL, RATES], [[1, 0], [0, 1]])


def test_partly_read_document_has_a_warning(library, tmp_path):
    message = EmailMessage()
    message["Subject"] = "Final"
    message.set_content(GOAL)
    message.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="a.pdf")
    (tmp_path / "a.eml").write_bytes(message.as_bytes())
    with pytest.warns(UserWarning, match="a.pdf"):
        [verdict] = library.classify_files(tmp_path / "a.eml")
    assert (verdict.domain, verdict.error_code) == ("sports", None)
    assert "a.pdf" in verdict.warning
