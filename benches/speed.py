#!/usr/bin/env python3
"""Print textral's speed and size as ratios to its peers', and where its time goes.

Needs a Unix system, cargo, fastText on the PATH, 3 GB of temporary space, and the corpora and
`peers` script in the directory given by --shared. Nothing else should run meanwhile.
"""

import argparse
import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import (
    FASTTEXT,
    PROGRAM,
    ROOT,
    add_shared_argument,
    compile_program,
    install_peers,
    measure,
    print_table,
    run_command,
    run_peers,
)

LONG_TASKS = ("fudan", "newsgroups")
SHORT_TASKS = ("banking", "sms", "takeaway")
SHORT_ROW_COUNT = 100_000
FACTOR = 10
ROUNDS = 7
LONG_CHARACTERS = 100_000

Command = Sequence[str | Path]
Column = dict[str, str]


def measure_interleaved(*commands: Command, rounds: int = ROUNDS) -> list[float]:
    """Return each command's median time. The runs are interleaved, so that load affects all equally."""
    samples = [[measure(*command)[0] for command in commands] for _ in range(rounds)]
    return [median(times) for times in zip(*samples, strict=True)]


def create_build_command(table: Path) -> Command:
    return [PROGRAM, "build", table, "-o", table.with_suffix(".library"), "--force"]


def create_classify_command(train: Path, table: Path, threads: int = 2) -> Command:
    return [
        PROGRAM,
        "classify",
        "-l",
        train.with_suffix(".library"),
        table,
        "--format",
        "jsonl",
        f"--threads={threads}",
    ]


def copy_first_line(path: Path) -> Path:
    with path.open("rb") as lines:
        (copy := path.with_stem("one")).write_bytes(next(lines))
    return copy


def repeat_lines(path: Path) -> None:
    path.write_bytes(b"".join(islice(cycle(path.read_bytes().splitlines(keepends=True)), SHORT_ROW_COUNT)))


def replicate_documents(table: Path) -> Path:
    """Write each document ten times, with a unique word that prevents deduplication."""
    larger = table.with_stem(f"{table.stem}-more-documents")
    with table.open("rb") as lines, larger.open("w", encoding="utf-8") as output:
        for row in map(json.loads, lines):
            copies = (row | {"text": f"{row['text']} copy{copy}"} for copy in range(FACTOR))
            output.writelines(json.dumps(copy, ensure_ascii=False) + "\n" for copy in copies)
    return larger


def split_domains(table: Path) -> Path:
    """Split each domain into ten. This is the worst case, because all ten are about equally near."""
    split = table.with_stem(f"{table.stem}-more-domains")
    with table.open("rb") as lines, split.open("w", encoding="utf-8") as output:
        for index, row in enumerate(map(json.loads, lines)):
            output.write(json.dumps(row | {"label": f"{row['label']} {index % FACTOR}"}) + "\n")
    return split


def wrap_fasttext(task: Path, fasttext: str) -> Path:
    """Return a wrapper script that copies fastText's model and segmented test set into `task`."""
    script = task / "fasttext"
    keep = f'[ "$1" = predict-prob ] && cp "$2" "$3" {shlex.quote(str(task))}'
    script.write_text(f'#!/bin/sh\n{keep}\nexec {shlex.quote(fasttext)} "$@"\n')
    script.chmod(0o755)
    return script


def measure_edit_and_compare(train: Path, test: Path) -> Column:
    """`compare -l` stores the library's index the first time, which the median leaves out."""
    # Only the first rows, since a child's peak memory starts from its parent's.
    with test.open("rb") as lines:
        texts = " ".join(json.loads(line)["text"] for line in islice(lines, 300))
    first, second = (train.with_name(name) for name in ("a.txt", "b.txt"))
    first.write_text(texts[:LONG_CHARACTERS], encoding="utf-8")
    second.write_text(texts[-LONG_CHARACTERS:], encoding="utf-8")
    changed, indexed = (shutil.copy(train.with_suffix(".library"), train.with_name(name)) for name in ("a", "b"))
    compare: Command = [PROGRAM, "compare", "-l", indexed, first, second]
    samples = []
    for index in range(5):
        (note := train.with_name(f"{index}.txt")).write_text(texts[1000 * index :][:1000], encoding="utf-8")
        add: Command = [PROGRAM, "add", "-l", changed, note, "--domain", "new"]
        samples.append(measure_interleaved(create_build_command(train), add, compare, rounds=1))
    built, added, compared = map(median, zip(*samples, strict=True))
    return {
        "`add` of one document ÷ `build`": f"{added / built:.2f}",
        "`compare` of two texts of 100,000 characters ÷ `build`": f"{compared / built:.2f}",
    }


