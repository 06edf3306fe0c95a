from pathlib import Path

import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_easy_to_use, picture, press
from playwright.sync_api import expect
from support import eggs, four_rows, svg_texts

from neuron import MLP, Value, maximum, slides, softmax


def test_it_shows_the_same_frames_as_the_files_have(visit):
    frames = slides(four_rows()[0], "s.html")
    page, last = visit("s.html", PHONE), len(frames) - 1

    def expect_step(index):
        assert page.inner_text("#number") == f"{index + 1} / {len(frames)}"
        assert page.text_content("#caption") == frames[index].caption
        in_the_file = [text for text in svg_texts(frames[index]) if text]
        shown = [text for text in picture(page) if text]
        for text in shown:
            in_the_file.remove(text)
        assert " ".join(in_the_file).split() == frames[index].caption.split()

    for button, index in ("#next", 1), ("#next", 2), ("#back", 1), ("#restart", 0):
        page.click(button)
        expect_step(index)
    for key, index in ("ArrowLeft", 0), ("End", last), ("ArrowRight", last), ("Home", 0):
        press(page, key)
        expect_step(index)
    page.fill("#slider", "14")
    page.press("#slider", "ArrowRight")
    expect_step(15)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_network_is_easy_to_use(visit, size):
    slides(MLP(3, [4, 4, 1], seed=0), "s.html", x=[1, 2, 3], y=1)
    page = visit("s.html", size)
    assert page.is_hidden("#quiz")
    assert_easy_to_use(page, size)


def test_it_has_the_theme_and_text_stays_text(visit):
    slides(Value(2, HOSTILE) * 3, "s.html", title=HOSTILE, theme="dark")
    page = visit("s.html")
    assert page.title() == HOSTILE
    assert HOSTILE in " ".join(picture(page))
    assert page.locator("img").count() == 0
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")


def test_two_players_in_a_notebook_keep_apart(visit, browser):
    frames = slides(eggs()[0])[:3]
    Path("cells.html").write_text('<meta charset="utf-8">' + frames._repr_html_() * 2, "utf-8")
    page = visit("cells.html")
    first, second = (each.content_frame for each in page.locator("iframe").all())
    first.locator("#next").press("ArrowRight")
    expect(first.locator("#number")).to_have_text("2 / 3")
    expect(second.locator("#number")).to_have_text("1 / 3")


def test_the_quiz_takes_what_people_type(visit):
    slides(Value(2, "w") * -6135 / 4, "s.html", detail="full")
    page = visit("s.html", PHONE)

    def verdict(typed):
        page.fill("#guess", typed)
        page.press("#guess", "Enter")
        return page.text_content("#feedback")

    assert press(page, "q", "End").startswith("∂J/∂u₁ = ?\nKnown: J = u₁ / 4")
    assert "3 digits" in page.get_attribute("#guess", "placeholder")
    assert verdict("a quarter").startswith("Type a number")
    assert verdict("-0.25") == "Not yet: check the sign."
    assert verdict("1/4") == "Right."
    for typed in (
        "−1533.75",
        "-1,533.75",
        "-1533,75",
        "-1 530",
        "-6,135 × ¼",
        "-1.53e3",
        "-6135(1 - tanh(0)) x exp(-ln(4))",
        "-(2^-2)*6135",
    ):
        press(page, "r", "End")
        verdict("0,25")
        press(page, "ArrowRight")
        assert verdict("-1500") != "Right."
        assert verdict(typed) == "Right.", typed


def test_the_keys_work_at_a_question(visit):
    slides(eggs()[0], "s.html")
    page = visit("s.html")
    question = press(page, "q", "End")
    assert "= ?" in question
    assert press(page, "ArrowRight") == question
    assert press(page, "ArrowLeft") == "∂J/∂J = 1"
    press(page, "ArrowRight", "1", "ArrowLeft", "2")  # with an answer begun, it moves the caret
    assert page.input_value("#guess") == "21"
    assert "?" not in press(page, "Escape", "q")


def answered(page, typed):
    page.fill("#guess", typed)
    page.press("#guess", "Enter")
    return page.text_content("#feedback")


def test_the_quiz_marks_on_the_numbers_that_it_shows(visit):
    slides((Value(104_528.38, "p") - 100_500) ** 2 / 2, "s.html", detail="top")
    page = visit("s.html")
    assert "= 4028.38" in press(page, "q", "End")
    assert [answered(page, each) == "Right." for each in ("4100", "4200", "4030")] == [0, 0, 1]


@pytest.mark.parametrize("detail", ["circuit", "named"])
def test_the_quiz_takes_its_own_hints(visit, detail):
    x, y = Value(1.5, "x"), Value(-5, "y")
    p = softmax([x.exp() / 9, (x + 0.1).relu(), abs(y) / 4])[1]
    p.label = "p"
    slides(
        maximum(p.tanh(), x.atan() - 2).sqrt() * 1e-7 + (x * 6).sigmoid(), "s.html", detail=detail
    )
    page, hints = visit("s.html"), 0
    press(page, "q", "End")
    while page.is_visible("#guess"):
        page.click("#hint", force=True)
        *_, numbers, _ = ["", *page.text_content("#caption").splitlines()[0].split(" = ")]
        if "∂" in numbers:  # it has no hint
            page.click("#reveal")
        else:
            assert answered(page, numbers) == "Right.", numbers
            hints += 1
        press(page, "End")
    assert hints >= 2


def test_letters_in_an_answer_are_no_commands(visit):
    slides(Value(2, "w") * 3, "s.html")
    page = visit("s.html")
    question = press(page, "q", "End")
    assert press(page, *"relu(3)") == question
    assert press(page, "Enter") != question


def test_an_answer_typed_too_early_wipes_none_before_it(visit):
    slides(Value(2, "w") * 3 * 5, "s.html")
    page = visit("s.html")
    press(page, "q", "End")
    assert answered(page, "5") == "Right."
    working = press(page)
    assert press(page, *"relu(2)") == working
    assert press(page, "r") != working


def test_keys_scroll_a_wide_picture(visit):
    slides(eggs()[0], "s.html")
    page = visit("s.html", PHONE)
    page.evaluate("stage.scrollLeft = 0")
    caption = press(page)
    assert press(page, "Shift+ArrowRight") == caption
    assert page.evaluate("stage.scrollLeft") > 100
