#!/usr/bin/env python3
"""Print how often `--precision 0.9` is refused with few labels, and what it delivers on the test sets.

Needs cargo, and the corpora in the directory given by --shared.
"""

import argparse
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from everyday import TASKS, TEST_SIZE, UNLABELLED_SIZE
from harness import PROGRAM, add_shared_argument, compile_program, measure, print_table, run_command
from tasks import read_rows, write_rows

CORPORA = (*TASKS, "newsgroups", "bbc", "titles", "banking")
LABEL_COUNTS = (90, 300)
ROUND_SIZE = 30
PRECISION = 0.9
# A guarantee that delivers less has failed.
MIN_DELIVERED = 0.87


def measure_guarantees(task: Path, seed: int, is_reviewed: bool) -> list[float | None]:
    """For each label count, return the precision on the test set, or None for a refusal."""
    generator, rows, test = random.Random(seed), read_rows(task / "train.jsonl"), read_rows(task / "test.jsonl")
    labels = {row["label"] for row in rows}
    candidates = [
        row | {"id": str(index)} for index, row in enumerate(generator.sample(rows, min(len(rows), UNLABELLED_SIZE)))
    ]
    test = [row for row in generator.sample(test, len(test)) if row["label"] in labels][:TEST_SIZE]
    with TemporaryDirectory() as name:
        directory, results, labelled = Path(name), [], candidates[:0]
        library, names = directory / "library", task / "domains.txt"
        if not names.exists():
            names = directory / "domains.txt"
            names.write_text("\n".join(sorted(labels)), encoding="utf-8")
        pool_path, test_path = (
            write_rows(directory / "pool.jsonl", candidates),
            write_rows(directory / "test.jsonl", test),
        )
        options: list[str | Path] = ["-l", library, "--format=jsonl", "--threads=1"]
        measure(PROGRAM, "build", "--describe", names, "-o", library)
        for label_count in LABEL_COUNTS:
            while len(labelled) < label_count:
                if is_reviewed:
                    lines = run_command(PROGRAM, "review", pool_path, f"--top={ROUND_SIZE}", *options, quiet=True)
                    labelled += [candidates[int(json.loads(line)["id"])] for line in lines.rstrip("\n").split("\n")]
                else:
                    labelled = candidates[:label_count]
                measure(PROGRAM, "add", write_rows(directory / "labelled.jsonl", labelled), *options)
            command = [PROGRAM, "eval", test_path, f"--precision={PRECISION}", *options]
            process = subprocess.run(command, capture_output=True, text=True, check=False)
            if process.returncode != 0 and "can't promise" not in process.stderr:
                sys.exit(process.stderr)
            results.append(json.loads(process.stdout)["answered_precision"] if process.returncode == 0 else None)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--seeds", type=int, default=3, help="the number of draws for each task (default: 3)")
    args = parser.parse_args()

    compile_program()
    table = []
    with TemporaryDirectory() as temporary_directory, ThreadPoolExecutor(2) as pool:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        for is_reviewed in (False, True):
            draws = product([Path(temporary_directory, name) for name in CORPORA], range(args.seeds), [is_reviewed])
            runs = list(pool.map(lambda draw: measure_guarantees(*draw), draws))
            for label_count, results in zip(LABEL_COUNTS, zip(*runs, strict=True), strict=True):
                delivered = [result for result in results if result is not None]
                failure_count = sum(result < MIN_DELIVERED for result in delivered)
                worst = f"{min(delivered):.2f}" if delivered else ""
                source = "`review`" if is_reviewed else "Random"
                table.append([source, *map(str, (label_count, len(results), len(delivered), failure_count)), worst])
    print_table(["Labels from", "Labels", "Runs", "Not refused", f"Under {MIN_DELIVERED}", "Worst"], table)


if __name__ == "__main__":
    main()