def measure_ratios(task: Path, shared: Path, fasttext: str) -> Column:
    train, test, model, segmented = (task / name for name in ("train.jsonl", "test.jsonl", "model.bin", "test"))
    peers = run_peers(install_peers(), shared, task, FASTTEXT=str(wrap_fasttext(task, fasttext)))
    [built] = measure_interleaved(create_build_command(train), rounds=3)
    if task.name in SHORT_TASKS:
        repeat_lines(test)
        repeat_lines(segmented)
    predict: Command = [fasttext, "predict-prob", model, segmented, "2"]
    peer_seconds, two, one = measure_interleaved(
        predict, create_classify_command(train, test), create_classify_command(train, test, threads=1)
    )
    measure(PROGRAM, "export", "-l", train.with_suffix(".library"), "-o", task / "export")
    size = (task / "export").stat().st_size
    column = {
        "`classify` on one core, times as fast as fastText": f"{peer_seconds / one:.2f} ({one:.2f} s)",
        "The same on two cores": f"{peer_seconds / two:.2f}",
        "`build`, times as fast as fastText": f"{peers['fastText']['build_s'] / built:.1f} ({built:.1f} s)",
        "`build`, times as fast as scikit-learn": f"{peers['scikit-learn']['build_s'] / built:.1f}",
        "Export ÷ fastText's model": f"{size / model.stat().st_size:.3f} ({size / 1e6:.1f} MB)",
    }
    one_line: Command = [fasttext, "predict-prob", model, copy_first_line(segmented), "2"]
    peer_seconds, textral_seconds = measure_interleaved(one_line, create_classify_command(train, copy_first_line(test)))
    column["One document, times as fast as fastText"] = (
        f"{peer_seconds / textral_seconds:.2f} ({1000 * textral_seconds:.0f} ms)"
    )
    if task.name in SHORT_TASKS:
        return column
    column |= measure_edit_and_compare(train, test)

    seconds, peak = measure(*create_build_command(replicate_documents(train)))
    column["Ten times the documents: `build` time grows by"] = f"{seconds / built:.1f}"
    column["Its peak memory (GiB)"] = f"{peak / 1024:.1f}"
    before, after = (measure(*create_classify_command(train, table))[1] for table in (test, replicate_documents(test)))
    column["`classify` memory grows by"] = f"{after / before:.2f} ({after:.0f} MiB)"
    if task.name == "newsgroups":
        measure(*create_build_command(split := split_domains(train)))
        few, many = measure_interleaved(*(create_classify_command(table, test, threads=1) for table in (train, split)))
        column["200 domains for 20: `classify` time grows by"] = f"{many / few:.1f}"
    return column


def measure_stages(task: Path) -> tuple[Column, Column]:
    """Criterion's medians: microseconds for each document classified, and seconds of the build."""
    results = task / "criterion"
    bench: Command = [
        "cargo",
        "bench",
        "--locked",
        "--manifest-path",
        ROOT / "Cargo.toml",
        "--bench=stages",
        "--bench=files",
    ]
    run_command(
        *bench, "--", "^(classify|build)/", variables={"TEXTRAL_TASK": str(task), "CRITERION_HOME": str(results)}
    )

    def seconds(name: str) -> float:
        [directory] = (path for path in results.glob("*/*") if path.name.lower() == name.lower())
        return float(json.loads((directory / "new" / "estimates.json").read_bytes())["median"]["point_estimate"]) / 1e9

    limit = {"Read the JSONL": seconds("read"), "Normalise": seconds("normalise"), "Segment": seconds("segment")}
    method = {
        "Look up and count rows": seconds("segment and look up") - seconds("segment"),
        "Sum the pulses": seconds("text to pulses") - seconds("segment and look up"),
        "Signal and Burg spectrum": seconds("spectrum"),
        "Areas to the nearest domains": seconds("search"),
    }
    overhead = seconds("text to verdict") - sum(method.values()) - seconds("normalise") - seconds("segment")
    method |= {"Mixtures, and cache contention": overhead, "Open the library": seconds("open")}
    total = sum((limit | method).values())
    times = limit | {"**The limit: reading and segmenting**": sum(limit.values())} | method | {"**All**": total}
    with (task / "test.jsonl").open("rb") as lines:
        documents = sum(1 for _ in lines)
    building = ("Reading", "Finding terms", "Learning weights", "Calibrating", "Saving")
    return (
        {name: f"{1e6 * time / documents:.1f}" for name, time in times.items()},
        {name: f"{seconds(name):.2f}" for name in building},
    )


def print_columns(title: str, tasks: Sequence[Path], columns: Sequence[Column]) -> None:
    names = max(columns, key=len)
    header = [title, *(task.name for task in tasks)]
    print_table(header, [[name, *(column.get(name, "") for column in columns)] for name in names])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--only", choices=["ratios", "stages"])
    args = parser.parse_args()
    if FASTTEXT is None:
        parser.error("fastText is not on the PATH: install it, or name it in FASTTEXT")

    compile_program()
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        tasks = [Path(temporary_directory, name) for name in LONG_TASKS + SHORT_TASKS]
        if args.only != "stages":
            print_columns("Whole process", tasks, [measure_ratios(task, args.shared, FASTTEXT) for task in tasks])
        if args.only != "ratios":
            tasks = tasks[: len(LONG_TASKS)]
            classifying, building = zip(*map(measure_stages, tasks), strict=True)
            print_columns("µs for each document, on one core", tasks, classifying)
            print_columns("Seconds of a build", tasks, building)


if __name__ == "__main__":
    main()
