#!/usr/bin/env python3
"""Make topics.tsv.gz from the training parts of the public corpora. Needs scikit-learn and rjieba."""

import argparse
import gzip
import json
import lzma
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy
import rjieba
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

# Each corpus's language, and the number of topics that it is split into.
SOURCES = {"fudan": ("zh", 48), "titles": ("zh", 16), "newsgroups": ("en", 32), "bbc": ("en", 16)}
OUTPUT_PATH = Path(__file__).resolve().parent.parent / "crates/core/assets/topics.tsv.gz"
WORDS_PER_TOPIC = 2500
# Rarer words are often people's names.
MIN_DOCUMENTS = 5
# The exponent of term counts, which limits the influence of one repetitive document.
DAMPING = 0.75


def split_words(text: str) -> Iterator[str]:
    text = re.sub(r"[!-~]*@[!-~]*", " ", unicodedata.normalize("NFKC", text).lower())
    text = re.sub(r"(?<=[\u4e00-\u9fff])\s*\n\s*(?=[\u4e00-\u9fff])", "", text)
    for han, other in re.findall(r"([\u4e00-\u9fff]+)|([a-z0-9_]+(?:[.'][a-z0-9_]+)*)", text):
        yield from rjieba.cut(han) if han else [other] if other.replace("'", "").isalpha() else []


def extract_topics(corpus: Path, count: int) -> Iterator[str]:
    with lzma.open(corpus, "rt", encoding="utf-8") as lines:
        counter = CountVectorizer(analyzer=split_words, min_df=MIN_DOCUMENTS, dtype=float)
        counts = counter.fit_transform(json.loads(line)["text"] for line in lines)
    names = counter.get_feature_names_out()
    latent = TruncatedSVD(80, random_state=0).fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    clusters = KMeans(count, n_init=3, random_state=0).fit_predict(normalize(latent))
    for cluster in range(count):
        totals = numpy.asarray(counts[clusters == cluster].power(DAMPING).sum(axis=0)).ravel()
        most_frequent = numpy.argsort(-totals, kind="stable")[:WORDS_PER_TOPIC]
        # Words with the same rounded frequency share a field, in sorted order, which compresses well.
        fields: dict[int, list[str]] = {}
        for word in most_frequent[totals[most_frequent] > 0]:
            fields.setdefault(round(2 ** (round(2 * numpy.log2(totals[word])) / 2)), []).append(names[word])
        yield "\t".join(f"{frequency} {' '.join(sorted(group))}" for frequency, group in fields.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the directory with NAME.train.jsonl.xz")
    parser.add_argument("--without", choices=SOURCES, help="leave a corpus out, to measure on it as on other text")
    arguments = parser.parse_args()
    lines = (
        f"{language}\t{topic}\n"
        for source, (language, count) in SOURCES.items()
        if source != arguments.without
        for topic in extract_topics(arguments.corpora / f"{source}.train.jsonl.xz", count)
    )
    OUTPUT_PATH.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
