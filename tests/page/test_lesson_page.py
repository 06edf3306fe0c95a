import numpy as np
import pytest
from pages import (
    DESKTOP,
    HOSTILE,
    LAPTOP,
    PHONE,
    PROJECTOR,
    assert_easy_to_use,
    is_in_view,
    picture,
    press,
)
from support import XS, YS

from neuron import MLP, Neuron, lesson


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    lesson(Neuron(w=0.1, bias=False), XS, YS, folder / "four.html", lr=0.1, steps=3)
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    lesson(MLP(2, [4, 1], seed=0), X, [0, 1, 1, 0], folder / "xor.html", steps=2)
    x, model = np.linspace(0.1, 10, 100), Neuron(w=0.1, names=["面积"])
    model.b.label = HOSTILE
    lesson(model, x, 2 * x, folder / "named.html", steps=2, title=HOSTILE, summary=HOSTILE)
    return folder


def test_stepping_by_keyboard(visit, lessons):
    page = visit(lessons / "four.html")
    assert press(page, *["ArrowRight"] * 3, "ArrowLeft") == "ŷ₁ = w·1 = 0.1 × 1 = 0.1"
    assert "ŷ₁ = w·1" in page.text_content(".node.lit")
    assert "13.5375" not in picture(page)
    assert press(page, "n").endswith("= 13.5375")
    assert "−0.475 − 1.9 − 4.275 − 7.6 = −14.25" in press(page, "n")
    assert {"∂J/∂w = −14.25", *(f"← ×{x}" for x in XS)} <= {*picture(page)}
    before = [page.get_attribute(name, "d") for name in ("#fit-line", "#cost-dots")]
    assert press(page, "n").endswith("0.1 − 0.1 × (−14.25) = 1.525")
    assert not {*before} & {page.get_attribute(name, "d") for name in ("#fit-line", "#cost-dots")}
    assert page.locator("td").all_text_contents() == ["0.1", "−14.25", "1.525"]
    assert press(page, "ArrowRight") == "Inputs: w = 1.525"
    assert press(page, "1") != "Inputs: w = 1.525"
    assert press(page, "2", "End").endswith("It ends on y = 1.97031·x")


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_network_is_easy_to_use(visit, lessons, size):
    assert_easy_to_use(visit(lessons / "xor.html", size), size)


def test_no_way_round_shows_a_gradient_that_was_not_typed(visit, lessons):
    page = visit(lessons / "four.html", PHONE)

    def assert_no_gradient():
        assert "= ?\n" in page.text_content("#caption")
        assert not [text for text in picture(page) if text.startswith("←")]
        assert all(
            text.endswith("?") or text == "∂J/∂J = 1" for text in picture(page) if "∂" in text
        )
        assert page.locator("td").all_text_contents()[1:] == ["", ""]

    assert "←" in press(page, "n", "n", "n")  # the update
    press(page, "q")
    assert_no_gradient()
    page.fill("#slider", "30")
    assert_no_gradient()
    page.click("#reveal")
    page.locator("[data-run]").last.click()
    assert_no_gradient()
    press(page, "End", "ArrowLeft")
    assert_no_gradient()


def test_a_question_moves_no_control_and_fits_the_panel(visit, lessons):
    page = visit(lessons / "xor.html", PHONE)
    places = [page.locator(name).bounding_box() for name in ("#back", "#next", "#panel")]
    press(page, "q", "n", "n")
    assert [page.locator(name).bounding_box() for name in ("#back", "#next", "#panel")] == places
    button = page.locator("#reveal").bounding_box()
    assert button["y"] + button["height"] <= PHONE[1] / 3
    assert button["x"] + button["width"] <= PHONE[0]
    page.click("#reveal")
    press(page, "ArrowRight")
    page.click("#hint")
    assert page.text_content("#caption").startswith("∂ℓ/∂ŷ = ∂ℓ/∂e · ∂e/∂ŷ = ")


def test_text_stays_text_in_any_script(visit, lessons):
    page = visit(lessons / "named.html", PHONE)
    assert page.inner_text("h1") == page.inner_text("#summary") == HOSTILE
    assert HOSTILE in page.locator("th").all_text_contents()
    assert "面积" in page.locator("aside svg text").all_text_contents()
    assert page.locator("img").count() == 0
    assert_easy_to_use(page, PHONE, most=20)


def test_a_lesson_keeps_its_place_and_its_rate_on_reload(visit, lessons):
    page = visit(lessons / "four.html")
    caption = press(page, "1", "n", "n", "n", "n")
    page.reload()
    assert page.text_content("#caption") == caption
    assert page.locator("[data-run]").first.get_attribute("aria-pressed") == "true"


@pytest.mark.parametrize("size", [LAPTOP, DESKTOP, PROJECTOR, (390, 844)])
def test_the_table_is_in_view(visit, lessons, size):
    assert is_in_view(visit(lessons / "xor.html", size), "#now0")
