"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
from dataclasses import dataclass

from neuron.check.comparing import MOST_LISTED, compare, slope_of
from neuron.check.slips import HALF
from neuron.check.trials import Answer, Trial, has_kinks, try_answer
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.engine.symbolic import grad
from neuron.formula.printer import formula
from neuron.text import number

GRADIENTS = ("computed", "stored")
_LARGEST_COMPARED = 30  # operations: the right formula of a larger graph is too long to help


@dataclass(frozen=True)
class Verdict:
    """True when all is right. As text it says why."""

    is_right: bool
    reason: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.reason


def check(
    output: Value,
    leaf: Value | None = None,
    answer: float | Value | str | None = None,
    *,
    gradients: str = "computed",
) -> Verdict:
    """Compare each leaf's gradient with finite differences, or mark an `answer` for one leaf.

    An answer is a number, or a formula: a Value, or text in the graph's labels. A formula must
    be right at other numbers too. With `gradients="stored"`, the `.grad` fields are compared as
    they are, in place of the engine's own gradients. No `.grad` is changed.
    """
    if gradients not in GRADIENTS:
        raise ValueError(f"gradients must be one of {', '.join(GRADIENTS)}, not {gradients!r}")
    if gradients == "stored" and answer is not None:
        raise ValueError("gradients='stored' marks the .grad fields: leave out answer=")
    graph = Graph(output)
    if (leaf is not None or answer is not None) and not isinstance(leaf, Value):
        raise TypeError("write check(J), or check(J, w, answer=...), where J and w are Values")
    if leaf is not None and leaf not in graph.numbers:
        raise ValueError(f"{output.label or 'J'} was not computed from {leaf.label or leaf}")
    if leaf is not None and answer is not None:
        return mark(graph, leaf, answer)
    if leaf is not None and leaf.op is not None:
        raise ValueError("only a leaf can be nudged: pass one, or give an answer to mark")
    leaves = graph.leaves if leaf is None else [leaf]
    return Verdict(*compare(graph, leaves, stored=gradients == "stored"))


def mark(graph: Graph, leaf: Value, answer: float | Value | str, anywhere: bool = False) -> Verdict:
    """With `anywhere`, even an answer that is a plain number must hold at other points."""
    slope, given = slope_of(graph, leaf), Answer(graph, answer)
    moving = []
    if given.mentions or anywhere:
        moving = [e for e in graph.leaves if e.label or e is leaf or e in given.mentions]
    tried = try_answer(graph, leaf, given, moving)
    miss = next((trial for trial in tried if not trial.matches(trial.truth)), None)
    if miss is None and moving:
        return Verdict(True, f"Right: your formula gives {slope} at all {len(tried)} points tried.")
    if miss is None:
        return Verdict(True, f"Right: {slope} = {number(tried[0].truth)}.")

    slip = _usual_slip(tried, graph)
    shown = [each for each in moving if each.label][:MOST_LISTED]
    point = ", ".join(f"{each.label} = {number(miss.point[each])}" for each in shown)
    yours = f"gives {number(miss.answer)}" if math.isfinite(miss.answer) else "has no value"
    facts = f"{slope} = {number(miss.truth)}, but your answer {yours}."
    lines = [f"Wrong: {slip or _other_fault(tried, graph)}."]
    lines.append(f"At {point}: {facts}" if point else facts)
    # The rule of a user's own operation may print only the branch that it took.
    is_printable = all(node.op and node.op.array for node in graph.inner)
    if not slip and graph.size < _LARGEST_COMPARED and is_printable:
        there = graph.rebuild(miss.point)
        lines.append(f"Compare with {formula(grad(there[graph.root], [there[leaf]])[0])}")
    return Verdict(False, "\n".join(lines))


def _holds_on_one_side(tried: list[Trial], graph: Graph) -> bool:
    right = [trial for trial in tried if trial.truth and trial.matches(trial.truth)]
    return len(right) > 1 and has_kinks(graph)


def _usual_slip(tried: list[Trial], graph: Graph) -> str:
    """The slip that would give the answer at every point, if there is one."""
    if _holds_on_one_side(tried, graph):
        return ""
    fitting = [
        slip
        for slip in tried[0].slips
        if all(trial.matches(trial.slips.get(slip, math.nan)) for trial in tried)
    ]
    causes = list(dict.fromkeys(cause for cause, _ in fitting))
    return "; or ".join(causes[:2] if HALF in causes[:1] else causes[:1])  # x·x → x is both


def _other_fault(tried: list[Trial], graph: Graph) -> str:
    if _holds_on_one_side(tried, graph):
        return "it holds on only one side of a kink, where abs, relu, max or min changes course"
    ratio = next((trial.truth / trial.answer for trial in tried if trial.answer), 0.0)
    if len(tried) > 1 and ratio and all(trial.matches(trial.truth / ratio) for trial in tried):
        return f"it needs a constant factor of {number(ratio)}"
    return "it is none of the usual slips"
