"""Validation and conversion of arguments for the native module."""

import operator
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Real
from typing import Any, TypeAlias, cast

from . import _native

StrPath: TypeAlias = str | os.PathLike[str]
ParserOptions: TypeAlias = tuple[str, list[str], int, bool]

TIME_LIMIT = 30
MAX_THREADS = 1024
# Batching bounds the latency of Ctrl-C, and the memory of the encoded copies.
BATCH_BYTES = 16 << 20
BATCH_DOCUMENTS = 16_384
# Loads the native module by its path, independently of `sys.path` and without importing NumPy.
WORKER = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("_native", sys.argv[1])
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
module.serve_as_worker()
"""


def warn(messages: Iterable[str], stack_level: int = 3) -> None:
    """Emit warnings that are attributed to the package's caller."""
    for message in messages:
        warnings.warn(message, stacklevel=stack_level)


def require_positive(name: str, value: int, maximum: int = sys.maxsize) -> int:
    if not 1 <= operator.index(value) <= maximum:
        raise ValueError(
            f"{name} must be {'at least 1' if maximum == sys.maxsize else f'from 1 to {maximum}'}, not {value}"
        )
    return operator.index(value)


def validate_thread_count(threads: int | None) -> int | None:
    return None if threads is None else require_positive("threads", threads, MAX_THREADS)


def set_threads(threads: int | None) -> None:
    """Limit every call that has no `threads` of its own. With None it is RAYON_NUM_THREADS, or else all cores."""
    _native.set_threads(validate_thread_count(threads))


def create_parser_options(time_limit: int, no_ocr: bool = False) -> ParserOptions:
    return (
        sys.executable,
        ["-I", "-S", "-c", WORKER, _native.__file__],
        require_positive("time_limit", time_limit),
        bool(no_ocr),
    )


def is_missing(value: object) -> bool:
    """Return True for None, NaN, and pandas' NA and NaT."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def require_sequence(name: str, values: Iterable[Any]) -> Iterable[Any]:
    """Reject strings, mappings, sets and tables, whose iteration does not yield the values in order."""
    if isinstance(values, str | bytes):
        raise TypeError(f"{name} must be a list: put a single one in brackets")
    if isinstance(values, Mapping | Set) or len(getattr(values, "shape", [0])) != 1:
        raise TypeError(f"{name} must be a list or one column, not a {type(values).__name__} of another shape")
    return values.to_pylist() if hasattr(values, "to_pylist") else values


def to_name_list(values: str | Iterable[str] | None) -> list[str]:
    """Convert None, one name or several names to a list."""
    return [] if values is None else [values] if isinstance(values, str) else list(values)


def is_label_list(label: object) -> bool:
    return isinstance(label, list | tuple | Set) or len(getattr(label, "shape", ())) == 1


def to_labels(label: object) -> list[str]:
    """Convert a list, set or array of labels, or a single label, to a list of strings."""
    if is_label_list(label):
        return [str(item) for item in cast(Iterable[object], label) if not is_missing(item)]
    return [str(label)]


def encode_utf8(text: object, position: int | None = None) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{'the text' if position is None else f'text {position}'} is {type(text).__name__}, not str")
    # Replaces lone surrogates, such as those from truncated JSON. They are not part of any word.
    return text.encode(errors="replace")


def sanitize_text(text: str) -> str:
    return encode_utf8(text).decode()


def encode_texts(texts: Iterable[str | None], name: str = "texts") -> Iterator[bytes | None]:
    for position, text in enumerate(require_sequence(name, texts)):
        yield None if not isinstance(text, str) and is_missing(text) else encode_utf8(text, position)


def iter_contents(files: Iterable[bytes | None]) -> Iterator[bytes | None]:
    for position, content in enumerate(require_sequence("contents", files)):
        if isinstance(content, bytes | bytearray | memoryview):
            yield bytes(content)
        elif is_missing(content):
            yield None
        else:
            raise TypeError(f"content {position} is {type(content).__name__}, not bytes")


def split_batches(documents: Iterable[bytes | None]) -> Iterator[list[bytes | None]]:
    batch: list[bytes | None] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document or b"")
        if size >= BATCH_BYTES or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    yield batch
