"""Sorting and reviewing in Firefox, and behind nginx with HTTPS."""

import shutil
import socket
import subprocess
import time
import zipfile
from urllib.parse import urlsplit

from actions import choose_files, click_link, download_file
from marionette_driver import By, Wait
from marionette_driver.errors import StaleElementException
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect

NGINX = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /textral/ {{ proxy_pass {address}; proxy_set_header Host $http_host; client_max_body_size 64m; }}
  }}
}}
"""


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_sorting_and_reviewing_in_firefox(serve, examples, tmp_path):
    address, program = serve("-l", "new", "--edit"), shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not on the PATH"
    log = str(tmp_path / "firefox.log")
    firefox = Marionette(bin=program, port=find_free_port(), headless=True, gecko_log=log, workspace=str(tmp_path))
    try:
        firefox.start_session()
        firefox.timeout.implicit = 60

        def find(selector):
            return firefox.find_element(By.CSS_SELECTOR, selector)

        def wait_until(predicate, message):
            # A finished rebuild renders the view again, which invalidates its elements.
            Wait(firefox, 60, ignored_exceptions=StaleElementException).until(lambda _: predicate(), message=message)

        def wait_for(selector, text):
            script = "return document.querySelector(arguments[0])?.textContent ?? ''"
            wait_until(lambda: text in firefox.execute_script(script, [selector]), text)

        firefox.navigate(address)
        find("form textarea").send_keys("sport, medicine\ue007")
        wait_for(".chips", "sport")
        firefox.execute_script("arguments[0].hidden = false", [find("input[type=file]")])
        find("input[type=file]").send_keys(
            "\n".join(str(examples / "inbox" / name) for name in ("derby.txt", "flu.txt"))
        )
        wait_for(".shelves", "medicine1")
        wait_until(lambda: find("a.button").click() is None, "a.button")
        find(".choices button").send_keys("1")
        wait_for(".figures", "Reviewed1 of 2")
        for route, selector in (
            ("results/1", ".plot svg"),
            ("library", ".lexicon"),
            ("library?tab=history", ".history li"),
        ):
            firefox.navigate(f"{address}#/{route}")
            wait_until(lambda selector=selector: find(selector).is_displayed(), selector)
        wait_for(".history", "Gave")
    finally:
        firefox.cleanup()


def test_behind_an_https_proxy_and_under_a_path(serve, open_page, examples, tmp_path):
    (tmp_path / "token").write_text("0123456789abcdef")
    address, port = serve("-l", "new", "--edit", "--token-file", "token"), find_free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, address=address))
    command = [shutil.which("nginx") or "/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command, cwd=tmp_path) as proxy:
        try:
            while proxy.poll() is None and not (tmp_path / "nginx.pid").exists():
                time.sleep(0.05)
            page = open_page(f"https://127.0.0.1:{port}/textral/", ignore_https_errors=True)
            page.get_by_label("Token").fill("0123456789abcdef")
            page.keyboard.press("Enter")
            page.get_by_role("button", name="sports").click()
            expect(page.locator("li.chip")).to_have_count(1)
            choose_files(page, "Choose files", examples / "inbox" / "derby.txt")
            assert zipfile.ZipFile(download_file(page, "ZIP of folders")).namelist() == ["sports/derby.txt"]
            click_link(page, "Review")
            page.get_by_role("button", name="sports").last.click()
            expect(page.get_by_text("There is nothing left to review.")).to_be_visible()
            assert urlsplit(page.url).scheme == "https"
        finally:
            proxy.terminate()
