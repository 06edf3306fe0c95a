"""The usual slips in a derivative worked by hand, and the answer that each would give."""

from collections import defaultdict
from typing import Any

from neuron.engine.core import Value, div, mul
from neuron.engine.graph import Graph, arrows
from neuron.explain.rows import find_rows

SIGN = "the sign is flipped"
HALF = "a factor of 2 is lost: the derivative of u² is 2·u"
DOUBLE = "there is a factor of 2 too many: a ½ in front cancels the 2 from a square"
MEAN = "the 1/m is missing: the cost is a mean over the rows, not a sum"
INNER = "an inner derivative is missing: the chain rule multiplies by that of every step"
PATH = "a path is missed: {} is used more than once, and every use adds a share"
Slip = tuple[str, Any]  # what went wrong, and where


def slips(graph: Graph, leaf: Value) -> tuple[dict[Slip, float], float]:
    """What each slip would make of the leaf's gradient, and how much of it may be rounding."""
    outer, truth = graph.gradients, graph.gradients[leaf]
    found: dict[Slip, float] = {(SIGN, 0): -truth, (HALF, 0): truth / 2, (DOUBLE, 0): truth * 2}

    rows = find_rows(graph)
    counts: list[float] = [rows.size if rows else 0.0]
    for node in graph.inner[:8]:  # m or 2m is a plain number near the output
        for position, number in enumerate(node.inputs):
            if not isinstance(number, Value) and number:
                divisor = number if node.op is div and position else (node.op is mul) / number
                counts += divisor, divisor / 2
    found |= {(MEAN, m): truth * m for m in counts if m % 1 == 0 and m > 2 - bool(rows)}
    for each in graph.leaves:
        if each.label in ("m", "n", "N"):
            found[MEAN, each.label] = truth * graph.numbers[each]

    # The paths through one arrow give: the gradient above it · its local derivative · the
    # derivative below it. A slip drops one of these, alike in every row or in one place.
    below, lost, rounding = {leaf: 1.0}, defaultdict[Slip, float](float), 0.0
    for index, node in enumerate(reversed(graph.inner)):
        for position, (each, local) in enumerate(arrows(node) if node is not leaf else []):
            if each not in below:
                continue
            below[node] = below.get(node, 0.0) + local * below[each]
            share = outer[node] * local * below[each]
            rounding += 1e-14 * abs(share)
            for where in (graph.shapes[node], position), (min(index, 500), position, "once"):
                lost[INNER, where] += share - outer[node] * below[each]
                lost[INNER, (where, "all below")] += share - outer[node] * local
                if graph.uses[each] > 1:
                    lost[PATH.format(each.label or "a part of the formula"), where] += share
    found |= {slip: truth - lost[slip] for slip in sorted(lost, key=lambda slip: slip[0])}
    return found, rounding
