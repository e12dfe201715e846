"""Helpers for user actions on the page."""

FOOTBALL = "The striker scored a late goal, and the coach praised the team after the football match."
MARKUP = "<img src=x onerror=alert(1)>"


def drop_files(page, files):
    make = """files => {
        const transfer = new DataTransfer();
        for (const [name, text] of files) transfer.items.add(new File([text], name));
        return transfer;
    }"""
    page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(make, files)})


def choose_files(page, label, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=label, exact=True).click()
    chooser.value.set_files(files)


def paste_text(page, text):
    page.get_by_label("Or paste a text").fill(text)
    page.get_by_role("button", name="Classify the text").click()


def download_file(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def confirm_dialog(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label).click()


def click_link(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def post_json(page, path, content):
    """POST JSON to the API from the page's context."""
    reply = page.request.post(page.url.split("#")[0] + "api/" + path, data=content)
    assert reply.ok, reply.text()
    return reply.json()
