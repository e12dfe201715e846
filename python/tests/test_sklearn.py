import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from textral.sklearn import SpectrumClassifier

FOLDS = StratifiedKFold(4, shuffle=True, random_state=0)


def test_pipelines_cross_validation_and_grid_search(corpus, inbox):
    texts, labels = corpus
    table = pd.DataFrame({"year": 2020, "text": texts})
    pipeline = Pipeline(
        [("pick", ColumnTransformer([("text", "passthrough", ["text"])])), ("model", SpectrumClassifier())]
    )
    scores = cross_val_score(pipeline, table, labels, cv=FOLDS, error_score="raise")
    assert scores.mean() > 0.8 and list(scores) == list(cross_val_score(SpectrumClassifier(), texts, labels, cv=FOLDS))

    grid = {"method": ["carriers", "paper"], "reject_rate": [0.01, 0.1]}
    search = GridSearchCV(SpectrumClassifier(), grid, cv=FOLDS, n_jobs=2, error_score="raise").fit(texts, labels)
    assert len(set(search.cv_results_["mean_test_score"])) > 1
    assert list(pickle.loads(pickle.dumps(search)).predict(inbox[1:])) == ["sports", "medicine", "economy"]


@pytest.mark.parametrize("classes", [[10, 2, 33], ["a", "A", ""], [True, False, False]])
def test_class_values_round_trip(corpus, inbox, classes):
    named = dict(zip(["sports", "medicine", "economy"], classes, strict=True))
    model = SpectrumClassifier().fit(corpus[0], [named[label] for label in corpus[1]])
    predicted, scores = model.predict([*inbox, None]), model.decision_function([*inbox, None])
    assert list(predicted[1:4]) == classes and predicted.dtype == model.classes_.dtype
    assert list(model.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)]) == list(
        predicted
    )


def test_rejection_requires_none_label(corpus, inbox):
    with pytest.raises(NotFittedError):
        SpectrumClassifier().predict(inbox)
    model = SpectrumClassifier(none_label="none of these").fit(np.array(corpus[0]), corpus[1])
    assert list(model.predict(inbox)) == ["none of these", "sports", "medicine", "economy"]
    assert list(model.set_params(none_label=-1).predict(inbox[:2])) == [-1, "sports"]
