"""Failed uploads are visible, and downloads keep what was uploaded."""

import csv
import io
import os
import zipfile
from datetime import UTC, datetime

from actions import FOOTBALL, choose_files, download_file
from playwright.sync_api import expect
from user import generate_documents


def write_documents(directory, count):
    directory.mkdir()
    for document in generate_documents(count):
        (directory / f"{document['id']}.txt").write_text(document["text"])
    return sorted(directory.iterdir())


def read_table(user):
    with download_file(user.page, user.translate("formatNames", "csv")).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def interrupt_upload(user, serve, paths):
    """Kill the server during the upload, and return the failures' callout."""
    user.open("sort")
    choose_files(user.page, user.translate("chooseFiles"), paths)
    expect(user.page.locator("a.job").nth(5)).to_be_attached()
    serve.kill()
    expect(user.page.locator(".queue progress")).to_have_count(0)
    return user.page.locator(".failures")


def test_restart_during_an_upload_is_reported_and_retried(serve, open_user, tmp_path):
    user, paths = open_user(serve("--max-upload", "1")), write_documents(tmp_path / "pile", 200)
    page = user.page
    paths[150].write_text("a " * 2**20)
    failures = interrupt_upload(user, serve, paths)
    failed_count = page.locator(".job.failed").count()
    expect(page.locator(".queue [role=status]")).to_have_text(
        user.translate("finished", 200 - failed_count, 200, failed_count)
    )
    expect(failures.locator("p").first).to_have_text(f"{user.translate('tooLarge', 1)} {paths[150].name}")
    expect(failures).to_contain_text(paths[199].name)

    serve.restart("--max-upload", "1")
    page.locator(".batches a").click()
    expect(failures).to_contain_text(paths[199].name)
    assert [row["error_code"] for row in read_table(user)][150::49] == ["upload_too_large", "not_uploaded"]
    user.set_latency(0)
    user.click_twice(user.find_button("retryAll"), 100)
    expect(failures.get_by_role("alert")).to_have_text(user.translate("missingFiles", 1))
    rows = read_table(user)
    assert [row["id"] for row in rows] == [path.name for path in paths]
    assert [row["id"] for row in rows if row["error"]] == [paths[150].name]
    with zipfile.ZipFile(download_file(page, user.translate("formatNames", "zip"))) as archive:
        assert len(archive.namelist()) == 200 and paths[150].name in archive.read("_unreadable/errors.csv").decode()


def test_missing_files_can_be_chosen_again_after_a_reload(serve, open_user, tmp_path):
    user, paths = open_user(serve(), latency_ms=200), write_documents(tmp_path / "pile", 60)
    failures = interrupt_upload(user, serve, paths)
    serve.restart()
    user.set_latency(0)
    user.open("sort/1")
    user.page.reload()
    choose_files(user.page, user.translate("chooseAgain"), paths)
    expect(user.page.locator("main .callout")).to_have_count(0)
    expect(failures).to_have_count(0)
    assert [(row["id"], row["error"]) for row in read_table(user)] == [(path.name, "") for path in paths]


def test_archive_keeps_dates_names_and_tables(serve, open_page, tmp_path):
    page = open_page(serve(), timezone_id="Asia/Shanghai")
    names = ["100% growth.txt", "com2024.txt", "a%20b.txt", "长" * 80 + ".txt", "t.csv"]
    for name in names:
        (tmp_path / name).write_text(f"n,text\n1,{FOOTBALL.replace(',', '')}\n" if name == "t.csv" else FOOTBALL)
        os.utime(tmp_path / name, (0, datetime(2021, 3, 4, 20, 30, tzinfo=UTC).timestamp()))
    page.goto(page.url.split("#")[0] + "#/sort")
    choose_files(page, "Choose files", [tmp_path / name for name in names])
    with zipfile.ZipFile(download_file(page, "ZIP of folders")) as archive:
        entries = [(entry.filename, entry.date_time) for entry in archive.infolist()]
        assert entries == [(f"sports/{name}", (2021, 3, 5, 4, 30, 0)) for name in names]
        assert next(csv.reader(io.StringIO(archive.read("sports/t.csv").decode("utf-8-sig")))) == ["n", "text"]


def test_changed_file_is_not_reported_as_an_outage(serve, open_user, tmp_path):
    user, path = open_user(serve()), tmp_path / "a.txt"
    path.write_text(FOOTBALL)
    user.open("similarity")
    user.page.locator("textarea").last.fill("goal")
    user.page.locator("input[type=file]").first.set_input_files(path)
    user.find_button("actions", "compare").click()
    expect(user.page.locator("tbody")).to_be_visible()
    path.write_text("changed")
    os.utime(path, (0, 0))
    user.find_button("actions", "compare").click()
    expect(user.page.get_by_role("alert")).to_have_text(user.translate("fileChanged", "a.txt"))


def test_chinese_message_names_the_label_column(serve, open_page, sample_library, tmp_path):
    page = open_page(serve(*sample_library) + "#/library", locale="zh-CN")
    page.get_by_text("表格选项").first.click()
    page.get_by_label("标签所在的列").fill("topic")
    (tmp_path / "t.csv").write_text("text,kind\nThe court heard the case,law\n")
    choose_files(page, "导入表格", tmp_path / "t.csv")
    expect(page.locator(".job.failed")).to_contain_text("填写标签所在的列")
