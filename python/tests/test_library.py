import dataclasses
import doctest
import math
import multiprocessing
import os
import pickle
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import textral
from textral import Library, Verdict

FIELDS = ("domain", "nearest", "distance", "threshold", "confidence", "id", "error", "distance_to")


def get_verdict_fields(verdict):
    return [getattr(verdict, name) for name in FIELDS] + [[tuple(part) for part in verdict.mixture or []]]


def get_row_fields(row):
    return [row.get(name) for name in FIELDS] + [[(part["domain"], part["share"]) for part in row.get("mixture", [])]]


def test_example_in_the_docstring():
    assert doctest.testmod(textral) == (0, 2)


def test_verdicts_match_the_command_line(library, inbox, program, root, tmp_path):
    program("build", root / "examples" / "corpus", "-o", tmp_path / "theirs")
    library.save(tmp_path / "ours")
    (tmp_path / "both.txt").write_text(inbox[1] * 2 + inbox[2] * 2)
    (tmp_path / "rows.jsonl").write_text('{"id": "a", "text": "goal"}\n{"id": "b"}\n')
    paths = [
        root / "examples/inbox",
        root / "tests/fixtures/documents",
        *map(tmp_path.joinpath, ["both.txt", "rows.jsonl", "gone"]),
    ]
    rows = program("classify", "-l", tmp_path / "theirs", *paths)
    assert rows == program("classify", "-l", tmp_path / "ours", *paths)
    assert any("mixture" in row for row in rows) and any("password" in row.get("error", "") for row in rows)
    for candidate in (library, Library.open(tmp_path / "theirs")):
        verdicts = candidate.classify_files(paths)
        assert list(map(get_verdict_fields, verdicts)) == list(map(get_row_fields, rows))
        assert candidate.classify(inbox) == [dataclasses.replace(verdict, id=None) for verdict in verdicts[:4]]


def test_files_in_memory(root):
    starter, pdf = Library.starter(), root / "tests/fixtures/documents/article.pdf"
    complete, truncated, missing = starter.classify_bytes([bytearray(pdf.read_bytes()), pdf.read_bytes()[:300], None])
    assert complete.nearest and dataclasses.replace(complete, id=str(pdf)) == starter.classify_files(pdf)[0]
    assert "damaged" in truncated.error and missing == Verdict()


def test_missing_values_get_empty_verdicts_in_every_kind_of_column(library, inbox):
    expected = [Verdict(), *library.classify([inbox[1]])]
    assert expected[1].domain == "sports" and library.classify([]) == []
    for missing in (None, math.nan, np.float32("nan"), pd.NA, pd.NaT, "", "\ud83d"):
        assert library.classify([missing, inbox[1]]) == expected
    texts = [None, inbox[1]]
    for column in (pd.Series(texts, index=[7, 3], dtype="string"), np.array(texts), pa.array(texts), iter(texts)):
        assert library.classify(column) == expected


def test_order_is_preserved_across_batches(library):
    verdicts = library.classify(["goal", None, "利率"] * 6000)
    assert [verdict.nearest for verdict in verdicts] == ["sports", None, "economy"] * 6000


def test_errors_use_builtin_exception_types(library, corpus, tmp_path):
    texts, labels = corpus
    (tmp_path / "notes").write_text("no library")
    cases = [
        (TypeError, "brackets", lambda: library.classify("one text")),
        (TypeError, "one column", lambda: library.classify(pd.DataFrame({"text": texts}))),
        (TypeError, "text 1 is int", lambda: library.classify(["goal", 7])),
        (TypeError, "Library.open", lambda: Library("my.library")),
        (ValueError, "threads", lambda: library.classify(texts, threads=0)),
        (ValueError, "24 texts but 23 labels", lambda: Library.build(texts, labels[1:])),
        (ValueError, "text 0 has no label", lambda: Library.build(texts, [None, *labels[1:]])),
        (ValueError, "text 0: a domain needs a name", lambda: Library.build(texts, [" ", *labels[1:]])),
        (ValueError, "no labelled documents", lambda: Library.build()),
        (ValueError, "entry 2", lambda: Library.build(describe=["law", ": nameless"])),
        (ValueError, "carriers", lambda: Library.build(texts, labels, method="magic")),
        (ValueError, "no known term", lambda: library.spectrum("zorba")),
        (ValueError, "cooking", lambda: library.plot("goal", domain="cooking")),
        (ValueError, "notes.*not a textral library", lambda: Library.open(tmp_path / "notes")),
        (FileNotFoundError, "gone", lambda: Library.open(tmp_path / "gone")),
        (FileExistsError, "force", lambda: library.save(tmp_path / "notes")),
    ]
    for kind, message, call in cases:
        with pytest.raises(kind, match=message):
            call()
    with pytest.warns(UserWarning, match="skipped 2 texts"):
        assert Library.build([None, "?", *texts], [*labels[:2], *labels]).domains == library.domains


