"""scikit-learn's nearest training documents for a task's test documents: neighbours.py PEERS TASK.

It runs in the peers' environment, and prints each method's share of neighbours with the query's label.
"""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

TOP = 10
RANKS = (100, 300)
QUERY_BATCH_SIZE = 1000


def main() -> None:
    load, task = runpy.run_path(sys.argv[1])["load"], Path(sys.argv[2])
    (labels, texts), (truth, queries) = load(task / "train.jsonl"), load(task / "test.jsonl")
    # More accurate than the defaults, with the same tokens as in the other benchmarks.
    vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\S+", lowercase=False, stop_words="english")
    documents, query_vectors = vectorizer.fit_transform(texts), vectorizer.transform(queries)
    spaces = {"TF-IDF cosine": (documents, query_vectors)}
    for rank in RANKS:
        svd = TruncatedSVD(rank, random_state=0).fit(documents)
        spaces[f"TruncatedSVD({rank})"] = (normalize(svd.transform(documents)), normalize(svd.transform(query_vectors)))
    precisions = {}
    for name, (library, vectors) in spaces.items():
        nearest = []
        for start in range(0, len(truth), QUERY_BATCH_SIZE):
            scores = vectors[start : start + QUERY_BATCH_SIZE] @ library.T
            scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
            nearest.append(np.argpartition(-scores, TOP)[:, :TOP].copy())
        precisions[name] = float((np.array(labels)[np.vstack(nearest)] == np.array(truth)[:, None]).mean())
    print(json.dumps(precisions))


if __name__ == "__main__":
    main()
