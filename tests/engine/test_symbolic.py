import math
import random

import mpmath
import numpy as np
import pytest
from pytest import approx
from support import four_rows, random_function

from neuron import NumericalError, Value, grad
from neuron.engine.core import walk


def test_grad_gives_values_and_changes_no_grad():
    J, w, b = four_rows()
    dw, db, unused = grad(J, [w, b, Value(1)])
    assert (dw.data, db.data, unused.data) == approx((-14.25, -4.75, 0))
    assert [each.data for each in grad(dw, [w, b])] == approx([7.5, 2.5])
    assert w.grad == J.grad == 0


def test_higher_derivatives_at_zero():
    x = Value(0)
    slope, found = x**2, []
    for _ in range(4):
        (slope,) = grad(slope, [x])
        found.append(slope.data)
    assert found == [0, 2, 0, 0]


def test_a_gradient_keeps_its_number_when_a_leaf_is_updated():
    w, b = Value(2), Value(5)
    dw, db = grad(w * b, [w, b])
    w.data -= dw.data
    assert db.data == 2


def test_variables_that_happen_to_be_0_or_1_are_not_folded():
    x, one, zero = Value(3), Value(1), Value(0)
    (slope,) = grad(x * one * 2 + x * zero + x**zero, [x])
    assert [each.data for each in grad(slope, [one, zero])] == approx([2, 1 + 1 / 3])


def test_extreme_constants_do_not_underflow():
    w = Value(1e300)
    assert grad((w * 1e-200 * 1e-200).log(), [w])[0].data == approx(1e-300, abs=0)


def test_errors():
    w = Value(0, "w")
    with pytest.raises(NumericalError, match="sqrt"):
        grad(w.sqrt(), [w])
    y = w * w
    w.data = 1
    with pytest.raises(ValueError, match=r"w has changed.*forward pass again"):
        grad(y, [w])
    with pytest.raises(TypeError, match="Values"):
        grad(y, [1.0])


def test_grad_agrees_with_backward_on_random_graphs():
    compared = 0
    for seed in range(400):
        rng = random.Random(seed)
        leaves = [Value(rng.uniform(0.2, 2)) for _ in range(3)]
        try:
            result = random_function(rng, 3, 8)(*leaves)
            result.backward()
        except NumericalError:
            continue
        assert [g.data for g in grad(result, leaves)] == approx([v.grad for v in leaves], rel=1e-9)
        compared += 1
    assert compared > 200


def test_a_tenth_derivative_is_right_and_of_a_modest_size():
    x = Value(0.7, "x")
    slope = x.sin() / (1 + x * x)
    for _ in range(10):
        (slope,) = grad(slope, [x])
    assert slope.data == approx(float(mpmath.diff(lambda x: mpmath.sin(x) / (1 + x * x), 0.7, 10)))
    assert len(walk(slope)) < 100_000  # without sharing it has millions


def test_a_graph_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("neuron.engine.symbolic.MOST_NODES", 10)
    J, w, _ = four_rows()
    with pytest.raises(ValueError, match="at most 10 nodes"):
        grad(J, [w])


@pytest.mark.parametrize("hold", [np.array, list, lambda rows: [np.array(row) for row in rows]])
def test_the_gradient_of_a_matrix_has_its_shape(hold):
    numbers, x = np.array([[1.0, -2.0, 0.5], [0.0, 3.0, -1.0]]), np.array([0.3, -0.7, 2.0])
    W = [[Value(number) for number in row] for row in numbers]
    J = sum((np.array(W) @ x) ** 2) / 2
    found = grad(J, hold(W))
    data = np.vectorize(lambda each: each.data)
    assert found.shape == (2, 3)
    assert data(found) == pytest.approx(np.outer(numbers @ x, x))
    assert data(grad(J, np.array(W[1]))) == pytest.approx((numbers @ x)[1] * x)
    assert grad(found[0, 2], hold(W))[0, 1].data == pytest.approx(x[2] * x[1])


@pytest.mark.parametrize(
    "inputs, kind", [(lambda w: [[w, w], [w]], "list"), (lambda w: ["w"], "str")]
)
def test_a_grid_of_anything_but_values_is_refused(inputs, kind):
    w = Value(2.0)
    with pytest.raises(TypeError, match=f"needs Values, not the {kind}"):
        grad(w * w, inputs(w))


@pytest.mark.parametrize("factor", [math.pi, 1 / 3, 0.1 + 1e-12, 1e-9, math.e / 1000])
def test_a_constant_factor_comes_through_to_the_last_digit(factor):
    w = Value(3.0)
    assert grad(factor * w.exp(), [w])[0].data == approx(factor * math.exp(3), rel=4e-16, abs=0)
