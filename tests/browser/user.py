"""A user of the page in either language, who may press twice."""

import json
import random
import subprocess
import time

import pytest
from playwright.sync_api import expect

MAX_GAP_SECONDS = 0.3
SUBJECTS = {
    "sports": "goal coach striker league match referee stadium tennis marathon champion",
    "economy": "bank inflation loan tax market shares budget export wages recession",
    "medicine": "doctor vaccine surgery patient hospital virus therapy nurse diagnosis tumour",
}


def generate_documents(count):
    """Return distinct documents, whose IDs start with their subjects."""
    rng, subjects = random.Random(count), list(SUBJECTS) * count
    return [
        {"id": f"{subject}-{index}", "text": " ".join(rng.sample(SUBJECTS[subject].split(), 6)) + f" item{index}"}
        for index, subject in enumerate(subjects[:count])
    ]


def build_mislabelled_library(program, directory):
    """Build `lib`, with 24 label issues between two domains, and return the arguments that serve it."""
    rng, words = random.Random(1), {"sport": "goal coach match keeper", "bank": "loan rate bond debt"}
    rows = []
    for number in range(2000):
        label, subject = ["sport", "bank"][number % 2], ["sport", "bank"][(number + (number < 24)) % 2]
        text = " ".join(
            rng.choice(words[subject].split()) + rng.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(30)
        )
        rows.append({"id": f"n{number}", "label": label, "text": text})
    (directory / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    subprocess.run([program, "build", "rows.jsonl", "-o", "lib"], cwd=directory, check=True)
    return "-l", "lib", "--edit"


class User:
    def __init__(self, page):
        self.page, self.root = page, page.url.split("#")[0]
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Network.enable")

    def set_latency(self, milliseconds):
        conditions = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
        self.devtools.send("Network.emulateNetworkConditions", conditions)

    def translate(self, *arguments):
        """Return a phrase in the page's language."""
        return self.page.evaluate("values => import('./language.js').then(({ t }) => t(...values))", arguments)

    def find_button(self, *phrase, within=None):
        return (within or self.page).get_by_role("button", name=self.translate(*phrase), exact=True)

    def open(self, route):
        self.page.goto(f"{self.root}#/{route}")

    def call_api(self, method, path, content=None):
        """Send a request as another client would."""
        reply = self.page.request.fetch(f"{self.root}api/{path}", method=method, data=content)
        assert reply.ok, reply.text()
        return reply.json()

    def count_steps(self):
        return len(self.call_api("GET", "history"))

    def wait_until_rebuilt(self):
        while self.call_api("GET", "changes")["rebuilding"]:
            self.page.wait_for_timeout(50)

    def wait_until_idle(self):
        """Wait until the page shows the server's state, and accepts a repeated press."""
        self.page.evaluate("() => import('./state.js').then(({ refresh }) => refresh())")
        expect(self.page.locator(".click-guard, [aria-busy=true]")).to_have_count(0)
        self.page.wait_for_timeout(350)

    def click_twice(self, locator, gap_ms):
        """Click one position twice, whatever lies there the second time."""
        locator.hover()
        box = locator.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.repeat_press(lambda: self.page.mouse.click(x, y), gap_ms)

    def press_twice(self, key, gap_ms):
        self.repeat_press(lambda: self.page.keyboard.press(key), gap_ms)

    def repeat_press(self, press, gap_ms):
        start = time.monotonic()
        press()
        time.sleep(max(0, start + gap_ms / 1000 - time.monotonic()))
        press()
        if time.monotonic() - start > MAX_GAP_SECONDS:
            pytest.skip("the machine stalled between the two presses, so they may rightly count twice")
        self.wait_until_idle()

    def start_review(self, document_count):
        self.call_api("POST", "classify", generate_documents(document_count))
        self.open("sort/1/review")
        return self.wait_for_question()

    def wait_for_question(self, previous_id=None):
        """Return the ID of the review's document, once it can be answered."""
        title = self.page.locator(".review[aria-busy=false] h2")
        expect(title).to_be_visible()
        expect(title).not_to_have_text(previous_id or "")
        return title.text_content()
