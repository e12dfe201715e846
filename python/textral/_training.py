"""The arguments of `Library.build` and `Library.add`, as the native module takes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _arguments


def collect_training_inputs(
    texts: Iterable[str | None],
    labels: Iterable[object],
    ids: Iterable[object] | None,
    background: Iterable[str | None],
    unlabelled: Iterable[str | None],
    describe: Mapping[Any, str] | Iterable[str],
    dictionary: Iterable[str],
    stop_words: Iterable[str],
    *,
    uses_indices_as_ids: bool = True,
) -> dict[str, Any]:
    """Without `uses_indices_as_ids`, the native module derives each missing ID from its text."""

    def get_default_id(prefix: str, index: int) -> str | None:
        return f"{prefix}{index}" if uses_indices_as_ids else None

    contents, names = list(_arguments.encode_texts(texts)), list(_arguments.require_sequence("labels", labels))
    if ids is None:
        document_ids = [get_default_id("", index) for index in range(len(contents))]
    else:
        document_ids = [str(document_id) for document_id in _arguments.require_sequence("ids", ids)]
    if not len(contents) == len(names) == len(document_ids):
        others = f"{len(names)} labels" + ("" if ids is None else f" and {len(document_ids)} IDs")
        raise ValueError(f"there are {len(contents)} texts but {others}")
    documents: list[tuple[str | None, list[str], bytes]] = []
    for index, (document_id, name, content) in enumerate(zip(document_ids, names, contents, strict=True)):
        if _arguments.is_missing(name):
            raise ValueError(f"text {document_id or index} has no label: leave it out, or give it as background")
        documents.append((document_id, _arguments.to_labels(name), content or b""))
    for index, content in enumerate(_arguments.encode_texts(background, "background")):
        documents.append((get_default_id("background:", index), [], content or b""))
    unlabelled_texts = enumerate(_arguments.encode_texts(unlabelled, "unlabelled"))
    return {
        "documents": documents,
        "unlabelled": [(get_default_id("unlabelled:", index), text or b"") for index, text in unlabelled_texts],
        "descriptions": _list_descriptions(describe),
        "dictionary": "\n".join(_arguments.require_sequence("dictionary", dictionary)),
        "stop_words": "\n".join(_arguments.require_sequence("stop_words", stop_words)),
    }


def _list_descriptions(describe: Mapping[Any, str] | Iterable[str]) -> list[tuple[str | None, str]]:
    if isinstance(describe, Mapping):
        return [(str(name), _arguments.sanitize_text(text)) for name, text in describe.items()]
    lines = "\n".join(map(_arguments.sanitize_text, _arguments.require_sequence("describe", describe)))
    return [(None, lines)] if lines else []
