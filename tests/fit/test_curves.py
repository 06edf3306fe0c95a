"""A user's own curve, from poor starts."""

import tracemalloc

import mpmath
import numpy as np
import pytest
from pytest import approx
from support import Curve, values

from neuron import ConvergenceWarning, History, Neuron, Op


def peak(x, a, m, s):
    return a * np.exp(-(((x[0] - m) / s) ** 2) / 2)


def rational(x, a, b, c, d, e, f, g):
    t = x[0]
    return (a + b * t + c * t**2 + d * t**3) / (1 + e * t + f * t**2 + g * t**3)


def stretched(x, a, tau, k):
    return a * np.exp(-((x[0] / tau) ** k))


def two_decays(x, a, k, b, m):
    return a * np.exp(-k * x[0]) + b * np.exp(-m * x[0])


# Each with its x, its start and its answer
CURVES = {
    "a wild first step": (
        rational,
        np.linspace(15, 850, 120),
        [10, -1, 0.05, -1e-5, -0.05, 1e-3, -1e-6],
        [1.1, -0.12, 4e-3, -1.4e-6, -6e-3, 2.4e-4, -1.2e-7],
    ),
    "scales far apart": (
        lambda x, a, b, c: a * np.exp(b / (x[0] + c)),
        np.linspace(50, 125, 16),
        [2, 4e5, 2.5e4],
        [5e-3, 6000, 350],
    ),
    "a pole in the way": (
        lambda x, a, b, c: 10 ** (a - b / (c + x[0])),
        np.linspace(1, 100, 15),
        [1, 1, 1],
        [8.07, 1730, 233],
    ),
    "a plateau": (
        lambda x, a, k: a * (1 - np.exp(-k * x[0])),
        np.arange(1.0, 11),
        [1, 1],
        [200, 0.5],
    ),
    "a row of 0": (lambda x, g: (2 * g * x[0]) ** 0.5, np.array([0.0, 1, 2, 4, 7]), [5], [9.8]),
    "a power of 0": (stretched, np.arange(20.0), [1, 1, 1], [5, 4, 0.7]),
    "many rows, some of 0": (stretched, np.arange(30_000.0) % 7, [1, 1, 1], [5, 4, 0.7]),
    "a peak out of sight": (peak, np.linspace(0, 100, 101), [1, 1, 1], [10, 40, 8]),
    "a dip on a level": (
        lambda x, a, m, s, c: peak(x, a, m, s) + c,
        np.linspace(1980, 2030, 200),
        [1, 1, 1, 0],
        [-3e4, 2011, 1.5, 1e5],
    ),
    "a wave": (
        lambda x, a, w: a * np.sin(w * x[0]),
        np.arange(100.0),
        [1, 1],
        [3, 0.37],
    ),
    "a kink": (
        lambda x, a, b, c: a + b * abs(x[0] - c),
        np.arange(100.0),
        [0, 1, 10],
        [3, 2, 61.5],
    ),
}


@pytest.mark.parametrize("name", CURVES)
def test_it_reaches_the_answer(name):
    function, x, start, answer = CURVES[name]
    model = Curve(function, *start)
    history = model.fit(x, function([x], *answer))
    assert history.converged
    assert np.abs(values(model)) == approx(np.abs(answer), rel=1e-7)  # a width has either sign
    assert (history.parameters[0], history.parameters[-1]) == (start, values(model))


def test_a_symmetric_start_is_left():
    x, model = np.linspace(0, 100, 101), Curve(two_decays, 1, 0.1, 1, 0.1)
    model.fit(x, two_decays([x], 5, 0.5, 2, 0.03))
    assert sorted(values(model)) == approx([0.03, 0.5, 2, 5])


@pytest.mark.parametrize("weighted", [False, True])
def test_noisy_data_gets_nine_digits(weighted):
    x = np.linspace(0, 10, 25)
    y = 5 * np.exp(-0.4 * x) + np.random.default_rng(0).uniform(0, 0.5, 25)
    model = Curve(lambda x, a, k: a * (-k * x[0]).exp(), 1, 1)
    history = model.fit(x, y, loss=(lambda p, t: (p - t) ** 2 / t) if weighted else None)

    def slopes(a, k):
        rows = [(mpmath.exp(-k * u), u, t, 1 / t if weighted else 1) for u, t in zip(x, y)]
        return [sum(w * (a * e - t) * e * u**n for e, u, t, w in rows) for n in (0, 1)]

    with mpmath.workdps(40):
        assert values(model) == approx([*map(float, mpmath.findroot(slopes, (5, 0.4)))], rel=1e-9)
    again = Curve(model.function, *history.parameters[2])
    J = again.cost(x, y, loss=(lambda p, t: (p - t) ** 2 / t) if weighted else None)
    J.backward()
    assert [history.costs[2], *history.gradients[2]] == approx([J.data, *(p.grad for p in again.p)])


def test_memory_stays_near_the_size_of_the_data():
    x = np.linspace(0, 10, 300_000)
    y = two_decays([x], 5, 2, 2, 0.3)
    Curve(two_decays, 1, 1, 1, 0.1).fit(x[::5000], y[::5000])  # which imports and compiles
    tracemalloc.start()
    Curve(two_decays, 1, 1, 1, 0.1).fit(x, y)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 3 * (x.nbytes + y.nbytes)


def test_steps_and_ctrl_c(monkeypatch):
    function, x, start, answer = CURVES["scales far apart"]
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        history = Curve(function, *start).fit(x, function([x], *answer), steps=3)
    assert (len(history.costs), history.converged) == (4, False)
    add = History.add

    def interrupt(self, parameters, result):
        if len(self.costs) == 4:
            raise KeyboardInterrupt
        add(self, parameters, result)

    monkeypatch.setattr(History, "add", interrupt)
    model = Curve(function, *start)
    with pytest.raises(KeyboardInterrupt):
        model.fit(x, function([x], *answer))
    assert values(model) == history.parameters[-1]


def test_giving_up_is_said_in_the_models_words():
    x, y = [1, 2, 3, 4], [30, 50, 70, 90]
    with pytest.warns(ConvergenceWarning, match="no better than .* mean") as caught:
        assert not Curve(lambda x, a: (a * x[0]).sin(), 1).fit(x, y).converged
    assert "units" not in str(caught[0].message)
    with pytest.warns(ConvergenceWarning, match="no better than .* units"):
        Neuron(activation=Op("flat", lambda z: 0.0, lambda z: 0.0)).fit(x, y)


def test_a_tiny_unit_is_refused_and_not_rounded_to_a_perfect_fit():
    with pytest.raises(ValueError, match="change its unit"):
        Curve(lambda x, a: (a * x[0]).sin(), 0).fit([1, 2], [1e-200, 3e-200])
