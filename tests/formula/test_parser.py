import math

import mpmath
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
        ("2x + 2(x-w)w(1-w)x", -24),
        ("3sin(x) + xcos(w)", 3 * math.sin(4) + 4 * math.cos(2)),
        ("cos^2(x) + sin²(x)", 1),
        ("1.5×10⁻³", 0.0015),
        ("cot(x) + csc(x)", 1 / math.tan(2)),
        ("wx^2 + 3x^2w + x²w", 160),
        ("xe^x + e^xsin(w) + 2√x", 4 * math.exp(4) + math.exp(4) * math.sin(2) + 4),
        ("½wx + (w)(x) + yhat1 w", 22),
        ("softmax(w, x)₂ + softmax(w, w)_1", 1 / (1 + math.exp(-2)) + 0.5),
        ("2ˣ + 2e²ʷ + wˣ⁻¹x", 48 + 2 * math.exp(4)),
        ("w/|w - x| + Cos(0) + λ", 5),
        ("σ(0) + exp(1)", 0.5 + math.e),
        ("+".join(["w"] * 900), 1800),
    ],
)
def test_what_people_type(text, expected):
    assert value_of(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "words", "place"),
    [
        ("1/2x", "(1/2)*x or 1/(2x)", 3),
        ("w + x/w(x + 1)", "(x/w)*(x + 1) or x/(w(x + 1))", 7),
        ("1/wx", "(1/w)*x or 1/(wx)", 3),
        ("e^2x", "(e^2)*x or e^(2x)", 3),
        ("e^-wx", "(e^-w)*x or e^(-wx)", 4),
        ("√2x", "(√2)*x or √(2x)", 2),
        ("1 000", "sign is missing", 2),
        ("tan^-1(x)", "after them", 4),
        ("softmax(w, x)", "which probability", 13),
        ("1 + wq", "unknown name wq", 4),
        ("w + q", "unknown name q", 4),
        ("w + * x", "missing", 4),
        ("w +", "missing", 3),
        ("foo(x)", "unknown function foo", 0),
        ("sin x", "parentheses", 4),
        ("(w + x", "never closed", 0),
        ("w + x)", "never opened", 5),
        ("log(x, 2)", "takes 1", 0),
        ("w * 1,5", "point", 5),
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
    [
        ("w+" * 3000 + "w", "limit"),
        ("(" * 101 + "w" + ")" * 101, "nested"),
        (" ; ", "empty"),
        ("-" * 3000 + "w", "nested"),
    ],
)
def test_limits(text, words):
    with pytest.raises(ValueError, match=words):
        value_of(text)


def test_a_name_is_a_product_only_if_it_is_no_name_and_splits_in_one_way():
    known = {
        name: Value(each, name) for name, each in {"a": 2, "b": 3, "c": 5, "ab": 7, "bc": 1}.items()
    }
    assert [parse(text, known).data for text in ("ab", "ba", "ca")] == [7, 6, 10]
    with pytest.raises(ValueError, match="two ways"):
        parse("abc", known)
    invented = {}
    parse("xe^x + rate", invented, lambda name: 1.0)
    assert [*invented] == ["x", "rate"]


@pytest.mark.parametrize("name", ["sec", "csc", "cot", "sinh", "cosh", "sech"])
def test_a_function_that_only_formulas_have(name):
    x, oracle = Value(0.7, "x"), getattr(mpmath, name)
    result = parse(f"{name}(x)", {"x": x})
    result.backward()
    assert [result.data, x.grad] == pytest.approx([oracle(0.7), mpmath.diff(oracle, 0.7)])
