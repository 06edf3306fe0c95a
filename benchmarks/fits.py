"""Whole default fits against scikit-learn, and the time to import."""

import subprocess
import sys
from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from timing import race, report, show

import neuron

random = np.random.default_rng(0)


def fit(rows: int, width: int, logistic: bool) -> None:
    """The features are correlated, and differ in scale and in level."""
    mixed = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    z = mixed @ random.normal(size=width) / width**0.5 + 0.3
    X = (mixed + random.uniform(-3, 3, width)) * 10 ** random.uniform(-1, 1, width)
    y = (z + random.logistic(size=rows) > 0) * 1.0 if logistic else z + random.normal(size=rows)

    def ours() -> list[float]:
        model = neuron.Neuron(width, activation="sigmoid" if logistic else "linear")
        model.fit(X, y)
        return [p.data for p in model.parameters()]

    def theirs() -> np.ndarray:
        newton = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
        model = (newton if logistic else LinearRegression()).fit(X, y)
        return np.append(model.coef_, model.intercept_)

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-5, atol=1e-7)
    name = f"Default {'logistic' if logistic else 'linear'} fit, {rows:,} × {width}"
    report(name, "scikit-learn", *race(ours, theirs, rounds=5, pause=0.15))


def run() -> None:
    for logistic in False, True:
        for rows in 10_000, 100_000, 1_000_000:
            for width in 1, 3, 10, 100:
                fit(rows, width, logistic)
    commands = ([sys.executable, "-c", f"import {name}"] for name in ("neuron", "numpy"))
    ours, theirs = race(*(partial(subprocess.run, c, check=True) for c in commands), rounds=21)
    times = f"{show(theirs)} | {show(ours)} | {ours / theirs:.2f} times as long"
    print(f"| `import neuron` | `import numpy` | {times} |")
