#!/usr/bin/env python3
"""Print how fast each format is read on one core, and how that grows with the size of a file."""

import io
import json
import shutil
import zipfile
from collections.abc import Callable
from email.message import EmailMessage
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PROGRAM, ROOT, compile_program, measure, print_table

PARAGRAPHS = [file.read_text(encoding="utf-8") for file in sorted((ROOT / "examples" / "corpus").glob("*/*"))]
FIXTURES = ROOT / "tests" / "fixtures" / "documents"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
COPIES = 200


def wrap_in_tags(texts: list[str], start: str, end: str) -> str:
    return "".join(f"{start}{escape(text)}{end}" for text in texts)


def create_mail(texts: list[str]) -> bytes:
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Notes"
    message.set_content("\n".join(texts), cte="base64")
    message.add_alternative(wrap_in_tags(texts, "<p>", "</p>"), subtype="html")
    return bytes(message)


def create_docx(texts: list[str]) -> bytes:
    body = wrap_in_tags(texts, "<w:p><w:r><w:t>", "</w:t></w:r></w:p>")
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>')
    return content.getvalue()


def create_notebook(texts: list[str]) -> str:
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text} for text in texts], "nbformat": 4}, indent=1)


FORMATS: dict[str, Callable[[list[str]], str | bytes]] = {
    "txt": "\n".join,
    "gbk.txt": lambda texts: "\n".join(texts).encode("gb18030"),
    "html": lambda texts: (
        f"<html><nav>{'<a href=/>Menu</a>' * 30}</nav><div>{wrap_in_tags(texts, '<p>', '</p>')}</div>"
    ),
    "docx": create_docx,
    "eml": create_mail,
    "mbox": lambda texts: b"".join(b"From - Mon Jan  4 09:30:00 2027\n" + create_mail([text]) for text in texts),
    "xml": lambda texts: f"<doc>{wrap_in_tags(texts, '<t>', '</t>')}</doc>",
    "rss": lambda texts: f"<rss>{wrap_in_tags(texts, '<item><description>', '</description></item>')}</rss>",
    "json": lambda texts: json.dumps([{"text": text} for text in texts], indent=1),
    "ipynb": create_notebook,
    "xls": lambda texts: f"<table><tr><th>text{wrap_in_tags(texts, '<tr><td>', '')}</table>",
}


def measure_seconds(*paths: Path) -> float:
    return min(measure(PROGRAM, "text", *paths, "--threads=1")[0] for _ in range(3))


def main() -> None:
    compile_program()
    rows = []
    with TemporaryDirectory() as temporary_directory:

        def write(name: str, content: str | bytes) -> Path:
            (path := Path(temporary_directory, name)).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
            return path

        for extension, make in FORMATS.items():
            small, large, larger = (write(f"{size}.{extension}", make(PARAGRAPHS * size)) for size in (1, 40, 400))
            megabytes = 400 * len("".join(PARAGRAPHS).encode()) / 1e6
            seconds_per_file, large_seconds, larger_seconds = (
                measure_seconds(*[small] * COPIES) / COPIES,
                measure_seconds(large),
                measure_seconds(larger),
            )
            rows.append(
                [
                    extension,
                    f"{1000 * seconds_per_file:.2f}",
                    f"{megabytes / larger_seconds:.0f}",
                    f"{larger_seconds / large_seconds:.1f}",
                ]
            )
    print_table(["Format", "ms for 24 short texts", "MB of text a second, for 9,600", "Ten times the size takes"], rows)
    names = ["article.pdf", "article.doc", "article.odt", "article.rtf", "workbook.xlsx"]
    times = [[name, f"{1000 * measure_seconds(*[FIXTURES / name] * COPIES) / COPIES:.2f}"] for name in names]
    scans = ["scan.png", "scan.pdf"] if shutil.which("tesseract") else []
    print_table(
        ["Test file", "ms"], times + [[name, f"{1000 * measure_seconds(FIXTURES / name):.0f}"] for name in scans]
    )


if __name__ == "__main__":
    main()
