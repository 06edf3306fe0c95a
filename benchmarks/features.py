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
from pathlib import Path

import numpy as np
import openpyxl
from timing import Work, race, show

import neuron
from neuron import MLP, Neuron
from neuron.formula.parser import parse
from neuron.page.playground import replies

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


def chain(operations: int) -> str:
    """A typed formula."""
    return "tanh(w*" * (operations // 3) + "x" + "+b)" * (operations // 3)


def on_chain(function: Callable[[neuron.Value], object]) -> Callable[[int], Work]:
    return lambda operations: partial(function, parse(chain(operations), {}, lambda name: 0.7))


def edit(operations: int) -> Work:
    return partial(replies.show, {"formula": chain(operations), "numbers": {}})


def network_picture(width: int) -> Work:
    return partial(neuron.draw, MLP(width, [width, 2]), "n.svg", x=[0.5] * width, y=[0, 1])


def own_activation(rows: int) -> Work:
    leaky = neuron.Op("leaky", lambda x: x if x > 0 else x / 10, lambda x: 1.0 if x > 0 else 0.1)
    X, y = data(rows, 2)
    return lambda: MLP(2, [4, 1], activation=leaky, seed=0).fit(X, y, lr=0.01, steps=20)


def classes(rows: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = data(rows, 4)
    return X, np.array(["low", "middle", "high"])[np.digitize(y, [-1, 1])]


def classifier(rows: int) -> Work:
    training, held_out = classes(rows), classes(rows // 5)
    return lambda: MLP(4, [8, 3], output="softmax", seed=0).fit(*training, validation=held_out)


def classify(rows: int) -> Work:
    model = neuron.Layer(4, 3, activation="softmax")
    model.fit(*classes(100))
    return partial(model.classify, data(rows, 4)[0])


def file_of_classes(rows: int) -> Work:
    X, labels = classes(rows)
    lines = [f"{a:.3f};{b:.3f};{label}".replace(".", ",") for (a, b, *_), label in zip(X, labels)]
    Path(f"c{rows}.csv").write_text("\n".join(["a;b;kind", *lines]))
    return command("fit", f"c{rows}.csv", "--target", "kind")


def workbook(rows: int) -> Work:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in ["a", "b", "y"], *np.column_stack(data(rows, 2)).round(3).tolist():
        sheet.append(row)
    book.save(f"{rows}.xlsx")
    return command("fit", f"{rows}.xlsx")


SIZED: list[tuple[str, int, Callable[[int], Work]]] = [
    ("`draw` to SVG, rows", 10, on_cost(lambda J, _: neuron.draw(J, "g.svg"))),
    ("`draw` to SVG, rows", 3000, on_cost(lambda J, _: neuron.draw(J, "g.svg"))),
    ("`draw` an n-n-2 network, n", 30, network_picture),
    ("`slides` to SVG, operations", 3, on_chain(lambda J: neuron.slides(J, "step{}.svg"))),
    ("`slides` to PDF, operations", 3, on_chain(lambda J: neuron.slides(J, "s.pdf"))),
    ("`slides` to GIF, operations", 3, on_chain(lambda J: neuron.slides(J, "s.gif"))),
    ("`slides` in a notebook, operations", 3, on_chain(lambda J: neuron.slides(J)._repr_html_())),
    ("An edit in the playground, operations", 18, edit),
    (
        "`explain` in a notebook, operations",
        18,
        on_chain(lambda J: neuron.explain(J)._repr_latex_()),
    ),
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
    ("Default fit of 4-8-3 with validation, rows", 200, classifier),
    ("20 steps of 2-4-1 with an `Op` in plain Python, rows", 1000, own_activation),
    ("`classify`, rows", 100_000, classify),
    ("`neuron fit`, rows of 3 columns", 100_000, on_file("fit")),
    ("`neuron fit`, with a missing value", 100_000, on_file("fit", missing=True)),
    ("`neuron fit`, classes and decimal commas", 100_000, file_of_classes),
    ("`neuron fit`, a workbook", 5000, workbook),
    ("`neuron predict`, rows", 100_000, on_file("predict", "ab.json")),
]
COMMANDS = [
    "demo",
    "draw x^2 x=1",
    "slides x^2 x=1",
    "explain x^2 x=1",
    "check x^2 --wrt x --answer 2*x",
]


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
