"""How far a typed number may lie from a gradient: as far as three-digit working does."""

from __future__ import annotations

import math
from decimal import Decimal

from neuron.check.noise import gradient_noise
from neuron.check.working import DIGITS, rounded, workings
from neuron.engine import Value
from neuron.engine.core import gradients
from neuron.engine.graph import Graph

# Working that ends further off than this share has lost the answer, as 1 − 1.00 does for
# 1 − 0.99999. To allow for it would let in 0, or a lost factor of 2.
_MOST_LOST = 0.25
_MARGIN = 1 + 1e-6  # so that a number on the very edge, such as a tie, is in


def tolerances(graph: Graph) -> dict[Value, float]:
    """For each node, how far a number may lie from its gradient and be right.

    It is NaN where the gradient is not finite.
    """
    exact = gradients(graph.root)
    allowed = {node: _half_a_unit(gradient) for node, gradient in exact.items()}
    for worked in workings(graph, exact):
        for node, gradient in exact.items():
            miss = abs(worked[node] - gradient)
            if 0 < miss <= _MOST_LOST * abs(gradient):
                allowed[node] = max(allowed[node], miss, abs(rounded(worked[node]) - gradient))
    for node, noise in gradient_noise(graph).items():
        if math.isfinite(noise):
            allowed[node] += noise
    return {node: _MARGIN * distance for node, distance in allowed.items()}


def _half_a_unit(gradient: float) -> float:
    """In the last digit that counts."""
    if not math.isfinite(gradient):
        return math.nan
    if gradient == 0:
        return 0.0
    first_digit = Decimal(repr(gradient)).adjusted()
    return 0.5 * 10.0 ** (first_digit - DIGITS + 1)
