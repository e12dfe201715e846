#!/usr/bin/env python3
"""Print the throughput of the Python package and of Spark, as shares of the command line's.

Needs a Unix system, cargo, Java 17, 4 GB of temporary space, and the corpora in the directory given by --shared.
The package goes into a virtual environment under target/. Nothing else should run meanwhile.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import (
    PROGRAM,
    ROOT,
    add_shared_argument,
    compile_program,
    create_environment,
    measure,
    print_table,
    run_command,
)
from tasks import read_rows

TASKS = ("fudan", "newsgroups", "titles")
ROUNDS = 7
JOBS = ROOT / "benches" / "jobs.py"


def create_classify_command(task: Path, table: str) -> list[str | Path]:
    return [PROGRAM, "classify", "-l", task / "library", task / table, "--format", "jsonl"]


def measure_python(python: Path, task: Path) -> list[str]:
    """The runs are interleaved, so that load on the machine affects all equally."""
    calls = [[python, JOBS, call, task] for call in ("classify", "classify_files")]
    rounds = [
        [measure(*create_classify_command(task, "test.jsonl"))[0], *(float(run_command(*call)) for call in calls)]
        for _ in range(ROUNDS)
    ]
    program, *package = (median(times) for times in zip(*rounds, strict=True))
    return [task.name, *(f"{program / seconds:.0%}" for seconds in package)]


def measure_spark(python: Path, task: Path, document_count: int) -> list[list[str]]:
    rows = read_rows(task / "test.jsonl")
    with (task / "many.jsonl").open("w", encoding="utf-8") as table:
        # A unique suffix defeats Parquet's dictionary encoding.
        copies = (
            {"id": index, "text": f"{rows[index % len(rows)]['text']} {index}"} for index in range(document_count)
        )
        table.writelines(json.dumps(copy, ensure_ascii=False) + "\n" for copy in copies)
    program, _ = measure(
        "sh", "-c", '"$@" > "$0"', task / "printed.jsonl", *create_classify_command(task, "many.jsonl")
    )
    spark = float(
        run_command(
            python, JOBS, "spark", task, variables={"PYSPARK_PYTHON": str(python), "SPARK_LOCAL_IP": "127.0.0.1"}
        )
    )
    runs = {"`textral classify`, JSONL to JSONL": program, "`textral.spark`, Parquet to Parquet": spark}
    return [
        [name, f"{seconds:.0f} s", f"{document_count / seconds:,.0f}", f"{program / seconds:.0%}"]
        for name, seconds in runs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--documents", type=int, default=1_000_000, help="for Spark, or 0 to leave it out")
    args = parser.parse_args()

    compile_program()
    python = create_environment("bindings", f"{ROOT / 'python'}[spark]")
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        tasks = [Path(temporary_directory, name) for name in TASKS]
        for task in tasks:
            measure(PROGRAM, "build", task / "train.jsonl", "-o", task / "library")
        header = ["Task", "`classify`", "`classify_files`"]
        print_table(header, [measure_python(python, task) for task in tasks])
        if args.documents:
            header = [f"{args.documents:,} documents on {os.cpu_count()} cores", "Time", "A second", "Share"]
            print_table(header, measure_spark(python, Path(temporary_directory, "newsgroups"), args.documents))


if __name__ == "__main__":
    main()
