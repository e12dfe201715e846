#!/usr/bin/env python3
"""Make spectra/starter.library from domains.txt and small-talk.txt, or measure it on the public corpora."""

import argparse
import json
import random
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import sources
from sources import Text

HERE = Path(__file__).resolve().parent
STARTER = HERE / "starter.library"
SOURCES = ("fudan", "titles", "bbc", "newsgroups")
MEASURED_PER_DOMAIN = 300


def run_textral(*arguments: str | Path) -> str:
    command = ["cargo", "run", "--quiet", "--release", "--locked", "--", *map(str, arguments)]
    return subprocess.run(command, cwd=HERE.parent, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_table(path: Path, texts: Iterable[Text]) -> Path:
    rows = (json.dumps({"label": item.domain, "text": item.text}, ensure_ascii=False) for item in texts)
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def build_starter(temporary_directory: Path) -> None:
    lines = (HERE / "small-talk.txt").read_text(encoding="utf-8").splitlines()
    background = write_table(temporary_directory / "background.jsonl", (Text(None, line) for line in lines))
    run_textral(
        "build", "--describe", HERE / "domains.txt", "--background", background, "-o", temporary_directory / "library"
    )
    print(run_textral("export", "-l", temporary_directory / "library", "-o", STARTER, "--force"))


def measure(texts: Iterable[Text], temporary_directory: Path) -> str:
    groups: dict[str, list[Text]] = defaultdict(list)
    for item in texts:
        if item.domain:
            groups[item.domain].append(item)
    rng = random.Random(0)
    sample = [item for group in groups.values() for item in rng.sample(group, min(len(group), MEASURED_PER_DOMAIN))]
    table = write_table(temporary_directory / "test.jsonl", sample)
    metrics = json.loads(run_textral("eval", "-l", STARTER, table, "--format", "json"))
    percentages = (f"{100 * metrics[name]:.1f}" for name in ("accuracy", "decision_accuracy", "false_rejection"))
    return f"{len(groups)} | {metrics['documents']} | {' | '.join(percentages)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", type=Path, metavar="CORPORA", help="the directory with NAME.test.jsonl.xz")
    parser.add_argument("--part", choices=("train", "test"), default="test", help="tune on train only")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if not arguments.measure:
            return build_starter(Path(directory))
        print("| Source | Domains | Texts | Right nearest | Right answer | None |\n|---|---|---|---|---|---|")
        for source in SOURCES:
            texts = sources.read(arguments.measure, source, (arguments.part,))
            print(f"| `{source}` | {measure(texts, Path(directory))} |", flush=True)


if __name__ == "__main__":
    main()
