"""Setting gradients beside finite differences, which use none of the derivative rules."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise, repeat
from typing import NamedTuple

from neuron.check.passes import has_kink, result_at
from neuron.engine import Value
from neuron.engine.graph import Graph, sources
from neuron.engine.reals import as_float
from neuron.formula.names import distinct_labels
from neuron.formula.notation import SYMBOLS
from neuron.text import number, printable

MOST_LISTED = 10  # leaves in a verdict
MOST_WORK = 3 * 10**7  # leaves times operations
_AT_ONCE = 128  # nudges in one pass over the graph
_NUDGES = 16  # sizes tried for each leaf, between these two shares of its number
_SMALLEST_NUDGE, _LARGEST_NUDGE = 1e-14, 1 / 16
_SMALLEST_NUMBER = 1e-290  # a nudge of anything smaller would underflow
_ROUNDING = 4 * sys.float_info.epsilon  # of one operation, with a margin

# As shares of the gradient
_CLEAR = 1e-5  # a measurement with less noise than this needs no larger nudge
_ALLOWED = 1e-6  # beyond the error of the measurement itself
_ROUGH = 1e-3


class _Claim(NamedTuple):
    leaf: Value
    gradient: float
    found: Slope

    @property
    def is_right(self) -> bool:
        return self.found.agrees_with(self.gradient)


def compare(graph: Graph, leaves: list[Value], stored: bool) -> tuple[bool, str]:
    """Whether the gradients of all `leaves` are right, and a report with the wrong ones first."""
    gradients = [_stored(graph, leaf) if stored else graph.gradients[leaf] for leaf in leaves]
    claims = [_Claim(*each) for each in zip(leaves, gradients, measure(graph, leaves))]
    right = [claim for claim in claims if claim.is_right]
    wrong = [claim for claim in claims if not claim.is_right]
    kind = "stored gradients" if stored else "gradients"
    lines = [f"{len(right):,} of {len(claims):,} {kind} agree with finite differences."]
    lines += [_line(graph, claim) for claim in [*wrong, *right][:MOST_LISTED]]
    if len(wrong) > MOST_LISTED:
        lines.append(f"… and {len(wrong) - MOST_LISTED:,} more that disagree")
    if stored and wrong and (cause := _likely_cause(claims, wrong)):
        lines.append(cause)
    return not wrong, "\n  ".join(lines)


def slope_of(graph: Graph, node: Value, name: str = "") -> str:
    """∂J/∂w. A node with no label goes by `name`, or else by its number."""
    names = graph.derived(_names)
    output = names.get(graph.root, "J")
    if name or node in names:
        return SYMBOLS.partial(output, name or names[node]).text
    return printable(f"∂{output}/∂({number(graph.numbers[node])})")


def _names(graph: Graph) -> dict[Value, str]:
    return distinct_labels(graph, graph.nodes)


def _stored(graph: Graph, leaf: Value) -> float:
    try:
        return as_float(0.0 if leaf.grad is None else leaf.grad)
    except TypeError:
        problem = f"the .grad for {slope_of(graph, leaf)} must be a plain number"
        raise TypeError(f"{problem}, not {leaf.grad!r:.60}") from None


def _line(graph: Graph, claim: _Claim) -> str:
    leaf, gradient, found = claim
    remark = found.remark_on(gradient) if claim.is_right else ": they disagree"
    claimed = f"{slope_of(graph, leaf)} = {number(gradient)}"
    return f"{claimed}, and nudging gives {number(found.measured)}{remark}"


def _likely_cause(claims: list[_Claim], wrong: list[_Claim]) -> str:
    """One that explains every wrong gradient, if there is one."""
    if not any(claim.gradient for claim in claims):
        return "Each .grad is 0: has the backward pass been run?"
    first = wrong[0]
    ratio = first.gradient / first.found.measured if first.found.measured else 0.0
    times = round(ratio) if math.isfinite(ratio) else 0
    if times > 1 and all(each.found.agrees_with(each.gradient / times) for each in wrong):
        return (
            f"Each wrong one is {times:,} times too large. Every backward pass adds to .grad: "
            "was it set to 0 first, as zero_grad() does?"
        )
    return ""


class Slope(NamedTuple):
    measured: float
    allowed: float  # how far from it a right gradient may lie
    gap: float  # half the jump at a kink, where any slope between the two sides will do

    def agrees_with(self, claimed: float) -> bool:
        return abs(self.measured - claimed) <= self.allowed + self.gap

    def remark_on(self, claimed: float) -> str:
        """Why a gradient that agrees may look different."""
        miss = abs(self.measured - claimed)
        if self.gap > _ROUGH * abs(claimed) and miss > self.gap / 2:
            return " (at a kink)"
        if claimed and miss > _ROUGH * abs(claimed):
            return " (too rough here to measure well)"
        return ""


def measure(graph: Graph, leaves: list[Value]) -> list[Slope]:
    """The slope of the output at each of `leaves`. The engine's gradient only sizes the nudge."""
    if len(leaves) * len(graph.inner) > MOST_WORK:
        raise ValueError(
            f"{len(leaves):,} leaves in {len(graph.inner):,} operations are too many to nudge: "
            "check one with check(J, leaf), or use fewer rows"
        )
    graph = graph.direct
    rounding, largest_parts = graph.rounding(_ROUNDING), _largest_parts(graph)
    nudges = {}  # for each leaf, the sizes to try and the noise in the slope that each gives
    for leaf in leaves:
        size = max(abs(graph.numbers[leaf]) or 1.0, _SMALLEST_NUMBER)
        low, high = math.log(size * _SMALLEST_NUDGE), math.log(max(size, 1) * _LARGEST_NUDGE)
        sizes = [math.exp(low + (high - low) * at / (_NUDGES - 1)) for at in range(_NUDGES)]
        noise = {each: rounding / each + _ROUNDING * largest_parts[leaf] for each in sizes}
        clear = [each for each in sizes if noise[each] < _CLEAR * abs(graph.gradients[leaf])]
        nudges[leaf] = {each: noise[each] for each in (clear[:2] if clear[1:] else sizes)}
    moves = [(leaf, way * each) for leaf in leaves for each in nudges[leaf] for way in (-1, 1)]
    groups = (moves[start : start + _AT_ONCE] for start in range(0, len(moves), _AT_ONCE))
    slopes = (slope for group in groups for slope in _one_sided_slopes(graph, group))
    found = [
        _clearest(
            graph.gradients[leaf],
            [*islice(slopes, 2 * len(tried))],
            [*tried.values()],
            largest_parts[leaf],
        )
        for leaf, tried in nudges.items()
    ]
    has_kinks = any(has_kink(node.op) for node in graph.inner)  # if not, the gap is only a bend
    return found if has_kinks else [slope._replace(gap=0.0) for slope in found]


