"""An action applies once, to what the user saw."""

import re

import pytest
from actions import FOOTBALL
from conftest import PROGRAM
from playwright.sync_api import expect
from user import build_mislabelled_library

# The latencies put the response after the second press, and before it.
TIMINGS = [(60, 150), (200, 0)]


def test_review_labels_one_document_for_each_repeated_press(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    page, expected_count = user.page, 0
    user.start_review(30)
    choice = page.locator(".choices button").first
    for gap_ms, latency_ms in TIMINGS:
        user.set_latency(latency_ms)
        user.click_twice(choice, gap_ms)
        user.press_twice("1", gap_ms)
        keys = iter("12")
        user.repeat_press(lambda keys=keys: page.keyboard.press(next(keys)), gap_ms)
        expected_count += 3
        assert user.count_steps() == expected_count
    choice.focus()
    for _ in range(12):
        page.keyboard.down("Enter")
        page.wait_for_timeout(100)
    page.keyboard.up("Enter")
    user.wait_until_idle()
    expect(choice).to_be_focused()
    user.press_twice("u", 200)
    assert user.call_api("GET", "batches/1")["reviewed"] == expected_count


def test_review_does_not_wait_for_the_network(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    shown_id, blocked_routes, answered_ids = user.start_review(12), [], []
    user.wait_until_idle()
    user.page.route("**/api/**", lambda route: blocked_routes.append(route))
    for _ in range(3):
        answered_ids.append(shown_id)
        user.page.keyboard.press("1")
        shown_id = user.wait_for_question(shown_id)
    assert user.count_steps() == 0
    # Removing the handler releases the blocked requests.
    user.page.unroute_all()
    expect(user.page.locator(".figures dd").first).to_have_text(user.translate("ofAll", "3", "12"))
    assert [step["name"] for step in reversed(user.call_api("GET", "history"))] == answered_ids


@pytest.mark.parametrize("width", [1280, 360])
def test_examples_are_removed_and_moved_one_at_a_time(serve, open_user, sample_library, width):
    user = open_user(serve(*sample_library), viewport={"width": width, "height": 740})
    page, rows = user.page, user.page.locator(".examples li")
    user.open("library?tab=examples")
    for index, (gap_ms, latency_ms) in enumerate(TIMINGS):
        user.set_latency(latency_ms)
        next_id = rows.nth(3).locator(".name").text_content()
        user.click_twice(rows.nth(2).get_by_role("button").last, gap_ms)
        expect(user.find_button("removeNamed", next_id)).to_be_focused()
        user.press_twice("Enter", gap_ms)
        rows.first.get_by_role("button").nth(1).click()
        page.get_by_role("dialog").get_by_role("combobox").select_option(['"sports"', "null"][index])
        user.click_twice(user.find_button("move", within=page.get_by_role("dialog")), gap_ms)
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(rows.locator(":focus")).to_have_count(1)
        actions = [step["action"] for step in user.call_api("GET", "history")]
        assert actions == ["move", "remove", "remove"] * (index + 1)


def test_label_issues_are_resolved_one_at_a_time(serve, open_user, tmp_path):
    user = open_user(serve(*build_mislabelled_library(PROGRAM, tmp_path)))
    user.open("library?tab=doubts")
    rows = user.page.locator(".examples").first.locator("li")
    expect(rows).to_have_count(24)
    for gap_ms, latency_ms in TIMINGS:
        user.set_latency(latency_ms)
        user.click_twice(user.find_button("keep").nth(5), gap_ms)
        expect(user.find_button("keep").nth(5)).to_be_focused()
    expect(rows).to_have_count(22)
    user.click_twice(rows.nth(5).locator(".strong"), 200)
    assert user.count_steps() == 1


def test_classify_teach_and_undo_apply_once(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    page = user.page
    for index, (gap_ms, latency_ms) in enumerate(TIMINGS):
        user.set_latency(latency_ms)
        user.open("classify")
        page.locator("textarea").fill(f"{FOOTBALL} {index}")
        user.click_twice(user.find_button("classifyText"), gap_ms)
        assert user.call_api("GET", "results")["total"] == index + 1
        page.get_by_label(user.translate("rightAnswer")).select_option('"economy"')
        user.click_twice(user.find_button("teach"), gap_ms)
        user.find_button("teach").click()
        expect(page.locator("#notices")).to_contain_text(user.translate("unchanged"))
        user.open("library?tab=history")
        user.click_twice(page.locator(".history button").first, gap_ms)
        assert [step["undone"] for step in user.call_api("GET", "history")] == [False, True] * (index + 1)
        assert user.call_api("GET", "examples?search=after+the+football+match") == []


def test_batch_is_current_after_each_of_ten_answers(serve, open_user):
    user = open_user(serve("-l", "new", "--edit"))
    page, answers = user.page, {}
    page.locator("textarea").fill("sports, economy, medicine")
    page.keyboard.press("Enter")
    expect(page.locator("li.chip")).to_have_count(3)
    user.wait_until_rebuilt()
    shown_id = user.start_review(45)
    for _ in range(10):
        answers[shown_id] = shown_id.split("-")[0]
        names = page.locator(".choices .name").all_text_contents()
        page.keyboard.press(str(names.index(answers[shown_id]) + 1))
        shown_id = user.wait_for_question(shown_id)
        expect(page.locator(".figures dd").first).to_have_text(user.translate("ofAll", str(len(answers)), "45"))
        user.wait_until_rebuilt()
        batch = user.call_api("GET", "batches/1")
        assert {row["id"]: row["answer"] for row in batch["results"] if row["reviewed"]} == answers
        assert sum(row["id"].startswith(str(row["answer"])) for row in batch["results"]) >= 42
        for domain in ("sports", "economy", "medicine"):
            expect(page.locator(".shelves li", has_text=domain)).to_have_text(
                re.compile(f"{domain}{batch['counts'][domain]}$")
            )
