#!/usr/bin/env python3
"""Print how many labels `textral review` saves beside a random order.

A library starts from the domains' names, and is given the true labels of a pool in rounds. Needs
cargo, and the corpora in the directory given by --shared.
"""

import argparse
import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from harness import PROGRAM, add_shared_argument, compile_program, measure, print_table, run_command
from tasks import Row, read_rows, write_rows

# The final number of labels for each task.
BUDGETS = {"titles": 400, "newsgroups": 400, "banking": 800}
POOL_SIZE = 2000
ROUNDS = 10


def measure_accuracies(task: Path, seed: int, is_reviewed: bool, is_tuning: bool) -> list[float]:
    """Return the accuracy after each round. With `is_tuning`, it is measured on other training documents."""
    rows = read_rows(task / "train.jsonl")
    random.Random(seed).shuffle(rows)
    candidates = [row | {"id": str(index)} for index, row in enumerate(rows[:POOL_SIZE])]
    step, labelled, results = BUDGETS[task.name] // ROUNDS, list[Row](), []
    with TemporaryDirectory() as temporary_directory:
        library, names = Path(temporary_directory, "library"), Path(temporary_directory, "names")
        names.write_text("\n".join(sorted({row["label"] for row in rows})), encoding="utf-8")
        unsorted = write_rows(Path(temporary_directory, "pool.jsonl"), candidates)
        test = (
            write_rows(Path(temporary_directory, "test.jsonl"), rows[POOL_SIZE : 2 * POOL_SIZE])
            if is_tuning
            else task / "test.jsonl"
        )
        options = ["--format=jsonl", "--threads=1"]
        measure(PROGRAM, "build", "--describe", names, "-o", library, *options)
        for _ in range(ROUNDS):
            if is_reviewed:
                lines = run_command(PROGRAM, "review", "-l", library, unsorted, f"--top={step}", *options)
                labelled += [candidates[int(json.loads(line)["id"])] for line in lines.rstrip("\n").split("\n")]
            else:
                labelled = candidates[: len(labelled) + step]
            measure(
                PROGRAM,
                "add",
                "-l",
                library,
                write_rows(Path(temporary_directory, "labelled.jsonl"), labelled),
                *options,
            )
            results.append(json.loads(run_command(PROGRAM, "eval", "-l", library, test, *options))["accuracy"])
    return results


def compute_learning_curve(task: Path, seeds: int, is_reviewed: bool, is_tuning: bool) -> list[float]:
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda seed: measure_accuracies(task, seed, is_reviewed, is_tuning), range(seeds))
        return [fmean(values) for values in zip(*runs, strict=True)]


def count_rounds_to_reach(accuracy: float, results: list[float]) -> float | None:
    for done, (before, after) in enumerate(zip([0.0, *results], results, strict=False)):
        if after >= accuracy:
            return done + (accuracy - before) / (after - before)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--seeds", type=int, default=4, help="the number of pools (default: 4)")
    parser.add_argument("--tuning", action="store_true", help="leave the test sets alone")
    args = parser.parse_args()

    compile_program()
    table = []
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        for name, budget in BUDGETS.items():
            random_curve, review_curve = (
                compute_learning_curve(Path(temporary_directory, name), args.seeds, is_reviewed, args.tuning)
                for is_reviewed in (False, True)
            )
            rounds = count_rounds_to_reach(random_curve[-1], review_curve)
            saved = "none" if rounds is None else f"{1 - rounds / ROUNDS:.0%}"
            table.append(
                [
                    name,
                    str(budget),
                    f"{random_curve[-1]:.1%}",
                    f"{review_curve[-1]:.1%}",
                    f"{review_curve[6]:.1%}",
                    saved,
                ]
            )
    print_table(["Task", "Labels", "In random order", "Reviewed", "With 30% fewer", "Labels saved"], table)


if __name__ == "__main__":
    main()
