"""Running and timing textral and its peers, for the benchmark commands."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
PROGRAM = TARGET / "release" / "textral"
FASTTEXT = shutil.which(os.environ.get("FASTTEXT", "fasttext"))
PEERS = {"sklearn": "scikit-learn", "fasttext": "fastText"}

Metrics = dict[str, float]


def parse_shared_directory(name: str) -> Path:
    if not Path(name, "corpora", "unpack").exists():
        raise argparse.ArgumentTypeError(f"{name} has no corpora/unpack: give the benchmark material's directory")
    return Path(name)


def add_shared_argument(parser: argparse.ArgumentParser) -> None:
    default = str(ROOT.parent / "shared")
    parser.add_argument("--shared", type=parse_shared_directory, default=default, help="default: ../shared")


def run_command(*command: str | Path, quiet: bool = False, variables: dict[str, str] | None = None) -> str:
    """Return the standard output. With `quiet`, the standard error is discarded."""
    stderr, environment = subprocess.DEVNULL if quiet else None, os.environ | (variables or {})
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=stderr, text=True, env=environment).stdout


def compile_program() -> None:
    run_command("cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml")


def measure(*command: str | Path) -> tuple[float, float]:
    """The wall time of one process in seconds, and its peak memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        messages = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(messages)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak_bytes / 2**20


@contextmanager
def run_server(*options: str | Path) -> Iterator[tuple[str, int]]:
    """Run a server on a free port, and yield its URL and process ID."""
    with subprocess.Popen(
        [PROGRAM, "serve", "--port=0", "--no-token", *options], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip() if server.stdout else "", server.pid
        finally:
            server.terminate()


def request_json(address: str, content: object = None) -> Any:
    """POST `content` as JSON to a local server, or send a GET if it is None."""
    body = None if content is None else json.dumps(content).encode()
    request = urllib.request.Request(address, body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def create_environment(name: str, *packages: str) -> Path:
    """Create a virtual environment with `packages`, and return its interpreter."""
    python = TARGET / name / "bin" / "python"
    if not python.exists():
        venv.create(TARGET / name, with_pip=True)
    run_command(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages)
    return python


def install_peers() -> Path:
    return create_environment("peers", "scikit-learn", "rjieba")


def run_peers(python: Path, shared: Path, task: Path, **variables: str) -> dict[str, Metrics]:
    rows = run_command(
        python, shared / "peers", task, *([] if FASTTEXT else ["--only", "sklearn"]), variables=variables
    )
    return {PEERS[row["peer"]]: row for row in map(json.loads, rows.splitlines())}


def run_encoder(tasks: list[Path]) -> list[Metrics]:
    python = create_environment("encoder", "scikit-learn", "torch", "transformers")
    return [json.loads(line) for line in run_command(python, ROOT / "benches" / "encoder.py", *tasks).splitlines()]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |")
    print()
