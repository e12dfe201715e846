"""The generated token, deletion of all copies, rejected undos, and multi-label corrections."""

import json
import subprocess

from actions import FOOTBALL, click_link, confirm_dialog, paste_text, post_json
from conftest import PROGRAM
from playwright.sync_api import expect


def test_printed_address_signs_in_every_tab_and_leaves_the_address_bar(serve, open_page):
    address = serve(generates_token=True)
    root, token = address.split("#token=")
    page = open_page(address)
    paste_text(page, FOOTBALL)
    expect(page.locator(".answer")).to_have_text("sports")
    assert token not in page.url
    second_tab = page.context.new_page()
    second_tab.goto(f"{root}#/results")
    expect(second_tab.get_by_role("main").get_by_role("status")).to_have_text("1 result")

    unauthenticated = open_page(root)
    expect(unauthenticated.get_by_label("Token")).to_be_visible()
    unauthenticated.goto(address)
    expect(unauthenticated.get_by_label("Or paste a text")).to_be_visible()


def test_deleting_a_corrected_result_offers_to_delete_its_copy(editing):
    post_json(editing, "classify", [{"id": "note", "text": "Xyzzy scored a goal"}])
    post_json(editing, "results/1/correction", {"domain": "sports"})
    editing.goto(editing.url.split("#")[0] + "#/results/1")
    editing.get_by_role("button", name="Delete", exact=True).click()
    confirm_dialog(editing, "Delete")
    expect(editing.get_by_role("dialog")).to_contain_text("The library still holds 1 text")
    confirm_dialog(editing, "Delete everywhere")
    expect(editing.get_by_text("The copies are deleted.")).to_be_visible()
    assert editing.request.get(editing.url.split("#")[0] + "api/examples?search=xyzzy").json() == []


def test_rejected_undo_names_the_conflicting_step(editing):
    for source, target in (("sports", "economy"), ("economy", "medicine")):
        move = {"from": {"domain": source}, "to": {"domain": target}}
        examples = editing.request.get(editing.url.split("#")[0] + "api/examples?search=tennis.txt").json()
        post_json(editing, "examples/move", move | {"id": examples[0]["id"]})
    click_link(editing, "Library")
    click_link(editing, "History")
    expect(editing.locator(".history li")).to_have_count(2)
    editing.locator(".history li").last.get_by_role("button").click()
    expect(editing.locator(".notice.bad")).to_contain_text("tennis.txt” to medicine")


def test_multi_label_correction_keeps_checked_labels(serve, open_page, tmp_path):
    subjects = [
        ("bank", "loan rate credit deposit"),
        ("sport", "goal striker coach match"),
        ("food", "bread soup oven"),
    ]
    with (tmp_path / "train.jsonl").open("w") as table:
        for index in range(90):
            selected = [subjects[index % 3], subjects[(index + 1) % 3]][: 1 + index // 3 % 2]
            text = " ".join(words for _, words in selected) + f" item{index} code{index} entry{index}"
            print(json.dumps({"label": [label for label, _ in selected], "text": text}), file=table)
    subprocess.run([PROGRAM, "build", "train.jsonl", "-o", "lib"], cwd=tmp_path, check=True)
    page = open_page(serve("-l", "lib", "--edit"))
    paste_text(page, "loan rate credit deposit goal striker coach match")
    answer = page.get_by_role("group", name="The right answer")
    expect(answer.get_by_role("checkbox", checked=True)).to_have_count(2)
    answer.get_by_label("food").check()
    answer.get_by_label("sport").uncheck()
    page.get_by_role("button", name="Teach the library").click()
    expect(page.get_by_text("You gave the answer bank, food.")).to_be_visible()
    analysis = page.request.get(page.url.split("#")[0] + "api/results/1/analysis").json()
    assert analysis["training_labels"] == ["bank", "food"]
