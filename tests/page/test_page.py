from pathlib import Path

import numpy as np
import pytest
from support import XS, YS, values

from neuron import MLP, Neuron, lesson


@pytest.fixture
def open_lesson(browser):
    """Opens a new lesson offline, and afterwards checks that it raised and fetched nothing."""
    context, faults = browser.new_context(offline=True, viewport={"width": 375, "height": 740}), []

    def open_page(*arguments, **options):
        lesson(*arguments, "lesson.html", **options)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(Path("lesson.html").resolve().as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#line")


def test_stepping_by_keyboard(open_lesson):
    model = Neuron(w=0.1, bias=False)
    page = open_lesson(model, XS, YS, lr=0.1)
    assert values(model) == [0.1]
    assert press(page, "ArrowRight", "ArrowRight", "ArrowLeft") == "ŷ₁ = w·1 = 0.1 × 1 = 0.1"
    assert "ŷ₁ = w·1" in page.text_content(".lit")
    assert "13.5375" not in page.text_content("#diagram")
    assert press(page, "n").endswith("= 13.5375")
    assert "−0.475 − 1.9 − 4.275 − 7.6 = −14.25" in press(page, "n")
    assert "∂J/∂w = −14.25" in page.text_content(".lit")
    assert all(f"← ×{x}" in page.text_content("#diagram") for x in XS)
    before = [page.get_attribute(name, "d") for name in ("#fit-line", "#cost-dots")]
    assert press(page, "n").endswith("0.1 − 0.1 × (−14.25) = 1.525")
    assert not {*before} & {page.get_attribute(name, "d") for name in ("#fit-line", "#cost-dots")}
    assert press(page, "ArrowRight") == "w = 1.525"
    assert press(page, "1") == "w = 0.2425"
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_quiz_hides_each_gradient_until_it_is_typed(open_lesson):
    page = open_lesson(Neuron(w=10, b=1), [3], [30], lr=0.01)
    page.click("#quiz")
    press(page, "n", "n")
    while page.inner_text("#line") != "∂J/∂w = ?":
        page.click("#reveal" if page.is_disabled("#next") else "#next")
    assert "∂J/∂w = ?" in page.text_content("#diagram")
    page.keyboard.type("-3\n")
    assert "sign" in page.inner_text("#feedback")
    assert page.is_disabled("#next")
    page.fill("#guess", "3")
    assert press(page, "Enter").endswith("= 3")
    assert page.inner_text("#feedback") == "Right."
    assert "∂J/∂w = 3" in page.text_content("#diagram")


def test_many_rows_have_their_true_totals_and_text_stays_text(open_lesson):
    x, name = np.linspace(0.1, 10, 100), "</script><img src=x onerror=boom()>$data$"
    model = Neuron(w=0.1, names=[name])
    model.w[0].label = name
    page = open_lesson(model, x, 2 * x, title=name, summary=name)
    assert page.inner_text("h1") == page.inner_text("#summary") == name
    assert press(page, "n").endswith("= 61.0722")
    press(page, "n")
    assert "= −64.2865" in page.text_content("#diagram")
    assert name in " ".join(page.text_content("#diagram").split())  # it is wrapped


@pytest.mark.parametrize(
    ("model", "rows", "steps"),
    [
        (Neuron(3), 6, 5000),
        (Neuron(40), 3000, 50),
        (MLP(2, [8, 1], output="sigmoid", seed=0), 5, 30),
    ],
)
def test_a_page_stays_under_a_megabyte_and_runs_to_its_end(open_lesson, model, rows, steps):
    X = np.random.default_rng(0).normal(size=(rows, model.n_inputs))
    page = open_lesson(model, X, X[:, 0] > 0, steps=steps)
    assert Path("lesson.html").stat().st_size < 1_000_000
    page.evaluate("while (!get('skip').disabled) get('skip').click()")
    assert page.inner_text("#status").startswith(f"Step {steps} of {steps}")
