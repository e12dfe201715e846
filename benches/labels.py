"""scikit-learn as a peer for several labels: labels.py TASK prints its figures as JSON.

It is `LinearSVC` for each label against the rest, on the TF-IDF of words and their pairs.
"""

import json
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


def read_examples(path: Path) -> tuple[list[str], list[list[str]]]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def evaluate_task(task: Path) -> dict[str, float]:
    (texts, labels), (tests, truth) = read_examples(task / "train.jsonl"), read_examples(task / "test.jsonl")
    terms = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), token_pattern=r"\w+")
    model = make_pipeline(terms, OneVsRestClassifier(LinearSVC(class_weight="balanced")))
    columns = MultiLabelBinarizer().fit(labels)
    predicted = model.fit(texts, columns.transform(labels)).predict(tests)
    return {
        f"{mean}_f1": float(f1_score(columns.transform(truth), predicted, average=mean, zero_division=0))
        for mean in ("micro", "macro")
    }


if __name__ == "__main__":
    print(json.dumps(evaluate_task(Path(sys.argv[1]))))
