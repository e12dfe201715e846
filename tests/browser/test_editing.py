"""Sorting, reviewing, editing and undo."""

import csv
import json
import re
import subprocess
import zipfile
from email.message import EmailMessage

from actions import FOOTBALL, choose_files, click_link, confirm_dialog, download_file, drop_files, paste_text, post_json
from conftest import PROGRAM
from playwright.sync_api import expect
from user import build_mislabelled_library

TABLE = f'ticket,text\n007,"{FOOTBALL}"\n003,The central bank cut interest rates as inflation fell\n'


def test_documents_are_sorted_by_names_and_download_as_directories(serve, open_page, examples):
    page = open_page(serve())
    click_link(page, "Sort")
    page.get_by_label("Domains, with commas").fill("football，medicine")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="economy").click()
    choose_files(page, "Choose a folder", examples / "inbox")
    expect(page.locator("h1")).to_have_text("4 documents")
    with zipfile.ZipFile(download_file(page, "ZIP of folders")) as archive:
        assert archive.read("football/inbox/derby.txt") == (examples / "inbox" / "derby.txt").read_bytes()
    page.locator(".shelves").get_by_role("link", name="football").click()
    page.get_by_role("link", name="inbox/derby.txt").click()
    expect(page.locator(".answer")).to_have_text("football")
    page = open_page(serve())
    click_link(page, "Sort")
    expect(page.locator(".batches")).to_contain_text("4 documents")


def test_keyboard_review_trains_a_new_library(serve, open_page, examples):
    page = open_page(serve("-l", "new", "--edit"))
    page.get_by_label("Domains, with commas").fill("sport, medicine, economy")
    page.keyboard.press("Enter")
    expect(page.locator("li.chip")).to_have_count(3)
    choose_files(page, "Choose files", sorted((examples / "inbox").iterdir()))
    page.get_by_role("link", name="Review").press("Enter")
    name, counts = page.locator(".review h2"), page.locator(".figures")

    def press(key, reviewed):
        expect(page.locator(".review:not([aria-busy=true]) .choices")).to_be_visible()
        before = name.text_content()
        page.keyboard.press(key)
        if key == "o":
            page.get_by_label("The domain, which may be").fill("K9")
            page.keyboard.press("Enter")
        expect(name).not_to_have_text(before)
        expect(counts).to_contain_text(f"Reviewed{reviewed} of 4")
        return before

    first = press("1", 1)
    press("u", 0)
    expect(name).to_have_text(first)
    press("o", 1)
    expect(page.locator(".shelves li", has_text="K9")).to_be_visible()
    press("s", 1)
    press("0", 2)
    click_link(page, "Library")
    page.get_by_role("button", name="K9").click()
    expect(page.locator(".examples .name")).to_have_text([first])


def test_correction_to_a_new_domain_or_none_applies_immediately(editing):
    paste_text(editing, FOOTBALL)
    editing.get_by_label("The right answer").select_option(label="Another domain…")
    editing.get_by_role("button", name="Teach the library").click()
    editing.get_by_label("The domain, which may be").fill("club news")
    confirm_dialog(editing, "Save")
    expect(editing.locator(".answer")).to_have_text("club news")
    editing.get_by_label("The right answer").select_option(label="None of these")
    editing.get_by_role("button", name="Teach the library").click()
    expect(editing.locator(".answer")).to_have_text("None")


def test_domains_are_renamed_described_and_merged_and_that_is_undone(editing):
    page, names = editing, editing.locator(".domains .link")
    click_link(page, "Library")
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("The new name").fill("money")
    page.keyboard.press("Enter")
    expect(page.locator(".domain h2")).to_have_text("money")
    page.get_by_role("button", name="Describe").click()
    page.get_by_label("Keywords or a sentence").fill("taxes, wages")
    page.keyboard.press("Enter")
    expect(page.locator(".domain")).to_contain_text("taxes, wages")
    page.get_by_role("button", name="Merge into…").click()
    confirm_dialog(page, "Merge")
    expect(names).to_have_text(["medicine", "sports", "Background"])
    page.locator("#notices").get_by_role("button", name="Undo").click()
    expect(names).to_have_text(["medicine", "money", "sports", "Background"])
    click_link(page, "History")
    page.get_by_role("button", name="Undo: Described money").click()
    page.get_by_role("button", name="Undo: Renamed economy to money").click()
    expect(page.locator("s")).to_have_count(3)
    click_link(page, "Domains")
    expect(names).to_have_text(["economy", "medicine", "sports", "Background"])


