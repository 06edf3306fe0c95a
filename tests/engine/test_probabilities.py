"""A probability has its gradient, and its logit's stays exact at any size."""

import math

import mpmath
import pytest
from pytest import approx

from neuron import (
    Neuron,
    Value,
    check,
    cross_entropy,
    draw,
    explain,
    grad,
    log_loss,
    mean_and_grad,
    softmax,
)

LOGITS = [-1e6, -800, -700, -40, -1, 0, 1, 20, 40, 700, 800, 1e6]
# From a logit to its probability, and from that to a loss, with the target that it stands for
LOSSES = {
    "a label of 1": (Value.sigmoid, lambda p: log_loss(p, 1), 1),
    "a label of 0": (Value.sigmoid, lambda p: log_loss(p, 0), 0),
    "a soft target": (Value.sigmoid, lambda p: log_loss(p, Value(0.25)), 0.25),
    "a sigmoid's log": (Value.sigmoid, lambda p: -p.log(), 1),
    "a softmax's log": (lambda z: softmax([z, 0])[0], lambda p: -p.log(), 1),
    "a class": (lambda z: softmax([z, 0])[0], lambda p: cross_entropy([p, 1 - p], 0), 1),
    "a sigmoid's class": (Value.sigmoid, lambda p: cross_entropy([p, 1 - p], 0), 1),
    "a softmax's log loss": (lambda z: softmax([z, 0])[0], lambda p: log_loss(p, 1), 1),
    "a weight": (lambda z: softmax([z, 0])[0], lambda p: cross_entropy([p], [Value(1)]), 1),
}


def exactly(number):
    return approx(float(number), rel=1e-13, abs=1e-300)


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("logit", LOGITS)
def test_both_gradients_in_every_reader(name, logit):
    probability, loss, y = LOSSES[name]
    z = Value(logit, "z")
    p = probability(z)
    p.label = "p"
    J = loss(p)
    J.backward()
    with mpmath.workdps(60):
        yes, no = mpmath.sigmoid(logit), mpmath.sigmoid(-logit)
        cost = y * mpmath.log1p(mpmath.exp(-logit)) + (1 - y) * mpmath.log1p(mpmath.exp(logit))
        for_p, for_z = exactly((1 - y) / no - y / yes), exactly((1 - y) * yes - y * no)
    assert (J.data, p.grad, z.grad) == (exactly(cost), for_p, for_z)
    assert grad(J, [z])[0].data == for_z
    assert mean_and_grad(lambda z, x: loss(probability(z * x)))(logit, [1])[1] == (for_z,)
    totals = {step.name: step.result for step in explain(J).steps if step.is_total}
    assert (totals["p"], totals["z"]) == (for_p, approx(z.grad, abs=1e-15))
    assert check(J, z)
    assert not check(J, z, answer=z.grad + 0.2)
    if math.isfinite(p.grad):
        assert [each.data for each in grad(J, [p, z])] == [for_p, for_z]
        assert check(J, p, answer=p.grad)
        assert not check(J, p, answer=0)


@pytest.mark.parametrize("logit", [1, -800])
def test_a_probability_with_other_uses(logit):
    z = Value(logit)
    p = z.sigmoid()
    (log_loss(p, 1) / 2 + 3 * p + z).backward()
    assert z.grad == approx((p.data - 1) / 2 + 3 * p.data * (1 - p.data) + 1)
    assert p.grad == (approx(3 - 0.5 / p.data) if p.data else -math.inf)


def test_a_small_share_of_a_slope_that_overflows():
    p = Value(-711).sigmoid()
    (log_loss(p, 1) / 10).backward()
    assert p.grad == approx(float(-mpmath.exp(711) / 10))
    (p * p.log()).backward()
    assert p.grad == approx(-710)


def test_a_replay_keeps_the_digits_of_a_softmax_near_1():
    cost = mean_and_grad(lambda w, x: log_loss(softmax([w * x, 0])[0], 0))
    assert cost(36, [1]) == (approx(36), approx([1]))


def test_second_derivatives():
    z = Value(1)
    p = z.sigmoid()
    for_p, for_z = grad(log_loss(p, 1), [p, z])
    assert grad(for_p, [p])[0].data == approx(1 / p.data**2)
    assert grad(for_z, [z])[0].data == approx(p.data * (1 - p.data))


def test_pictures_show_it():
    p = Value(1, "z").sigmoid()
    p.label = "p"
    assert "∂J/∂p = −1.36788" in draw(log_loss(p, 1), digits=6).source
    neuron = Neuron(w=1, activation="sigmoid")
    assert "∂J/∂ŷ = −1.36788" in draw(neuron, x=1, y=1, digits=6).source


def test_its_number_is_a_plain_float():
    assert type(Value(1).sigmoid().data) is float
