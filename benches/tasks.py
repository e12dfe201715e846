"""Add further tasks to a directory of unpacked corpora: tasks.py DIR."""

import json
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

Row = dict[str, str]
EXCERPT_CHARACTERS = 200
# The domains that both corpora have: each name in bbc, and its name in titles.
COMMON_DOMAINS = {"business": "finance", "entertainment": "entertainment", "politics": "politics", "sport": "sports"}
THREADS = 150


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_task(task: Path, train: Iterable[Row], test: Iterable[Row]) -> None:
    task.mkdir(parents=True)
    for name, rows in (("train", train), ("test", test)):
        write_rows(task / f"{name}.jsonl", rows)


def extract_middle(row: Row) -> Row:
    start = max(0, (len(row["text"]) - EXCERPT_CHARACTERS) // 2)
    return row | {"text": row["text"][start : start + EXCERPT_CHARACTERS]}


def write_with_codes(task: Path, copy: Path) -> None:
    """Copy the task with opaque domain names, such as K3."""
    train, test = (read_rows(task / f"{part}.jsonl") for part in ("train", "test"))
    codes = {label: f"K{index}" for index, label in enumerate(sorted({row["label"] for row in train + test}))}
    write_task(copy, relabel(train, codes), relabel(test, codes))


def relabel(rows: list[Row], names: dict[str, str]) -> list[Row]:
    return [row | {"label": names[row["label"]]} for row in rows if row["label"] in names]


def split_threads(posts: list[Row]) -> tuple[list[Row], list[Row]]:
    """Split lines from the longest threads, labelled by thread. No post has lines in both parts."""
    by_subject = defaultdict(list)
    seen = set()
    for post in posts:
        header, _, body = post["text"].partition("\n\n")
        subject = re.search(r"^Subject:(?: *re:)*(.*)", header, re.IGNORECASE | re.MULTILINE)
        lines = [line for line in body.splitlines() if re.fullmatch(r"[A-Za-z][^>|@:]{59,}", line) and line not in seen]
        seen.update(lines)
        if subject and lines and (label := " ".join(re.findall("[a-z]+", subject[1].lower()))):
            by_subject[label].append([{"id": post["id"], "label": label, "text": line} for line in lines[:4]])
    longest = sorted(by_subject.values(), key=len, reverse=True)[:THREADS]
    numbered = [(index, row) for thread in longest for index, post in enumerate(thread) for row in post]
    return [row for index, row in numbered if index % 4], [row for index, row in numbered if not index % 4]


def derive_tasks(root: Path) -> None:
    train, test = (read_rows(root / "economy" / f"{part}.jsonl") for part in ("train", "test"))
    write_task(root / "economy-alone", train, test)
    write_task(root / "economy-200", train, map(extract_middle, test))
    shutil.copy(root / "economy" / "background.jsonl", root / "economy-200")
    for first, second, names in [
        ("bbc", "titles", {target: source for source, target in COMMON_DOMAINS.items()}),
        ("titles", "bbc", COMMON_DOMAINS),
    ]:
        train = [row for row in read_rows(root / first / "train.jsonl") if row["label"] in names.values()]
        write_task(root / f"{first}-to-{second}", train, relabel(read_rows(root / second / "test.jsonl"), names))
    write_task(root / "threads-150", *split_threads(read_rows(root / "newsgroups" / "test.jsonl")))


if __name__ == "__main__":
    derive_tasks(Path(sys.argv[1]))
