"""The default fit predicts rows that it has not seen, or says why it cannot."""

import numpy as np
import pytest
from pytest import approx
from support import Curve, values

from neuron import MLP, ConvergenceWarning, Layer, Module, Neuron, dot


def noisy_line(seed, rows=900):
    random = np.random.default_rng(seed)
    unit = random.normal(size=(rows, 10)) + random.normal(size=(rows, 1))
    signal = unit @ random.normal(size=10)
    X = (unit + 5) * 10 ** random.uniform(-2, 2, 10)
    return X, 150 + 50 * (signal / signal.std() + random.normal(size=rows))


@pytest.mark.parametrize("seed", range(4))
def test_a_network_does_not_learn_the_noise(seed):
    (X, y), line, network = noisy_line(seed), Neuron(10), MLP(10, [16, 1], seed=seed)
    line.fit(X[:300], y[:300])
    history = network.fit(X[:300], y[:300])
    assert network.score(X[300:], y[300:]) > line.score(X[300:], y[300:]) - 0.1
    assert history.costs == sorted(history.costs, reverse=True)
    assert history.parameters[-1] == values(network)
    # The two costs are of four fifths of the rows, and of the other fifth.
    whole = 0.8 * history.costs[-1] + 0.2 * history.validation_costs[-1]
    assert network.cost(X[:300], y[:300]).data == approx(whole)


@pytest.mark.parametrize(("noise", "least"), [(0, 0.995), (0.3, 0.7)])
def test_a_network_finds_a_real_curve(noise, least):
    random = np.random.default_rng(0)
    x, model = random.uniform(0, 12, 600), MLP(1, [16, 1], seed=0)
    y = np.sin(x) + noise * random.normal(size=600)
    model.fit(x[:200], y[:200])
    assert model.score(x[200:], y[200:]) > least


def test_the_same_seed_gives_the_same_network():
    X, y = noisy_line(0, rows=100)
    first, second = (MLP(10, [4, 1], seed=0).fit(X, y).parameters[-1] for _ in range(2))
    assert first == second


def test_a_truth_table_uses_all_its_rows():
    X = [[(number >> bit) % 2 for bit in range(6)] for number in range(64)]
    model, parity = MLP(6, [16, 1], output="sigmoid", seed=0), np.sum(X, axis=1) % 2
    assert model.fit(X, parity).validation_costs == []
    assert model.score(X, parity) == 1


def test_separable_classes_get_a_wide_margin():
    random = np.random.default_rng(0)
    centres, labels = random.normal(size=(4, 40)) * 0.6, np.arange(1100) % 4
    X = (centres[labels] + random.normal(size=(1100, 40))) * 10 ** random.uniform(-2, 2, 40)
    scaled = X / X[:100].std(axis=0)
    means = np.array([scaled[:100][labels[:100] == label].mean(axis=0) for label in range(4)])
    nearest = np.square(scaled[100:, None] - means).sum(axis=2).argmin(axis=1)
    model = Layer(40, 4, activation="softmax", seed=0)
    with pytest.warns(ConvergenceWarning, match="separable"):
        history = model.fit(X[:100], labels[:100])
    assert model.score(X[:100], labels[:100]) == 1
    assert model.score(X[100:], labels[100:]) > (nearest == labels[100:]).mean() - 0.03
    assert history.costs == sorted(history.costs, reverse=True)


def test_what_is_not_separable_keeps_its_probabilities():
    X, y = [[0], [0], [0], [0], [1], [1]], [0, 1, 1, 1, 1, 1]
    for model in (
        Neuron(activation="sigmoid"),
        Curve(lambda x, w, b: dot([w], x, b).sigmoid(), 0, 0),
    ):
        with pytest.warns(ConvergenceWarning, match="separable"):
            model.fit(X, y)
        assert model.predict([0, 1]) == approx([0.75, 1], abs=1e-3)


def power_law(x, a, k, c):
    return a * x[0] ** k + c


@pytest.mark.parametrize("seed", range(6))
def test_a_power_law_does_not_drift_off(seed):
    x, model = np.linspace(1, 50, 50), Curve(power_law, 1, 1, 1)
    y = power_law([x], 32, -1.5, 0.2) * (1 + 0.02 * np.random.default_rng(seed).normal(size=50))
    assert model.fit(x, y).converged
    assert model.score(x, y) > 0.999


@pytest.mark.parametrize(
    ("function", "truth"),
    [
        (power_law, np.log),
        (lambda x, a, k, c: a * np.exp(-k * x[0]) + c, lambda x: 2 * x),
        (lambda x, a, k, c: a * x[0] / (k + x[0]) + 0 * c, lambda x: x + x * x / 500 + np.sin(x)),
    ],
)
def test_parameters_that_run_off_have_not_converged(function, truth):
    x = np.linspace(1, 50, 60)
    with pytest.warns(ConvergenceWarning, match="running off"):
        assert not Curve(function, 1, 1, 1).fit(x, truth(x)).converged


def test_parameters_that_only_act_together_are_not_running_off():
    x = np.linspace(1, 50, 60)
    assert Curve(lambda x, a, b: a * b * x[0], 1, 1).fit(x, 300 * x + np.sin(x)).converged


def test_a_loss_with_no_minimum():
    with pytest.warns(ConvergenceWarning, match="running off to infinity: w can"):
        Neuron().fit([0, 0, 0, 1, 1, 1], [2, 3, 4, 0, 0, 0], loss=lambda p, t: p.exp() - t * p)


def test_a_short_noisy_table_is_used_whole_but_not_learnt_by_heart():
    scores = []
    for seed in range(7):
        random, model = np.random.default_rng(seed), MLP(1, [8, 1], seed=0)
        x = random.normal(size=525)
        y = 2 * x + random.normal(size=525)
        assert model.fit(x[:25], y[:25]).costs[-1] == approx(model.cost(x[:25], y[:25]).data)
        scores.append(model.score(x[25:], y[25:]))
    assert np.median(scores) > 0.7  # the true line gets 0.8


def test_a_users_own_network_on_timestamps():
    class Network(Module):
        def __init__(self):
            self.hidden, self.last = Layer(1, 8, activation="tanh", seed=0), Layer(8, 1, seed=1)

        def forward(self, x):
            return self.last(self.hidden(x))

    model, y = Network(), np.linspace(0, 10, 50)
    has_converged = model.fit(1.7e9 + 864_000 * y, y).converged
    assert model.score(1.7e9 + 864_000 * y, y) > 0.99 or not has_converged
