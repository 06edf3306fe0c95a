"""Convex costs with kinks, against linear programming and coordinate descent."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog
from support import Curve, values

from neuron import Neuron, Op, dot, maximum, minimum

own_abs = Op("size", abs, lambda x: 1.0 if x > 0 else -1.0)


def problem(rows, width, is_raw):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1)) / 2
    y = 2 * X[:, 0] + rng.standard_t(3, rows)
    if is_raw:
        return (X + rng.uniform(-5, 20, width)) * 10 ** rng.uniform(-3, 3, width), 1e5 * y
    return X, y


def lowest_piecewise_cost(X, pieces, penalty):
    """The least mean of max(slope·(w·x + b) + offset) over the pieces, plus penalty·Σ|w|."""
    rows, scales = len(X), X.std(axis=0)
    Z = (X - X.mean(axis=0)) / scales
    design = np.c_[Z, -Z, np.ones(rows), -np.ones(rows)]
    limits = np.vstack([np.c_[np.c_[slope] * design, -np.eye(rows)] for slope, _ in pieces])
    offsets = np.concatenate([np.broadcast_to(offset, rows) for _, offset in pieces])
    prices = np.r_[penalty / scales, penalty / scales, 0, 0, np.full(rows, 1 / rows)]
    size = abs(offsets).max()
    return size * linprog(prices, limits, -offsets / size).fun


# Each with its straight pieces, for targets t
LOSSES = {
    "absolute": (lambda p, t: abs(p - t), lambda t: [(1, -t), (-1, t)]),
    "an Op": (lambda p, t: own_abs(p - t), lambda t: [(1, -t), (-1, t)]),
    "quantile": (
        lambda p, t: maximum(0.9 * (t - p), 0.1 * (p - t)),
        lambda t: [(-0.9, 0.9 * t), (0.1, -0.1 * t)],
    ),
    "a dead zone": (
        lambda p, t: -minimum(0, 1 + t - p, 1 + p - t),
        lambda t: [(0, 0), (1, -1 - t), (-1, t - 1)],
    ),
    "hinge": (lambda p, t: (1 - t * p).relu(), lambda t: [(0, 0), (-t, 1)]),
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize(("is_raw", "penalty"), [(False, 0), (True, 0), (True, 0.02)])
def test_a_piecewise_linear_cost(name, is_raw, penalty):
    (X, y), (loss, pieces), model = problem(60, 4, is_raw), LOSSES[name], Neuron(4)
    y = np.sign(y) if name == "hinge" else y

    def penalized(prediction, target):
        return loss(prediction, target) + penalty * sum(map(abs, model.w))

    assert model.fit(X, y, loss=penalized if penalty else loss).converged
    expected = lowest_piecewise_cost(X, pieces(y), penalty)
    assert model.cost(X, y, penalized).data == approx(expected, rel=1e-7)


@pytest.mark.parametrize(("rows", "width"), [(100, 10), (15, 25)])
def test_a_lasso(rows, width):
    (X, y), model, alpha = problem(rows, width, is_raw=False), Neuron(width), 1.5
    history = model.fit(X, y, loss=lambda p, t: (p - t) ** 2 / 2 + alpha * sum(map(abs, model.w)))
    Z, left, w = X - X.mean(axis=0), y - y.mean(), np.zeros(width)
    for _ in range(200):
        for j, column in enumerate(Z.T):
            pull = column @ (left + w[j] * column) / rows
            new = np.sign(pull) * max(abs(pull) - alpha, 0) / column.var()
            left, w[j] = left - (new - w[j]) * column, new
    assert history.converged and w.any() and not w.all()
    assert history.costs[-1] == approx(left.var() / 2 + alpha * abs(w).sum(), rel=1e-8)
    assert values(model)[:-1] == approx(w, abs=1e-5)


def test_a_penalty_on_the_largest_weight():
    (X, y), model = problem(80, 14, is_raw=True), Neuron(14)
    y = y / 1e5
    history = model.fit(X, y, loss=lambda p, t: abs(p - t) + 0.1 * maximum(map(abs, model.w)))
    A, zeros = np.c_[X - X.mean(axis=0), np.ones(80)], np.zeros((80, 1))
    fits = [np.c_[sign * A, zeros, -np.eye(80)] for sign in (1, -1)]
    bounds = [np.c_[sign * np.eye(14, 15), -np.ones(14), np.zeros((14, 80))] for sign in (1, -1)]
    prices = np.r_[np.zeros(15), 0.1, np.full(80, 1 / 80)]
    best = linprog(
        prices, np.vstack(fits + bounds), np.r_[y, -y, np.zeros(28)], bounds=(None, None)
    )
    assert (history.converged, history.costs[-1]) == (True, approx(best.fun, rel=1e-7))


def test_a_users_linear_model_with_a_hinge_that_can_reach_0():
    X, y = [[0, 0], [1, 0], [3, 3], [4, 2]], [-1, -1, 1, 1]
    model = Curve(lambda x, a, b, c: dot([a, b], x, c), 0, 0, 0)
    history = model.fit(X, y, loss=lambda p, t: maximum(0, 1 - t * p))
    assert (history.converged, history.costs[-1]) == (True, 0)
    assert max(map(abs, values(model))) < 100
