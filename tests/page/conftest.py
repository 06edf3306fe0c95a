from functools import cache
from pathlib import Path

import pytest
from pages import DESKTOP
from playwright.sync_api import sync_playwright
from support import program

BROWSERS = "chromium", "firefox"


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


@cache  # pytest would start one anew each time that the other has had its turn
def launched(playwright, name):
    if name == "firefox":
        path = program("firefox-esr", "firefox", install="as with `apt install firefox-esr`")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    names = "chromium", "chromium-browser", "google-chrome"
    path = program(*names, install="put it on PATH, as with `apt install chromium`")
    flags = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(params=[pytest.param(each, marks=pytest.mark.browser) for each in BROWSERS])
def browser(request, playwright):
    return launched(playwright, request.param)


@pytest.fixture
def visit(browser):
    """Opens a file or an address, and afterwards checks that it raised and fetched nothing else."""
    context, faults = browser.new_context(), []

    def open_page(place, size=DESKTOP):
        address = place if str(place).startswith("http") else Path(place).resolve().as_uri()
        own = address.partition("#")[0], "data:", "blob:", "about:"
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []
