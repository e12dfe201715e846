"""A view follows the server, and keeps the user's input."""

import subprocess

from actions import FOOTBALL
from conftest import PROGRAM
from playwright.sync_api import expect
from user import build_mislabelled_library, generate_documents


def test_page_follows_restarts(serve, open_user, sample_library, tmp_path):
    user = open_user(serve(*sample_library))
    page, names = user.page, user.page.locator(".domains .link")
    user.call_api("POST", "classify", generate_documents(3))
    user.open("library")
    expect(names).to_have_count(4)
    page.get_by_label(user.translate("newDomain")).fill("draft")
    serve.stop()
    expect(page.locator(".banner.bad")).to_have_text(user.translate("offline"))
    (tmp_path / "rain.txt").write_text("Heavy rain and storms are forecast.")
    subprocess.run([PROGRAM, "add", "-l", "lib", "rain.txt", "--domain", "weather"], cwd=tmp_path, check=True)
    serve.restart(*sample_library)
    expect(page.locator(".sparkline")).to_have_count(4)
    expect(page.get_by_label(user.translate("newDomain"))).to_have_value("draft")

    serve.stop()
    user.open("sort/1")
    expect(page.locator("main .callout")).to_have_text(user.translate("offline"))
    serve.restart(*sample_library)
    expect(page.locator("a.button")).to_have_text(user.translate("review"))
    serve.restart("-l", "lib")
    expect(page.get_by_text(user.translate("reviewNeedsEdit"))).to_be_visible()
    expect(page.locator("a.button, .banner")).to_have_count(0)


def test_new_token_keeps_the_route_and_the_draft(serve, open_user):
    user = open_user(serve(generates_token=True))
    user.page.locator("textarea").fill("a draft")
    address = serve.restart(generates_token=True)
    expect(user.page.locator(".sign-in")).to_be_visible()
    user.page.goto(address)
    expect(user.page.locator("textarea")).to_have_value("a draft")


def test_renamed_domain_is_neither_offered_nor_created_again(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    page, choices = user.page, user.page.locator(".choices .name")
    shown_id = user.start_review(9)
    user.call_api("POST", "domains/rename", {"old": "sports", "new": "games"})
    expect(choices.filter(has_text="games")).to_be_visible()
    assert sorted(choices.all_text_contents()) == ["economy", "games", "medicine"]

    # The press comes before the page has polled.
    user.wait_until_idle()
    page.route("**/api/server", lambda route: route.abort())
    user.call_api("POST", "domains/rename", {"old": "games", "new": "play"})
    choices.filter(has_text="games").click()
    expect(page.locator(".notice.bad")).to_contain_text(shown_id)
    expect(page.locator(".review h2")).to_have_text(shown_id)
    page.unroute_all()

    user.open("library?tab=examples")
    page.locator(".examples li").first.get_by_role("button").nth(1).click()
    select = page.get_by_role("dialog").get_by_role("combobox")
    select.select_option('"play"')
    user.call_api("POST", "domains/rename", {"old": "play", "new": "medicine", "merge": True})
    expect(select).to_have_value("")
    user.find_button("move", within=page.get_by_role("dialog")).click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert [row["domain"] for row in user.call_api("GET", "domains")] == ["economy", "medicine"]


def test_label_issue_follows_a_rename(serve, open_user, tmp_path):
    user = open_user(serve(*build_mislabelled_library(PROGRAM, tmp_path)))
    user.open("library?tab=doubts")
    expect(user.find_button("moveTo", "bank")).to_have_count(12)
    user.call_api("POST", "domains/rename", {"old": "bank", "new": "money"})
    expect(user.find_button("moveTo", "money").first).to_be_visible()
    expect(user.find_button("moveTo", "bank")).to_have_count(0)


def test_rebuild_keeps_the_chosen_answer_and_the_typed_example(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    page = user.page
    user.call_api("POST", "classify", [{"text": FOOTBALL}])
    user.open("results/1")
    answer = page.get_by_label(user.translate("rightAnswer"))
    answer.select_option('"medicine"')
    user.call_api("POST", "domains", {"domain": "weather"})
    expect(page.get_by_label(user.translate("compareWith"))).to_contain_text("weather")
    expect(answer).to_have_value('"medicine"')
    user.open("library")
    page.locator(".domain textarea").fill("a draft")
    user.call_api("POST", "domains/rename", {"old": "economy", "new": "trade"})
    expect(page.locator(".domain h2")).to_have_text("trade")
    expect(page.locator(".domain textarea")).to_have_value("a draft")


def test_review_survives_a_reload_a_deletion_and_an_outage(serve, open_user, sample_library):
    user = open_user(serve(*sample_library))
    page, likeliest = user.page, user.page.locator(".choices .name").first
    skipped_id = user.start_review(6)
    page.keyboard.press("s")
    answered_id, expected_likeliest = user.wait_for_question(skipped_id), likeliest.text_content()
    page.keyboard.press("3")
    shown_id = user.wait_for_question(answered_id)
    expect(page.locator(".figures dd").first).to_have_text(user.translate("ofAll", "1", "6"))
    user.wait_until_rebuilt()
    page.reload()
    assert user.wait_for_question() == shown_id
    page.keyboard.press("u")
    assert (user.wait_for_question(shown_id), likeliest.text_content()) == (answered_id, expected_likeliest)

    user.call_api("DELETE", f"results?search={answered_id}")
    assert user.wait_for_question(answered_id) == shown_id
    serve.stop()
    page.keyboard.press("1")
    expect(page.locator(".notice.bad")).to_contain_text(shown_id)
    serve.restart(*sample_library)
    for _ in range(4):
        user.wait_until_idle()
        assert user.wait_for_question() != skipped_id
        page.keyboard.press("1")
    user.find_button("reviewSkipped", 1).click()
    assert user.wait_for_question() == skipped_id


def test_batch_follows_its_upload_and_keeps_its_position(serve, open_user):
    user = open_user(serve())
    page, documents = user.page, generate_documents(200)
    user.call_api("POST", "classify", documents[:33])
    user.open("sort/1")
    expect(page.locator("h1")).to_have_text(user.translate("documentCount", 33))
    user.call_api("POST", "classify?batch=1", documents[33:])
    user.find_button("showMore").click()
    link = page.get_by_role("link", name=documents[150]["id"], exact=True)
    link.scroll_into_view_if_needed()
    page.reload()
    expect(link).to_be_in_viewport()


def test_correction_is_shown_and_said_if_not_followed(serve, open_user, tmp_path):
    user = open_user(serve(*build_mislabelled_library(PROGRAM, tmp_path)))
    page = user.page
    page.locator("textarea").fill(" ".join(f"goal{letter} coach{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"))
    user.find_button("classifyText").click()
    page.get_by_label(user.translate("rightAnswer")).select_option('"bank"')
    user.find_button("teach").click()
    expect(page.locator(".job .reviewed")).to_have_text("✓ bank")
    expect(page.locator(".outcome")).to_contain_text(user.translate("notFollowed", "sport"))
    user.open("sort/1")
    expect(page.locator("tbody")).to_contain_text(user.translate("stillAnswers", "sport"))
    user.open("results")
    user.call_api("POST", "domains/rename", {"old": "bank", "new": "money"})
    expect(page.locator("tbody .badge")).to_have_text(["sport", "✓ money"])
