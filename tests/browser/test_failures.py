"""Errors, outages and race conditions."""

import os
import re
import socket
import time
from urllib.parse import urlsplit

import psutil
from actions import FOOTBALL, click_link, confirm_dialog, drop_files, paste_text, post_json
from conftest import ROOT
from playwright.sync_api import expect


def test_pasted_text_survives_an_outage(serve, open_page):
    page = open_page(serve())
    expect(page.locator("textarea")).to_be_visible()
    page.context.set_offline(True)
    paste_text(page, FOOTBALL)
    expect(page.locator(".job")).to_contain_text("does not answer")
    expect(page.locator("textarea")).to_have_value(FOOTBALL)
    page.context.set_offline(False)
    page.locator(".job").get_by_role("button", name="Try again").click()
    expect(page.locator(".answer")).to_have_text("sports")
    expect(page.locator("textarea")).to_have_value("")


def test_deleting_while_the_next_result_loads_marks_the_deleted_one(serve, open_page):
    page = open_page(serve())
    drop_files(page, [["one", FOOTBALL]])
    expect(page.locator(".result h2")).to_have_text("one")
    blocked_routes = []
    page.route("**/results/2/analysis", lambda route: blocked_routes.append(route))
    drop_files(page, [["two", FOOTBALL]])
    expect(page.locator(".job[aria-current]")).to_contain_text("two")
    page.locator(".result").get_by_role("button", name="Delete").click()
    confirm_dialog(page, "Delete")
    expect(page.locator(".job.muted")).to_contain_text("one")
    blocked_routes[0].continue_()
    expect(page.locator(".result h2")).to_have_text("two")


def test_table_option_stays_visible(serve, open_page):
    page = open_page(serve())
    page.get_by_text("Table options").click()
    page.get_by_label("The column with the texts").fill("body")
    page.get_by_text("Table options").click()
    expect(page.locator("summary")).to_contain_text("body")
    click_link(page, "Results")
    click_link(page, "Classify")
    expect(page.get_by_label("The column with the texts")).to_have_value("body")
    page.get_by_role("button", name="Clear", exact=True).click()
    drop_files(page, [["t.csv", "text\ngoal\nbank\n"]])
    expect(page.locator(".job")).to_contain_text("2 rows")


def test_output_clears_on_input_and_similar_documents_open(editing, examples):
    page = editing
    click_link(page, "Similarity")
    click_link(page, "Similar documents")
    text = (examples / "corpus" / "medicine" / "vaccine.txt").read_text()
    page.get_by_label("A document, or a few words").fill(text)
    page.get_by_role("button", name="Search").click()
    page.get_by_role("button", name="vaccine.txt").click()
    assert page.get_by_role("dialog").locator(".text").text_content() == text
    page.keyboard.press("Escape")
    page.get_by_label("A document, or a few words").fill("goal")
    expect(page.locator("tbody")).to_have_count(0)


def test_phrase_is_found_over_a_line_break(serve, open_page):
    page = open_page(serve())
    post_json(page, "classify", [{"id": "en", "text": "a late\r\n  goal"}, {"id": "zh", "text": "贷款利\n率下调"}])
    click_link(page, "Results")
    for phrase, name in (("late goal", "en"), ("利率", "zh")):
        page.get_by_label("Search").fill(phrase)
        expect(page.locator("tbody a")).to_have_text([name])


def test_back_navigation_restores_scroll_position_and_focus(serve, open_page):
    address = serve()
    page = open_page(address)
    post_json(page, "classify", [{"id": f"n{number}", "text": FOOTBALL} for number in range(120)])
    for route, name in (("results", "n30"), ("sort/1", "n90")):
        page.goto(f"{address}#/{route}")
        page.get_by_role("button", name="Show more").click()
        link = page.get_by_role("link", name=name, exact=True)
        link.click()
        expect(page.locator(".answer")).to_be_visible()
        page.go_back()
        expect(link).to_be_in_viewport()
        expect(link).to_be_focused()


def test_none_shows_its_reason_and_no_confidence(editing, examples):
    paste_text(editing, (examples / "inbox" / "bread.txt").read_text())
    expect(editing.locator(".answer")).to_have_text("None")
    expect(editing.locator(".result .callout")).to_contain_text("about something else")
    expect(editing.locator(".verdict")).not_to_contain_text("Confidence")


def test_chinese_locale_applies_to_starter_names_and_plots(serve, open_page):
    page = open_page(serve(), locale="zh-CN")
    for name in ("整理", "谱库"):
        click_link(page, name)
        expect(page.locator("main")).to_contain_text("体育")
        assert not re.search("[a-z]{4}", " ".join(page.locator(".chip, .domains .link, h1, h2").all_text_contents()))
    with page.expect_request("**/spectra.png?language=zh"):
        page.get_by_role("button", name="下载 PNG").click()


def test_every_error_code_is_documented_and_translated(serve, open_page):
    paths = [*ROOT.glob("src/**/*.rs"), *ROOT.glob("crates/*/src/**/*.rs")]
    source = "".join(path.read_text() for path in paths)
    tables = "".join(re.findall(r"^error_codes!.*?^\}\);", source, re.M | re.S))
    codes = {*re.findall(r'=> "(\w+)"', tables), *re.findall(r'(?:report!|ErrorReport::new)\(\s*"(\w+)"', source)}
    documented = re.findall(r"`(\w+)`(?: \((.*?)\))?", (ROOT / "docs/errors.md").read_text().split("|---|---|")[-1])
    assert len(codes) > 100 and codes == {code for code, _ in documented}
    reports = [
        {"error": "untranslated", "error_code": code, "error_parameters": dict.fromkeys(names.split(", "), "text")}
        for code, names in documented
    ]
    page = open_page(serve(), locale="zh-CN")
    messages = page.evaluate("all => import('./language.js').then(module => all.map(module.formatError))", reports)
    assert [message for message in messages if "undefined" in message or not re.search("[一-龥]", message)] == []


def test_idle_connections_do_not_block_and_navigation_cancels_a_comparison(serve, open_page):
    address = serve("--threads", "1")
    idle = [socket.create_connection(("127.0.0.1", urlsplit(address).port)) for _ in range(300)]
    page = open_page(address)
    click_link(page, "Similarity")
    [server] = (child for child in psutil.Process().children() if "serve" in child.cmdline())
    for zone in page.locator("input[type=file]").all():
        zone.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": os.urandom(150_000).hex().encode()})
    page.get_by_role("button", name="Compare").click()
    while server.cpu_percent(0.2) < 30:
        pass
    click_link(page, "Results")
    expect(page.get_by_text("There are no results here.")).to_be_visible()
    # Measures the server's CPU time, which is independent of the machine's load.
    cpu_seconds = sum(server.cpu_times()[:2])
    time.sleep(3)
    assert sum(server.cpu_times()[:2]) - cpu_seconds < 1
    for connection in idle:
        connection.close()
