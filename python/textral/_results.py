"""Result types."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ._arguments import StrPath
from ._native import write_file


class Share(NamedTuple):
    """One of a mixture's two domains, with its share of the spectrum's power."""

    domain: str
    share: float


@dataclass(slots=True)
class Verdict:
    """One document's answer, with the fields of `textral classify`. An empty one has None in all."""

    domain: str | None = None
    """`nearest` if `distance` is under `threshold`, and otherwise None."""
    nearest: str | None = None
    distance: float | None = None
    threshold: float | None = None
    confidence: float | None = None
    """The probability that `nearest` is correct."""
    mixture: list[Share] | None = None
    """The two domains of a document that is about both."""
    id: str | None = None
    """The file's path or the row's ID, from `classify_files`."""
    error: str | None = None
    """Why the document could not be read."""
    distance_to: str | None = None
    """`"blend"` if `distance` is the area to a blend of several domains, and not to `nearest` alone."""
    domains: list[str] | None = None
    """Every domain that applies, by descending power, if the library was trained on multi-label texts."""
    columns: dict[str, Any] | None = None
    """A table's row as it was, from `classify_files` with `keep_columns`."""
    error_parameters: dict[str, Any] | None = None
    """The values that `error` names."""
    error_code: str | None = None
    """The kind of `error`, which is the same in every release."""
    warning: str | None = None
    """Which parts of the document could not be read, and why."""

    def __post_init__(self) -> None:
        if self.mixture:
            self.mixture = [Share(*part) for part in self.mixture]
        if isinstance(self.columns, str):
            self.columns = json.loads(self.columns)
        if isinstance(self.error_parameters, str):
            report = json.loads(self.error_parameters)
            self.error_code, self.error_parameters = report.get("error_code"), report.get("error_parameters")
            self.warning = report.get("warning")


@dataclass(frozen=True, slots=True)
class Keyword:
    """A keyword, with its number of occurrences in the text. A higher score is better."""

    term: str
    count: int
    score: float


@dataclass(frozen=True, slots=True)
class Neighbour:
    """One of a library's documents. Its score is 1 for the same text, and the background has no domain."""

    id: str
    domain: str | None
    score: float


@dataclass(frozen=True, slots=True)
class Document:
    """One of a library's training documents under one label. A background or unlabelled one has none."""

    id: str
    label: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Plot:
    """A rendered plot, which a notebook displays inline."""

    png: bytes = field(repr=False)
    svg: str = field(default="", repr=False)

    def save(self, path: StrPath) -> None:
        """Write a PNG or an SVG file, by the name's extension. Only its owner can read a new one."""
        content = {".png": self.png, ".svg": self.svg.encode()}.get(Path(path).suffix.lower())
        if content is None:
            raise ValueError(f"{path}: plots are PNG or SVG files, so the name must end in .png or .svg")
        write_file(path, content)

    def _repr_png_(self) -> bytes:
        return self.png
