"""Which numbers are right for a gradient. `check` and the quiz both go by this rule.

A number is right within a tolerance, unless a known slip explains it better.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

from neuron.check.passes import Pass, backward, forward, perturbed
from neuron.check.slips import Slip, slips
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.text import FEW_DIGITS, as_printed, significant

TOLERANCE = 0.01
_MOST_LOST = 0.1  # working that strays further has lost the answer, as 1 − 1.00 does
_MOST_BY_HAND = 1000  # operations
_EDGE = 1e-12  # so that a number on the very edge is in


class Span(NamedTuple):
    low: float
    high: float

    def has(self, number: float) -> bool:
        return self.low <= number <= self.high


class Marks(NamedTuple):
    """A number is right if it is in one of the first spans, and in none of the second."""

    right: list[Span]  # the first is the one around the gradient itself
    wrong: list[Span]
    slips: dict[Slip, float]


def _around(middle: float, share: float) -> Span:
    reach = (share + _EDGE) * abs(middle)
    return Span(middle - reach, middle + reach)


def rounds_to(middle: float) -> Span:
    """It, and that written with three digits, which a tie may round either way."""
    ends = [middle, *(significant(middle * (1 + way * _EDGE), FEW_DIGITS) for way in (-1, 1))]
    return Span(min(ends) - _EDGE * abs(middle), max(ends) + _EDGE * abs(middle))


def read_off(graph: Graph, digits: int) -> Pass:
    """The pass of someone who reads each number off a picture."""
    read = {node: as_printed(graph.numbers[node], digits) for node in graph.nodes}
    return backward(graph, read, by_hand=True)


class Marker:
    """It does the passes over a graph once, for all of its nodes."""

    def __init__(self, graph: Graph) -> None:
        rounded = partial(significant, digits=FEW_DIGITS)
        self._graph, leaves = graph, {leaf: graph.numbers[leaf] for leaf in graph.leaves}
        self._exact, self._perturbed = backward(graph, graph.numbers), perturbed(graph, leaves)
        self._by_hand = []
        if graph.size <= _MOST_BY_HAND:
            self._by_hand = [
                read_off(graph, FEW_DIGITS),
                backward(graph, forward(graph.nodes, leaves, rounded), rounded, by_hand=True),
                backward(
                    graph, forward(graph.nodes, leaves, rounded, only_named=True), by_hand=True
                ),
            ]

    def marks(self, node: Value, tolerance: float = TOLERANCE) -> Marks:
        truth = self._graph.gradients[node]
        results = [truth]
        if tolerance >= TOLERANCE:  # whoever asks for less wants more than three digits
            worked = [each.gradients[node] for each in self._by_hand]
            results += filter(_around(truth, _MOST_LOST).has, worked)
        # A gradient that is only rounding noise may be 0, and one on a kink anything between.
        noisy = [truth, *filter(math.isfinite, (each.gradients[node] for each in self._perturbed))]
        right = [
            *(_around(each, tolerance) for each in results),
            Span(rounds_to(min(noisy)).low, rounds_to(max(noisy)).high),
        ]

        found = slips(self._graph, node, self._exact)
        sure = [*map(rounds_to, results), right[-1]]
        near = [each for each in found.values() if any(span.has(each) for span in right)]
        # A slip that only rounds to the gradient's own two digits explains them no better.
        short = significant(truth, 2)
        spans = {
            rounds_to(e) for e in near if math.isclose(e, short) or not rounds_to(e).has(short)
        }
        wrong = [e for e in spans if all(e.high < low or high < e.low for low, high in sure)]
        return Marks(right, sorted(wrong), found)
