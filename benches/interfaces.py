#!/usr/bin/env python3
"""Print the time of every command through each interface, on a usual input and on one ten times as large.

Needs a Unix system, cargo, and the corpora in the directory given by --shared. The package goes into a
virtual environment under target/. Nothing else should run meanwhile.
"""

import argparse
import json
import random
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import (
    PROGRAM,
    ROOT,
    add_shared_argument,
    compile_program,
    create_environment,
    measure,
    print_table,
    request_json,
    run_command,
    run_server,
)
from tasks import read_rows, write_rows

TASKS = ("bbc", "abstracts")
DOCUMENTS, CHARACTERS = 1000, 10_000
COMMANDS = """build train.jsonl -o new --force
classify -l lib test.jsonl
classify -l lib test.jsonl --explain --top 3
classify -l lib test.jsonl --sort-into sorted
classify -l lib a.txt
eval -l lib test.jsonl
review -l lib test.jsonl
add -l copy a.txt --domain new
rename -l copy new newer
remove -l copy --domain newer
rebuild -l copy
export -l lib -o export --force
info -l lib
lexicon -l lib
index -l lib
similar -l lib a.txt
similar --duplicates -l lib
topics train.jsonl
text a.txt
keywords -l lib a.txt
compare -l lib a.txt b.txt
plot -l lib a.txt -o a.png"""


def write_inputs(task: str, times: str) -> None:
    """Write distinct documents, each of which joins the halves of two with the same label."""
    rng, factor = random.Random(0), int(times)
    for part in ("train", "test"):
        texts: dict[str, list[str]] = {}
        for row in read_rows(Path(task, f"{part}.jsonl")):
            texts.setdefault(row["label"], []).append(row["text"])
        rows = []
        for label in rng.choices(sorted(texts), k=factor * DOCUMENTS):
            first, second = rng.choices(texts[label], k=2)
            rows.append({"label": label, "text": first[: len(first) // 2] + second[len(second) // 2 :]})
        write_rows(Path(f"{part}.jsonl"), rows)
        long = " ".join(row["text"] for row in rows)[: factor * CHARACTERS]
        Path("a.txt" if part == "test" else "b.txt").write_text(long, encoding="utf-8")


def time_jobs(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    seconds = {}
    for name, job in jobs.items():
        start = time.perf_counter()
        job()
        seconds[name] = time.perf_counter() - start
    return seconds


def read_inputs() -> tuple[list[str], str, str]:
    first, second = (Path(name).read_text(encoding="utf-8") for name in ("a.txt", "b.txt"))
    return [row["text"] for row in read_rows(Path("test.jsonl"))], first, second


def measure_http() -> dict[str, float]:
    texts, first, second = read_inputs()
    with run_server("-l", "lib", "--data", "data") as (address, _):
        api = address + "api/"
        batch, single = [{"text": text} for text in texts], [{"text": first}]
        return time_jobs(
            {
                "classify test.jsonl": lambda: request_json(api + "classify", batch),
                "classify test.jsonl --explain --top 3": lambda: request_json(
                    api + "classify?explain=true&top=3", batch
                ),
                "classify a.txt": lambda: request_json(api + "classify", single),
                "info": lambda: request_json(api + "library"),
                "similar a.txt": lambda: request_json(api + "similar", single),
                "keywords a.txt": lambda: request_json(api + "keywords", single),
                "compare a.txt b.txt": lambda: request_json(api + "compare", [*single, {"text": second}]),
            }
        )


def measure_python() -> dict[str, float]:
    import textral

    (texts, first, second), train = read_inputs(), read_rows(Path("train.jsonl"))
    library = textral.Library.open("lib")
    columns = [[row[name] for row in train] for name in ("text", "label")]
    return time_jobs(
        {
            "build train.jsonl": lambda: textral.Library.build(columns[0], columns[1]),
            "classify test.jsonl": lambda: library.classify(texts),
            "classify a.txt": lambda: library.classify([first]),
            "review test.jsonl": lambda: library.review(texts),
            "rename new newer": lambda: library.rename(library.domains[0], "newer"),
            "export": lambda: library.export("export", force=True),
            "similar a.txt": lambda: library.similar(first),
            "keywords a.txt": lambda: textral.keywords(first, library=library),
            "compare a.txt b.txt": lambda: textral.compare(first, second, library=library),
            "plot a.txt": lambda: library.plot(first),
        }
    )


def format_command_name(command: str) -> str:
    return command.replace(" -l lib", "").replace(" -l copy", "").split(" -o ")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    # Each step runs in its own process, because a child's peak memory starts from its parent's.
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        steps: dict[str, Callable[..., object]] = {
            "write": write_inputs,
            "http": measure_http,
            "python": measure_python,
        }
        print(json.dumps(steps[args.step[0]](*args.step[1:])))
        return

    compile_program()
    run_command("cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml", "--example", "calls")
    python, script = create_environment("bindings", str(ROOT / "python")), Path(__file__).resolve()
    shared = args.shared.resolve()
    step: list[str | Path] = [python, script, "--shared", shared, "--step"]
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, shared / "corpora" / "unpack", temporary_directory)
        for task in TASKS:
            sizes = []
            for factor in (1, 10):
                with TemporaryDirectory() as directory, chdir(directory):
                    run_command(*step, "write", Path(temporary_directory, task), str(factor))
                    measure(PROGRAM, "build", "train.jsonl", "-o", "lib")
                    shutil.copy("lib", "copy")
                    runs = {
                        format_command_name(line): measure(PROGRAM, *line.split()) for line in COMMANDS.splitlines()
                    }
                    interface_times = [json.loads(run_command(*step, name)) for name in ("http", "python")]
                    interface_times.append(json.loads(run_command(PROGRAM.parent / "examples" / "calls")))
                    times, memory = ({name: run[index] for name, run in runs.items()} for index in (0, 1))
                    sizes.append([times, memory, *interface_times])
            rows = [
                [f"`{name}`", *(format_cell(name, *column) for column in zip(*sizes, strict=True))] for name in runs
            ]
            print_table([task, "Command line (s)", "Its MiB", "HTTP (s)", "Python (s)", "Rust (s)"], rows)


def format_cell(name: str, *sizes: dict[str, float]) -> str:
    return " → ".join(f"{size[name]:.{0 if size[name] > 9 else 2}f}" for size in sizes if name in size)


if __name__ == "__main__":
    main()
