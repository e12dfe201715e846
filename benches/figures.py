#!/usr/bin/env python3
"""Print textral's quality on the benchmark corpora, beside its peers.

Needs a Unix system, cargo, and the corpora and `peers` script in the directory given by --shared.
scikit-learn goes into a virtual environment under target/. fastText runs if it is on the PATH,
and the sentence encoder with --encoder. few.py has the tasks with few or no labelled documents.
"""

import argparse
import json
import shutil
import sys
import zlib
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from harness import (
    PEERS,
    PROGRAM,
    ROOT,
    Metrics,
    add_shared_argument,
    compile_program,
    install_peers,
    measure,
    print_table,
    run_command,
    run_encoder,
    run_peers,
)

FOLD_COUNT = 4
REJECTION = (0.03, 0.07)
CALIBRATION = (0.0, 0.05)
# Under --precision 0.95: the achieved precision, and the coverage relative to the optimal cutoff's.
PRECISION_BOUNDS: dict[str, tuple[float, float] | None] = {
    "promised_precision": (0.935, 1),
    "of_best_coverage": (0.9, 2),
}
# The metrics to print for each task, and the range that --check requires of the default method.
BOUNDS: dict[str, dict[str, tuple[float, float] | None]] = {
    "fudan": {
        "accuracy": (0.93, 1),
        "macro_f1": (0.81, 1),
        "false_rejection": REJECTION,
        "small_domain_rejection": None,
        "calibration_error": CALIBRATION,
    },
    "newsgroups": {"accuracy": (0.885, 1), "false_rejection": None, "calibration_error": CALIBRATION},
    "bbc": {"accuracy": (0.97, 1), "false_rejection": REJECTION, "calibration_error": CALIBRATION},
    "titles": {
        "accuracy": (0.875, 1),
        "false_rejection": REJECTION,
        "calibration_error": CALIBRATION,
        **PRECISION_BOUNDS,
    },
    "banking": {"accuracy": (0.9, 1), "false_rejection": None, "calibration_error": CALIBRATION, **PRECISION_BOUNDS},
    "toutiao": {"accuracy": None},
    "abstracts": {"accuracy": None},
    "reuters": {"micro_f1": (0.88, 1), "macro_f1": None},
    "requests": {"micro_f1": (0.86, 1), "macro_f1": None},
    "economy": {
        "decision_accuracy": (0.935, 1),
        "false_rejection": REJECTION,
        "false_acceptance": None,
        "auroc": (0.985, 1),
        "calibration_error": CALIBRATION,
    },
    "economy-200": {"false_rejection": (0, 0.11), "false_acceptance": None, "auroc": (0.91, 1)},
    "economy-alone": {"false_rejection": None, "false_acceptance": None, "auroc": (0.94, 1), "calibration_error": None},
    "newsgroups-open": {"false_acceptance": None, "auroc": (0.90, 1)},
    "fudan-open": {"false_acceptance": None, "auroc": (0.73, 1)},
    "bbc-to-titles": {"accuracy": (0.65, 1), "false_rejection": (0, 0.35)},
    "titles-to-bbc": {"accuracy": (0.8, 1), "false_rejection": (0, 0.35)},
    "threads-150": {"accuracy": None},
}
# The peers need two classes.
WITHOUT_PEERS = {"economy-alone", "bbc-to-titles", "titles-to-bbc"}
WITH_ENCODER = {"fudan", "newsgroups", "bbc", "titles", "banking", "toutiao", "abstracts", "newsgroups-open"}
MULTI_LABEL_TASKS = {"reuters", "requests"}
SMALL_DOMAIN = 100


def run_textral(task: Path, method: str) -> Metrics:
    library, background = task / f"{method}.library", task / "background.jsonl"
    # The paper's experiment has no background.
    extra: list[str | Path] = ["--background", background] if background.exists() and method == "carriers" else []
    measure(PROGRAM, "build", task / "train.jsonl", "-o", library, "--method", method, *extra)
    evaluate: list[str | Path] = [PROGRAM, "eval", "-l", library, task / "test.jsonl", "--format", "json"]
    metrics = json.loads(run_command(*evaluate))
    if method == "carriers" and "promised_precision" in BOUNDS.get(task.name, {}):
        precision_metrics = json.loads(run_command(*evaluate, "--precision", "0.95"))
        metrics["promised_precision"] = precision_metrics["answered_precision"]
        metrics["of_best_coverage"] = precision_metrics["answered"] / precision_metrics["answered_at_95"]
    metrics["classify_s"] = measure(PROGRAM, "classify", "-l", library, task / "test.jsonl")[0]
    small = [domain for domain in metrics["domains"] if 0 < domain["documents"] < SMALL_DOMAIN]
    if small and "micro_f1" not in metrics:
        shares, sizes = ([domain[name] for domain in small] for name in ("rejected", "documents"))
        metrics["small_domain_rejection"] = fmean(shares, sizes)
    return {name: value for name, value in metrics.items() if isinstance(value, float)}


