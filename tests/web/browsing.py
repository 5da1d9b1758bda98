"""A real Chromium, at the size of a laptop or a phone."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 15_000  # Only a failing test waits this long.
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium(*flags):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])


@contextmanager
def visiting(browser, **options):
    """A page. Fails the test if it has a script error, or asks for anything from elsewhere."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, addresses, errors = context.new_page(), [], []
        page.on("request", lambda asked: addresses.append(asked.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield page
        assert all(address.removeprefix("blob:").startswith("http://127.0.0.1:") for address in addresses)
        assert not errors
