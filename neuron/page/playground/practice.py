"""Fresh practice problems. The engine works each one out, to see that it is worth setting."""

from __future__ import annotations

import random
import re

from neuron.engine import NumericalError, Value
from neuron.engine.graph import Graph
from neuron.formula.parser import parse

# In a pattern, {a|b} is a choice, and # is a small whole number.
LEVELS = {
    "easy": [  # each name has one path
        "f = (x {+|-} y) * z",
        "f = x*y {+|-} #*z",
        "f = (#*x {+|-} y)^2",
        "z = w*x {+|-} b; J = (z - y)^2",
        "f = (x {+|-} #) * (y {+|-} #)",
    ],
    "medium": [  # paths add up
        "f = x*y {+|-} x^{2|3}",
        "f = (x {+|-} y) * (x {+|-} #*z)",
        "u = x*y; f = u^2 {+|-} #*u",
        "f = (x*y {+|-} #) / (x {+|-} z)",
        "f = {max|min}(x*y, z) * (x {+|-} z)",
        "J = (w*x - y)^2 / 2 + #*w^2",
    ],
    "hard": [  # through activations
        "h = {tanh|sigmoid}(w1*x {+|-} b); J = (w2*h - y)^2 / 2",
        "p = sigmoid(w1*x1 + w2*x2); J = -log({p|1 - p})",
        "h1 = tanh(w*x); h2 = tanh(w*h1 {+|-} x); J = (h2 - y)^2",
        "f = exp(x*y) / (# + x^2)",
        "f = log(exp(x) + exp(x*y)) {+|-} {sin|cos}(y)",
        "f = sqrt(x^2 + y^2) * {tanh|sigmoid}(x {+|-} y)",
    ],
}
_WHOLE = -4, -3, -2, -1, 2, 3, 4, 5
_SMALL = -2, -1.5, -1, -0.5, 0.5, 1.5, 2  # so that no activation goes flat
_LEAST, _MOST = 0.02, 500  # for a gradient that is worth working out by hand


def problem(level: str, source: random.Random | None = None) -> tuple[str, dict[str, float]]:
    """A formula, and a number for each of its names."""
    if level not in LEVELS:
        raise ValueError(f"the level must be one of {', '.join(LEVELS)}, not {level!r}")
    source = source or random.Random()
    while True:
        formula = _filled(source.choice(LEVELS[level]), source)
        numbers = _numbers_for(formula, _SMALL if level == "hard" else _WHOLE, source)
        if numbers:
            return formula, numbers


def _filled(pattern: str, source: random.Random) -> str:
    chosen = re.sub(r"\{(.*?)\}", lambda choice: source.choice(choice[1].split("|")), pattern)
    return re.sub("#", lambda _: str(source.randint(2, 5)), chosen)


def _numbers_for(formula: str, pool: tuple[float, ...], source: random.Random) -> dict[str, float]:
    """None at all if those drawn make a poor problem. They differ, to tell the steps apart."""
    unused, known = source.sample(pool, len(pool)), dict[str, Value]()
    try:
        graph = Graph(parse(formula, known, lambda name: unused.pop()))
        slopes = [abs(graph.gradients[leaf]) for leaf in graph.leaves]
    except NumericalError:
        return {}
    is_at_a_kink = any(
        node.op and node.op.is_piecewise and len({*node.numbers}) == 1 for node in graph.inner
    )
    if is_at_a_kink or not all(_LEAST < slope < _MOST for slope in slopes):
        return {}
    return {leaf.label: leaf.data for leaf in graph.leaves}
