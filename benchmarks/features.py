"""All else that users wait for, at a usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from timing import Work, race, show

import neuron
from neuron import MLP, Neuron

random = np.random.default_rng(0)


def data(rows: int, width: int = 1) -> tuple[np.ndarray, np.ndarray]:
    X = random.normal(size=(rows, width))
    return X, X.sum(axis=1) + random.normal(size=rows)


def on_cost(function: Callable[..., object]) -> Callable[[int], Work]:
    def prepare(rows: int) -> Work:
        model = Neuron(w=0.1)
        return partial(function, model.cost(*data(rows)), model.w[0])

    return prepare


def on_data(function: Callable[..., object], *more: str, **options: str) -> Callable[[int], Work]:
    return lambda rows: partial(function, Neuron(w=0.1), *data(rows), *more, **options)


def command(*words: str) -> Work:
    words = (sys.executable, "-m", "neuron", *words)
    return partial(subprocess.run, words, check=True, capture_output=True)


def on_file(*words: str, missing: bool = False) -> Callable[[int], Work]:
    def prepare(rows: int) -> Work:
        np.savetxt(
            f"{rows}.csv",
            np.column_stack(data(rows, 2)),
            "%.6f",
            ",",
            header="a,b,y",
            comments="",
            footer="1,NA,1" * missing,
        )
        neuron.save(Neuron(2, w=0.3, names=["a", "b"]), "ab.json")
        return command(*words, f"{rows}.csv")

    return prepare


def first_call(terms: int) -> Work:
    unseen, columns = count(), data(100, terms)[0].T

    def work() -> object:
        k = next(unseen)

        def function(*a: neuron.Value) -> neuron.Value:
            return (sum(w * x for w, x in zip(a, a[terms:])) - k) ** 2

        return neuron.mean_and_grad(function)(*[0.1] * terms, *columns)

    return work


def load(width: int) -> Work:
    neuron.save(MLP(width, [30, 1]), f"{width}.json")
    return partial(neuron.load, f"{width}.json")


def first_fit(width: int) -> Work:
    unseen, (X, y) = count(), data(100, width)

    def work() -> object:
        k = next(unseen) * 1e-9
        return MLP(width, [30, 1]).fit(X, y, lr=1e-3, steps=1, loss=lambda p, t: (p - t + k) ** 2)

    return work


SIZED: list[tuple[str, int, Callable[[int], Work]]] = [
    ("`draw` to SVG, rows", 10, on_cost(lambda J, _: neuron.draw(J, "g.svg"))),
    ("`draw` to SVG, rows", 3000, on_cost(lambda J, _: neuron.draw(J, "g.svg"))),
    ("`slides` to SVG, rows", 4, on_cost(lambda J, _: neuron.slides(J, "step{}.svg"))),
    ("`explain`, rows", 3000, on_cost(lambda J, _: str(neuron.explain(J)))),
    ("`formula`, rows", 3000, on_cost(lambda J, _: neuron.formula(J))),
    ("`check`, rows", 3000, on_cost(lambda J, _: neuron.check(J))),
    ("`check` an answer, rows", 3000, on_cost(lambda J, w: neuron.check(J, w, 1.0))),
    ("`grad`, rows", 3000, on_cost(lambda J, w: neuron.grad(J, [w]))),
    ("`plot_fit` to PNG, rows", 100_000, on_data(neuron.plot_fit, path="p.png")),
    ("`plot_cost` to PNG, rows", 100_000, on_data(neuron.plot_cost, path="p.png")),
    ("`plot_rates` to PNG, rows", 100_000, on_data(neuron.plot_rates, path="p.png")),
    ("`lesson`, rows", 100_000, on_data(neuron.lesson, "lesson.html")),
    ("`save` an n-30-1 network, n", 30, lambda n: partial(neuron.save, MLP(n, [30, 1]), "m.json")),
    ("`load` an n-30-1 network, n", 30, load),
    ("First step of an n-30-1 network, n", 30, first_fit),
    ("`predict`, rows", 100_000, lambda rows: partial(Neuron(3).predict, data(rows, 3)[0])),
    (
        "`predict` one row, n-30-1 network, n",
        30,
        lambda n: partial(MLP(n, [30, 1]).predict, data(1, n)[0]),
    ),
    ("First call of `mean_and_grad`, terms", 2, first_call),
    ("Default fit, rows", 4, on_data(lambda _, X, y: Neuron().fit(X, y))),
    ("`neuron fit`, rows of 3 columns", 100_000, on_file("fit")),
    ("`neuron fit`, with a missing value", 100_000, on_file("fit", missing=True)),
    ("`neuron predict`, rows", 100_000, on_file("predict", "ab.json")),
]
COMMANDS = ["demo", "draw x^2 x=1", "explain x^2 x=1", "check x^2 --wrt x --answer 2*x"]


def largest_fit() -> None:
    X, y = data(10_000_000, 3)
    for activation, target in ("linear", y), ("sigmoid", (y > 0) * 1.0):
        tracemalloc.start()
        start = time.perf_counter()
        Neuron(3, activation=activation).fit(X, target)
        seconds, extra = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        peak = 1 + extra / (X.nbytes + y.nbytes)
        print(f"10,000,000 × 3, {activation}: {show(seconds)}, peak {peak:.1f} times the data")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print("| Work | Size | Time | At ten times that |\n|---|--:|--:|--:|")
    for name, size, prepare in SIZED:
        times = [race(prepare(each), rounds=3)[0] for each in (size, 10 * size)]
        print(f"| {name} | {size:,} | {' | '.join(map(show, times))} |", flush=True)
    for words in COMMANDS:
        print(f"| `neuron {words.split()[0]}` | | {show(*race(command(*words.split())))} | |")
    largest_fit()
    os.chdir(os.sep)
