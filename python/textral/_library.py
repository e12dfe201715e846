"""The classifier."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _arguments
from ._arguments import TIME_LIMIT, ParserOptions, StrPath
from ._native import Model
from ._results import Document, Neighbour, Plot, Verdict
from ._training import collect_training_inputs

# NumPy is imported where it is used, so that the program starts without it.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TITLE_CHARACTERS = 28


class Library:
    """An immutable classifier, from `build`, `of_domains`, `open` or `starter`. It pickles without its texts."""

    __slots__ = ("_model", "_precision")

    def __init__(self, model: Model, precision: float | None = None) -> None:
        if not isinstance(model, Model):
            raise TypeError("use Library.build(texts, labels), Library.open(path) or Library.starter()")
        self._model = model if precision is None else model.with_precision(precision)
        self._precision = precision

    @classmethod
    def build(
        cls,
        texts: Iterable[str | None] = (),
        labels: Iterable[object] = (),
        *,
        describe: Mapping[Any, str] | Iterable[str] = (),
        unlabelled: Iterable[str | None] = (),
        ids: Iterable[object] | None = None,
        background: Iterable[str | None] = (),
        method: Literal["carriers", "paper"] = "carriers",
        reject_rate: float = 0.05,
        dictionary: Iterable[str] = (),
        stop_words: Iterable[str] = (),
        threads: int | None = None,
    ) -> Library:
        """Train a library, as `textral build` does. Texts with no words are skipped with a warning.

        A label's `str` names its domain, and a text with several labels has a list of them.
        `ids` default to the positions. `background` has texts on other subjects.
        `describe` has domains that need no text: a dict from names to descriptions, or lines of `name: description`.
        `unlabelled` has texts of the kind to be classified.
        """
        inputs = collect_training_inputs(texts, labels, ids, background, unlabelled, describe, dictionary, stop_words)
        model, warnings = Model.build(inputs, (method, reject_rate), _arguments.validate_thread_count(threads))
        _arguments.warn(warnings)
        return cls(model)

    @classmethod
    def of_domains(cls, domains: str | Iterable[str]) -> Library:
        """Build a library from names, as `textral classify --domains` does: a list, or one comma-separated string."""
        if not isinstance(domains, str):
            return cls.build(describe=domains)
        model, warnings = Model.of_domains(_arguments.sanitize_text(domains))
        _arguments.warn(warnings)
        return cls(model)

    @classmethod
    def open(cls, path: StrPath, *, reject_rate: float | None = None, precision: float | None = None) -> Library:
        """Load a library file. A `reject_rate` replaces the file's, and 0 always names the nearest domain."""
        return cls(Model.open(os.fspath(path), reject_rate), precision)

    @classmethod
    def starter(cls, *, reject_rate: float | None = None) -> Library:
        """Load the built-in library of general Chinese and English domains."""
        return cls(Model.open(None, reject_rate))

    def with_precision(self, precision: float) -> Library:
        """Return the library with a confidence cutoff, so that at least this fraction of its answers is correct.

        Raises `ValueError`, with the highest achievable precision, if the held-out texts do not reach `precision`.
        """
        return Library(self._model, precision)

    def add(
        self,
        texts: Iterable[str | None] = (),
        labels: Iterable[object] = (),
        *,
        describe: Mapping[Any, str] | Iterable[str] = (),
        unlabelled: Iterable[str | None] = (),
        ids: Iterable[object] | None = None,
        background: Iterable[str | None] = (),
        dictionary: Iterable[str] = (),
        stop_words: Iterable[str] = (),
        on_conflict: Literal["refuse", "replace", "keep"] = "refuse",
    ) -> Library:
        """Return a retrained library with these texts added. It takes `build`'s inputs, as `textral add` does.

        `ids` default to a hash of each text. `on_conflict` decides about a known ID with another text or label.
        """
        inputs = collect_training_inputs(
            texts, labels, ids, background, unlabelled, describe, dictionary, stop_words, uses_indices_as_ids=False
        )
        model, warnings = self._model.add(inputs, on_conflict)
        _arguments.warn(warnings)
        return Library(model, self._precision)

    def remove(self, *, domains: Iterable[str | None] = (), ids: Iterable[object] = ()) -> Library:
        """Return a retrained library without these domains and documents. The domain None is the background."""
        document_ids = [str(document_id) for document_id in _arguments.require_sequence("ids", ids)]
        return self._edit("remove", domains=list(_arguments.require_sequence("domains", domains)), ids=document_ids)

    def rename(self, old: str, new: str, *, merge: bool = False) -> Library:
        """Return a retrained library with a domain renamed. `new` may be an existing domain only with `merge`."""
        return self._edit(
            "rename", old=_arguments.sanitize_text(old), new=_arguments.sanitize_text(new), merge=bool(merge)
        )

    def describe(self, domain: str, description: str) -> Library:
        """Return a retrained library with a domain's description replaced. An empty one removes it."""
        return self._edit(
            "describe", domain=_arguments.sanitize_text(domain), description=_arguments.sanitize_text(description)
        )

    def move(self, id: object, source: str | None, target: str | None) -> Library:
        """Return a retrained library with a document moved from `source` to `target`. None is the background."""
        return self._edit("move", id=str(id), to=target, **{"from": source})

    def correct(self, text: str, label: object, *, id: object = "correction") -> Library:
        """Return a retrained library with `label` for `text`. A new text is added under `id`.

        None is the background. A text with several labels keeps its others, unless `label` is a list of all of them.
        """
        domains = [] if label is None else _arguments.to_labels(label)
        keeps_other_labels = not _arguments.is_label_list(label)
        fields = {"id": str(id), "text": _arguments.sanitize_text(text), "domains": domains}
        return self._edit("correct", **fields, keeps_other_labels=keeps_other_labels)

    def _edit(self, operation: str, **fields: object) -> Library:
        model, warnings = self._model.edit(json.dumps({operation: fields}))
        _arguments.warn(warnings, stack_level=4)
        return Library(model, self._precision)

    def list_documents(self) -> list[Document]:
        """List the training documents in ID order, with one entry per label."""
        return [Document(*row) for row in self._model.list_documents()]

    def review(self, texts: Iterable[str | None], *, top: int = 20) -> list[int]:
        """Return the indices of the `top` texts that are most informative to label, in descending order."""
        return self._model.review(list(_arguments.encode_texts(texts)), _arguments.require_positive("top", top))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the library file with its training texts, or raise if it holds none. Only `force` replaces a file."""
        self._model.save(path, True, force)

    def export(self, path: StrPath, *, force: bool = False) -> None:
        """Write a small copy that classifies the same, with no document's text or ID."""
        self._model.save(path, False, force)

    @property
    def domains(self) -> list[str]:
        """The domains' names, sorted."""
        return self._model.domains()

    @property
    def chinese_names(self) -> dict[str, str]:
        """The names to show in Chinese, for the domains that have one."""
        return {
            name: chinese_name
            for name, chinese_name in zip(self.domains, self._model.chinese_names(), strict=True)
            if chinese_name
        }

    @property
    def basis(self) -> str | None:
        """The data that calibrated confidence and thresholds: `held_out`, `unlabelled` or `simulated` documents."""
        return self._model.basis()

    @property
    def has_several_labels(self) -> bool:
        """Whether it was trained on multi-label texts, so that its verdicts have `domains`."""
        return self._model.has_several_labels()

    @property
    def holds_texts(self) -> bool:
        """False for the starter library, an export, and one that was pickled."""
        return self._model.holds_texts()

    def classify(self, texts: Iterable[str | None], *, threads: int | None = None) -> list[Verdict]:
        """Return a verdict for each text, in order. None, NaN and pandas' NA get an empty one."""
        return self._classify(_arguments.encode_texts(texts), None, threads)

    @overload
    def classify_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        text_column: str | Iterable[str] | None = ...,
        id_column: str | None = ...,
        keep_columns: bool = ...,
        only: str | Iterable[str] | None = ...,
        time_limit: int = ...,
        no_ocr: bool = ...,
        threads: int | None = ...,
    ) -> list[Verdict]: ...

    @overload
    def classify_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        output: StrPath,
        force: bool = ...,
        text_column: str | Iterable[str] | None = ...,
        id_column: str | None = ...,
        keep_columns: bool = ...,
        only: str | Iterable[str] | None = ...,
        time_limit: int = ...,
        no_ocr: bool = ...,
        threads: int | None = ...,
    ) -> int: ...

    def classify_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        output: StrPath | None = None,
        force: bool = False,
        text_column: str | Iterable[str] | None = None,
        id_column: str | None = None,
        keep_columns: bool = False,
        only: str | Iterable[str] | None = None,
        time_limit: int = TIME_LIMIT,
        no_ocr: bool = False,
        threads: int | None = None,
    ) -> list[Verdict] | int:
        """Return a verdict for each document of these files, directories and tables. Unreadable ones have `error`.

        With `output`, the rows go to that file in the format of its extension, and their number is returned.
        `keep_columns` adds each row's own cells. `only` keeps the rows of some domains, and `_none` names none.
        """
        input_options = {
            "paths": [paths] if isinstance(paths, str | os.PathLike) else list(paths),
            "text_columns": _arguments.to_name_list(text_column),
            "id_column": id_column,
            "keep_columns": keep_columns,
            "only": _arguments.to_name_list(only),
            "parser_options": _arguments.create_parser_options(time_limit, no_ocr),
            "threads": _arguments.validate_thread_count(threads),
        }
        if output is not None:
            count, warnings = self._model.write_rows(input_options, output, force)
            _arguments.warn(warnings)
            return count
        rows, warnings = self._model.classify_files(input_options)
        _arguments.warn(warnings)
        return [Verdict(*row) for row in rows]

    def classify_bytes(
        self,
        contents: Iterable[bytes | None],
        *,
        time_limit: int = TIME_LIMIT,
        no_ocr: bool = False,
        threads: int | None = None,
    ) -> list[Verdict]:
        """Like `classify_files`, for the contents of files in memory. Each is one document."""
        return self._classify(
            _arguments.iter_contents(contents), _arguments.create_parser_options(time_limit, no_ocr), threads
        )

    def _classify(
        self, documents: Iterable[bytes | None], parser_options: ParserOptions | None, threads: int | None
    ) -> list[Verdict]:
        classify, threads = self._model.classify, _arguments.validate_thread_count(threads)
        return [
            Verdict(*row)
            for batch in _arguments.split_batches(documents)
            for row in classify(batch, parser_options, threads)
        ]

    def distances(self, texts: Iterable[str | None], *, threads: int | None = None) -> NDArray[np.float64]:
        """Return a matrix with a row per text and a column per domain. A text with no known term has NaN."""
        import numpy as np

        rows = (
            self._model.distances(batch, _arguments.validate_thread_count(threads))
            for batch in _arguments.split_batches(_arguments.encode_texts(texts))
        )
        return np.frombuffer(bytearray().join(rows), np.float64).reshape(-1, len(self.domains))

    def spectrum(self, text: str, *, domain: str | None = None) -> NDArray[np.float32]:
        """Return the power at evenly spaced frequencies from 0 to π. Under `paper` it depends on `domain`."""
        import numpy as np

        return np.frombuffer(bytearray(self._model.spectrum(_arguments.sanitize_text(text), domain)), np.float32)

    def plot(
        self,
        text: str | None = None,
        other: str | None = None,
        *,
        domain: str | None = None,
        top: int | None = None,
        language: Literal["en", "zh"] = "en",
    ) -> Plot:
        """Draw a text against the `top` nearest domains, a named one or another text. With no text, draw them all."""
        texts = [_arguments.sanitize_text(item) for item in (text, other) if item is not None]
        if domain is not None and not texts:
            raise ValueError("give a text to draw against the domain")
        top = None if top is None else _arguments.require_positive("top", top, 65_535)
        return Plot(*self._model.plot([[_format_title(item), item] for item in texts], domain, top, language))

    def similar(
        self, text: str, *, measure: Literal["cosine", "lsi", "semantic", "spectrum"] = "cosine", top: int = 10
    ) -> list[Neighbour]:
        """Return the training documents that are nearest to `text`. The library's file is not changed."""
        return [
            Neighbour(*row)
            for row in self._model.similar(
                _arguments.sanitize_text(text), measure, _arguments.require_positive("top", top)
            )
        ]

    def __reduce__(self) -> tuple[Callable[..., Library], tuple[Any, ...]]:
        return _unpickle, (self._model.to_bytes(), self._precision)

    def __copy__(self) -> Library:
        return self

    def __deepcopy__(self, memo: object) -> Library:
        return self

    def __repr__(self) -> str:
        return f"<textral.Library of {len(self.domains)} domains>"


def _format_title(text: str) -> str:
    start = " ".join(text[: 4 * TITLE_CHARACTERS].split())
    return start[:TITLE_CHARACTERS] + ("…" if len(start) > TITLE_CHARACTERS else "")


# Stored pickles name this function and its module.
def _unpickle(export: bytes, precision: float | None = None) -> Library:
    return Library(Model.from_bytes(export), precision)
