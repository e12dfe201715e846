"""These tests run against the installed package, and compare it with the program that `cargo build --release` makes."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import textral

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release", "textral").resolve()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    def run_program(*arguments):
        process = subprocess.run([PROGRAM, *arguments, "--format", "jsonl"], capture_output=True)
        assert process.stdout, process.stderr
        return [json.loads(line) for line in process.stdout.splitlines()]

    return run_program


@pytest.fixture(scope="session")
def corpus():
    files = sorted((ROOT / "examples" / "corpus").glob("*/*"))
    return [file.read_text(encoding="utf-8") for file in files], [file.parent.name for file in files]


@pytest.fixture(scope="session")
def inbox():
    """On bread, football, flu and interest rates."""
    return [file.read_text(encoding="utf-8") for file in sorted((ROOT / "examples" / "inbox").iterdir())]


@pytest.fixture(scope="session")
def library(corpus):
    return textral.Library.build(*corpus)
