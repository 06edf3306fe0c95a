import pytest
from playwright.sync_api import sync_playwright
from support import program


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    path = program(*names, install="put it on PATH, as with `apt install chromium`")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=path, args=flags)
