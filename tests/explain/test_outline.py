import math
import re

import numpy as np
import pytest
from support import Curve, eggs, outline_of

from neuron import MLP, Neuron, NumericalError, Value, dot, explain, log_loss, maximum, softmax
from neuron.formula.notation import SYMBOLS

X = np.random.default_rng(0).normal(size=(100, 2))


def titles(J, **options):
    return [box.title(SYMBOLS) for box in outline_of(J, **options).boxes]


def totals(J):
    return {s.name: s.result for s in explain(J).steps if s.phase == "backward" and s.is_total}


def test_every_parameter_has_its_gradient():
    model = MLP(2, [2, 2], seed=0)
    J = model.cost([[1, 2]], [[0, 1]])
    J.backward()
    assert {p.label: p.grad for p in model.parameters()}.items() <= totals(J).items()


def test_labelled_terms_keep_their_names():
    w = Value(0.5, "w")
    terms = [(w * x - 1).tanh() ** 2 * 3 for x in (1, 2, 3, 4)]
    for term, label in zip(terms, "ABCD"):
        term.label = label
    assert titles(sum(terms))[-1] == "J = A + B + C + D"


def hidden_units(label):
    x = Value(0.5, "x")
    return sum(Value(k, label) * (Value(k / 9, label) * x + 1).tanh() for k in range(8))


@pytest.mark.parametrize(
    "make",
    [
        lambda x: MLP(2, [8, 1], seed=0)([x, Value(2, "x2")]),
        lambda x: hidden_units(""),
        lambda x: hidden_units("w"),
        lambda x: sum(x**k / math.factorial(k) for k in range(12)),
        lambda x: sum(x**k for k in range(2, 30)),
        lambda x: sum(x ** Value(k) for k in range(2, 30)),
        lambda x: sum((Value(k, f"p{k}") - x) ** 2 for k in range(30)),
        lambda x: sum(p * p for p in map(Value, range(30))),
    ],
)
def test_like_terms_are_not_always_rows(make):
    J = make(Value(0.5, "x"))
    assert outline_of(J).rows is None
    assert "row" not in str(explain(J))


def test_data_is_named_by_cost_and_never_guessed():
    x = Value(0.5, "x")
    assert "ŷ = x·2·5" in titles(sum((x * 2 * k - k * k) ** 2 for k in range(20)))
    twos = Neuron(2, w=1, names=["area", "e"]).cost([[2, 2]] * 9, [2] * 9)
    assert titles(twos)[3:6] == ["ŷ = w1·area + w2·e′ + b", "e = ŷ − y", "ℓ = e² / 2"]
    curve = Curve(lambda x, a: (a * x[0] * 2).exp(), 0.1).cost([2] * 9, [2] * 9)
    assert "·x" in str(explain(curve)) and "·2" in str(explain(curve))


def test_rows_of_different_classes_are_alike():
    labels = np.arange(30) % 3
    J = MLP(2, [3], output="softmax", seed=0).cost(X[:30], labels)
    assert (outline_of(J).detail, outline_of(J).rows.size) == ("folded", 30)


@pytest.mark.parametrize("join", [lambda J, ps: J + 1e-4 * sum(ps), lambda J, ps: sum(ps) + J])
def test_a_penalty_does_not_stop_the_folding(join):
    model = MLP(2, [16, 16, 1], seed=0)
    graph = join(model.cost(X, X[:, 0]), [p * p for p in model.parameters()])
    for room in 16, 11, 7:
        outline = outline_of(graph, room=room)
        assert (outline.detail, outline.rows.size, len(outline.boxes)) == ("folded", 100, room)
        assert max(len(box.title(SYMBOLS)) for box in outline.boxes) < 80


def test_a_label_that_is_a_formula_is_bracketed_and_said_once():
    x1, w1, x2, w2 = map(Value, [2, -3, 0, 1], ["x1", "w1", "x2", "w2"])
    first, second = x1 * w1, x2 * w2
    s = first + second
    o = s.tanh()
    first.label, second.label, s.label, o.label = "x1*w1", "x2*w2", "x1*w1 + x2*w2", "o"
    assert {"x1*w1", "x1*w1 + x2*w2", "o = tanh(x1*w1 + x2*w2)"} <= {*titles(o)}
    assert "  x1*w1 = 2 × (−3) = −6\n" in str(explain(o))
    assert "  ∂o/∂(x1*w1 + x2*w2) = " in str(explain(o))


@pytest.mark.parametrize("detail", ["auto", "full", "top"])
def test_the_start_of_a_sum_has_no_box(detail):
    a, b = Value(1, "a"), Value(2, "b")
    assert titles(sum([a, b]), detail=detail) == ["a", "b", "J = a + b"]
    assert titles(sum([a * b]), detail=detail) == ["a", "b", "J = a·b"]


def test_a_small_graph_is_whole_in_any_room():
    assert len(outline_of(eggs()[0]).boxes) == 9
    outline = outline_of(eggs()[0], room=1)
    assert {"w", "x", "b", "y"} <= {box.name for box in outline.boxes}
    assert (outline.left_out, outline.leaves_left_out) == (0, 0)


