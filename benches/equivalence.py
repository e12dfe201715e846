#!/usr/bin/env python3
"""Checks that two builds of the program give identical output, as a refactoring must.

    benches/equivalence.py OLD_PROGRAM NEW_PROGRAM

It compares verdicts, reasons, figures, extracted texts, stored parts and images, byte for byte.
"""

import argparse
import json
import lzma
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness import ROOT

TRAINING_ROW_COUNT, TEST_ROW_COUNT = 400, 150
Output = tuple[str, object]


def write_sample(source: Path, path: Path, row_count: int) -> Path:
    lines = lzma.decompress(source.read_bytes()).splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:: max(1, len(lines) // row_count)]))
    return path


def list_commands(shared: Path, directory: Path) -> Iterator[list[str | Path]]:
    for source in sorted(shared.glob("corpora/*.train.jsonl.xz")):
        name = source.name.split(".")[0]
        train = write_sample(source, directory / f"{name}.train.jsonl", TRAINING_ROW_COUNT)
        test = write_sample(source.with_name(f"{name}.test.jsonl.xz"), directory / f"{name}.jsonl", TEST_ROW_COUNT)
        for variant, options in enumerate([[], ["--method=paper"], [f"--unlabelled={test}", "--max-terms=3000"]]):
            library = f"--library={name}-{variant}.library"
            yield ["build", train, "-o", f"{name}-{variant}.library", *options]
            yield ["classify", library, test, "--top=3", "--explain", "--passages"]
            yield ["eval", library, test, "--baseline=centroid", f"--plot={name}-{variant}"]
        yield ["plot", library, "-o", f"{name}.svg"]
        yield ["export", library, "-o", f"{name}.export.library"]
        yield ["similar", library, test, "--measure=lsi", "--top=2"]
        for command in ["keywords", "topics", "review"]:
            yield [command, library, test]
    first, second = ROOT / "examples/inbox/flu.txt", ROOT / "examples/inbox/derby.txt"
    for index, library_path in enumerate(sorted(ROOT.glob("tests/fixtures/**/*.library"))):
        library = f"--library={library_path}"
        yield ["classify", library, ROOT / "examples/corpus", "--top=2"]
        yield ["export", library, "-o", f"fixture-{index}.library"]
        yield ["plot", library, first, "--passages", "-o", f"passages-{index}.png"]
    yield ["classify", "--domains=sport,经济", ROOT / "examples/inbox", "--plot=names", "--top=2", "--language=zh"]
    yield ["plot", first, second, "-o", "pair.png"]
    yield ["compare", first, second, "--show"]
    yield ["text", "--words", ROOT / "examples/corpus"]
    for path in sorted(shared.glob("documents/*/*")):
        yield ["text", "--no-ocr", path]


def parse_rows(output: bytes) -> list[dict[str, object]]:
    """Error rows are compared by their IDs, so that a message can be reworded."""
    rows = map(json.loads, output.splitlines())
    return [{"id": row.get("id"), "query": row.get("query")} if "error" in row else row for row in rows]


def read_file(path: Path) -> object:
    if path.suffix != ".library":
        return path.read_bytes()
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT name, data FROM parts ORDER BY name").fetchall()


def collect_outputs(program: Path, commands: list[list[str | Path]]) -> Iterator[Output]:
    with tempfile.TemporaryDirectory() as directory:
        for command in commands:
            process = subprocess.run([program, "--format=jsonl", *command], cwd=directory, capture_output=True)
            yield " ".join(map(str, command)), (process.returncode, parse_rows(process.stdout))
        for path in sorted(filter(Path.is_file, Path(directory).rglob("*"))):
            yield str(path.relative_to(directory)), read_file(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, nargs=2, metavar="PROGRAM")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the benchmark material")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        commands = list(list_commands(arguments.shared.resolve(), Path(directory)))
        old, new = (dict(collect_outputs(program.resolve(), commands)) for program in arguments.programs)
    differences = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    print(*differences, f"{len(differences)} of {len(old)} outputs differ", sep="\n")
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
