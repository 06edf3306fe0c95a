"""Reading a model changes nothing, and `predict` is `model(x)` or a refusal."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx
from support import Curve, D, values

import neuron
from neuron import MLP, Layer, Module, Neuron, Value, draw


class Keeper(Module):
    def __init__(self):
        self.hidden, self.scale = Layer(2, 3, activation="tanh", seed=0), Value(2)

    def forward(self, x):
        self.x = x
        self.last = self.hidden(self.x)
        return self.scale.exp() * sum(self.last)


def test_threads_can_share_a_model():
    model, X = Keeper(), np.random.default_rng(0).normal(size=(5, 2))
    before, expected = values(model), [model(list(row)).data for row in X]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(model.predict, [X] * 100))
    finally:
        sys.setswitchinterval(interval)
    assert np.array(found) == approx(np.tile(expected, (100, 1)))
    assert values(model) == before


def test_nothing_is_written_even_for_a_moment():
    writes = []

    class Watched(Value):
        __slots__ = ()

        def __setattr__(self, name, content):
            writes.append(name)
            super().__setattr__(name, content)

    model = Curve(lambda x, w, b: (w * x[0]).tanh() + b)
    model.p = [Watched(0.5, "w"), Watched(1, "b")]
    J = model.cost(*D)
    writes.clear()
    model.predict(D[0])
    model.score(*D)
    neuron.lesson(model, *D, "page.html", steps=2)
    for plot in neuron.plot_fit, neuron.plot_rates:
        plot(model, *D)
    for read in neuron.draw, neuron.explain, neuron.check, neuron.formula:
        read(J)
    assert writes == []


@pytest.mark.parametrize(
    ("parent", "arguments", "options"),
    [(Neuron, [2], {}), (Layer, [2, 1], {"seed": 0}), (MLP, [2, [3, 1]], {"seed": 0})],
)
def test_a_bare_subclass_is_like_its_parent(parent, arguments, options):
    X, y = [[1990, 1], [2000, 5], [2005, 2], [2020, 3]], [1, 3, 2, 5]
    mine, plain = (kind(*arguments, **options) for kind in (type("Mine", (parent,), {}), parent))
    assert mine.fit(X, y, steps=50).costs == plain.fit(X, y, steps=50).costs
    assert draw(mine, x=X[0], y=1).source == draw(plain, x=X[0], y=1).source


def test_a_part_with_its_own_forward_is_honoured():
    class Doubled(Layer):
        def forward(self, x):
            return [2 * each for each in super().forward(x)]

    model = MLP(1, [2, 1], seed=0)
    model.predict([1])
    model.layers[0] = Doubled(1, 2, seed=1)
    assert model.predict(D[0]) == approx([model(x).data for x in D[0]])
    model.layers[0] = Layer(1, 2, seed=1)
    model.layers[0].neurons[1].forward = lambda x: x[0] * model.layers[1].neurons[0].b
    assert model.predict(D[0]) == approx([model([x]).data for x in D[0]])


@pytest.mark.parametrize(
    "function", [lambda x, w: w * np.sin(2 * x), lambda x, w: w * np.sin(x + x)]
)
def test_a_bare_feature_is_not_repeated_as_a_list(function):
    assert Curve(function, 3).predict(D[0]) == approx(3 * np.sin(2 * np.array(D[0])))


def guarded(x, w):
    try:
        return w if x[0] > 2 else -w
    except TypeError:
        return w


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x, w: w * {0: 10, 1: 20}.get(x[0] - 1, 0), "look it up"),
        (lambda x, w: w * (x[0] if isinstance(x[0], float) else 1), "its trace gives"),
        (guarded, "its trace gives"),
        (lambda x, w: w * round(x[0]), "traced once"),
        (lambda x, w: x[0] * (2 * w).data, "read its .data"),
        (lambda x, w: x[0] * neuron.grad(w * w, [w])[0], "call grad"),
    ],
)
def test_what_a_trace_would_get_wrong_is_refused(function, words):
    with pytest.raises(TypeError, match=words):
        Curve(function, 3).predict(D[0])


def test_cancellation_is_no_mismatch():
    model = Curve(lambda x, a: a * (np.sum(np.array(x) * 1e8) - 45e7), 1)
    assert model.predict([np.arange(10) / 10 + 1e-9]) == approx([1], rel=1e-6)


def test_a_penalty_built_before_the_fit_is_followed():
    model = Neuron(bias=False)
    penalty = 10 * model.w[0] ** 2

    def loss(prediction, target):
        return (prediction - target) ** 2 + penalty

    model.fit([1, 2, 3, 4], [2, 4, 6, 8], loss=loss)
    assert values(model) == approx([2 * 7.5 / 17.5])
    with pytest.raises(ValueError, match="compute it anew"):
        model.fit([1, 2, 3, 4], [2, 4, 6, 8], loss=loss)


def test_a_value_that_would_stay_frozen_is_named():
    class Helper:
        gain = Value(1, "gain")

    model, noise = Curve(lambda x, w: Helper.gain * x[0] + w * Value(2), 0), Value(1, "noise")
    with pytest.raises(ValueError, match=r"gain.*not among the model's parameters"):
        model.fit(*D)
    with pytest.raises(ValueError, match=r"noise.*not among the model's parameters"):
        Neuron().fit(*D, loss=lambda p, t: ((p - t) / noise) ** 2 + 2 * noise.log(), lr=0.01)
    model.gain = Helper.gain
    model.fit(*D)
    assert values(model) == approx([0.5, 2])


def test_layers_that_are_made_on_first_use_are_trained():
    class Lazy(Module):
        def forward(self, x):
            if "line" not in vars(self):
                self.line = Neuron(len(x))
            return self.line(x)

    model = Lazy()
    model.fit(*D)
    assert values(model) == approx([2, 1])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: w * x.sin(),
        lambda x, w: np.sin(x) * w,
        lambda x, w: (w * np.sin(x)).exp().log(),
        lambda x, w: neuron.maximum(np.sin(x), -2) * w,
        lambda x, w: w * sum(np.sin(x)) / len(x),
        lambda x, w: (np.array([[w]]) @ np.sin(x))[0],
        lambda x, w: neuron.dot([w, 0], x + [1]) / x * (-x).sin() * -1,  # noqa: RUF005
    ],
)
def test_one_feature_is_both_a_list_and_a_number(function):
    model, expected = Curve(function, 3), 3 * np.sin(D[0])
    assert model.predict(D[0]) == approx(expected)
    assert model.cost(D[0], expected).data == approx(0)


def test_a_fault_in_forward_is_shown_as_it_is():
    with pytest.raises(AttributeError, match="'sine'"):
        Curve(lambda x, w: w * x[0].sine(), 1).predict([1])
