"""Setting gradients beside finite differences: the engine's own, or those stored in `.grad`."""

from __future__ import annotations

import math
from typing import NamedTuple

from neuron.check.differences import Slope, measure
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.engine.reals import as_float
from neuron.formula.names import distinct_labels
from neuron.formula.notation import SYMBOLS
from neuron.text import number, printable

MOST_LISTED = 10  # leaves in a verdict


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