def test_pickle_classifies_the_same_and_holds_no_text(library, inbox, root):
    paper = Library.open(root / "tests/fixtures/format-3-paper.library")
    for original in (library, Library.starter(reject_rate=0), paper):
        copy = pickle.loads(pickle.dumps(original))
        assert copy.classify(inbox) == original.classify(inbox) and not copy.holds_texts
        assert b"CREATE TABLE parts" in pickle.dumps(original) and b"TABLE documents" not in pickle.dumps(original)
    restore, (content, _) = library.__reduce__()
    with pytest.raises(ValueError, match="truncated"):
        restore(content[:-1])


def test_pickle_of_a_legacy_library_omits_private_terms(root):
    old = Library.open(root / "tests/fixtures/format-2-records.library")
    number = "55576546792"
    assert old.classify([number])[0].nearest and not pickle.loads(pickle.dumps(old)).classify([number])[0].nearest


def test_names_descriptions_and_unlabelled_texts_match_the_command_line(corpus, inbox, program, root, tmp_path):
    directory = root / "examples/inbox"
    rows = program("classify", "--domains", "sport,经济", directory)
    for library in (Library.of_domains("sport,经济"), Library.of_domains(["sport", "经济"])):
        assert list(map(get_verdict_fields, library.classify_files(directory))) == list(map(get_row_fields, rows))
        assert library.basis == "simulated"
    (tmp_path / "domains").write_text("K1: football, tennis\nK2: illness")
    program(
        "build", "--describe", tmp_path / "domains", "--unlabelled", root / "examples/corpus", "-o", tmp_path / "lib"
    )
    library = Library.build(describe={"K1": "football, tennis", "K2": "illness"}, unlabelled=corpus[0])
    assert library.classify(inbox) == Library.open(tmp_path / "lib").classify(inbox)
    assert Library.starter().chinese_names["law"] == "法律"
    with pytest.warns(UserWarning, match='fewer than 3 documents: "lone"'):
        assert "lone" in Library.build(corpus[0], ["lone", *corpus[1][1:]]).domains


def test_save_keeps_the_texts_and_detects_a_replaced_source(library, program, root, tmp_path):
    library.save(tmp_path / "first")
    opened = Library.open(tmp_path / "first", reject_rate=0.2)
    for name in ("first", "first", "second"):
        opened.save(tmp_path / name, force=True)
        assert len(program("info", "-l", tmp_path / name, "--documents")) == 24
    opened = Library.open(tmp_path / "first")
    with pytest.raises(ValueError, match="texts would be lost"):
        opened.export(tmp_path / "first", force=True)
    unpickled, before = pickle.loads(pickle.dumps(opened)), (tmp_path / "first").read_bytes()
    with pytest.raises(ValueError, match="`export`"):
        unpickled.save(tmp_path / "first", force=True)
    with pytest.raises(ValueError, match="texts would be lost"):
        unpickled.export(tmp_path / "first", force=True)
    assert (tmp_path / "first").read_bytes() == before
    shutil.copyfile(root / "tests/fixtures/format-2-paper.library", tmp_path / "first")
    with pytest.raises(ValueError, match="has changed"):
        opened.save(tmp_path / "third")
    opened.export(tmp_path / "third")
    assert not Library.open(tmp_path / "third").holds_texts


