"""Every operation in the table, against mpmath. A new operation is covered with no new test."""

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import OPERATIONS

from neuron import NumericalError, Value, draw, formula, grad, mean_and_grad
from neuron.formula.parser import parse

# The operations that mpmath has under no such name.
ORACLES = {
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x / y,
    "pow": mpmath.power,
    "neg": lambda x: -x,
    "pos": lambda x: x,
    "probability": lambda p: p + 0 * mpmath.sqrt(p * (1 - p)),
    "abs": abs,
    "relu": lambda x: max(x, 0),
    "dot": lambda x, y: x * y,
    "softmax": mpmath.exp,
    "complement": lambda p: 1 - p,
    "one_minus_exp": lambda x: -mpmath.expm1(x),
    "ratio": lambda x, y: x / y,
    "log_sigmoid": lambda x: -mpmath.log1p(mpmath.exp(-x)),
    "compare": lambda x, y: mpmath.sign(x - y),
    "atan_slope": lambda x: 1 / (1 + x**2),
    "maximum": max,
    "minimum": min,
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "step": lambda x: (1 + mpmath.sign(x)) / 2,
    "times_log": lambda u, x: u * mpmath.log(x),
    "sigmoid_slope": lambda x: mpmath.sech(x / 2) ** 2 / 4,
    "tanh_slope": lambda x: mpmath.sech(x) ** 2,
}
sizes = st.floats(0.01, 5) | st.floats(5, 300) | st.floats(-40, 40).map(lambda power: 10**power)
numbers = st.builds(lambda size, sign: size * sign, sizes, st.sampled_from([1, 1, -1]))
each_operation = pytest.mark.parametrize("op", OPERATIONS, ids=str)


def exact(op, point, orders):
    oracle = ORACLES.get(op.name) or getattr(mpmath, op.name)
    with mpmath.workdps(500):
        step = min(1, *map(abs, point)) * mpmath.mpf(10) ** -40
        return (
            mpmath.diff(oracle, point, orders, h=step)
            if any(orders)
            else oracle(*map(mpmath.mpf, point))
        )


def near(expected):
    return pytest.approx(float(expected), rel=1e-12, abs=1e-280)


@each_operation
@given(x=numbers, y=numbers)
def test_value_and_two_derivatives(op, x, y):
    point = [x, y][: op.arity or 2]
    assume(len(set(point)) == len(point) and (op.name, x) != ("probability", 1))
    leaves = [Value(each) for each in point]
    units = np.eye(len(point), dtype=int)
    expected = exact(op, point, [0])
    if isinstance(expected, mpmath.mpc) or abs(expected) > 1.7976931348623157e308:
        with pytest.raises(NumericalError, match=op.name):
            op(*leaves)
        return
    result = op(*leaves)
    assert result.data == op(*point) == near(expected)
    assert float(op.array(*np.array(point), lib=np)) == near(expected)
    if op.name == "pow" and (x < 0 or not 1e-150 < abs(expected) < 1e150):
        return  # no derivative in the exponent, or one beyond the range of floats
    result.backward()
    slopes = grad(result, leaves)
    for leaf, slope, unit in zip(leaves, slopes, units):
        assert leaf.grad == near(exact(op, point, unit.tolist()))
        assert slope.data == near(leaf.grad)
        for second, other in zip(grad(slope, leaves), units):
            truth = float(exact(op, point, (unit + other).tolist()))
            assert second.data == pytest.approx(truth, rel=1e-9, abs=1e-280)


@each_operation
def test_replay_formula_and_draw(op):
    leaves = [Value(0.7, "x"), Value(1.3, "y")][: op.arity or 2]
    result = op(*leaves)
    result.backward()
    mean, slopes = mean_and_grad(lambda *args: op(*[a * args[-1] for a in args[:-1]]))(
        *[leaf.data for leaf in leaves], [1.0, 1.0]
    )
    assert (mean, *slopes) == pytest.approx((result.data, *[leaf.grad for leaf in leaves]))
    names = {leaf.label: leaf for leaf in leaves}
    for node in result, *grad(result, leaves):
        assert parse(formula(node), dict(names)).data == pytest.approx(node.data)
    assert f"J = {formula(result)[:5]}" in draw(result).source


@pytest.mark.parametrize("op", [op for op in OPERATIONS if hasattr(Value, op.name)], ids=str)
def test_method_applies_its_operation(op):
    assert getattr(Value(0.7), op.name)().op is op
