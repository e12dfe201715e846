#!/usr/bin/env python3
"""Print the quality of `similar`, `topics` and the centroid baseline, and what searching and comparing cost.

Needs what figures.py needs.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from figures import format_percent
from harness import (
    PROGRAM,
    ROOT,
    add_shared_argument,
    compile_program,
    install_peers,
    measure,
    print_table,
    run_command,
)
from tasks import Row, read_rows, write_task

MEASURES = ("cosine", "lsi", "semantic", "spectrum")
TOP = 10
SEEDS = 5
MIN_PURITY = 0.85
COMPARED_CHARACTERS = 50_000
DUPLICATE_COUNT = 500


def run_textral(*arguments: str | Path) -> list[dict[str, str]]:
    # Status 2 means that some rows are errors, as under `spectrum` for a query in no domain.
    process = subprocess.run([PROGRAM, *arguments, "--format", "jsonl"], capture_output=True)
    if process.returncode not in (0, 2) or not process.stdout:
        sys.exit(process.stderr.decode())
    return [json.loads(line) for line in process.stdout.splitlines()]


def measure_precision(library: Path, queries: Path, name: str) -> float:
    """Return the precision at `TOP`. A missing neighbour counts as incorrect."""
    labels = {row["id"]: row["label"] for row in read_rows(queries)}
    neighbours = run_textral("similar", "-l", library, queries, "--measure", name, "--top", str(TOP))
    return sum(row.get("domain") == labels[row["query"]] for row in neighbours) / (TOP * len(labels))


def measure_purity(documents: Path, seed: int) -> float:
    count = len({row["label"] for row in read_rows(documents)})
    topics = run_textral("topics", documents, "--clusters", str(count), "--seed", str(seed))
    return sum(int(row["documents"]) * float(row["purity"] or 0) for row in topics) / len(read_rows(documents))


def measure_duplicate_recall(task: Path) -> float:
    """Return the recall of near-duplicates in which one chunk in thirty is replaced."""
    rng = random.Random(0)
    originals = rng.sample([row for row in read_rows(task / "train.jsonl") if len(row["text"]) > 1000], DUPLICATE_COUNT)

    def perturb(row: Row) -> Row:
        chunks = (row["text"][index : index + 5] for index in range(0, len(row["text"]), 5))
        return {"id": f"copy of {row['id']}", "text": "".join(" " if rng.random() < 1 / 30 else s for s in chunks)}

    write_task(task / "planted", map(perturb, originals), [])
    pairs = run_textral("similar", "-l", task / "library", "--duplicates", task / "planted" / "train.jsonl")
    return sum(pair["second"] == f"copy of {pair['first']}" for pair in pairs) / DUPLICATE_COUNT


def measure_costs(task: Path) -> dict[str, tuple[float, float]]:
    library, text = task / "library", "".join(row["text"] for row in read_rows(task / "test.jsonl")[:1000])
    for index, name in enumerate("ab"):
        (task / name).write_text(text[index * COMPARED_CHARACTERS :][:COMPARED_CHARACTERS], encoding="utf-8")
    return {
        "`build`": measure(PROGRAM, "build", task / "train.jsonl", "-o", library),
        "`index`": measure(PROGRAM, "index", "-l", library),
        "`similar`, one query": measure(PROGRAM, "similar", "-l", library, "--query", text[:200].replace("\0", "")),
        "`similar --duplicates`": measure(PROGRAM, "similar", "-l", library, "--duplicates"),
        "`compare --show`": measure(PROGRAM, "compare", "-l", library, task / "a", task / "b", "--show"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--tasks", nargs="+", choices=["newsgroups", "fudan"], default=["newsgroups", "fudan"])
    parser.add_argument("--check", action="store_true", help="fail if scikit-learn is ahead, or bbc's topics are mixed")
    args = parser.parse_args()

    compile_program()
    peers_python, quality, resource_usage, violations = install_peers(), {}, {}, []
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        for name in args.tasks:
            print(f"Running {name}", file=sys.stderr)
            task = Path(temporary_directory, name)
            resource_usage[name], library, test = measure_costs(task), task / "library", task / "test.jsonl"
            textral_scores = {f"`{measure}`": measure_precision(library, test, measure) for measure in MEASURES}
            peer_scores = json.loads(
                run_command(peers_python, ROOT / "benches/neighbours.py", args.shared / "peers", task)
            )
            violations += [
                f"{name}: {key} is behind"
                for key in ("`cosine`", "`lsi`")
                if textral_scores[key] < max(peer_scores.values())
            ]
            scores = run_textral("eval", "-l", library, test, "--baseline", "centroid")[0]
            quality[name] = (
                textral_scores | peer_scores | {"Planted near-duplicates found": measure_duplicate_recall(task)}
            )
            quality[name]["Accuracy of the centroid baseline"] = float(scores["centroid_accuracy"])
        purities = [measure_purity(Path(temporary_directory, "bbc", "test.jsonl"), seed) for seed in range(SEEDS)]

    first = args.tasks[0]
    print_table(
        ["%", *quality], [[key, *(format_percent(row[key]) for row in quality.values())] for key in quality[first]]
    )
    cells = [
        [key, *(f"{row[key][0]:.2f} s, {row[key][1]:.0f} MiB" for row in resource_usage.values())]
        for key in resource_usage[first]
    ]
    print_table(["Command", *resource_usage], cells)
    mean_purity, min_purity = format_percent(fmean(purities)), format_percent(min(purities))
    print(f"Purity of bbc's topics: {mean_purity}% on average, {min_purity}% at worst")
    violations += ["bbc's topics are mixed"] if min(purities) < MIN_PURITY else []
    if args.check and violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
