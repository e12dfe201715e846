"""Proposing domains."""

import csv
from pathlib import Path

import pytest
import textral

with (Path(__file__).parents[2] / "examples" / "tickets.csv").open() as table:
    TEXTS = [row["text"] for row in csv.DictReader(table)]


def test_domains_assignments_library_and_map():
    discovery = textral.discover([*TEXTS, None])
    assert [domain.document_count for domain in discovery.domains] == [16] * 4
    assert discovery.assignments[-1] is None and set(discovery.domains[0].examples) < set(TEXTS)
    assert discovery == textral.discover([*TEXTS, None], threads=1)
    library = discovery.build_library()
    assert [verdict.nearest for verdict in library.classify(TEXTS)] == discovery.assignments[:-1]
    assert discovery.plot(language="zh").png.startswith(b"\x89PNG")
    with pytest.raises(ValueError):
        library.with_precision(0.8)


def test_library_is_extended_by_a_missing_subject():
    labels = textral.discover(TEXTS).assignments
    missing = labels[next(index for index, text in enumerate(TEXTS) if "parcel" in text)]
    known = [(text, label) for text, label in zip(TEXTS, labels, strict=True) if label != missing]
    discovery = textral.discover(TEXTS, library=textral.Library.build(*zip(*known, strict=True)))
    assert [name is not None for name in discovery.assignments] == [label == missing for label in labels]
    assert len(discovery.build_library().domains) == 4


def test_options_and_errors():
    discovery = textral.discover(TEXTS, k=2, stop_words=["app"])
    assert len(discovery.domains) == 2 and all("app" not in domain.keywords for domain in discovery.domains)
    with pytest.raises(ValueError, match="at least 20 documents"):
        textral.discover(TEXTS[:5])
    with pytest.raises(TypeError):
        textral.discover("one text")
