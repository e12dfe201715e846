"""textral as a scikit-learn classifier."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._library import Library
from ._native import label_key

__all__ = ["SpectrumClassifier"]

# An upper bound on the distance between two spectra, for each method.
MAX_DISTANCE = {"carriers": 2.1, "paper": 1000.0}


class SpectrumClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies raw texts, so it needs no vectorizer before it.

    `predict` names the nearest class, as scikit-learn's metrics expect, and the commonest one for a text with
    no known term. With a `none_label`, it gives that for a text of no class, and for about `reject_rate` of the
    others. After `fit`, `library_` is the `textral.Library`.
    """

    def __init__(
        self,
        method: Literal["carriers", "paper"] = "carriers",
        reject_rate: float = 0.05,
        none_label: object = None,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.reject_rate = reject_rate
        self.none_label = none_label
        self.threads = threads

    def fit(self, X: Iterable[str | None], y: ArrayLike) -> "SpectrumClassifier":
        """Train on the texts `X` and their classes `y`."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, positions, sizes = np.unique(y, return_inverse=True, return_counts=True)
        names = [str(label) for label in classes]
        # Domain names are case-insensitive, so "A" and "a" would merge.
        if len({label_key(name) for name in names} - {""}) < len(names):
            names = [f"{position}: {name}" for position, name in enumerate(names)]
        labels = [names[position] for position in positions]
        library = Library.build(
            _extract_texts(X), labels, method=self.method, reject_rate=self.reject_rate, threads=self.threads
        )
        by_key = {label_key(name): position for position, name in enumerate(names)}
        self.library_, self.classes_, self._majority_index = library, classes, int(sizes.argmax())
        self._positions = {domain: by_key[label_key(domain)] for domain in library.domains}
        return self

    def predict(self, X: Iterable[str | None]) -> NDArray[Any]:
        """Return each text's class."""
        check_is_fitted(self)
        verdicts = self.library_.classify(_extract_texts(X), threads=self.threads)
        if self.none_label is None:
            return self.classes_[
                [self._positions.get(verdict.nearest or "", self._majority_index) for verdict in verdicts]
            ]
        is_same_type = isinstance(self.none_label, str) == isinstance(self.classes_[0], str)
        labels = np.array([*self.classes_, self.none_label], dtype=None if is_same_type else object)
        return labels[[self._positions.get(verdict.domain or "", -1) for verdict in verdicts]]

    def decision_function(self, X: Iterable[str | None]) -> NDArray[np.float64]:
        """Return the negated distance to each class, or with two classes the first's distance minus the second's."""
        check_is_fitted(self)
        distances = self.library_.distances(_extract_texts(X), threads=self.threads)
        scores = np.full((len(distances), len(self.classes_)), -MAX_DISTANCE[self.method])
        scores[:, list(self._positions.values())] = -np.nan_to_num(distances, nan=MAX_DISTANCE[self.method])
        scores[np.isnan(distances).all(axis=1), self._majority_index] += 1e-9
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags


def _extract_texts(X: Iterable[str | None]) -> Iterable[str | None]:
    """Flatten a one-column table, such as a ColumnTransformer returns."""
    return np.asarray(X, dtype=object)[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X
