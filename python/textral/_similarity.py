"""Text comparison and keyword extraction."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, TypeAlias, overload

from . import _arguments
from ._arguments import StrPath
from ._library import Library
from ._results import Keyword

TermFrequency: TypeAlias = Literal["raw", "relative", "max", "log"]

_get_starter = cache(Library.starter)


@overload
def compare(
    first: str,
    second: str,
    measure: None = None,
    *,
    library: Library | None = None,
    tf: TermFrequency = "raw",
    keywords: int | None = None,
    synonyms: StrPath | None = None,
    vectors: StrPath | None = None,
) -> dict[str, float]: ...
@overload
def compare(
    first: str,
    second: str,
    measure: str,
    *,
    library: Library | None = None,
    tf: TermFrequency = "raw",
    keywords: int | None = None,
    synonyms: StrPath | None = None,
    vectors: StrPath | None = None,
) -> float: ...
def compare(
    first: str,
    second: str,
    measure: str | None = None,
    *,
    library: Library | None = None,
    tf: TermFrequency = "raw",
    keywords: int | None = None,
    synonyms: StrPath | None = None,
    vectors: StrPath | None = None,
) -> dict[str, float] | float:
    """Return each applicable measure of two texts, as `textral compare` does, or the value of `measure`.

    A named measure that does not apply raises ValueError with the reason.
    """
    keywords = None if keywords is None else _arguments.require_positive("keywords", keywords)
    options = {"measure": measure, "tf": tf, "keywords": keywords, "synonyms": synonyms, "vectors": vectors}
    matches, warnings = (library or _get_starter())._model.compare(
        [_arguments.sanitize_text(first), _arguments.sanitize_text(second)], options
    )
    _arguments.warn(warnings)
    values = {name: int(value) if is_count else value for name, value, is_count in matches}
    return values if measure is None else values.popitem()[1]


def keywords(
    text: str,
    *,
    library: Library | None = None,
    method: Literal["tfidf", "transition", "cooccurrence"] = "tfidf",
    top: int = 10,
    tf: TermFrequency = "raw",
    pos: str | Iterable[str] = (),
) -> list[Keyword]:
    """Return keywords by descending score. `pos` keeps only Chinese words with these tags, such as "n,v"."""
    tags = pos if isinstance(pos, str) else ",".join(pos)
    options = (method, _arguments.require_positive("top", top), tf, tags)
    model = (library or _get_starter())._model
    _arguments.warn(model.idf_warnings())
    return [Keyword(*row) for row in model.keywords(_arguments.sanitize_text(text), options)]