def test_examples_with_one_id_are_moved_and_removed_individually(serve, open_page, tmp_path):
    texts = ["Knead the dough with flour.", "Bake the\nloaf in the oven.", "Yeast makes bread rise."]
    rows = [{"id": "note", "label": "food", "text": text} for text in texts] + [{"label": "sport", "text": FOOTBALL}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    subprocess.run([PROGRAM, "build", "rows.jsonl", "-o", "lib"], cwd=tmp_path, check=True)
    page = open_page(serve("-l", "lib", "--edit"))
    click_link(page, "Library")
    click_link(page, "Examples")
    page.get_by_label("Search").fill("the loaf")
    expect(page.locator(".examples li")).to_have_count(1)
    page.get_by_role("button", name="note (2)", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("in the oven")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Move note (2)", exact=True).click()
    page.get_by_role("dialog").get_by_label("Move note (2)").select_option(label="sport")
    confirm_dialog(page, "Move")
    expect(page.locator(".examples .badge")).to_have_text("sport")
    click_link(page, "Domains")
    for remaining_count in (1, 0):
        page.get_by_role("button", name="Remove note").first.click()
        expect(page.locator(".examples .name")).to_have_count(remaining_count)
        expect(page.locator(".domain dd").first).to_have_text(str(remaining_count))


def test_import_reports_each_failure_and_copy(editing, tmp_path):
    for name, text in {
        "a.txt": "Knead the dough.",
        "b.txt": "knead the dough.",
        "c.txt": "",
        "d.pdf": "%PDF-1.4",
    }.items():
        (tmp_path / "pile" / "food").mkdir(parents=True, exist_ok=True)
        (tmp_path / "pile" / "food" / name).write_text(text)
    click_link(editing, "Library")
    choose_files(editing, "Import a folder", tmp_path / "pile")
    expect(editing.locator(".job")).to_contain_text("1 example added, 1 already there, 2 skipped")
    for remark in ("food/c.txt: the file is empty", "food/d.pdf: the PDF is damaged", "the same text as food/"):
        expect(editing.locator(".job")).to_contain_text(remark)
    (tmp_path / "t.csv").write_text("text,label\nThe court heard the case,law\nRain is coming,weather\n")
    choose_files(editing, "Import a table", tmp_path / "t.csv")
    expect(editing.locator(".sparkline")).to_have_count(6)


def test_only_the_untrainable_edit_stays_pending(editing):
    click_link(editing, "Library")
    post_json(editing, "examples", [{"text": "goal", "label": f"d{number}x"} for number in range(10_001)])
    post_json(editing, "domains", {"domain": "food"})
    expect(editing.locator(".banner.bad")).to_contain_text("over the limit")
    editing.get_by_label("Find a domain").fill("FOO")
    expect(editing.locator(".sparkline")).to_have_count(1)
    editing.get_by_role("button", name="Discard the waiting changes").click()
    confirm_dialog(editing, "Discard")
    expect(editing.locator(".domains .link")).to_have_count(5)


def test_second_tab_receives_updates(editing, open_page):
    other = open_page(editing.url.split("#")[0])
    for page in (editing, other):
        click_link(page, "Library")
    other.get_by_label("Or paste an example").fill("Taxes rose again.")
    other.get_by_role("button", name="Add the example").click()
    expect(editing.locator(".examples")).to_contain_text("Taxes rose again.")
    expect(editing.locator(".figures").first).to_contain_text("Documents25")


def test_label_issues_are_listed_and_can_be_resolved(serve, open_page, tmp_path):
    page = open_page(serve(*build_mislabelled_library(PROGRAM, tmp_path)))
    click_link(page, "Library")
    click_link(page, "Doubts")
    listed = page.locator(".examples").first.locator("li")
    expect(listed).to_have_count(24)
    page.get_by_role("button", name=re.compile("^Move to")).first.click()
    expect(listed).to_have_count(23)
    page.get_by_role("button", name="It is right").first.click()
    expect(listed).to_have_count(22)
    page.get_by_text("bank and sport: 22 examples").click()
    page.get_by_role("button", name="Merge bank into sport").click()
    expect(page.get_by_text("No two domains are confused.")).to_be_visible()


def test_table_download_keeps_row_order_and_columns(editing):
    drop_files(editing, [["t.csv", TABLE]])
    editing.get_by_role("link", name="t.csv").click()
    with download_file(editing, "CSV table").open(encoding="utf-8-sig") as file:
        assert [(row["ticket"], row["answer"]) for row in csv.DictReader(file)] == [
            ("007", "sports"),
            ("003", "economy"),
        ]


def test_pasted_list_and_partly_read_file_are_shown(serve, open_page, tmp_path):
    page = open_page(serve())
    click_link(page, "Sort")
    page.get_by_label("Domains, with commas").fill("- sport: goal, coach\n- #law\n- Sport\n- Arts, Crafts & Sewing")
    page.keyboard.press("Enter")
    expect(page.locator("li.chip")).to_have_text(["sport✕", "#law✕", "Arts, Crafts & Sewing✕"])
    message = EmailMessage()
    message.set_content("The coach praised the late goal.")
    message.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="a.pdf")
    (tmp_path / "a.eml").write_bytes(message.as_bytes())
    choose_files(page, "Choose files", [tmp_path / "a.eml"])
    expect(page.locator("td .reason")).to_contain_text("a.pdf")
    expect(page.locator("td .badge")).to_have_text("sport")
    expect(page.locator(".notice.note")).to_contain_text("a.pdf")
