"""Default fits of a user's curve against SciPy, and of a softmax layer against scikit-learn."""

import numpy as np
from scipy.optimize import curve_fit
from sklearn.linear_model import LogisticRegression
from timing import race, report

import neuron

random = np.random.default_rng(0)


class Decay(neuron.Module):
    def __init__(self) -> None:
        self.a, self.k, self.c = neuron.Value(1), neuron.Value(1), neuron.Value(0)

    def forward(self, x: list[neuron.Value]) -> neuron.Value:
        return self.a * (-self.k * x[0]).exp() + self.c


def decay(rows: int) -> None:
    x = np.linspace(0, 10, rows)
    y = 5 * np.exp(-0.4 * x) + 1 + random.normal(0, 0.1, rows)

    def ours() -> list[float]:
        model = Decay()
        model.fit(x, y)
        return [p.data for p in model.parameters()]

    def theirs() -> np.ndarray:
        return curve_fit(lambda x, a, k, c: a * np.exp(-k * x) + c, x, y, [1, 1, 0])[0]

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-5)
    report(f"Default fit of a decay, {rows:,} rows", "`curve_fit`", *race(ours, theirs))


def classes(rows: int, width: int, count: int) -> None:
    """The features are correlated, and differ in scale and in level."""
    mixed = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    logits = 2 * mixed @ random.normal(size=(width, count)) / width**0.5
    X = (mixed + random.uniform(-3, 3, width)) * 10 ** random.uniform(-1, 1, width)
    y = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)

    def ours() -> neuron.Layer:
        model = neuron.Layer(width, count, activation="softmax", seed=0)
        model.fit(X, y)
        return model

    def theirs() -> LogisticRegression:
        return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(X, y)

    np.testing.assert_allclose(ours().predict(X), theirs().predict_proba(X), atol=1e-6)
    name = f"Default softmax fit, {rows:,} × {width}, {count} classes"
    report(name, "scikit-learn", *race(ours, theirs, rounds=5, pause=0.15))


def run() -> None:
    decay(1000)
    decay(100_000)
    for size in (150, 4, 3), (2000, 4, 3), (10_000, 10, 5), (10_000, 30, 10), (200_000, 10, 3):
        classes(*size)
