"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real

from neuron.check.answers import Answer, Given, names_of, node_named, readings, without_heading
from neuron.check.differences import MOST_LISTED, compare, slope_of
from neuron.check.formulas import counted_misses, needed_signs, sample_points
from neuron.check.numbers import TOLERANCE, Marker, rounds_to
from neuron.check.passes import forward, has_kink
from neuron.check.reasons import Question, why_a_formula_is_wrong, why_a_number_is_wrong
from neuron.engine import Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.formula.parser import Constant
from neuron.text import number, printable

_MOST_NAMES = 30  # in a message
_NO_ANSWER = "(no answer)"  # None is an answer that was left empty
GRADIENTS = ("computed", "stored")


@dataclass(frozen=True)
class Verdict:
    """True when all is right. As text it says why."""

    is_right: bool
    reason: str
    is_readable: bool = True  # False for an answer that is empty, or is no formula
    slip: str | None = None  # "sign", "factor", "inner", "path" or "kink", if one explains it

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.reason


def check(
    output: Value,
    leaf: Value | None = None,
    answer: Given = _NO_ANSWER,
    *,
    tolerance: float = TOLERANCE,
    gradients: str = "computed",
) -> Verdict:
    """Compare each leaf's gradient with finite differences, or mark an `answer` for one leaf.

    An answer is a number, or a formula: a Value, or text in the names that `draw` shows. A
    number may be off by the share `tolerance`, and a formula must hold at other numbers too. With
    `gradients="stored"`, the `.grad` fields are compared as they are, in place of the engine's own
    gradients. No `.grad` is changed.
    """
    if gradients not in GRADIENTS:
        raise ValueError(f"gradients must be one of {', '.join(GRADIENTS)}, not {gradients!r}")
    has_answer = answer is not _NO_ANSWER
    if gradients == "stored" and has_answer:
        raise ValueError("gradients='stored' marks the .grad fields: leave out answer=")
    graph = Graph(output)
    if (leaf is not None or has_answer) and not isinstance(leaf, Value):
        raise TypeError("write check(J), or check(J, w, answer=...), where J and w are Values")
    if leaf is not None and leaf not in graph.numbers:
        raise ValueError(f"{output.label or 'J'} was not computed from {leaf.label or leaf}")
    if leaf is not None and has_answer:
        return _mark(Question(graph, leaf, slope_of(graph, leaf), (), tolerance), answer)
    if leaf is not None and leaf.op is not None:
        raise ValueError("only a leaf can be nudged: pass one, or give an answer to mark")
    leaves = graph.leaves if leaf is None else [leaf]
    return Verdict(*compare(graph, leaves, stored=gradients == "stored"))


def mark_text(
    graph: Graph, name: str, answer: str, free: Collection[Value] = (), tolerance: float = TOLERANCE
) -> Verdict:
    """Mark `answer` as the gradient of the node that has that `name` in the graph's picture.

    An unknown `name` raises ValueError. An answer that cannot be read is only wrong. The `free`
    leaves were given no number, so any answer must hold for all.
    """
    node = node_named(graph, name)
    if node is None:
        names = [e for e, meaning in graph.derived(names_of).items() if isinstance(meaning, Value)]
        listed = ", ".join(names[:_MOST_NAMES]) + (", …" if names[_MOST_NAMES:] else "")
        hint = " (e is 2.718… unless it has a number)" if name == "e" else ""
        raise ValueError(
            printable(f"the formula has no {name or 'such node'}: it has {listed}{hint}")
        )
    slope = slope_of(graph, node, "" if name == node.label else name.strip())
    return _mark(Question(graph, node, slope, free, tolerance), answer)


def _mark(question: Question, given: Given) -> Verdict:
    graph, node, slope, _, tolerance = question
    if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
        raise ValueError(f"tolerance is a share below 1, such as 0.02 for 2%, not {tolerance!r}")
    if not math.isfinite(graph.gradients[node]):
        raise ValueError(f"{slope} has no value at these numbers")
    heading, given = without_heading(given)
    if given is None or not str(given).strip():
        return Verdict(False, "No answer yet: it is empty.", is_readable=False)
    if str(given) in ("nan", "<NA>"):  # as pandas gives an empty cell
        return Verdict(False, "No answer yet: it is empty, or no finite number.", is_readable=False)
    if heading and (meant := node_named(graph, heading)) is not None and meant is not node:
        return Verdict(False, printable(f"Wrong: that is the slope for {heading}, not {slope}."))
    return max((_mark_reading(question, each) for each in readings(given)), key=bool)


def _mark_reading(question: Question, given: Given) -> Verdict:
    graph, node, _, free, _ = question
    try:
        answer = Answer(graph, given)
    except (ValueError, TypeError) as error:  # a cell of a workbook may hold a date
        return Verdict(False, f"The answer cannot be read: {error}", is_readable=False)
    if not answer.mentions:
        if free:
            return _mark_formula(question, answer, [*free], question.tolerance)
        return _mark_number(question, forward(answer.nodes, answer.constants)[answer.root])
    # A leaf with no label is data, unless the answer speaks of it.
    named = {node, *answer.mentions}
    leaves = [
        e
        for e in graph.leaves
        if e is node or (not isinstance(e, Constant) and (e.label or e in named))
    ]
    behind = [e for e in walk(*named) if e.op is None and not isinstance(e, Constant)]
    return _mark_formula(question, answer, leaves or behind, tolerance=0.0)


def _mark_number(question: Question, answer: float) -> Verdict:
    graph, node, slope, _, tolerance = question
    truth = graph.gradients[node]
    if tolerance >= TOLERANCE and rounds_to(truth).has(answer):  # which saves the passes
        return Verdict(True, f"Right: {slope} = {number(truth)}.")
    marks = Marker(graph).marks(node, tolerance)
    is_near = [span.has(answer) for span in marks.right]
    if any(is_near) and not any(span.has(answer) for span in marks.wrong):
        how = "" if is_near[0] or is_near[-1] else ", for working with three digits. Unrounded"
        if is_near[-1] and not is_near[0] and any(has_kink(each.op) for each in graph.inner):
            how = ", since on a kink any slope between its two sides will do. By the usual rule"
        return Verdict(True, f"Right{how}: {slope} = {number(truth)}.")
    reason, slip = why_a_number_is_wrong(question, answer, marks.slips)
    return Verdict(False, reason, slip=slip)


def _mark_formula(
    question: Question, answer: Answer, leaves: list[Value], tolerance: float
) -> Verdict:
    graph, node, slope, free, _ = question
    signs = {e: -1 if graph.numbers[e] < 0 and e not in {*free} else 1 for e in leaves}
    tried = sample_points(graph, node, answer, signs, tolerance)
    if not tried:
        return Verdict(False, "Wrong: it is undefined, or overflows, wherever it was tried.")
    if misses := counted_misses(graph, tried):
        reason, slip = why_a_formula_is_wrong(question, tried, misses, leaves)
        return Verdict(False, reason, slip=slip)
    needed = needed_signs(tried, leaves)
    count = sum(trial.flipped.isdisjoint(needed) for trial in tried)
    names = [
        f"{question.name_of(e)} {'<' if signs[e] < 0 else '>'} 0" for e in needed[:MOST_LISTED]
    ]
    where = f", for {' and '.join(names)}" if needed else ""
    return Verdict(True, f"Right{where}: your formula gives {slope} at all {count} points tried.")
