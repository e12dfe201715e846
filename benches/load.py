#!/usr/bin/env python3
"""Upload newsgroups posts to `textral serve` from many clients at once, and print throughput and latency.

It fails if an accepted upload is not stored, or if a verdict differs from the command line's. Needs a
Unix system, cargo, and the corpora in the directory given by --shared.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from harness import (
    PROGRAM,
    add_shared_argument,
    compile_program,
    measure,
    print_table,
    request_json,
    run_command,
    run_server,
)

BOUNDARY = "a-boundary-that-no-post-has"


@dataclass
class LoadStatistics:
    latencies: list[float] = field(default_factory=list)
    rejected: int = 0
    different: int = 0
    memory_mib: list[float] = field(default_factory=list)


def create_upload_request(name: str, text: str) -> bytes:
    part = f'Content-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n{text}'
    body = f"--{BOUNDARY}\r\n{part}\r\n--{BOUNDARY}--\r\n".encode()
    head = f"POST /api/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    return f"{head}Content-Type: multipart/form-data; boundary={BOUNDARY}\r\n\r\n".encode() + body


async def run_client(
    port: int | None, cases: list[tuple[bytes, object]], end: float, statistics: LoadStatistics
) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while time.perf_counter() < end:
        cases.append(cases.pop(0))
        (request, expected), start = cases[-1], time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        if head.split()[1] == b"200":
            statistics.latencies.append(time.perf_counter() - start)
            statistics.different += json.loads(body) != [expected]
        else:
            statistics.rejected += 1
    writer.close()


async def run_load(
    address: str, server: int, cases: list[tuple[bytes, object]], clients: int, seconds: int
) -> LoadStatistics:
    statistics, end = LoadStatistics(), time.perf_counter() + seconds

    async def watch_memory() -> None:
        for _ in range(4):
            await asyncio.sleep(seconds / 4 - 0.1)
            statistics.memory_mib.append(int(run_command("ps", "-o", "rss=", "-p", str(server))) / 1024)

    port = urlsplit(address).port
    await asyncio.gather(
        watch_memory(), *(run_client(port, cases[index::clients], end, statistics) for index in range(clients))
    )
    return statistics


def prepare_cases(task: Path) -> tuple[list[tuple[bytes, object]], float]:
    """Return each post's request with its expected row, and the command line's files per second."""
    measure(PROGRAM, "build", task / "train.jsonl", "-o", task / "library")
    (directory := task / "files").mkdir()
    texts = [json.loads(line)["text"] for line in (task / "test.jsonl").read_bytes().splitlines()]
    for index, text in enumerate(texts):
        (directory / f"{index:05}.txt").write_bytes(text.encode())
    start = time.perf_counter()
    command: list[str | Path] = [PROGRAM, "classify", "-l", task / "library", directory, "--format", "jsonl"]
    # An unreadable file also has a row, so the exit status is ignored.
    lines = subprocess.run(command, capture_output=True).stdout.splitlines()
    rate = len(lines) / (time.perf_counter() - start)
    return [
        (create_upload_request(row["id"], text), row) for row, text in zip(map(json.loads, lines), texts, strict=True)
    ], rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_shared_argument(parser)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()
    compile_program()
    with TemporaryDirectory() as temporary_directory:
        run_command(sys.executable, args.shared / "corpora" / "unpack", temporary_directory)
        cases, command_line_rate = prepare_cases(task := Path(temporary_directory, "newsgroups"))
        with run_server("-l", task / "library", "--data", task / "data") as (address, process):
            statistics = asyncio.run(run_load(address, process, cases, args.clients, args.seconds))
            stored = request_json(f"{address}api/results?limit=0")["total"]
    accepted, percentiles = len(statistics.latencies), quantiles(statistics.latencies, n=100)
    rate = accepted / args.seconds
    rows = {
        "Uploads a second, each stored on disk": f"{rate:.0f}",
        "The same ÷ `classify`'s on a directory": f"{rate / command_line_rate:.2f}",
        "Median and p99 latency (ms)": f"{1000 * percentiles[49]:.0f}, {1000 * percentiles[98]:.0f}",
        "Accepted, stored and refused": f"{accepted}, {stored}, {statistics.rejected}",
        "Verdicts unlike the command line's": str(statistics.different),
        "Memory after each quarter (MiB)": ", ".join(f"{mib:.0f}" for mib in statistics.memory_mib),
    }
    print_table([f"{args.clients} clients for {args.seconds} s", "newsgroups"], [list(row) for row in rows.items()])
    if stored != accepted or statistics.different:
        sys.exit("uploads were lost, or verdicts differ")


if __name__ == "__main__":
    main()
