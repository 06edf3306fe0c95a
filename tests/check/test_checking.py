import random

import pytest
from support import eggs, four_rows, random_function

from neuron import MLP, NumericalError, Value, check, softmax
from neuron.engine import OPS
from neuron.formula.parser import parse


def test_right_gradients_pass_at_any_scale():
    for seed in range(400):
        rng = random.Random(seed)
        leaves = [Value(rng.choice([1, 1e-7, 1e3, 1, 1]) * rng.uniform(-1, 2)) for _ in "abc"]
        try:
            J = random_function(rng, 3, rng.randint(1, 6))(*leaves)
            verdict = check(J)
        except NumericalError:
            continue
        assert verdict, (seed, verdict)
    assert check(eggs(0)[0])
    assert check(MLP(2, [9, 6, 1], seed=0).cost([[1, 2], [0, 1]], [1, 0]))
    assert "kink" in str(check(Value(0).relu()))
    assert check(Value(0) ** 3)
    assert all(check(softmax([Value(gap), Value(0)])[0].log()) for gap in (1, 25, 40, 100))
    assert all(check((x := Value(n * 1.1e-7)).sin() / x.tanh() * 3) for n in range(1, 30))


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
@pytest.mark.parametrize("factor", [0, -1, 1.001])
def test_a_wrong_rule_is_caught(monkeypatch, size, factor):
    monkeypatch.setattr(OPS["log"], "derivatives", (lambda x: factor / x,))
    verdict = check(Value(2 * size, "x").log() + Value(1))
    assert not verdict
    assert "1 of 2" in str(verdict)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (-14.25, "Right"),
        (-14.3, "Right"),
        (-14.26, "Right"),
        (-14.38, "Right"),
        (-14, "it is close"),
        (-11, "none of"),
        (14.25, "sign is flipped"),
        (-7.125, "factor of 2 is lost"),
        (-28.5, "factor of 2 too many"),
        (-57, "1/m"),
        (-114, "1/m"),
        (-4.75, "inner derivative"),
        (-14.25 + 7.6, "path is missed"),
    ],
)
def test_numbers_are_marked(answer, words):
    J, w, _ = four_rows()
    verdict = check(J, w, answer=answer)
    assert words in str(verdict)
    assert bool(verdict) == (words == "Right")
    assert w.grad == 0


@pytest.mark.parametrize(
    ("typed", "answer", "words"),
    [
        ("(w*x + b - y)^2 / 2", "x*(b + w*x - y)", "Right"),
        ("(w*x + b - y)^2 / 2", "(y - w*x - b)*x", "sign"),
        ("(w*x + b - y)^2 / 2", "w*x + b - y", "inner derivative"),
        ("(w*x + b - y)^2 / 2", "(w*x - y)*x", "none of"),
        ("(w*x + b - y)^2", "(w*x + b - y)*x", "factor of 2"),
        ("z = w*x + b; (z - y)^2", "2*(z - y)*x", "Right"),
        ("w*sin(w)", "sin(w)", "path is missed"),
        ("tanh(w*x)", "x*(1 - tanh(w*x)^2)", "Right"),
        ("abs(w)", "w / w", "one side of a kink"),
        ("max(0, 700 - w*x)", "-x", "one side of a kink"),
        ("min(w, 60)", "w / w", "one side of a kink"),
        ("abs(w)", "w / abs(w)", "Right"),
        ("b^w", "b^w * ln(b)", "Right"),
        ("½*w²", "∂J/∂w = 𝑤", "Right"),
        ("tanh(w/9)", "sech(w/9)^2 / 9", "Right"),
        ("w^3", "w^2", "factor of 3"),
        ("w^3", "3*w^3", "Compare with 3·w²"),
        ("w^2", "2*sqrt(w)^2", "Right, for w > 0"),
        ("w^2", "2*sqrt(w - 5)^2 + 10", "has no value"),
    ],
)
def test_formulas_are_tried_at_several_points(typed, answer, words):
    names = {leaf.label: leaf for leaf in eggs(0)[1:]}
    assert words in str(check(parse(typed, names), names["w"], answer=answer))


def test_an_answer_may_be_a_value():
    J, w, x, b, y = eggs(0)
    assert check(J, w, answer=(w * x + b - y) * x)
    assert not check(J, w, answer=(w * x + b - y) * w)
    with pytest.raises(ValueError, match="not computed from q"):
        check(J, Value(1, "q"), answer=0)
    with pytest.raises(TypeError, match="Values"):
        check(J, answer=0)


def test_stored_gradients_are_marked_as_they_are():
    J, w, x, b, y = eggs()
    assert "has the backward pass been run" in str(check(J, gradients="stored"))
    J.backward()
    assert check(J, gradients="stored")
    x.grad = -10
    verdict = check(J, gradients="stored")
    assert not verdict
    assert str(verdict).splitlines()[:2] == [
        "3 of 4 stored gradients agree with finite differences.",
        "  ∂J/∂x = −10, and nudging gives 10: they disagree",
    ]
    assert "zero_grad" not in str(verdict)
    assert check(J, w, gradients="stored")
    assert check(J)
    assert [leaf.grad for leaf in (w, x, b, y)] == [3, -10, 1, -1]


def test_a_forgotten_zero_grad_is_named():
    J = MLP(2, [4, 1], seed=0).cost([[1, 2], [0, 1]], [1, 0])
    J.backward()
    J.backward()
    text = str(check(J, gradients="stored"))
    assert "7 more that disagree" in text
    assert "2 times too large" in text


@pytest.mark.parametrize("stored", [float("nan"), float("inf"), 3.01, 0])
def test_any_wrong_stored_number_is_wrong(stored):
    J, w, *_ = eggs()
    w.grad = stored
    assert not check(J, w, gradients="stored")


def test_bad_uses_of_the_stored_gradients():
    J, w, *_ = eggs()
    with pytest.raises(ValueError, match="computed, stored, not 'mine'"):
        check(J, gradients="mine")
    with pytest.raises(ValueError, match="leave out answer"):
        check(J, w, answer=3, gradients="stored")
    w.grad = "3"
    with pytest.raises(TypeError, match="∂J/∂w must be a plain number"):
        check(J, gradients="stored")


def test_a_stored_gradient_does_not_pass_because_nudging_is_rough():
    a = Value(1e-3, "a")
    J = a * a + Value(1e12, "b")
    J.backward()
    assert check(J, gradients="stored")
    a.grad = 0
    assert not check(J, gradients="stored")
