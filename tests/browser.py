"""Headless Chromium, cut off from the network, with a record of what a page does."""

import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.driver import needs

# Only a test that fails waits this long. Playwright's own five seconds are too few on a busy machine.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium(*, loopback=False):
    """With `loopback`, pages can reach a server that the test has started on 127.0.0.1."""
    rules = "MAP * ~NOTFOUND" + (", EXCLUDE 127.0.0.1" if loopback else "")
    program = needs("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            # Chromium's sandbox refuses to start as root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-background-networking", f"--host-resolver-rules={rules}"],
        )
        yield browser
        browser.close()


@contextmanager
def visit(browser, path, address="", *, width=1280, height=800, **options):
    """A page opened from disk. On leaving, it must have asked for nothing else and logged no error."""
    url = Path(path).resolve().as_uri()
    requests, errors = [], []
    with browser.new_context(offline=True, viewport={"width": width, "height": height}, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(url + address)
        yield page
    assert errors == []
    assert set(requests) == {url}
