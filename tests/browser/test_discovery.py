"""Proposed domains."""

import csv
from collections import Counter

import pytest
from actions import choose_files, download_file
from playwright.sync_api import expect


@pytest.mark.parametrize("arguments", [(), ("-l", "new", "--edit")])
def test_proposals_are_edited_accepted_and_downloaded(serve, open_user, examples, arguments):
    user = open_user(serve(*arguments))
    page, cards, dialog = user.page, user.page.locator(".proposals li"), user.page.get_by_role("dialog")
    user.open("sort")
    choose_files(page, user.translate("chooseFiles"), examples / "tickets.csv")
    if not arguments:
        page.get_by_role("link", name=user.translate("proposeDomains")).click()
    expect(cards).to_have_count(4)
    user.find_button("mergeInto", within=cards.filter(has_text="invoice")).click()
    dialog.get_by_role("combobox").select_option(cards.filter(has_text="android").locator("h2").text_content())
    user.find_button("merge", within=dialog).click()
    expect(cards).to_have_count(3)
    user.click_twice(user.find_button("split", within=cards.filter(has_text="invoice")), 150)
    expect(cards).to_have_count(4)
    user.find_button("rename", within=cards.filter(has_text="courier")).click()
    dialog.get_by_role("combobox").fill("物流")
    page.keyboard.press("Enter")
    expect(cards.locator("h2", has_text="物流")).to_be_visible()
    page.reload()
    expect(cards.locator("h2", has_text="物流")).to_be_visible()
    names = cards.locator("h2").all_text_contents()
    user.find_button("acceptProposals", 4).click()
    expect(page.locator(".shelves")).to_contain_text("物流")
    with download_file(page, user.translate("formatNames", "csv")).open(encoding="utf-8-sig") as file:
        assert Counter(row["answer"] for row in csv.DictReader(file)) == dict.fromkeys(names, 16)
    expect(page.locator(".offer")).to_have_count(0)


def test_batch_with_a_new_subject_gets_an_offer(serve, open_user, sample_library, examples):
    user = open_user(serve(*sample_library))
    user.open("sort")
    choose_files(user.page, user.translate("chooseFiles"), examples / "tickets.csv")
    user.page.get_by_role("link", name=user.translate("seeProposals")).click()
    name = user.page.locator(".proposals h2").first.text_content()
    user.page.locator("button.primary").click()
    expect(user.page.locator(".shelves")).to_contain_text(name)
    assert {"sports", name} < {row["domain"] for row in user.call_api("GET", "domains")}
    assert [step["action"] for step in user.call_api("GET", "history")] == ["add_domains"]
