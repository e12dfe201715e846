"""End-to-end tests of the page."""

import csv
import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from actions import FOOTBALL, MARKUP, choose_files, confirm_dialog, download_file, drop_files, paste_text
from conftest import PROGRAM
from playwright.sync_api import expect


def test_each_dropped_file_gets_its_verdict_or_its_error(serve, open_page, examples):
    page = open_page(serve("--max-upload", "1"))
    flu = (examples / "inbox" / "flu.txt").read_text()
    table = f"body\n{FOOTBALL}\n{FOOTBALL}\n".replace(",", "")
    page.get_by_text("Table options").click()
    page.get_by_label("The column with the texts").fill("body")
    drop_files(page, [["empty.txt", ""], ["flu.txt", flu], ["big.txt", "a" * 2**21], ["rows.csv", table]])
    expect(page.locator(".job")).to_contain_text(["the file is empty", "medical", "limit of 1 MiB", "2 rows"])
    expect(page.get_by_text("2 of 4 done, 2 failed")).to_be_visible()
    expect(page.locator(".answer")).to_have_text("medical")
    page.get_by_role("link", name="rows.csv").click()
    expect(page.locator("tbody .badge", has_text="sports")).to_have_count(2)


def test_result_shows_its_spectrum_words_and_passages(serve, open_page, examples):
    page = open_page(serve())
    text = "🙂 " + "".join(file.read_text() for file in sorted((examples / "corpus" / "sports").iterdir()))
    paste_text(page, text)
    expect(page.locator(".answer")).to_have_text("sports")
    assert page.locator(".text").text_content() == text
    word = page.locator(".word.for").first
    word.click()
    expect(page.locator("mark.revealed")).to_have_text(word.text_content())
    page.locator(".strip button").nth(1).click()
    assert page.locator(".text .revealed").text_content() in text[100:]

    page.locator(".plot").hover()
    expect(page.locator(".tip")).to_contain_text(re.compile(r"ω = 1\.\d+Document\d"))
    nearest = download_file(page, "Download PNG").read_bytes()
    page.get_by_label("Compare with").select_option("law")
    expect(page.locator("figcaption")).to_contain_text("law")
    other = download_file(page, "Download PNG").read_bytes()
    assert nearest[1:4] == other[1:4] == b"PNG" and nearest != other


def test_results_survive_a_restart_and_markup_is_escaped(serve, open_page):
    page = open_page(serve())
    drop_files(page, [[MARKUP, f"{FOOTBALL} {MARKUP}"], ["=1+1", "央行下调利率，银行贷款增加，股市上涨。"]])
    expect(page.get_by_text("2 of 2 done")).to_be_visible()

    page = open_page(serve())
    expect(page.locator("footer")).to_contain_text("results.sqlite")
    page.get_by_role("link", name="Results").click()
    with download_file(page, "Download CSV").open(encoding="utf-8-sig") as file:
        assert {row["id"]: row["domain"] for row in csv.DictReader(file)} == {MARKUP: "sports", "'=1+1": "economy"}
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator(".text")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    page.go_back()
    page.get_by_label("Search").fill("利率")
    expect(page.locator("tbody a")).to_have_text(["=1+1"])
    page.get_by_role("button", name="Delete these").click()
    confirm_dialog(page, "Delete")
    expect(page.get_by_text("There are no results here.")).to_be_visible()
    page.get_by_label("Search").fill("")
    expect(page.locator("tbody a")).to_have_text([MARKUP])


def test_library_is_created_from_the_page(serve, open_page, examples, tmp_path):
    page = open_page(serve("-l", "new.library", "--edit"))
    page.get_by_role("link", name="Library").click()
    # These rebuilds are too short to poll for, so an observer records their banners.
    page.locator("#rebuild").evaluate("""banner => {
        new MutationObserver(() => (window.banners += banner.textContent)).observe(banner, { childList: true });
    }""")
    page.get_by_label("New domain").fill("K1")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("Needs examples or keywords")).to_be_visible()
    page.get_by_role("button", name="Remove", exact=True).click()
    confirm_dialog(page, "Remove")
    page.get_by_label("New domain").fill(MARKUP)
    page.get_by_label("Keywords (optional)").fill("football, tennis")
    page.get_by_role("button", name="Create").click()
    expect(page.locator(".sparkline")).to_have_count(1)
    choose_files(page, "Choose files", sorted((examples / "corpus" / "sports").iterdir()))
    expect(page.locator(".sparkline")).to_have_count(1)
    choose_files(page, "Import a folder", examples / "corpus")
    expect(page.locator(".sparkline")).to_have_count(4)
    expect(page.locator(".figures").first).to_contain_text(re.compile(r"Accuracy\d+%"))
    page.get_by_role("button", name="Remove", exact=True).click()
    confirm_dialog(page, "Remove")
    expect(page.locator(".domains .link")).to_have_text(["economy", "medicine", "sports", "Background"])
    expect(page.locator(".banner")).to_have_count(0)
    assert (tmp_path / "new.library").exists() and "Rebuilding the library" in page.evaluate("() => window.banners")

    page.get_by_role("link", name="Classify").click()
    choose_files(page, "Choose files", examples / "inbox" / "bread.txt")
    expect(page.locator(".answer")).to_have_text("None")
    page.get_by_label("The right answer").select_option(label="medicine")
    page.get_by_role("button", name="Teach the library").click()
    expect(page.locator(".answer")).to_have_text("medicine")
    expect(page.get_by_text("On upload it was: None")).to_be_visible()


