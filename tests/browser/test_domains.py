"""Lists of domains, and their names and labels in every view."""

import pytest
from actions import FOOTBALL, drop_files
from playwright.sync_api import expect


@pytest.mark.parametrize("arguments", [(), ("-l", "new", "--edit")])
def test_list_is_added_renamed_removed_and_undone(serve, open_user, arguments):
    user = open_user(serve(*arguments))
    page, names = user.page, user.page.locator("li.chip button:first-child")
    user.open("sort")
    law = "法律" if user.translate("sort") == "整理" else "law"
    for text, expected in (
        ("constructor: goal, coach\nlaw = 法律", ["constructor", law]),
        ("x1, x2", ["constructor", law, "x1", "x2"]),
    ):
        page.locator("textarea").fill(text)
        page.keyboard.press("Enter")
        expect(names).to_have_text(expected)
        expect(page.locator("textarea")).to_have_value("")
    user.find_button("undo").click()
    expect(names).to_have_text(["constructor", law])
    user.find_button("renameNamed", law).click()
    page.get_by_role("dialog").get_by_role("combobox").fill("courts, judges")
    page.keyboard.press("Enter")
    renamed = law.replace("law", "courts, judges")
    expect(page.locator("#notices")).to_contain_text("courts, judges")
    page.reload()
    expect(names).to_have_text(["constructor", renamed])
    drop_files(page, [["a.txt", FOOTBALL]])
    expect(page.locator(".shelves .name").nth(1)).to_have_text("constructor")
    user.open("sort")
    user.find_button("removeNamed", renamed).click()
    if arguments:
        user.find_button("remove", within=page.get_by_role("dialog")).click()
    expect(names).to_have_text(["constructor"])


def test_results_are_found_by_a_chinese_name(serve, open_user):
    user = open_user(serve())
    user.call_api("POST", "classify", [{"id": "a", "text": FOOTBALL}, {"id": "b", "text": "The bank cut rates."}])
    user.open("results")
    user.page.get_by_role("searchbox").fill("体育")
    expect(user.page.locator("tbody a")).to_have_text(["a"])


def test_result_with_its_own_domains_teaches_nothing(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    user.call_api("POST", "classify?domains=football,cooking", [{"text": FOOTBALL}])
    for route in ("results/1", "sort/1", "sort/1/review"):
        user.open(route)
        expect(user.page.get_by_text(user.translate("ownDomains"))).to_be_visible()
        expect(user.page.locator(".correction, .choices, a.button")).to_have_count(0)


def test_any_result_can_be_given_several_labels(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    user.call_api("POST", "classify", [{"id": "a", "text": FOOTBALL}])
    user.open("results/1")
    user.find_button("severalDomains").click()
    user.page.get_by_role("checkbox", name="medicine").check()
    user.find_button("teach").click()
    expect(user.page.locator(".outcome")).to_contain_text(user.translate("corrected", "sports, medicine"))
    user.open("results")
    user.page.get_by_role("combobox").select_option(label="medicine")
    expect(user.find_button("deleteFound")).to_be_visible()
    expect(user.page.locator("tbody .reviewed")).to_have_text("✓ sports, medicine")


def test_typed_words_are_searched_by_meaning(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    user.open("similarity?tool=similar")
    user.page.locator("textarea").fill("physician")
    user.find_button("actions", "similar").click()
    expect(user.page.locator("tbody .badge").first).to_have_text("medicine")


def test_long_names_fit_a_phone(serve, open_user, sample_library):
    user, name = (
        open_user(serve(*sample_library), viewport={"width": 360, "height": 740}),
        "quarterly-report-" * 6 + "7.txt",
    )
    user.call_api("POST", "examples?domain=sports", [{"id": name, "text": FOOTBALL}])
    user.open("library?tab=examples")
    label = user.page.get_by_role("button", name=name, exact=True)
    outer, inner = label.bounding_box(), label.locator("bdi").bounding_box()
    assert inner["x"] < outer["x"] and inner["x"] + inner["width"] <= outer["x"] + outer["width"] + 1
    user.find_button("moveNamed", name).click()
    assert user.page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
