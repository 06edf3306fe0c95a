"""Telling a learner what is wrong with an answer, and where that shows."""

from __future__ import annotations

import math

from neuron.check.answers import Answer
from neuron.check.comparing import MOST_LISTED
from neuron.check.noise import has_kink
from neuron.check.slips import HALF, Slip, slips
from neuron.check.trials import Question, Trial, moving_leaves
from neuron.engine.graph import Graph
from neuron.engine.symbolic import grad
from neuron.formula.names import distinct_labels
from neuron.formula.printer import formula
from neuron.text import DIGITS, number, printable

_LARGEST_COMPARED = 30  # operations: the right formula of a larger graph is too long to help
_ALL_DIGITS = 17
_NEARLY_NOTHING = 1e-6  # as a share of the gradient
_TWO_DIGITS = 0.05  # the most that they can be off, as a share
_DIGITS_OF_A_POINT = 14  # enough to tell the sides of a kink apart
_ONE_SIDE = "it holds on only one side of a kink, where abs, relu, max or min changes course"


def why_wrong(question: Question, answer: Answer, tried: list[Trial]) -> str:
    graph = question.graph
    miss = next(trial for trial in tried if not trial.is_right)
    has_kinks = any(has_kink(node.op) for node in answer.nodes)
    right = [trial for trial in tried if trial.is_right]
    is_one_sided = has_kinks and any(trial.confirms for trial in right) and len(right) > 1
    if has_kinks and right and not any(trial.answer for trial in tried):
        is_one_sided = True  # 0, for the flat side of a relu
    slip = "" if is_one_sided else _usual_slip(tried)
    fault = _ONE_SIDE if is_one_sided else slip or _other_fault(tried)

    truth, yours = _told_apart(miss.truth, miss.answer)
    yours = f"gives {yours}" if math.isfinite(miss.answer) else "has no value"
    facts = f"{question.slope} = {truth}, but your answer {yours}."
    point = _describe_point(question, answer, miss)
    lines = [f"Wrong: {fault}.", f"At {point}: {facts}" if point else facts]
    if not slip and _is_printable(graph):
        lines.append(f"Compare with {_right_formula(question, miss)}")
    return "\n".join(lines)


def _right_formula(question: Question, miss: Trial) -> str:
    graph = question.graph
    copies = graph.rebuild(miss.point)
    for node, name in distinct_labels(graph, graph.nodes).items():
        copies[node].label = name  # or w₁ and w₂ might both print as w
    return formula(grad(copies[graph.root], [copies[question.node]])[0])


def _is_printable(graph: Graph) -> bool:
    """The rule of a user's own operation may print only the branch that it took."""
    return graph.size < _LARGEST_COMPARED and all(e.op and e.op.array for e in graph.inner)


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Both, with as many digits as it takes to see that they differ."""
    for digits in range(DIGITS, _ALL_DIGITS + 1):
        texts = number(first, digits=digits), number(second, digits=digits)
        if texts[0] != texts[1]:
            break
    return texts


def _describe_point(question: Question, answer: Answer, miss: Trial) -> str:
    graph = question.graph
    names = distinct_labels(graph, graph.nodes)
    parts = []
    for leaf in moving_leaves(question, answer):
        is_moved = miss.point[leaf] != graph.numbers[leaf]
        text = number(miss.point[leaf], digits=_DIGITS_OF_A_POINT if is_moved else DIGITS)
        if leaf in names:
            parts.append(f"{printable(names[leaf])} = {text}")
        elif is_moved:
            parts.append(f"{text} in place of {number(graph.numbers[leaf])}")
    return ", ".join(parts[:MOST_LISTED])


def _usual_slip(tried: list[Trial]) -> str:
    """The slip that would give the answer at every point, if there is one."""
    if len(tried) == 1 and tried[0].truth:
        # A number's tolerance is that of three digits, so it goes with the number's size.
        (only,) = tried
        size = max(abs(only.answer / only.truth), _NEARLY_NOTHING)
        tried = [only._replace(tolerance=only.tolerance * size)]
    fitting: list[Slip] = []
    for trial in tried:
        would_give = slips(trial.graph, trial.node)
        fitting = [
            slip for slip in fitting or would_give if trial.matches(would_give.get(slip, math.nan))
        ]
        if not fitting:
            return ""
    causes = list(dict.fromkeys(cause for cause, _ in fitting))
    return "; or ".join(causes[:2] if HALF in causes[:1] else causes[:1])  # x·x → x is both


def _other_fault(tried: list[Trial]) -> str:
    if not any(math.isfinite(trial.answer) for trial in tried):
        return "it is undefined, or overflows, wherever it was tried"
    if len(tried) == 1 and math.isclose(tried[0].answer, tried[0].truth, rel_tol=_TWO_DIGITS):
        return "it is close, but three significant digits must be right"
    ratio = next((trial.truth / trial.answer for trial in tried if trial.answer), 0.0)
    if len(tried) > 1 and ratio and all(trial.matches(trial.truth / ratio) for trial in tried):
        return f"it needs a constant factor of {_told_apart(ratio, 1.0)[0]}"
    return "it is none of the usual slips"
