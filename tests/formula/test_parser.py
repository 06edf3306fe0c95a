import math

import pytest

from neuron import Value
from neuron.formula.parser import parse


def value_of(text):
    known = {name: Value(v, name) for name, v in {"w": 2, "x": 4, "lambda": 3, "ŷ₁": 5}.items()}
    return parse(text, known).data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + w**3", -8),
        ("w^w^3", 256),
        ("w × x − w·x ÷ 4", 6),
        ("[w + 1]² + x⁻¹", 9.25),
        ("ln(e^x) + √x·√(x) + cos(pi)", 7),
        ("z = w*x; J = (z - 1)^2;", 49),
        ("f(x) = lambda*ŷ₁\n", 15),
        ("max(w, x) + 1e−1 + .5 + 007", 11.6),
        ("σ(0) + exp(1)", 0.5 + math.e),
        ("+".join(["w"] * 900), 1800),
    ],
)
def test_what_people_type(text, expected):
    assert value_of(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "words", "place"),
    [
        ("w + 2x", "* is missing", 5),
        ("w(x + 1)", "* is missing", 1),
        ("(w)(x)", "* is missing", 3),
        ("1 + wx", "w*x", 4),
        ("w + q", "unknown name q", 4),
        ("w + * x", "missing", 4),
        ("w +", "missing", 3),
        ("foo(x)", "unknown function foo", 0),
        ("sin x", "parentheses", 4),
        ("(w + x", "never closed", 0),
        ("w + x)", "never opened", 5),
        ("log(x, 2)", "takes 1", 0),
        ("w * 1,5", "point", 0),
        ("w = 1; w", "already", 0),
        ("x.real", "cannot be used", 1),
        ("__import__('os')", "unknown function", 0),
    ],
)
def test_a_message_points_at_the_place(text, words, place):
    with pytest.raises(ValueError, match="\n") as caught:
        value_of(text)
    message, _, pointer = str(caught.value).splitlines()
    assert words in message
    assert pointer.index("^") - 2 == place


@pytest.mark.parametrize(
    ("text", "words"),
    [("w+" * 3000 + "w", "limit"), ("(" * 101 + "w" + ")" * 101, "nested"), (" ; ", "empty")],
)
def test_limits(text, words):
    with pytest.raises(ValueError, match=words):
        value_of(text)
