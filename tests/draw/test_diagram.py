import os
import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from support import LABELS, ROOT, XS, YS, eggs, four_rows, outline_of, svg_texts

from neuron import Neuron, NumericalError, Value, draw, huber, log_loss


def line_cost(rows):
    x = np.linspace(0.1, 10, rows)
    return Neuron(w=0.1).cost(x, 2 * x)


def test_bad_input_writes_nothing():
    J, w, _ = four_rows()
    model = Neuron()
    model.b.data = float("nan")
    for error, words, arguments, options in [
        (ValueError, r"g\.gif.*\.svg", (J, "g.gif"), {}),
        (OSError, "missing", (J, "missing/g.svg"), {}),
        (TypeError, "expected a Value", (3, "g.svg"), {}),
        (ValueError, "detail must", (J, "g.svg"), {"detail": "all"}),
        (ValueError, "at most 300", (line_cost(100), "g.svg"), {"detail": "full"}),
        (ValueError, "like rows", (w * w, "g.svg"), {"detail": "rows"}),
        (ValueError, "got 2", (Neuron(), "g.svg"), {"x": [1, 2]}),
        (NumericalError, "nan", (model, "g.svg"), {"x": 1}),
    ]:
        with pytest.raises(error, match=words):
            draw(*arguments, **options)
    assert os.listdir() == []


def test_labels_appear_letter_for_letter(each_graphviz):
    for labels in LABELS[:5], LABELS[5:10], [*LABELS[10:], "größe 日本"]:
        assert {*labels} <= {*svg_texts(draw(sum(Value(1, label) for label in labels)))}
    assert "a\\x00\\n" in svg_texts(draw(Value(1, "a\0\n")))


def test_a_small_graph_shows_every_operation():
    x = Value(3e-6, "x")
    diagram = draw(x * x)
    assert diagram.source.count("n0 -> n1") == 2
    assert {"J = x·x", "← ×3e−6", "∂J/∂x = 6e−6"} <= {*svg_texts(diagram)}
    assert len(outline_of(eggs()[0]).boxes) == 9


def test_the_old_pass_is_drawn_and_no_grad_changes():
    J, w, _ = four_rows()
    before = draw(J).source
    w.data, w.grad = 5, 7
    assert draw(J).source == before
    assert (w.grad, J.grad) == (7, 0)
    assert "∂" not in draw(J, gradients=False).source


def test_rows_add_up():
    texts = svg_texts(draw(four_rows()[0]))
    assert "∂J/∂w = −0.475 − 1.9 − 4.275 − 7.6 = −14.25" in texts
    texts = svg_texts(draw(line_cost(100)))
    assert {"× 100 rows like this one", "ŷ = w·x + b", "∂J/∂w = −64.2865"} <= {*texts}


def running_total(terms):
    total = Value(0)
    for term in terms:
        total -= term
    return -total


@pytest.mark.parametrize("add_up", [sum, np.sum, running_total, lambda t: sum(t) + Value(2) ** 2])
@pytest.mark.parametrize(("rows", "detail"), [(3, "rows"), (40, "folded")])
def test_rows_are_found_however_they_were_summed(add_up, rows, detail):
    w, b = Value(0.1), Value(0.2)
    terms = [log_loss((w * Value(x) + b).sigmoid(), x % 2) for x in range(rows)]
    outline = outline_of(add_up(terms) / rows + 0.1 * w**2)
    assert (outline.detail, outline.rows.size, outline.left_out) == (detail, rows, 0)
    for box in outline.boxes[:-1]:
        assert sum(box.shares) == pytest.approx(box.gradient)


def test_unlike_terms_are_not_called_alike():
    a = Value(1.5, "a")
    outline = outline_of(sum((a * i).sin() if i % 3 else (a * i).exp() for i in range(1, 13)))
    assert outline.rows.size == 8
    assert {term.op.name for term in outline.rows.terms} == {"sin"}


def test_any_other_large_graph_is_cut_and_counted():
    v, k = Value(1, "start"), Value(0.9, "k")
    for _ in range(5000):
        v = (v * k).sin()
    texts = svg_texts(draw(v))
    assert {"start", "k", "9,987 more"} <= {*texts}


@pytest.mark.parametrize(
    "make",
    [
        lambda: draw(Neuron(w=10), x=3),
        lambda: draw(Neuron(w=10, b=1), x=3, y=30),
        lambda: draw(Neuron(w=0.1).cost(XS, YS)),
        lambda: draw(line_cost(100)),
        lambda: draw(line_cost(30_000)),
    ],
)
def test_text_is_large_on_a_slide(make, each_graphviz, only_dejavu_sans):
    svg = make().pipe("svg", encoding="utf-8")
    width, height = map(float, re.search(r'viewBox="\S+ \S+ (\S+) (\S+)"', svg).groups())
    size = np.median([float(each) for each in re.findall(r'font-size="(.*?)"', svg)])
    assert size * min(1920 / width, 1080 / height) >= 24


def test_the_same_graph_gives_the_same_dot():
    code = "from neuron import MLP, draw; J = MLP(2, [3, 1], seed=0).cost([[1, 2]] * 9, range(9))"
    code += "; print(ascii(draw(J).source))"
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    ]
    assert runs[0] == runs[1]


def test_a_named_loss_is_one_box():
    model = Neuron(w=0.3, activation="sigmoid")
    texts = svg_texts(draw(model.cost([1, 2, 3], [1, 0, 0.5])))
    assert {"ℓ₁ = log_loss(ŷ₁, 1)", "ℓ₃ = log_loss(ŷ₃, 0.5)"} <= {*texts} | {
        f"{a} {b}" for a, b in pairwise(texts)
    }
    assert "ℓ = log_loss(ŷ, y)" in svg_texts(draw(model.cost(range(40), [0, 1] * 20)))
    outline = outline_of(Neuron(w=3).cost(range(40), range(40), loss=huber))
    assert [box.name for box in outline.boxes] == ["w", "b", "ŷ", "e", "ℓ", "J"]
    for box in outline.boxes[:-1]:
        assert sum(box.shares) == pytest.approx(box.gradient)
