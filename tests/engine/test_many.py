"""Nodes with any number of inputs, in the engine and in all that reads a graph."""

import mpmath
import numpy as np
import pytest
from pytest import approx

from neuron import (
    NumericalError,
    Value,
    check,
    cross_entropy,
    dot,
    draw,
    explain,
    formula,
    grad,
    huber,
    log_loss,
    maximum,
    mean_and_grad,
    minimum,
    softmax,
)
from neuron.formula.parser import parse

POINT = 0.7, -1.3, 0.4
# Each with the same function in mpmath
FUNCTIONS = {
    "dot": (
        lambda a, b, c: dot([a, 2, c], [b, a, c], b),
        lambda a, b, c: a * b + 2 * a + c * c + b,
    ),
    "maximum": (lambda a, b, c: maximum(b, a * c, 0.1, c * b), lambda a, b, c: a * c),
    "minimum": (lambda a, b, c: minimum([a, b * c, c]) ** 3, lambda a, b, c: (b * c) ** 3),
    "softmax": (
        lambda a, b, c: dot(softmax([a, b, c]), [1, 2, 5]),
        lambda *z: mpmath.fdot(map(mpmath.exp, z), [1, 2, 5]) / sum(map(mpmath.exp, z)),
    ),
    "cross_entropy": (
        lambda a, b, c: cross_entropy(softmax([a, b, c]), [0.25, 0.75, 0]),
        lambda *z: mpmath.log(sum(map(mpmath.exp, z))) - z[0] / 4 - 3 * z[1] / 4,
    ),
    "tan": (
        lambda a, b, c: (a * b).tan() + np.arctan(c / a),
        lambda a, b, c: mpmath.tan(a * b) + mpmath.atan(c / a),
    ),
    "huber": (
        lambda a, b, c: huber(a * a, b) + huber(c * a, 0.1, delta=0.5),
        lambda a, b, c: a * a - b - 0.5 + (c * a - mpmath.mpf(0.1)) ** 2 / 2,
    ),
    "log_loss": (
        lambda a, b, c: log_loss(b.sigmoid(), c) + log_loss(a, 1),
        lambda a, b, c: mpmath.log1p(mpmath.exp(b)) - c * b - mpmath.log(a),
    ),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_reader_agrees_with_mpmath(name):
    function, oracle = FUNCTIONS[name]
    leaves = [Value(*pair) for pair in zip(POINT, "abc")]
    J = function(*leaves)
    J.backward()
    units = np.eye(3, dtype=int)
    with mpmath.workdps(40):
        slopes = [float(mpmath.diff(oracle, POINT, unit.tolist())) for unit in units]
        second = [float(mpmath.diff(oracle, POINT, (units[0] + unit).tolist())) for unit in units]
    assert [J.data, *(leaf.grad for leaf in leaves)] == approx([float(oracle(*POINT)), *slopes])
    assert [each.data for each in grad(grad(J, leaves)[0], leaves)] == approx(second)
    mean, replayed = mean_and_grad(lambda a, b, c, x: function(a * x, b * x, c * x))(*POINT, [1, 1])
    assert [mean, *replayed] == approx([J.data, *slopes])
    for node in J, *grad(J, leaves):
        assert parse(formula(node), dict(zip("abc", leaves))).data == approx(node.data)
    totals = {s.name: s.result for s in explain(J).steps if s.phase == "backward" and s.is_total}
    assert [totals.get(leaf.label, 0) for leaf in leaves] == approx(slopes)
    assert "J = " in draw(J, detail="full").source
    assert check(J)


def test_dot_is_one_node():
    weights = [Value(k) for k in range(1000)]
    z = dot(weights, np.arange(1000))
    z.backward()
    assert (z.op.name, z.data, weights[-1].grad) == ("dot", 999 * 1000 * 1999 / 6, 999)
    assert dot((1, 2), iter([3, 4])) == 11
    with pytest.raises(ValueError, match="2 and 3"):
        dot([z, z], [1, 2, 3])
    with pytest.raises(TypeError, match="real number"):
        dot([z], ["3"])
    with pytest.raises(NumericalError, match=r"dot\(.*…"):
        dot(weights, [1e308] * 1000)


def test_a_wide_node_gives_a_small_picture():
    leaves = [Value(k / 500, f"w{k}") for k in range(500)]
    for J in dot(leaves, range(500)), maximum([leaf.sin() for leaf in leaves]):
        assert len(draw(J).shown.nodes) < 40


def test_a_tie_of_many_splits_evenly():
    a, b, c, d = Value(2), Value(2), Value(1), Value(2)
    maximum(a, b, c, d).backward()
    assert [v.grad for v in (a, b, c, d)] == approx([1 / 3, 1 / 3, 0, 1 / 3])
    far = Value(1e308)
    maximum(far, -far).backward()
    assert far.grad == 1
    assert formula(grad(maximum(Value(1, "a"), b), [b])[0]) == "(1 − sign(a − 2)) / 2"


@pytest.mark.parametrize(
    "logits",
    [(0, 3, -2), (1000, 1001, 0), (1e15, 1e15 + 1, 1e15), (1e300, 1e300, -1e300), (50, 0, 1)],
)
def test_softmax_is_exact_for_logits_of_any_size(logits):
    with mpmath.workdps(400):
        shifted = [mpmath.mpf(z) - max(logits) for z in logits]
        expected = [float(z - mpmath.log(sum(map(mpmath.exp, shifted)))) for z in shifted]
    probabilities = softmax([Value(z) for z in logits])
    assert [p.log().data for p in probabilities] == approx(expected, rel=1e-14, abs=0)
    assert sum(probabilities).data == approx(1, abs=1e-15)
    replayed, _ = mean_and_grad(lambda *z: softmax(z)[0].log())(*logits[:2], logits[2:])
    assert replayed == approx(expected[0], rel=1e-14, abs=0)
