"""An `Op` from a user's own file."""

import copy
import math
import pickle

import numpy as np
import pytest
from pytest import approx
from support import values

from neuron import (
    MLP,
    Neuron,
    NumericalError,
    Op,
    Value,
    check,
    draw,
    explain,
    formula,
    grad,
    lesson,
    maximum,
    mean_and_grad,
)

leaky = Op("leaky", lambda x: x if x > 0 else 0.01 * x, lambda x: 1.0 if x > 0 else 0.01)
gelu = Op(
    "gelu",
    lambda x: x * (1 + math.erf(x / 2**0.5)) / 2,
    lambda x: (1 + math.erf(x / 2**0.5)) / 2 + x * math.exp(-x * x / 2) / math.tau**0.5,
)


@pytest.mark.parametrize(("op", "slope"), [(leaky, 0.01), (gelu, -0.0833154705876863)])
def test_plain_python_is_enough(op, slope):
    w = Value(-0.5, "w")
    J = op(2 * w)
    J.backward()
    assert (w.grad, grad(J, [w])[0].data) == approx((2 * slope, 2 * slope))
    assert mean_and_grad(lambda w, x: op(x * w))(-0.5, [2, 2])[1] == approx([2 * slope])
    assert explain(J).steps[-1].result == w.grad
    assert formula(J) == f"{op.name}(2·w)"
    assert f"J = {op.name}(" in draw(J).source
    assert check(J)


@pytest.mark.parametrize("activation", [leaky, gelu, lambda v: maximum(v, 0.1 * v)])
def test_it_trains_and_draws_as_an_activation(activation):
    x = np.linspace(-2, 2, 30)
    model = MLP(1, [6, 1], activation=activation, seed=0)
    model.fit(x, x**2, steps=700)
    assert model.score(x, x**2) > 0.99
    assert model.predict(x) == approx([model(each).data for each in x])
    neuron = Neuron(w=-2, activation=activation)
    assert "z = −6" in draw(neuron, x=3, y=1).source
    lesson(neuron, [1, 2], [1, 3], "page.html", steps=2)


def test_a_rule_that_reads_a_variable_is_never_stale():
    scaled = Op("scaled", lambda x: size * x, lambda x: size)
    cost = mean_and_grad(lambda w, x: scaled(w * x))
    for size in 2.0, 5.0:
        assert cost(1.0, [3]) == (3 * size, (3 * size,))


def test_several_inputs_and_a_text():
    a, b = Value(3, "a"), Value(4, "b")
    gap = Op("gap", lambda x, y, k: x - k * y, lambda *_: 1, lambda x, y, k: -k, lambda x, y, k: -y)
    (gap(a, b, 2) * 3).backward()
    assert (a.grad, b.grad) == (3, -6)
    odd = Op("odd", lambda x, y: x - y * y, lambda x, y: 1, lambda x, y: -2 * y, text="{0} − {1}^2")
    assert formula(odd(a, a + b) * b) == "(a − (a + b)^2)·b"
    assert formula(odd(a, b), "latex") == "a - b{}^{2}"
    assert formula(Op("{a}", abs, abs)(a)) == "{a}(a)"
    assert check(leaky(a * b), a, answer="leaky(a*b) / a")


def test_higher_derivatives_need_a_rule_that_runs_on_values():
    w = Value(0.5)
    fine = Op("fine", math.exp, np.exp)
    assert grad(grad(fine(w), [w])[0], [w])[0].data == approx(math.exp(0.5))
    assert grad(grad(leaky(w) * w, [w])[0], [w])[0].data == 2
    with pytest.raises(TypeError, match=r"higher derivative of gelu .* runs on Values"):
        grad(grad(gelu(w), [w])[0], [w])


def test_a_name_displaces_nothing():
    for _ in range(2):
        mine = Op("exp", lambda x: 2 * x, lambda x: 2.0)
    w = Value(1, "w")
    assert (mine(w).op.name, mine(w).data, w.exp().data) == ("exp", 2, math.e)
    assert pickle.loads(pickle.dumps(w.exp())).op is w.exp().op
    assert Neuron(w=1, activation=mine).predict([3]) == [6]


def test_a_model_with_one_can_be_copied():
    model = MLP(1, [2, 1], activation=gelu, seed=0)
    assert values(copy.deepcopy(model)) == values(model)
    assert copy.deepcopy(model).layers[0].neurons[0].activation is gelu
    assert pickle.loads(pickle.dumps(model)).predict([1]) == model.predict([1])


@pytest.mark.parametrize(
    ("use", "error", "words"),
    [
        (lambda: Op("f", abs), TypeError, "one derivative for each input"),
        (lambda: Op(abs, abs, abs), TypeError, r"Op\(name"),
        (lambda: Op("f", abs, abs, text="f({x})"), ValueError, r"as \{0\}"),
        (lambda: leaky(Value(1), 2), TypeError, "takes 1 input.*not 2"),
        (lambda: Op("f", lambda x: None, abs)(Value(1)), TypeError, "function of f must return"),
        (lambda: Op("f", abs, lambda x: Value(x))(Value(1)).backward(), TypeError, "as an input"),
        (lambda: Op("root", math.sqrt, abs)(Value(-1)), NumericalError, r"root\(-1.0\)"),
        (lambda: Op("root", lambda x: x**0.5, abs)(Value(-1)), NumericalError, r"root\(-1.0\)"),
        (
            lambda: Neuron(w=1, activation=Op("ln", math.log, abs)).predict([1, -1]),
            NumericalError,
            r"row 1 .*ln\(-1.0\)",
        ),
    ],
)
def test_mistakes_are_named(use, error, words):
    with pytest.raises(error, match=words):
        use()
