#!/usr/bin/env python3
"""Print how well `discover` finds the corpora's labels and a missing one, and its time and memory.

Needs cargo, scikit-learn, and the corpora in the directory given by --shared.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from harness import PROGRAM, add_shared_argument, compile_program, measure, print_table, run_command
from sklearn.metrics import adjusted_mutual_info_score
from tasks import Row, read_rows, write_rows

CORPORA = ("fudan", "newsgroups", "bbc", "titles", "banking", "toutiao", "abstracts", "stackoverflow")
DOCUMENT_COUNT = 1000
# What --check requires: the mean AMI without and with `k`, the share of missing labels found, and of false alarms.
MIN_SCORES, MIN_FOUND_SHARE, MAX_ALARM_SHARE = (53.0, 55.5), 0.5, 0.13


def sample_rows(rows: list[Row]) -> list[Row]:
    return random.Random(0).sample(rows, min(DOCUMENT_COUNT, len(rows)))


def assign_domains(table: Path, *options: str | Path) -> list[str | None]:
    output = run_command(PROGRAM, "discover", table, "--per-document", "--format", "json", *options, quiet=True)
    return [row["domain"] for row in json.loads(output)]


def find_new_subjects(task: Path, labels: list[str], missing_label: str | None) -> list[bool]:
    """For each proposed subject, whether it is mostly `missing_label`."""
    examples = sample_rows([row for row in read_rows(task / "train.jsonl") if row["label"] != missing_label])
    measure(PROGRAM, "build", write_rows(task / "examples.jsonl", examples), "-o", task / "library", "--force")
    domains = assign_domains(task / "sample.jsonl", "-l", task / "library")
    hits = Counter(domain for domain, label in zip(domains, labels, strict=True) if label == missing_label)
    return [2 * hits[domain] > size for domain, size in Counter(domains).items() if domain]


def measure_quality(root: Path) -> list[str]:
    """Print the table, and return the violated bounds."""
    table, scores, found, alarms = [], [], [], []
    for name in CORPORA:
        rows = sample_rows(read_rows(root / name / "test.jsonl"))
        labels = [row["label"] for row in rows]
        sample = write_rows(root / name / "sample.jsonl", ({"text": row["text"]} for row in rows))
        runs = [assign_domains(sample), assign_domains(sample, "-k", str(len(set(labels))))]
        scores.append([100 * adjusted_mutual_info_score(labels, list(map(str, domains))) for domains in runs])
        missing_labels = Counter(labels).most_common(3)
        found.append([any(find_new_subjects(root / name, labels, label)) for label, _ in missing_labels])
        alarms.append(bool(find_new_subjects(root / name, labels, None)))
        counts = f"{len(set(runs[0]) - {None})} for {len(set(labels))}"
        detections = f"{sum(found[-1])} of 3, with up to {missing_labels[0][1]} documents"
        table.append([name, counts, *(f"{score:.1f}" for score in scores[-1]), detections, str(int(alarms[-1]))])
    means, found_share = [fmean(column) for column in zip(*scores, strict=True)], fmean(map(fmean, found))
    table.append(["Mean", "", *(f"{mean:.1f}" for mean in means), f"{found_share:.0%}", f"{fmean(alarms):.0%}"])
    print_table(["Task", "Domains chosen", "AMI", "AMI with `k`", "Missing label found", "False alarm"], table)
    checks = {
        f"AMI under {MIN_SCORES}": all(mean >= bound for mean, bound in zip(means, MIN_SCORES, strict=True)),
        f"missing labels found under {MIN_FOUND_SHARE}": found_share >= MIN_FOUND_SHARE,
        f"false alarms over {MAX_ALARM_SHARE}": fmean(alarms) <= MAX_ALARM_SHARE,
    }
    return [message for message, has_passed in checks.items() if not has_passed]


def measure_speed(root: Path) -> None:
    """Each document is two short texts of one label, which makes enough distinct ones."""
    table = []
    for name in ("stackoverflow", "titles"):
        rng, texts = random.Random(0), dict[str, list[str]]()
        for row in read_rows(root / name / "train.jsonl") + read_rows(root / name / "test.jsonl"):
            texts.setdefault(row["label"], []).append(row["text"])
        for count in (1000, 10_000, 100_000):
            rows = ({"text": " ".join(rng.sample(rng.choice(list(texts.values())), 2))} for _ in range(count))
            path = write_rows(root / "many.jsonl", rows)
            runs = [(), ("-o", root / "library", "--force")]
            costs = [measure(PROGRAM, "discover", path, *options) for options in runs]
            table.append([name, f"{count:,}", *(f"{seconds:.1f} s, {mib:.0f} MiB" for seconds, mib in costs)])
    print_table(["Texts", "Documents", "`discover`", "With `-o`"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--check", action="store_true", help="fail if a mean is out of its bounds")
    parser.add_argument("--speed", action="store_true", help="measure time and memory instead")
    args = parser.parse_args()

    compile_program()
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        if args.speed:
            measure_speed(Path(temporary_directory))
        elif (violations := measure_quality(Path(temporary_directory))) and args.check:
            sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
