#!/usr/bin/env python3
"""Print textral's quality on the six everyday tasks, which are mostly not about subjects, from no labels to all.

Needs cargo, and the corpora in the directory given by --shared. scikit-learn goes into a virtual environment
under target/.
"""

import argparse
import json
import random
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from harness import (
    PROGRAM,
    Metrics,
    add_shared_argument,
    compile_program,
    install_peers,
    measure,
    print_table,
    run_command,
)
from tasks import Row, read_rows, write_rows, write_task

TASKS = ("issues", "sms", "takeaway", "airline", "stackoverflow", "catalogue")
DRAW_OFFSETS = (0, 100, 200)
TEST_SIZE = 1000
UNLABELLED_SIZE = 2000
# For each row: its label count, and the minimum accuracy and the maximum calibration error that --check requires.
SIZES = {
    "Names": (0, 0.58, 0.12),
    "30 labels": (30, 0.67, 0.09),
    "100 labels": (100, 0.72, 0.065),
    "All": (None, 0.81, 0.04),
}
MAX_VALIDATION_BIAS = 0.04


@dataclass(frozen=True)
class Task:
    directory: Path
    train: list[Row]
    test: list[Row]

    @classmethod
    def read(cls, directory: Path) -> "Task":
        names = {line.partition(":")[0] for line in (directory / "domains.txt").read_text("utf-8").splitlines()}
        test = [row for row in read_rows(directory / "test.jsonl") if row["label"] in names]
        return cls(directory, read_rows(directory / "train.jsonl"), test[:TEST_SIZE])

    def list_draws(self, size: int | None) -> list[list[Row]]:
        return [self.train[offset : offset + size] for offset in DRAW_OFFSETS] if size else [self.train[:size]]

    def evaluate(self, labelled: list[Row], *, has_unlabelled: bool = False, test: list[Row] | None = None) -> Metrics:
        """Build a library, and return its `cv_accuracy` with its metrics on the test rows."""
        with TemporaryDirectory() as name:
            directory = Path(name)
            inputs: list[str | Path] = ["--describe", self.directory / "domains.txt"]
            inputs += [write_rows(directory / "train.jsonl", labelled)] if labelled else []
            if has_unlabelled:
                inputs += ["--unlabelled", write_rows(directory / "pile.jsonl", self.train[:UNLABELLED_SIZE])]
            library, test_path = directory / "library", write_rows(directory / "test.jsonl", test or self.test)
            measure(PROGRAM, "build", *inputs, "-o", library)
            summary = json.loads(run_command(PROGRAM, "info", "-l", library, "--format=json", quiet=True))
            metrics = json.loads(run_command(PROGRAM, "eval", "-l", library, test_path, "--format=json", quiet=True))
            return dict(metrics, cv_accuracy=summary["cv_accuracy"])

    def evaluate_draws(self, size: int | None, *, has_unlabelled: bool = False) -> list[Metrics]:
        return [self.evaluate(draw, has_unlabelled=has_unlabelled) for draw in self.list_draws(size)]

    def measure_greatest_fall(self) -> float:
        """The most correct verdicts that one more of the first eight examples loses."""
        results = (self.evaluate(self.train[:count])["decision_accuracy"] for count in range(9))
        return max(0.0, *(before - after for before, after in pairwise(results)))

    def measure_validation_bias(self, *, is_random: bool) -> float:
        """`cv_accuracy` minus the test accuracy, with 100 labels and unlabelled documents."""
        generator, labels = random.Random(0), sorted({row["label"] for row in self.train})

        def relabel(rows: list[Row]) -> list[Row]:
            return [row | {"label": generator.choice(labels)} for row in rows] if is_random else rows

        results = (
            self.evaluate(relabel(draw), has_unlabelled=True, test=relabel(self.test)) for draw in self.list_draws(100)
        )
        return fmean(result["cv_accuracy"] - result["accuracy"] for result in results)

    def run_scikit_learn(self, size: int | None, python: Path, shared: Path) -> float:
        accuracies = []
        for draw in self.list_draws(size):
            with TemporaryDirectory() as name:
                write_task(Path(name, "task"), draw, self.test)
                # The peer scores only the labels that it was trained on, and the others are errors here.
                known = {row["label"] for row in draw}
                row = json.loads(run_command(python, shared / "peers", Path(name, "task"), "--only", "sklearn"))
                accuracies.append(row["accuracy"] * fmean(test_row["label"] in known for test_row in self.test))
        return fmean(accuracies)


def compute_means(results: Iterable[list[Metrics]], metric: str) -> list[float]:
    return [fmean(draw[metric] for draw in draws) for draws in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--check", action="store_true", help="run only the rows with bounds, and fail out of bounds")
    args = parser.parse_args()

    compile_program()
    peers_python = None if args.check else install_peers()
    table, violations = [], []

    def add_row(name: str, values: Iterable[float], lower: float = -1, upper: float = 1) -> None:
        values = list(values)
        table.append([name, *(f"{100 * value:.1f}" for value in (fmean(values), *values))])
        if not lower <= fmean(values) <= upper:
            violations.append(f"{name}: {fmean(values):.4f} is outside {(lower, upper)}")

    with TemporaryDirectory() as temporary_directory, ThreadPoolExecutor(2) as pool:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        tasks = [Task.read(Path(temporary_directory, name)) for name in TASKS]

        def map_tasks(function: Callable[[Task], float]) -> list[float]:
            return list(pool.map(function, tasks))

        for name, (size, min_accuracy, max_error) in SIZES.items():
            results = [task.evaluate_draws(size) for task in tasks]
            add_row(f"{name}: accuracy", compute_means(results, "accuracy"), lower=min_accuracy)
            if size is not None and not args.check:
                semi_supervised = [task.evaluate_draws(size, has_unlabelled=True) for task in tasks]
                add_row("With unlabelled documents", compute_means(semi_supervised, "accuracy"))
            if size != 0 and peers_python:
                add_row("scikit-learn", [task.run_scikit_learn(size, peers_python, args.shared) for task in tasks])
            add_row("Calibration error", compute_means(results, "calibration_error"), upper=max_error)
            add_row("Answered none", compute_means(results, "false_rejection"), upper=0.1)
        if not args.check:
            add_row("Greatest fall after one more example", map_tasks(Task.measure_greatest_fall))
            add_row(
                "`cv_accuracy` less test accuracy",
                map_tasks(lambda task: task.measure_validation_bias(is_random=False)),
            )
        biases = map_tasks(lambda task: task.measure_validation_bias(is_random=True))
        add_row("The same with random labels", biases, upper=MAX_VALIDATION_BIAS)
    print_table(["Figure (%)", "Mean", *TASKS], table)
    if args.check and violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
