"""`Value` graphs against micrograd."""

import random
import sys
import tracemalloc
from functools import partial
from typing import Any

import micrograd.engine
import micrograd.nn
import numpy as np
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


def compare(name: str, ours: Any, theirs: Any, goal: float) -> None:
    mine, other = ([each[0].data, *(p.grad for p in each[1:])] for each in (ours(), theirs()))
    np.testing.assert_allclose(mine, other, rtol=1e-9, atol=1e-12)
    report(name, "micrograd", *race(ours, theirs), goal)


def run() -> None:
    engines = neuron.Value, micrograd.engine.Value
    for formula, count, goal in (
        (line, 4, 3),
        (line, 300, 5),
        (line, 15_000, 10),
        (rational, 300, 5),
    ):
        rows = [(i + 1.0, 2 * (i + 1.0)) for i in range(count)]
        rivals = [partial(formula, value, rows) for value in engines]
        compare(f"`Value` graph, {formula.__name__}, {count:,} rows", *rivals, goal)

    for sizes, count in ([8, 8, 1], 20), ([16, 16, 1], 100):
        ours, theirs = neuron.MLP(2, sizes, activation="relu", seed=0), micrograd.nn.MLP(2, sizes)
        for mine, other in zip(ours.parameters(), theirs.parameters()):
            other.data = mine.data
        points = [([random.random(), random.random()], random.random()) for _ in range(count)]
        name = f"`Value` graph, network 2-{'-'.join(map(str, sizes))}, {count} rows"
        compare(name, partial(network, ours, points), partial(network, theirs, points), 6)

    held = []
    for value in engines:
        tracemalloc.start()
        graph = line(value, rows * 10)
        held.append(tracemalloc.get_traced_memory()[0] / len(rows * 10))
        tracemalloc.stop()
        del graph
    sizes = f"{held[1]:.0f} B | {held[0]:.0f} B | {held[1] / held[0]:.1f}×"  # type: ignore[assignment]
    print(f"| Memory of a graph, a row | micrograd | {sizes} | 5× |")
