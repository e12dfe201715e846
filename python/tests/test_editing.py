"""Library edits and `review`."""

import pytest
import textral

TEXTS = ["The striker scored a goal.", "The bank cut its rate.", "The court heard the case."]


def test_rename_gives_the_library_of_the_new_labels():
    library = textral.Library.build(TEXTS, ["sport", "bank", "law"])
    with pytest.raises(ValueError, match="already"):
        library.rename("bank", "LAW")
    merged, rebuilt = library.rename("bank", "law", merge=True), textral.Library.build(TEXTS, ["sport", "law", "law"])
    assert merged.domains == ["law", "sport"] and library.domains == ["bank", "law", "sport"]
    assert (merged.distances(TEXTS) == rebuilt.distances(TEXTS)).all()
    with pytest.raises(ValueError, match="no training texts"):
        textral.Library.starter().rename("sports", "games")


def list_labels(library):
    return [(document.id, document.label) for document in library.list_documents()]


@pytest.mark.filterwarnings("ignore:learned from fewer")
def test_each_operation_gives_a_new_library():
    library = textral.Library.build(TEXTS[:2], ["sport", "bank"])
    added = library.add(TEXTS[2:], ["law"], ids=["2"])
    assert (added.distances(TEXTS) == textral.Library.build(TEXTS, ["sport", "bank", "law"]).distances(TEXTS)).all()
    assert len(library.add(TEXTS[2:], ["law"]).add(["A new loan"], ["bank"]).list_documents()) == 4
    assert list_labels(added.move("2", "law", "bank")) == [("0", "sport"), ("1", "bank"), ("2", "bank")]
    assert added.remove(domains=["law"]).domains == library.domains == ["bank", "sport"]
    with pytest.warns(UserWarning, match='"law" has no document left'):
        assert added.remove(ids=["2"]).domains == ["bank", "law", "sport"]
    both = library.correct(TEXTS[0], ["sport", "bank"])
    assert sorted(list_labels(both.correct(TEXTS[0], "bank"))) == [("0", "bank"), ("0", "sport"), ("1", "bank")]
    assert list_labels(both.correct(TEXTS[0], ["bank"])) == [("0", "bank"), ("1", "bank")]
    described = added.describe("law", "chess, pawn")
    assert described.classify(["chess pawn"])[0].nearest == "law" != added.classify(["chess pawn"])[0].nearest


@pytest.mark.filterwarnings("ignore:learned from fewer")
def test_id_identifies_one_document():
    with pytest.warns(UserWarning, match="same ID"):
        library = textral.Library.build(TEXTS[:2], ["sport", "bank"], ids=[1, 1])
    with pytest.raises(ValueError, match='the ID "1"'):
        library.add(TEXTS[2:], ["law"], ids=[1])
    replaced, kept = (library.add(TEXTS[2:], ["law"], ids=[1], on_conflict=policy) for policy in ("replace", "keep"))
    assert list_labels(replaced) == [("1", "law"), ("1 (2)", "bank")]
    assert list_labels(kept) == [("1", "sport"), ("1 (2)", "bank"), ("1 (3)", "law")]


def test_saved_plot_is_private(tmp_path):
    plot = textral.Library.starter().plot(TEXTS[0])
    plot.save(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes() == plot.png and (tmp_path / "plot.png").stat().st_mode & 0o077 == 0


def test_review_skips_examples_and_empty_texts():
    library = textral.Library.build(TEXTS, ["sport", "bank", "law"])
    assert library.review([TEXTS[0], None, "Knead the dough."]) == [2]


def test_no_ocr_rejects_an_image():
    [verdict] = textral.Library.starter().classify_bytes([b"GIF89a" + bytes(20)], no_ocr=True)
    assert "OCR is off" in verdict.error
