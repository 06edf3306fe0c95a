import random
import re

import pytest
from support import eggs, random_function

from neuron import Neuron, NumericalError, Value, formula, grad
from neuron.engine.graph import Graph
from neuron.formula.parser import parse
from neuron.text import number

NAMES = {name: Value(value, name) for name, value in zip("abcx", (0.5, 1.5, 2.5, 3.0))}


def test_the_gradient_of_a_squared_error():
    J, w, _, b, y = eggs()
    assert formula(J) == "(w·x + b − y)² / 2"
    slopes = grad(J, [w, b, y])
    assert list(map(formula, slopes)) == ["(w·x + b − y)·x", "w·x + b − y", "−(w·x + b − y)"]
    assert formula(slopes[0], format="latex") == r"(w \cdot x + b - y) \cdot x"
    assert formula(J, format="latex") == r"\frac{(w \cdot x + b - y)^{2}}{2}"


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("a + (b + c)", "a + b + c"),
        ("a - (b + c)", "a − (b + c)"),
        ("a + (-b)*c", "a − b·c"),
        ("a * (-b)", "a·(−b)"),
        ("a / (b*c)", "a / (b·c)"),
        ("(a/b) * c", "a·c / b"),
        ("(a^b)^c", "(a^b)^c"),
        ("a^(b^c)", "a^b^c"),
        ("(-a)^2 - (-(a^2))", "(−a)² − (−a²)"),
        ("0 + a^-1", "a^(−1)"),
    ],
)
def test_parentheses(typed, printed):
    assert formula(parse(typed, dict(NAMES))) == printed


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("x^3", "3·x²"),
        ("x*x", "2·x"),
        ("a/x", "−a / x²"),
        ("a*ln(x)", "a / x"),
        ("a*x/3", "a / 3"),
        ("tanh(x)", "1 − tanh(x)²"),
        ("sigmoid(x)", "sigmoid(x)·(1 − sigmoid(x))"),
        ("a^x", "a^x·log(a)"),
        ("sqrt(x)", "1 / (2·sqrt(x))"),
        ("x + a", "1"),
    ],
)
def test_derivatives_read_as_in_a_textbook(typed, printed):
    assert formula(grad(parse(typed, dict(NAMES)), [NAMES["x"]])[0]) == printed


def test_shared_parts_get_names():
    v = Value(1, "t1")
    for _ in range(20):
        v = v * v
    assert formula(v).startswith("t2 = t1·t1; t3 = t2·t2;")
    assert len(formula(v)) < 300


def test_the_text_parses_back_to_the_same_number():
    compared = 0
    for seed in range(500):
        rng = random.Random(seed)
        try:
            result = random_function(rng, 4, rng.randint(1, 12))(*NAMES.values())
            nodes = result, *grad(result, [NAMES["x"]])
        except NumericalError:
            continue
        for node in nodes:
            if any(n.op.name == "times_log" and n.inputs[1] == 0 for n in Graph(node).inner):
                continue  # 0·log(0) is a limit, which no formula spells
            assert parse(formula(node), dict(NAMES)).data == pytest.approx(node.data, rel=1e-8)
            assert not re.search(r"\(\([^()]*\)\)", formula(node))
        compared += 1
    assert compared > 300


@pytest.mark.parametrize(
    ("value", "text"),
    [(3e-6, "3e−6"), (-0.0, "0"), (13.5375, "13.5375"), (1234567.8, "1234568"), (-2e20, "−2e20")],
)
def test_numbers(value, text):
    assert number(value) == text


def test_leaves_that_share_a_label_are_told_apart():
    first, second = Neuron(w=2), Neuron(w=3)
    assert formula(second([first([Value(1, "x")])])) == "w₂·(w₁·x + b₁) + b₂"
    assert formula(Value(1, "w") * Value(2, "w") * Value(3, "w1")) == "w₂·w₃·w1"


@pytest.mark.parametrize(
    ("label", "latex"),
    [
        ("ŷ₁", r"\hat{y}_{1}"),
        ("w2_1_3", "w_{2,1,3}"),
        ("θ₁₂", r"\theta_{12}"),
        ("learning_rate", r"\text{learning}{\_}\text{rate}"),
        ("a<b", r"\text{a}{<}\text{b}"),
    ],
)
def test_names_in_latex(label, latex):
    assert formula(Value(1, label), "latex") == latex
