"""What a default fit promises for any model and any loss."""

import warnings

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize
from support import Curve, values

from neuron import MLP, Layer, Neuron, NumericalError, Op, dot, huber, maximum, mean_and_grad, mse

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
leaky = Op("leaky", lambda x: x if x > 0 else 0.1 * x, lambda x: 1.0 if x > 0 else 0.1)
CURVES = [
    lambda x, a, b, c: a * np.exp(b * x[0]) + c * x[1],
    lambda x, a, b, c: a / (1 + (b * x[0]) ** 2) + c,
    lambda x, a, b, c: a * np.sin(b * x[0] + c),
    lambda x, a, b, c: a * b * x[0] + c * c * x[1],
    lambda x, a, b, c: maximum(a * x[0] + c, b * x[1]),
    lambda x, a, b, c: dot([a, b], x, c),
]
LOSSES = [
    lambda model: None,
    lambda model: mse,
    lambda model: huber,
    lambda model: lambda p, t: abs(p - t),
    lambda model: lambda p, t: (1 + (p - t) ** 2).log(),
    lambda model: lambda p, t: (p - t) ** 2 + 0.1 * sum(map(abs, model.parameters())),
    lambda model: lambda p, t: (p - t) ** 2 + 0.01 * sum(v * v for v in model.parameters()),
]


def random_case(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    activation = pick(["linear", "tanh", "relu", "sigmoid", leaky])
    model = pick(
        [
            Curve(pick(CURVES), *rng.normal(size=3) * pick([0, 1, 1])),
            Curve(pick(CURVES), *rng.normal(size=3)),
            Neuron(2, w=rng.normal(size=2), activation=activation),
            Layer(2, 1, activation=activation, seed=seed),
            MLP(2, [2, 1], activation=activation, seed=seed),
        ]
    )
    unit = rng.normal(size=(pick([10, 25]), 2))
    y = np.tanh(unit @ rng.normal(size=2)) / 3 + 0.5 + rng.uniform(-0.15, 0.15, len(unit))
    return model, unit * pick([1, [5, 0.01]]), y, pick(LOSSES)(model)


def cost_function(model, X, y, loss):
    """The cost at any parameters, by the scalar engine alone."""

    def cost(theta):
        for parameter, number in zip(model.parameters(), theta):
            parameter.data = number
        try:
            with np.errstate(all="ignore"):
                return model.cost(X, y, loss).data
        except NumericalError:
            return 1e300

    return cost


def check_case(seed):
    model, X, y, loss = random_case(seed)
    cost, start = cost_function(model, X, y, loss), values(model)
    first = cost(start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        history = model.fit(X, y, loss=loss)
    end = values(model)
    assert model.predict(X) == approx([model(list(row)).data for row in X], abs=1e-9)
    assert history.costs[0] == approx(first)
    assert (np.diff(history.costs) <= 1e-11 * np.abs(history.costs[:-1])).all()
    assert history.costs[-1] <= history.costs[0]
    assert history.costs[-1] == approx(cost(end))
    if history.converged:
        simplex = np.vstack([end, end + np.diag(1e-4 * np.abs(end) + 1e-7)])
        options = {"initial_simplex": simplex, "maxfev": 120, "fatol": 0, "xatol": 0}
        assert minimize(cost, end, method="Nelder-Mead", options=options).fun >= cost(end) * (
            1 - 1e-6
        )
    return history.converged


def test_random_models_and_losses():
    assert sum(check_case(seed) for seed in range(40)) >= 20


def test_weights_that_a_user_set_are_not_rescaled():
    model, x = MLP(1, [2, 1], activation="relu"), np.linspace(-2, 3, 11)
    for parameter, number in zip(model.parameters(), [1, 0, -1, 0, 1, 1, 0]):
        parameter.data = number
    assert model.fit(x, abs(x), steps=3).costs == [0]
    assert values(model) == [1, 0, -1, 0, 1, 1, 0]
    near = model.fit(x, 1.01 * abs(x), steps=1)
    assert near.parameters[-1] == approx(near.parameters[0], abs=0.02)


def test_a_second_fit_goes_on_from_the_first():
    x = np.linspace(1990, 2020, 40)
    model = MLP(1, [4, 1], seed=0)
    model.fit(x, np.sin(x / 5), steps=300)
    model.layers[1].neurons[0].b.data = 0
    costs = model.fit(x, np.sin(x / 5), steps=30).costs
    assert costs == sorted(costs, reverse=True) and costs[-1] < 0.01


@pytest.mark.parametrize("output", ["sigmoid", "linear"])
def test_a_tiny_network_tries_other_starts(output):
    solved = 0
    for seed in range(10):
        model = MLP(2, [2, 1], output=output, seed=seed)
        model.fit(*XOR)
        solved += ((model.predict(XOR[0]) > 0.5) == XOR[1]).all()
    assert solved >= 9


def test_a_saddle_is_no_minimum():
    def saddle(prediction, target):
        return (prediction**2 - target) ** 2

    model = Neuron(bias=False)
    assert mean_and_grad(lambda w, x, y: saddle(w * x, y))(0.0, [1, 2], [4, 16])[1] == (0,)
    assert model.fit([1, 2], [4, 16], loss=saddle).converged
    assert abs(values(model)[0]) == approx(2)
