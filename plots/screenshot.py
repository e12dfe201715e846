"""Take the README's picture of the web app: screenshot.py PROGRAM OUT.png. Needs playwright and Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent


def classify_samples(page: Page, temporary_directory: Path) -> None:
    corpus, report = ROOT / "examples" / "corpus", temporary_directory / "weekly-digest.txt"
    names = ("economy/interest-rates", "economy/budget", "economy/利率", "sports/cup-final", "sports/league")
    report.write_bytes(b"\n".join((corpus / f"{name}.txt").read_bytes() for name in names))
    files = [report, *sorted((ROOT / "examples" / "inbox").iterdir()), ROOT / "tests/fixtures/documents/password.pdf"]
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_text(f"{len(files)} of {len(files)} done").wait_for()
    page.get_by_role("button", name=report.name).click()
    page.get_by_role("heading", name=report.name).wait_for()
    page.locator(".plot svg").wait_for()


def main(program: str, output_path: str) -> None:
    with TemporaryDirectory() as temporary_directory, sync_playwright() as playwright:
        command = [program, "serve", "--port", "0", "--data", temporary_directory]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 1030})
                page.goto(server.stdout.readline() if server.stdout else "")
                classify_samples(page, Path(temporary_directory))
                page.evaluate("() => scrollTo(0, 0)")
                # The footer shows a local path.
                page.locator("footer").evaluate("footer => footer.remove()")
                page.screenshot(path=output_path)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
