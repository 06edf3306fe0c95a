"""The usual slips in a derivative worked by hand, and the answer that each would give."""

from collections import defaultdict
from typing import NamedTuple

from neuron.check.passes import Pass
from neuron.engine.core import Value, div, mul, power, walk
from neuron.engine.graph import Graph, values_among
from neuron.explain.rows import find_rows
from neuron.text import number

_NEAR_THE_OUTPUT = 8  # operations
_MOST_SINGLE_PLACES = 60  # nodes: in a larger graph, a slip is looked for alike in every row
_PATH = "a path is missed: {} is used more than once, and every use adds a share"
_INNER = "an inner derivative is missing: the chain rule multiplies by that of every step"


class Slip(NamedTuple):
    kind: str  # "sign", "factor", "inner", "path" or "kink"
    words: str
    where: object = None  # which tells two slips of one kind apart


def slips(graph: Graph, leaf: Value, state: Pass) -> dict[Slip, float]:
    """What each slip would make of the leaf's gradient, the likeliest first."""
    truth = state.gradients[leaf]
    half, double = "a factor of 2 is lost", "there is a factor of 2 too many"
    found = {Slip("sign", "the sign is flipped"): -truth}
    if any(node.op is power and node.numbers[1] == 2 for node in graph.inner):
        found[Slip("factor", f"{half}: the derivative of a square has one")] = truth / 2
        if any(each % 2 == 0 for node in graph.inner for each in _divisors(node)):
            found[Slip("factor", f"{double}: the ½ cancels the 2 from the square")] = truth * 2
    found |= {slip: truth * count for slip, count in _means(graph, state).items()}
    lost = {slip: share for slip, share in _lost_shares(graph, leaf, state).items() if share}
    found |= {slip: truth - lost[slip] for slip in sorted(lost, key=lambda slip: slip.kind)}
    return found | {Slip("factor", half): truth / 2, Slip("factor", double): truth * 2}


def _means(graph: Graph, state: Pass) -> dict[Slip, float]:
    """A forgotten division by m or 2m near the output, or by a leaf that counts the rows."""
    rows, found = graph.derived(find_rows), dict[Slip, float]()
    for node in graph.inner[:_NEAR_THE_OUTPUT]:
        for count in [each for divisor in _divisors(node) for each in (divisor, divisor / 2)]:
            if count % 1 == 0 and count > 1 and rows:
                words = "the 1/m is missing: the cost is a mean over its m rows, not a sum"
                found[Slip("factor", words, count)] = count
            elif count % 1 == 0 and count > 2:
                found[Slip("factor", f"a factor of 1/{number(count)} is missing")] = count
    below = walk(*values_among(node.inputs[1] for node in graph.inner if node.op is div))
    counts = [leaf for leaf in below if leaf.label in ("m", "n", "N")]
    return found | {Slip("factor", f"the 1/{e.label} is missing"): state.numbers[e] for e in counts}


def _divisors(node: Value) -> list[float]:
    if node.op is div:
        return [each for each in node.inputs[1:] if not isinstance(each, Value)]
    if node.op is mul:
        return [1 / each for each in node.inputs if not isinstance(each, Value) and each != 0]
    return []


def _lost_shares(graph: Graph, leaf: Value, state: Pass) -> dict[Slip, float]:
    """How much of the gradient each slip in the chain rule loses.

    The paths through one arrow give: the gradient above it · its local derivative · the
    derivative below it. A slip drops one of these, alike in every row or in one place.
    """
    below = {leaf: 1.0}
    lost = defaultdict[Slip, float](float)
    for index, node in enumerate(reversed(graph.inner)):
        above = state.gradients[node]
        for position, (source, local) in enumerate(state.arrows[node]):
            if source not in below:
                continue
            below[node] = below.get(node, 0.0) + local * below[source]
            share = above * local * below[source]
            places: list[object] = [(graph.shapes[node], position)]
            if len(graph.inner) <= _MOST_SINGLE_PLACES:
                places.append((index, position, "once"))
            # The last step's derivative is no inner one if it is the only one, or a plain factor.
            is_outer = node is graph.root and (source is leaf or bool(_divisors(node)))
            for where in places:
                if not is_outer:
                    lost[Slip("inner", _INNER, where)] += share - above * below[source]
                lost[Slip("inner", _INNER, (where, "all below"))] += share - above * local
                if graph.uses[source] > 1:
                    name = source.label or "a part of the formula"
                    words = _PATH.format(name)
                    lost[Slip("path", words, where)] += share
    return lost
