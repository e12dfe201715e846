#!/usr/bin/env python3
"""Print how soon a correction in the web app shows in new verdicts, and how often it holds for its own text.

Needs cargo, and the corpora in the directory given by --shared.
"""

import argparse
import random
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from harness import (
    PROGRAM,
    add_shared_argument,
    compile_program,
    measure,
    print_table,
    request_json,
    run_command,
    run_server,
)
from tasks import read_rows, write_rows

LIBRARIES = [("titles", 100), ("titles", 5000), ("banking", 5000), ("newsgroups", 5000), ("fudan", 5000)]


def measure_corrections(task: Path, examples: int, count: int) -> list[str]:
    rows = read_rows(task / "train.jsonl")
    random.Random(0).shuffle(rows)
    write_rows(task / "some.jsonl", rows[:examples])
    measure(PROGRAM, "build", task / "some.jsonl", "-o", task / "library", "--force")
    with run_server("-l", task / "library", "--edit", "--data", task / "data") as (root, _):
        address = root + "api/"

        def classify_text(text: str) -> Any:
            return request_json(address + "classify?numbered=true", [{"text": text}])[0]

        remaining_rows, times, success_counts = iter(rows[examples:]), [], {"label": 0, "new": 0, "none": 0}
        for number, kind in enumerate(list(success_counts) * count):
            # Corrects to the true label where the verdict is wrong, and to the other kinds where it is not none.
            classified = ((row, classify_text(row["text"])) for row in remaining_rows)
            row, result = next(
                (row, result)
                for row, result in classified
                if (result["domain"] != row["label"] if kind == "label" else result["domain"])
            )
            answer = {"label": row["label"], "new": f"K{number}", "none": None}[kind]
            start = time.perf_counter()
            state = request_json(
                f"{address}results/{result['result']}/correction", {"domain": answer, "background": not answer}
            )
            while request_json(address + "server")["edition"] == state["edition"]:
                time.sleep(0.02)
            success_counts[kind] += classify_text(row["text"])["domain"] == answer
            times.append(time.perf_counter() - start)
    return [
        task.name,
        f"{examples:,}",
        f"{median(times):.1f}",
        *(f"{number} of {count}" for number in success_counts.values()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--count", type=int, default=6, help="corrections of each kind (default: 6)")
    args = parser.parse_args()

    compile_program()
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        rows = [
            measure_corrections(Path(temporary_directory, name), examples, args.count) for name, examples in LIBRARIES
        ]
    print_table(["Task", "Examples", "Seconds", "Holds: its true label", "A new domain", "None"], rows)


if __name__ == "__main__":
    main()