def test_library_view_has_figures_and_lexicons_and_no_editing(serve, open_page):
    page = open_page(serve())
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".sparkline")).to_have_count(34)
    expect(page.get_by_text("No labelled document has checked")).to_be_visible()
    page.get_by_role("button", name="sports").click()
    page.get_by_label("Find a term").fill("FOOTBALL")
    expect(page.locator(".lexicon tbody tr").first).to_have_text(re.compile(r"footballs?Word[\d.]+$"))
    expect(page.get_by_label("New domain")).to_have_count(0)


def test_keyboard_alone_reaches_a_verdict_and_its_values(serve, open_page):
    page = open_page(serve())

    def tab_to(selector):
        expect(page.locator(selector)).to_be_visible()
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    tab_to(".drop button")
    tab_to("textarea")
    page.keyboard.type(FOOTBALL)
    page.keyboard.press("Control+Enter")
    tab_to(".plot")
    expect(page.locator(".tip")).to_contain_text("sports ·")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator(".tip strong")).not_to_contain_text("sports")
    tab_to(".text")


def test_comparing_searching_and_keywords(serve, open_page, examples, tmp_path):
    subprocess.run([PROGRAM, "build", examples / "corpus", "-o", "lib"], cwd=tmp_path, check=True)
    page = open_page(serve("-l", "lib"))
    page.get_by_role("link", name="Similarity").click()
    page.get_by_label("The first text").fill(f"{MARKUP}权利")
    page.get_by_label("The second text").fill(f"{MARKUP}权力")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Edit distance").get_by_role("cell").last).to_have_text("1")
    expect(page.get_by_role("row", name="Pinyin").first.get_by_role("cell").last).to_have_text("0")
    expect(page.locator("p.text")).to_have_text(f"{MARKUP}权")
    expect(page.get_by_text("Spectrum is left out")).to_be_visible()

    page.get_by_role("link", name="Similar documents").click()
    expect(page.locator("h1")).to_contain_text("is it like?")
    choose_files(page, "Choose a file", examples / "corpus" / "medicine" / "vaccine.txt")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("vaccine.txt.*medicine.*1.000"))

    page.get_by_role("link", name="Keywords").click()
    expect(page.locator("h1")).to_have_text("What is it about?")
    drop_files(page, [["notes.txt", "银行提高利率。银行提高利率。银行提高。提高。"]])
    page.get_by_role("button", name="Find keywords").click()
    expect(page.get_by_role("cell", name="提高")).to_be_visible()
    page.get_by_label("Chinese words").select_option("n")
    expect(page.locator("tbody .wide")).to_have_text([re.compile("银行|利率")] * 2)


def test_in_chinese_and_at_phone_width(serve, open_page):
    page = open_page(serve(), locale="zh-CN", viewport={"width": 340, "height": 700})
    drop_files(page, [["空.txt", ""], ["very-long-name" * 12, FOOTBALL]])
    expect(page.locator(".job").first).to_contain_text("文件是空的")
    expect(page.locator(".answer")).to_have_text("体育")
    for name, ready in (
        ("整理", ".batches"),
        ("分类", ".plot svg"),
        ("结果", "tbody"),
        ("相似度", ".sources"),
        ("谱库", ".lexicon"),
    ):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 340, name
    page.get_by_role("button", name="English").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("Starter library")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
    keys = "name => import(`./${name}.js`).then(words => Object.keys(words.default.phrases))"
    assert page.evaluate(keys, "chinese") == page.evaluate(keys, "english")


def test_token_is_prompted_for_and_sent(serve, open_page, tmp_path):
    (tmp_path / "token").write_text("0123456789abcdef\n")
    page = open_page(serve("--token-file", "token"))
    for token in ("wrong", "0123456789abcdef"):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text("That is not the server's token.")).to_be_visible()
    paste_text(page, FOOTBALL)
    assert download_file(page, "Download PNG").read_bytes()[1:4] == b"PNG"
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)


def test_cross_origin_page_cannot_read_or_write(serve, open_page, browser, tmp_path):
    address = serve()
    page = open_page(address)
    paste_text(page, FOOTBALL)
    expect(page.locator(".answer")).to_be_visible()
    (tmp_path / "site").mkdir()
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    other = browser.new_page()
    other.goto(f"http://127.0.0.1:{site.server_port}/")
    attempts = """async address => {
        const works = promise => promise.then(() => true, () => false);
        await works(fetch(`${address}api/classify`, { method: "POST", mode: "no-cors", body: '[{"text": "a"}]' }));
        const picture = Object.assign(new Image(), { src: `${address}api/results/1/spectrum.png` });
        const calls = ["GET", "DELETE"].map(method => fetch(`${address}api/results`, { method }));
        return Promise.all([...calls, picture.decode()].map(works));
    }"""
    assert other.evaluate(attempts, address) == [False, False, False]
    other.close()
    site.shutdown()
    assert page.request.get(f"{address}api/results").json()["total"] == 1
