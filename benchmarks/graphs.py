"""`Value` graphs against micrograd, and against a `Value` that is built for speed alone."""

import random
import sys
import tracemalloc
from functools import partial
from typing import Any

import micrograd.engine
import micrograd.nn
import numpy as np
from slim import Slim
from timing import race, report

import neuron

sys.setrecursionlimit(10**6)  # micrograd recurses once for each row


def line(value: Any, rows: list[tuple[float, float]]) -> tuple[Any, ...]:
    w, b = value(0.1), value(0.0)
    cost = sum((w * x + b - y) ** 2 for x, y in rows) / (2 * len(rows))
    cost.backward()
    return cost, w, b


def rational(value: Any, rows: list[tuple[float, float]]) -> tuple[Any, ...]:
    a, k = value(1.5), value(0.5)
    cost = sum(((a * x / (k + x) - y).relu() + a * k) ** 3 for x, y in rows) / len(rows)
    cost.backward()
    return cost, a, k


def network(model: Any, rows: list[tuple[list[float], float]]) -> tuple[Any, ...]:
    model.zero_grad()
    cost = sum((model(x) - y) ** 2 for x, y in rows) / len(rows)
    cost.backward()
    return cost, *model.parameters()


def sum_of_products(weights: list[Any], inputs: list[Any]) -> Any:
    return sum(w * x for w, x in zip(weights, inputs))


def blocks(value: Any, dot: Any, tokens: int) -> Any:
    """The feed-forward block of a small transformer."""
    rng = np.random.default_rng(0)
    up, down, inputs = (
        [[value(number) for number in row] for row in rng.normal(0, 0.3, shape).tolist()]
        for shape in [(64, 16), (16, 64), (tokens, 16)]
    )
    leaves = [leaf for row in up + down + inputs for leaf in row]

    def work() -> tuple[Any, ...]:
        for leaf in leaves:
            leaf.grad = 0.0
        hidden = [[dot(row, x).relu() for row in up] for x in inputs]
        cost = sum(dot(row, h) for h in hidden for row in down)
        cost.backward()
        return cost, *leaves

    return work


def compare(name: str, ours: Any, theirs: Any, peer: str = "micrograd") -> None:
    mine, other = ([each[0].data, *(p.grad for p in each[1:])] for each in (ours(), theirs()))
    np.testing.assert_allclose(mine, other, rtol=1e-9, atol=1e-12)
    report(name, peer, *race(ours, theirs))


def run() -> None:
    engines = neuron.Value, micrograd.engine.Value
    for formula, count in (line, 4), (line, 300), (line, 15_000), (rational, 300):
        rows = [(i + 1.0, 2 * (i + 1.0)) for i in range(count)]
        rivals = [partial(formula, value, rows) for value in engines]
        compare(f"`Value` graph, {formula.__name__}, {count:,} rows", *rivals)

    for sizes, count in ([8, 8, 1], 20), ([16, 16, 1], 100):
        ours, theirs = neuron.MLP(2, sizes, activation="relu", seed=0), micrograd.nn.MLP(2, sizes)
        for mine, other in zip(ours.parameters(), theirs.parameters()):
            other.data = mine.data
        points = [([random.random(), random.random()], random.random()) for _ in range(count)]
        name = f"`Value` graph, network 2-{'-'.join(map(str, sizes))}, {count} rows"
        compare(name, partial(network, ours, points), partial(network, theirs, points))

    for tokens in 1, 8:
        rivals = blocks(neuron.Value, neuron.dot, tokens), blocks(Slim, sum_of_products, tokens)
        compare(f"16-64-16 block on `dot`, {tokens} token(s)", *rivals, peer="slim `Value`")

    held = []
    for value in engines:
        tracemalloc.start()
        graph = line(value, rows * 10)
        held.append(tracemalloc.get_traced_memory()[0] / len(rows * 10))
        tracemalloc.stop()
        del graph
    sizes = f"{held[1]:.0f} B | {held[0]:.0f} B | {held[1] / held[0]:.1f}×"  # type: ignore[assignment]
    print(f"| Memory of a graph, a row | micrograd | {sizes} |")
