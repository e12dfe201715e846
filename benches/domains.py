#!/usr/bin/env python3
"""Print how the times of `build` and `classify` grow with the number of domains.

The documents are synthetic. Each has 60 words, of which a fifth are among the 30 of its domain, and
the rest are drawn as English uses them. Needs cargo.
"""

import argparse
import json
import random
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PROGRAM, compile_program, measure, print_table, run_command

WORD_COUNT, TOPIC_WORD_FRACTION, TOPIC_WORD_COUNT = 60, 0.2, 30
DOCUMENT_COUNT = 8000


def load_vocabulary() -> list[str]:
    """Return the starter library's English words, which have embeddings as real words do."""
    rows = map(json.loads, run_command(PROGRAM, "lexicon", "--format=jsonl", "--top=100000").splitlines())
    return sorted({row["term"] for row in rows if row["kind"] == "word" and row["term"].isascii()})


def write_corpus(path: Path, words: list[str], domains: int, document_count: int, seed: int) -> Path:
    rng = random.Random(0)
    common = rng.sample(words, len(words))
    topic_words = [rng.sample(words, TOPIC_WORD_COUNT) for _ in range(domains)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    rng.seed(seed)
    with path.open("w", encoding="utf-8") as output:
        for index in range(document_count):
            text = rng.choices(common, cum_weights=zipf, k=WORD_COUNT)
            text = [
                rng.choice(topic_words[index % domains]) if rng.random() < TOPIC_WORD_FRACTION else word
                for word in text
            ]
            output.write(json.dumps({"label": f"d{index % domains}", "text": " ".join(text)}) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--domains", type=int, nargs="+", default=[20, 100, 1000, 10_000])
    args = parser.parse_args()

    compile_program()
    words, table, first = load_vocabulary(), [], None
    with TemporaryDirectory() as temporary_directory:
        library = Path(temporary_directory, "library")
        for domains in args.domains:
            document_count = max(DOCUMENT_COUNT, 4 * domains)
            train = write_corpus(Path(temporary_directory, "train.jsonl"), words, domains, document_count, 1)
            test = write_corpus(Path(temporary_directory, "test.jsonl"), words, domains, DOCUMENT_COUNT, 2)
            build, memory = measure(PROGRAM, "build", train, "-o", library, "--force")
            classify = min(measure(PROGRAM, "classify", "-l", library, test, "--format=jsonl")[0] for _ in range(3))
            metrics = json.loads(run_command(PROGRAM, "eval", "-l", library, test, "--format=json"))
            first = first or (build, classify)
            times = [
                f"{time / baseline:.1f} ({time:.2f} s)" for time, baseline in zip((build, classify), first, strict=True)
            ]
            table.append([f"{domains:,}", f"{document_count:,}", *times, f"{memory:.0f}", f"{metrics['accuracy']:.1%}"])
    print_table(["Domains", "Documents", "`build`", "`classify`", "MiB of `build`", "Accuracy"], table)


if __name__ == "__main__":
    main()