def _largest_parts(graph: Graph) -> dict[Value, float]:
    """Where paths cancel, as in x / x, a gradient is only as exact as the parts that make it."""
    parts = defaultdict(float, {graph.root: 1.0})
    for node in graph.inner:
        for source, local in graph.arrows(node):
            parts[source] += parts[node] * abs(local)
    return parts


def _one_sided_slopes(graph: Graph, moves: Sequence[tuple[Value, float]]) -> list[float]:
    """Each node that a move reaches gets a column of numbers, with one for each move."""
    numbers, waiting = graph.numbers, graph.uses.copy()
    columns = {leaf: [numbers[leaf] + (e is leaf) * move for e, move in moves] for leaf, _ in moves}
    for node in reversed(graph.inner):
        if node.op and not columns.keys().isdisjoint(node.inputs):
            pairs = zip(node.inputs, node.numbers)
            inputs = [columns.get(each) or repeat(number) for each, number in pairs]  # type: ignore[arg-type]
            try:
                columns[node] = [*map(node.op.forward, *inputs)]
            except Exception:  # some have left its domain
                columns[node] = [result_at(node.op, each) for each in zip(*inputs)]
            for source in sources(node):
                waiting[source] -= 1
                if not waiting[source]:
                    columns.pop(source, None)  # or a long sum would hold every row's column
    middle = numbers[graph.root]
    return [(end - middle) / move for end, (_, move) in zip(columns[graph.root], moves)]


def _clearest(expected: float, slopes: list[float], noise: list[float], size: float) -> Slope:
    """`slopes` has that to the left and that to the right, for each nudge from the smallest up."""
    central, gaps = [], []
    for pair in zip(slopes[::2], slopes[1::2]):
        sides = [*filter(math.isfinite, pair)] or [math.inf]  # only one, at a domain's edge
        central.append((sides[0] + sides[-1]) / 2)
        gaps.append(abs(sides[0] - sides[-1]) / 2 if sides[1:] else 0.0)
    changes = [abs(b - a) if math.isfinite(a + b) else math.inf for a, b in pairwise(central)]
    errors = [
        min(pair) + each for pair, each in zip(pairwise([math.inf, *changes, math.inf]), noise)
    ]
    best = min(range(len(errors)), key=lambda at: errors[at] + gaps[at])
    allowed = 2 * errors[best] + gaps[best] + _ALLOWED * abs(expected)
    # Where it is rough, another gradient must do as well as the engine's.
    as_the_engine = abs(central[best] - expected) + _ROUGH * abs(expected) + _ALLOWED * size
    return Slope(central[best], min(allowed, as_the_engine) + _SMALLEST_NUMBER, gaps[best])
