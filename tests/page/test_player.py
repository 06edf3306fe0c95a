from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import eggs

from neuron import Value, slides


@pytest.fixture
def open_page(browser):
    """Opens a file offline, and afterwards checks that it raised and fetched nothing."""
    context, faults = browser.new_context(offline=True, viewport={"width": 360, "height": 640}), []

    def open_file(name):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(Path(name).resolve().as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []


def test_stepping_on_a_phone(open_page):
    frames = slides(eggs()[0], "s.html")
    page, last = open_page("s.html"), len(frames) - 1

    def places():
        return [page.locator(name).bounding_box() for name in ("#back", "#next", "#slider")]

    def expect_step(index):
        assert page.inner_text("#number") == f"{index + 1} / {len(frames)}"
        assert page.text_content("#caption") == frames[index].caption
        assert page.locator("svg:visible").count() == 1
        assert page.locator("svg").nth(index).is_visible()
        assert page.input_value("#slider") == str(index)
        assert places() == first_places
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    first_places = places()
    for button, index in ("#next", 1), ("#next", 2), ("#back", 1), ("#back", 0):
        page.click(button)
        expect_step(index)
    for key, index in ("ArrowLeft", 0), ("End", last), ("ArrowRight", last), ("Home", 0):
        page.keyboard.press(key)
        expect_step(index)
    page.fill("#slider", "2")
    expect_step(2)
    page.press("#slider", "ArrowRight")
    expect_step(3)


def test_it_has_the_theme_and_text_stays_text(open_page):
    text = '</title></script>"><img src=x onerror=boom()>$script'
    slides(Value(2, text) * 3, "s.html", title=text, theme="dark")
    page = open_page("s.html")
    assert page.title() == text
    assert text in page.text_content("svg")
    assert page.locator("img").count() == 0
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")


def test_two_players_in_a_notebook_keep_apart(open_page):
    frames = slides(eggs()[0])[:3]
    Path("cells.html").write_text('<meta charset="utf-8">' + frames._repr_html_() * 2, "utf-8")
    page = open_page("cells.html")
    first, second = (each.content_frame for each in page.locator("iframe").all())
    first.locator("#next").click()
    page.keyboard.press("ArrowRight")
    expect(first.locator("#number")).to_have_text("3 / 3")
    expect(second.locator("#number")).to_have_text("1 / 3")
