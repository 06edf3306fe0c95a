"""Which typed numbers are right for a gradient: those that three-digit working arrives at."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import NamedTuple

from neuron.check.noise import gradient_noise
from neuron.check.working import DIGITS, rounded, workings
from neuron.engine import Value
from neuron.engine.graph import Graph

# As shares of the gradient. Where working strays further than the first, its own result is right,
# but not everything in between. Past the second it has lost the answer, as 1 − 1.00 does.
_USUAL_STRAY, _MOST_LOST = 0.01, 0.1
_MOST_BY_HAND = 1000  # operations
_EDGE = 1e-12  # as a share: so that a number on the very edge, such as a tie, is in


class Span(NamedTuple):
    low: float
    high: float


def right_numbers(graph: Graph) -> dict[Value, list[Span]]:
    """For each node whose gradient is finite. The first span is the one around that gradient."""
    exact, noise = graph.gradients, gradient_noise(graph)
    worked = list(workings(graph, exact)) if graph.size <= _MOST_BY_HAND else []
    return {
        node: _spans(gradient, {each[node] for each in worked}, noise[node])
        for node, gradient in exact.items()
        if math.isfinite(gradient)
    }


def _spans(gradient: float, results: set[float], noise: float) -> list[Span]:
    slack = _EDGE * abs(gradient) + (noise if math.isfinite(noise) else 0.0)
    near = [gradient - _half_a_unit(gradient), gradient + _half_a_unit(gradient)]
    far = []
    for result in results:
        if abs(result - gradient) <= _USUAL_STRAY * abs(gradient):
            near += result, rounded(result)
        elif abs(result - gradient) <= _MOST_LOST * abs(gradient):
            far.append([result - _half_a_unit(result), result + _half_a_unit(result)])
    return [Span(min(ends) - slack, max(ends) + slack) for ends in (near, *sorted(far))]


def _half_a_unit(gradient: float) -> float:
    """In the last digit that counts."""
    if gradient == 0:
        return 0.0
    first_digit = Decimal(repr(gradient)).adjusted()
    return 0.5 * 10.0 ** (first_digit - DIGITS + 1)
