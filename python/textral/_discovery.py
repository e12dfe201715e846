"""Proposing the domains of texts that have no labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from . import _arguments
from ._library import Library
from ._native import Proposals
from ._results import Plot


@dataclass(frozen=True, slots=True)
class ProposedDomain:
    """One subject. `domain` is its proposed name, and `examples` are its most typical texts."""

    domain: str
    keywords: list[str]
    document_count: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class Discovery:
    """The proposed `domains`, largest first, and in `assignments` each text's domain or None."""

    domains: list[ProposedDomain]
    assignments: list[str | None] = field(repr=False)
    _proposals: Proposals = field(repr=False, compare=False)

    def build_library(self) -> Library:
        """Train a library of these domains, and of those of the `library` that `discover` was given."""
        model, warnings = self._proposals.build_model()
        _arguments.warn(warnings)
        return Library(model)

    def plot(self, *, language: Literal["en", "zh"] = "en") -> Plot:
        """Draw a map of the texts, with the domains' names."""
        return Plot(*self._proposals.plot(language))


def discover(
    texts: Iterable[str | None],
    k: int | None = None,
    *,
    library: Library | None = None,
    dictionary: Iterable[str] = (),
    stop_words: Iterable[str] = (),
    threads: int | None = None,
) -> Discovery:
    """Propose `k` domains, or as many as the texts suggest, as `textral discover` does.

    With a `library` it proposes only the subjects that this lacks. Too few different texts raise ValueError.
    """
    word_lists = [
        _arguments.sanitize_text("\n".join(_arguments.require_sequence(name, words)))
        for name, words in (("dictionary", dictionary), ("stop_words", stop_words))
    ]
    proposals = Proposals.discover(
        list(_arguments.encode_texts(texts)),
        None if k is None else _arguments.require_positive("k", k),
        None if library is None else library._model,
        word_lists,
        _arguments.validate_thread_count(threads),
    )
    domains = [ProposedDomain(*row) for row in proposals.list_domains()]
    assignments = [None if index is None else domains[index].domain for index in proposals.list_assignments()]
    return Discovery(domains, assignments, proposals)
