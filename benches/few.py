#!/usr/bin/env python3
"""Print textral's quality with few or no labelled documents, as means over three draws of them.

Needs cargo, and the corpora in the directory given by --shared.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import tasks
from harness import (
    PROGRAM,
    Metrics,
    add_shared_argument,
    compile_program,
    measure,
    print_table,
    run_command,
    run_encoder,
)

CORPORA = ("fudan", "newsgroups", "bbc", "titles", "banking", "toutiao", "abstracts")
# For each row: its directory pattern, its metric, and the range that --check requires of the mean.
ROWS = {
    "Names alone": ("names", "accuracy", (0.52, 1)),
    "Names and unlabelled documents": ("names", "accuracy", (0.57, 1)),
    "Three documents a domain": ("3-?", "accuracy", (0.59, 1)),
    "The same, with codes for names": ("codes-?", "accuracy", (0.51, 1)),
    "Ten documents a domain": ("10-?", "accuracy", (0.66, 1)),
    "The same without a third of the domains: AUROC": ("open-?", "auroc", (0.72, 1)),
    "Of their own documents, answered none": ("open-?", "false_rejection", (0.02, 0.08)),
}


def run_textral(task: Path, with_unlabelled: bool) -> Metrics:
    inputs: list[str | Path] = [task / "train.jsonl"]
    if (task / "domains.txt").exists():
        inputs = ["--describe", task / "domains.txt"]
        inputs += ["--unlabelled", task / "unlabelled.jsonl"] if with_unlabelled else []
    measure(PROGRAM, "build", *inputs, "-o", task / "library", "--force")
    return dict(
        json.loads(run_command(PROGRAM, "eval", "-l", task / "library", task / "test.jsonl", "--format", "json"))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--check", action="store_true", help="fail if a mean is out of its bounds")
    parser.add_argument("--encoder", action="store_true", help="add the sentence encoder's means")
    args = parser.parse_args()

    compile_program()
    table, violations = [], []
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory, "--few")
        few = Path(temporary_directory, "few")
        for task in sorted(few.glob("*/3-?")):
            tasks.write_with_codes(task, task.with_name(task.name.replace("3-", "codes-")))
        all_tasks = sorted(few.glob("*/*"))
        encoder_metrics = dict(zip(all_tasks, run_encoder(all_tasks), strict=True)) if args.encoder else {}
        for name, (pattern, metric, (lower, upper)) in ROWS.items():
            draws = [sorted((few / corpus).glob(pattern)) for corpus in CORPORA]
            means = [
                fmean(run_textral(task, "unlabelled" in name)[metric] for task in corpus_tasks)
                for corpus_tasks in draws
            ]
            peer = [
                encoder_metrics[task][metric]
                for corpus_tasks in draws
                for task in corpus_tasks
                if metric in encoder_metrics.get(task, {})
            ]
            cells = [f"{100 * mean:.1f}" for mean in (fmean(means), *means)]
            table.append([name, *cells, f"{100 * fmean(peer):.1f}" if peer and "unlabelled" not in name else ""])
            violations += [] if lower <= fmean(means) <= upper else [f"{name}: {cells[0]} is out of bounds"]
    print_table(["Figure (%)", "Mean", *CORPORA, "The encoder's mean"], table)
    if args.check and violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