def test_texts_that_were_read_are_searched_with_or_without_their_file(library, inbox, program, tmp_path):
    library.save(path := tmp_path / "lib")
    program("index", "-l", path)
    with_file, without = Library.open(path), Library.open(path)
    # A review reads the library's texts.
    assert with_file.review(inbox) == without.review(inbox)
    actual = with_file.similar(inbox[1])
    path.unlink()
    assert actual == without.similar(inbox[1]) == library.similar(inbox[1])


def test_spectra_distances_and_plots(library, inbox, program, root, tmp_path):
    library.save(tmp_path / "lib")
    files = [root / "examples/inbox" / name for name in ("derby.txt", "flu.txt")]
    area = program("compare", "-l", tmp_path / "lib", *files, "--measure", "spectrum")[0]["spectrum"]
    gaps = abs(library.spectrum(inbox[1]) - library.spectrum(inbox[2]))
    assert math.pi * np.mean((gaps[1:] + gaps[:-1]) / 2) == pytest.approx(area, rel=1e-4)

    distances, verdicts = library.distances([*inbox[1:], None]), library.classify(inbox[1:])
    assert [library.domains[index] for index in distances[:3].argmin(axis=1)] == [
        verdict.nearest for verdict in verdicts
    ]
    assert (
        list(distances[:3].min(axis=1)) == [verdict.distance for verdict in verdicts] and np.isnan(distances[3]).all()
    )

    plots = [
        library.plot(),
        library.plot(inbox[1]),
        library.plot(inbox[1], domain="economy"),
        library.plot(*inbox[1:3]),
    ]
    assert len({plot.png for plot in plots}) == 4 and all(plot._repr_png_().startswith(b"\x89PNG") for plot in plots)
    plots[1].save(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes() == plots[1].png


def test_compare_keywords_and_similar_match_the_command_line(library, inbox, program, root, tmp_path):
    library.save(path := tmp_path / "lib")
    files = [root / "examples/inbox" / name for name in ("derby.txt", "flu.txt", "降息.txt")]
    for candidate in (library, Library.open(path)):
        actual = [
            dataclasses.asdict(item) | {"query": str(files[1])} for item in candidate.similar(inbox[2], measure="lsi")
        ]
        assert actual == program("similar", "-l", path, files[1], "--measure", "lsi")
        assert [textral.compare(*inbox[1:3], library=candidate, tf="log")] == program(
            "compare", "-l", path, *files[:2], "--tf", "log"
        )
    assert repr(textral.compare("权利", "权力", "pinyin")) == "0" and "lsi" not in textral.compare("a", "b")
    with pytest.raises(ValueError, match="holds no documents"):
        textral.compare("a", "b", measure="lsi")
    actual = [{"id": str(files[2])} | dataclasses.asdict(item) for item in textral.keywords(inbox[3], pos="n,v")]
    assert actual == program("keywords", files[2], "--pos", "n,v")


def test_batch_releases_the_gil(library, inbox):
    """With a long switch interval, this thread resumes early only if the batch releases the GIL."""
    interval, steps = sys.getswitchinterval(), []
    worker = threading.Thread(target=lambda: steps.append(len(library.classify(inbox * 2000))))
    sys.setswitchinterval(1000)
    try:
        worker.start()
        steps.append("meanwhile")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert steps == ["meanwhile", 8000]


def classify_and_count_threads(library, texts, limit, threads):
    textral.set_threads(limit)
    verdicts = library.classify(texts, threads=threads)
    return verdicts, len(os.listdir("/proc/self/task")) - 1


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="threads are counted in /proc")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("limit", "threads", "expected"), [(1, None, 1), (5, 3, 3), (None, 2, 2)])
def test_batches_work_after_fork_and_obey_the_limit(library, inbox, limit, threads, expected):
    before, fork = library.classify(inbox, threads=threads), multiprocessing.get_context("fork")
    results = fork.Queue()
    child = fork.Process(
        target=lambda: results.put(classify_and_count_threads(library, inbox, limit, threads)), daemon=True
    )
    child.start()
    assert results.get(timeout=120) == (before, expected)
