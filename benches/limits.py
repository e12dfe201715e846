#!/usr/bin/env python3
"""Print the time and peak memory of `classify` on small files that expand, and its answer or refusal.

Needs Linux, cargo, pyarrow and openpyxl.
"""

import gzip
import importlib
import os
import struct
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PROGRAM, compile_program, print_table

CASES = {
    "A row of 40 million commas": "commas.csv.gz",
    "16,000 columns of one name": "names.csv --keep-columns --format jsonl",
    "200,000 nested elements": "deep.html",
    "A Parquet schema 20,000 deep": "deep.parquet",
    "A Parquet dictionary that repeats 1.5 MB": "repeated.parquet",
    "6,000 columns as Parquet": "wide.csv --keep-columns -o out.parquet --force",
    "20,000 rows with a cell in column XFD": "far.xlsx",
    "A gzipped JSON array of zeros": "zeros.json.gz",
    "18 levels of two links": "level0",
}


def write_inputs(directory: Path) -> None:
    openpyxl, arrow, parquet = map(importlib.import_module, ("openpyxl", "pyarrow", "pyarrow.parquet"))
    (directory / "commas.csv.gz").write_bytes(gzip.compress(b"id,text\n" + b"," * 40_000_000 + b"\n1,goal\n"))
    for name, column_count in (("names.csv", 16_000), ("wide.csv", 6000)):
        (directory / name).write_text("text" + ",x" * column_count + "\n" + ("goal" + ",1" * column_count + "\n") * 3)
    (directory / "deep.html").write_text("<html><body>" + "<div>" * 200_000 + "goal")
    # Thrift's compact protocol: a list of 20,001 schema elements, each the only child of the one before.
    footer = bytes.fromhex("150219fca19c01" + "3500180161150200" * 20_000 + "15022500180161001600190c00")
    (directory / "deep.parquet").write_bytes(b"PAR1" + footer + struct.pack("<I", len(footer)) + b"PAR1")
    texts = arrow.DictionaryArray.from_arrays([0] * 2000, ["goal " * 300_000])
    parquet.write_table(arrow.table({"text": texts}), directory / "repeated.parquet", compression="zstd")
    workbook = openpyxl.Workbook()
    for row in range(1, 20_002):
        workbook.active.cell(row, 1, "text" if row == 1 else "The striker scored a goal")
        workbook.active.cell(row, 16_384, "x")
    workbook.save(directory / "far.xlsx")
    (directory / "zeros.json.gz").write_bytes(gzip.compress(b"[" + b"0," * 97_000_000 + b"0]"))
    for level in range(19):
        (directory / f"level{level}").mkdir()
        for name in "ab" if level < 18 else "":
            (directory / f"level{level}" / name).symlink_to(f"../level{level + 1}")
    (directory / "level18" / "goal.txt").write_text("The striker scored a goal.")


def run_case(directory: Path, arguments: str) -> list[str]:
    """The peak is that of the largest process, which may be a worker."""
    start = time.perf_counter()
    command: list[str | Path] = ["/usr/bin/time", "-qf", "%M", "-o", "peak", PROGRAM, "classify", *arguments.split()]
    status = subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
    seconds, peak_mib = time.perf_counter() - start, int((directory / "peak").read_text()) / 1024
    return [f"{seconds:.2f}", f"{peak_mib:.0f}", {os.EX_OK: "Answer", 2: "Refusal"}.get(status, f"Status {status}")]


def main() -> None:
    compile_program()
    with TemporaryDirectory() as temporary_directory:
        write_inputs(Path(temporary_directory))
        rows = [[name, *run_case(Path(temporary_directory), arguments)] for name, arguments in CASES.items()]
    print_table(["Input", "Seconds", "Peak MiB", "Result"], rows)


if __name__ == "__main__":
    main()
