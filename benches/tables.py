#!/usr/bin/env python3
"""Print the time and memory that `classify --keep-columns` takes on a short and a long table.

Needs a Unix system, cargo, and about 15 GB of temporary space for ten million rows.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PROGRAM, ROOT, compile_program, measure, print_table

TEXTS = ("The striker scored a late goal", "The bank raised interest rates", "The doctor gave a new vaccine")
# Each step reads the previous step's output. JSONL to CSV buffers the rows in a temporary file.
STEPS = (("in.csv", "a.parquet"), ("a.parquet", "b.jsonl"), ("b.jsonl", "c.csv"))


def measure_steps(directory: Path, rows: int) -> list[tuple[float, float]]:
    with (directory / "in.csv").open("w") as table:
        table.write("id,zip,text\n")
        table.writelines(f"{index},{index % 99_991:05},{TEXTS[index % len(TEXTS)]} {index}\n" for index in range(rows))
    metrics = []
    for source, target in STEPS:
        files: list[str | Path] = [directory / source, "-o", directory / target, "--force"]
        metrics.append(measure(PROGRAM, "classify", "-l", directory / "library", "--keep-columns", *files))
        (directory / source).unlink()
    with (directory / STEPS[-1][1]).open("rb") as lines:
        assert sum(1 for _ in lines) == rows + 1
    return metrics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    compile_program()
    with TemporaryDirectory() as temporary_directory:
        measure(PROGRAM, "build", ROOT / "examples" / "corpus", "-o", Path(temporary_directory, "library"))
        sizes = (rows // 10, rows)
        columns = [
            [f"{time:.0f} s, {peak:.0f} MiB" for time, peak in measure_steps(Path(temporary_directory), size)]
            for size in sizes
        ]
    names = [" to ".join(Path(name).suffix[1:] for name in step) for step in STEPS]
    header = ["Table", *(f"{size:,} rows" for size in sizes)]
    print_table(header, [list(row) for row in zip(names, *columns, strict=True)])


if __name__ == "__main__":
    main()
