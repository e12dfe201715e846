"""A server and a headless Chromium for each test. Any error in the page, or request elsewhere, fails it."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from user import User

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release", "textral").resolve()
# An optional directory that overrides the embedded scripts and style sheet, so that edits need no rebuild.
PAGE_FILES = os.environ.get("PAGE_FILES")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "Chromium is not on the PATH: install it, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def editing(serve, open_page, sample_library):
    """The page of a server that may change the sample library."""
    return open_page(serve(*sample_library))


class Server:
    """Calling it stops the previous process, starts a new one and returns its URL."""

    def __init__(self, directory):
        self.directory, self.process, self.port = directory, None, 0

    def __call__(self, *arguments, generates_token=False, port=0):
        self.stop()
        arguments += () if generates_token or "--token-file" in arguments else ("--no-token",)
        command = [PROGRAM, "serve", "--port", str(port), "--data", "kept", *arguments]
        self.process = subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE, text=True)
        address = self.process.stdout.readline().strip()
        self.port = urlsplit(address).port
        return address

    def restart(self, *arguments, **options):
        """Start a new process at the same address."""
        return self(*arguments, port=self.port, **options)

    def stop(self):
        if self.process:
            self.process.terminate()
            assert self.process.wait() == 0
        self.process = None

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None


@pytest.fixture
def serve(tmp_path):
    server = Server(tmp_path)
    yield server
    server.stop()


@pytest.fixture(params=["en", "zh-CN"])
def open_user(request, open_page):
    """Return a function that opens a page behind a slow network, in each language."""

    def open_at(address, latency_ms=80, **options):
        user = User(open_page(address, locale=request.param, **options))
        user.set_latency(latency_ms)
        return user

    return open_at


@pytest.fixture
def sample_library(examples, tmp_path):
    """The arguments that serve the sample library with --edit."""
    subprocess.run([PROGRAM, "build", examples / "corpus", "-o", "lib"], cwd=tmp_path, check=True)
    return "-l", "lib", "--edit"


@pytest.fixture
def open_page(browser, serve):
    contexts, errors = [], []

    def open_at(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.on("request", lambda sent: address.split("#")[0] in sent.url or errors.append(sent.url))
        if PAGE_FILES:
            page.route(
                "**/*.{js,css}",
                lambda route: route.fulfill(
                    path=Path(PAGE_FILES, urlsplit(route.request.url).path.removeprefix("/textral")[1:])
                ),
            )
        page.goto(address)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert errors == []