def test_less_room_folds_the_rows():
    w, b = Value(0.1, "w"), Value(0, "b")
    graph = sum((w * x + b - 2 * x) ** 2 for x in range(1, 6)) / 10
    assert [outline_of(graph, room=room).detail for room in (18, 11)] == ["rows", "folded"]


def test_rounding_noise_is_zero_at_any_scale():
    for scale in 2.0**-100, 1, 2.0**100:
        a, b, c = Value(0.1 * scale, "a"), Value(0.2 * scale, "b"), Value(0.3 * scale, "c")
        J = (a + b - c) ** 2
        assert J.data != 0
        boxes = outline_of(J).boxes
        assert [box.value for box in boxes[-2:]] == [0, 0]
        assert {box.gradient for box in boxes[:-1]} == {0}
        assert [link.factor for link in boxes[-1].links] == [0]
        assert totals(a * (0.1 * scale) + a * (0.2 * scale) - a * (0.3 * scale))["a"] == 0


def test_small_numbers_that_are_no_noise_stay():
    assert outline_of(Value(3e-30) - Value(1e-30)).output.value == 3e-30 - 1e-30
    assert outline_of(Value(1e15 + 1) - 1e15).output.value == 1


@pytest.mark.parametrize("use", [lambda u: 1 / u, Value.relu, Value.sqrt, Value.log])
def test_noise_that_decides_a_result_is_shown(use):
    a = Value(0.1, "a")
    J = use(a + 0.2 - 0.3)
    J.backward()
    assert (outline_of(J).output.value, totals(J)["a"]) == (J.data, a.grad)


@pytest.mark.parametrize("detail", ["auto", "top"])
def test_zero_has_no_sign(detail):
    z = Value(0, "z")
    J = (-z).sigmoid() + z * -2 * Value(0, "k")
    assert not re.search(r"−0(?![.\d])", str(explain(J, detail=detail)))
    outline = outline_of(J, detail)
    for box in outline.boxes:
        numbers = box.value, box.gradient, *box.shares, *(e.factor for e in box.links)
        assert "-0.0" not in map(str, numbers)


def test_only_a_backward_outline_needs_finite_gradients():
    J = Value(0, "x").sqrt()
    assert titles(J, backward=False) == ["x", "J = sqrt(x)"]
    with pytest.raises(NumericalError, match="no finite derivative"):
        outline_of(J)


def test_a_wide_node_shows_the_inputs_that_matter_most():
    w = [Value(1 + k / 1000, f"w{k}") for k in range(1000)]
    J = dot(w, [1 / (1 + abs(k - 10)) for k in range(1000)])
    outline = outline_of(J, room=6)
    assert [box.name for box in outline.boxes] == ["w8", "w9", "w10", "w11", "w12", "J"]
    assert outline.leaves_left_out == 995
    assert titles(maximum(w), room=2) == ["w999", "J = maximum(w0, w1, …, w999)"]
    w = w[:100]
    for each in J, maximum(w), sum(w), softmax(w)[0], Neuron(100).cost(np.eye(100)[:9], range(9)):
        assert max(map(len, str(explain(each)).splitlines())) < 160


@pytest.mark.parametrize("detail", ["auto", "full", "top", "named"])
def test_a_softmax_is_one_step(detail):
    z = [Value(number, f"z{index}") for index, number in enumerate([0, 3, -2, 1], 1)]
    p = softmax(z)[2]
    p.label = "p"
    text = str(explain(-p.log(), detail=detail))
    assert "p = softmax(z1, z2, z3, z4)₃ = softmax(0, 3, −2, 1)₃ = 0.00565" in text
    assert not re.search("maximum|exp", text)


def test_a_sigmoids_slope_is_in_its_own_name():
    a = Value(0.5, "z").sigmoid()
    a.label = "a"
    assert "∂J/∂a · a·(1 − a) = 3 × 0.622459 × (1 − 0.622459)" in str(explain(3 * a))


def test_no_line_is_false_where_a_probability_rounds_to_one():
    text = str(explain(log_loss(Value(40, "z").sigmoid(), 0)))
    assert "(1 − 1)" not in text
    assert totals(log_loss(Value(40, "z").sigmoid(), 0))["z"] == 1
    found = totals(-softmax([Value(900, "z"), Value(0, "k")])[1].log())
    assert (found["z"], found["k"]) == (1, -1)


@pytest.mark.parametrize("square", [lambda p: p * p, lambda p: p**2, abs])
def test_a_penalty_is_one_step(square):
    model = MLP(2, [12, 12, 1], seed=0)
    hinge = sum((1 - y * model(x)).relu() for x, y in zip(X[:60].tolist(), [1, -1] * 30)) / 60
    shown = titles(hinge + 1e-4 * sum(map(square, model.parameters())))
    assert sum(bool(re.match(r"u\S* = ", title)) for title in shown) == 1
    assert any(title.startswith("z") for title in shown)