def cross_validate(task: Path, method: str) -> Metrics:
    """Mean figures over folds of the training set. The test set is never opened."""
    lines = (task / "train.jsonl").read_bytes().splitlines(keepends=True)
    folds = [zlib.crc32(json.loads(line)["text"].encode()) % FOLD_COUNT for line in lines]
    results = []
    for fold in range(FOLD_COUNT):
        with TemporaryDirectory() as temporary_directory:
            for name, held_out in (("train", False), ("test", True)):
                part = (line for line, index in zip(lines, folds, strict=True) if (index == fold) == held_out)
                Path(temporary_directory, f"{name}.jsonl").write_bytes(b"".join(part))
            if (task / "background.jsonl").exists():
                shutil.copy(task / "background.jsonl", temporary_directory)
            results.append(run_textral(Path(temporary_directory), method))
    return {name: fmean(result[name] for result in results) for name in results[0]}


def format_percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.1f}"


def print_results(results: dict[str, dict[str, Metrics]]) -> None:
    runners = ["carriers", "paper", *PEERS.values(), "encoder"]
    runners = [name for name in runners if any(name in row for row in results.values())]
    quality = [
        [task, name, *(format_percent(by_runner.get(runner, {}).get(name)) for runner in runners)]
        for task, by_runner in results.items()
        for name in BOUNDS[task]
    ]
    print_table(["Task", "Figure (%)", *runners], quality)
    timed = {
        task: [row[name]["classify_s"] for name in ("carriers", "encoder")]
        for task, row in results.items()
        if "encoder" in row
    }
    if timed:
        rows = [
            [task, f"{textral_seconds:.2f}", f"{peer_seconds:.1f}", f"{peer_seconds / textral_seconds:.0f}"]
            for task, (textral_seconds, peer_seconds) in timed.items()
        ]
        print_table(["Task", "textral (s)", "encoder (s)", "Times as fast"], rows)


def list_violations(results: dict[str, dict[str, Metrics]]) -> list[str]:
    return [
        f"{task} {name}: {by_runner['carriers'][name]:.4f} is outside {bounds}"
        for task, by_runner in results.items()
        for name, bounds in BOUNDS[task].items()
        if bounds and not bounds[0] <= by_runner["carriers"][name] <= bounds[1]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--tasks", nargs="+", choices=BOUNDS, default=list(BOUNDS))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--folds", action="store_true", help="for tuning: cross-validate on the training sets alone")
    mode.add_argument("--check", action="store_true", help="run the default method alone, and fail out of bounds")
    parser.add_argument("--encoder", action="store_true", help="add the sentence encoder, which takes longest")
    args = parser.parse_args()

    compile_program()
    run = cross_validate if args.folds else run_textral
    peers_python = None if args.folds or args.check else install_peers()
    results: dict[str, dict[str, Metrics]] = {}
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        run_command(sys.executable, ROOT / "benches" / "tasks.py", temporary_directory)
        for name in args.tasks:
            print(f"Running {name}", file=sys.stderr)
            task = Path(temporary_directory, name)
            results[name] = {"carriers": run(task, "carriers")}
            if name in MULTI_LABEL_TASKS:
                if peers_python:
                    results[name]["scikit-learn"] = json.loads(
                        run_command(peers_python, ROOT / "benches/labels.py", task)
                    )
                continue
            if peers_python:
                results[name]["paper"] = run(task, "paper")
            if peers_python and name not in WITHOUT_PEERS:
                results[name] |= run_peers(peers_python, args.shared, task)
            if args.encoder and name in WITH_ENCODER:
                results[name]["encoder"] = run_encoder([task])[0]
    print_results(results)
    if args.check and (violations := list_violations(results)):
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
