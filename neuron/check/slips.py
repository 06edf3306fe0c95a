"""The usual slips in a derivative worked by hand, and the answer that each would give."""

from collections import defaultdict

from neuron.engine.core import Value, div, mul
from neuron.engine.graph import Graph
from neuron.explain.rows import find_rows

SIGN = "the sign is flipped"
HALF = "a factor of 2 is lost: the derivative of u² is 2·u"
DOUBLE = "there is a factor of 2 too many: a ½ in front cancels the 2 from a square"
MEAN = "the 1/m is missing: the cost is a mean over the rows, not a sum"
INNER = "an inner derivative is missing: the chain rule multiplies by that of every step"
PATH = "a path is missed: {} is used more than once, and every use adds a share"
Slip = tuple[str, object]  # what went wrong, and where

_NEAR_THE_OUTPUT = 8  # operations
_MOST_SINGLE_PLACES = 500  # nodes in which a slip is looked for on its own


def slips(graph: Graph, leaf: Value) -> dict[Slip, float]:
    """What each slip would make of the leaf's gradient."""
    truth = graph.gradients[leaf]
    found: dict[Slip, float] = {(SIGN, 0): -truth, (HALF, 0): truth / 2, (DOUBLE, 0): truth * 2}
    found |= {(MEAN, where): truth * count for where, count in _row_counts(graph).items()}
    lost = _lost_shares(graph, leaf)
    found |= {slip: truth - lost[slip] for slip in sorted(lost, key=lambda slip: slip[0])}
    return found


def _row_counts(graph: Graph) -> dict[object, float]:
    """What m may be: the number of rows, a divisor of m or 2m near the output, or a leaf."""
    rows = graph.derived(find_rows)
    candidates: list[float] = [rows.size] if rows else []
    for node in graph.inner[:_NEAR_THE_OUTPUT]:
        for divisor in _divisors(node):
            candidates += divisor, divisor / 2
    fewest = 2 if rows else 3  # with no rows in sight, a 2 is the half of a square
    counts: dict[object, float] = {m: m for m in candidates if m % 1 == 0 and m >= fewest}
    named = [leaf for leaf in graph.leaves if leaf.label in ("m", "n", "N")]
    return counts | {leaf.label: graph.numbers[leaf] for leaf in named}


def _divisors(node: Value) -> list[float]:
    if node.op is div:
        return [each for each in node.inputs[1:] if not isinstance(each, Value)]
    if node.op is mul:
        return [1 / each for each in node.inputs if not isinstance(each, Value) and each != 0]
    return []


def _lost_shares(graph: Graph, leaf: Value) -> dict[Slip, float]:
    """How much of the gradient each slip in the chain rule loses.

    The paths through one arrow give: the gradient above it · its local derivative · the
    derivative below it. A slip drops one of these, alike in every row or in one place.
    """
    below = {leaf: 1.0}
    lost = defaultdict[Slip, float](float)
    for index, node in enumerate(reversed(graph.inner)):
        above = graph.gradients[node]
        for position, (source, local) in enumerate(graph.arrows(node)):
            if source not in below:
                continue
            below[node] = below.get(node, 0.0) + local * below[source]
            share = above * local * below[source]
            in_every_row = graph.shapes[node], position
            in_one_place = min(index, _MOST_SINGLE_PLACES), position, "once"
            for where in in_every_row, in_one_place:
                lost[INNER, where] += share - above * below[source]
                lost[INNER, (where, "all below")] += share - above * local
                if graph.uses[source] > 1:
                    lost[PATH.format(source.label or "a part of the formula"), where] += share
    return lost
