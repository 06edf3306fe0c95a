"""Telling a learner what is wrong with an answer, and where that shows."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from neuron.check.answers import names_of
from neuron.check.differences import MOST_LISTED
from neuron.check.formulas import SamplePoint
from neuron.check.numbers import TOLERANCE
from neuron.check.passes import has_kink
from neuron.check.slips import Slip, slips
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.engine.symbolic import grad
from neuron.formula.names import distinct_labels
from neuron.formula.notation import SYMBOLS
from neuron.text import DIGITS, MOST_DIGITS, number, printable

_LARGEST_COMPARED, _LONGEST_COMPARED = 30, 80  # operations and letters: more would not help
_TWO_DIGITS = 0.05  # the most that they can be off, as a share
_POINTS_FOR_A_SLIP = 8
_ONE_SIDE = Slip("kink", "it holds on only one side of a kink, where the formula changes course")


class Question(NamedTuple):
    graph: Graph
    node: Value
    slope: str  # how to write its gradient
    free: Collection[Value]  # the leaves whose numbers were not given, but made up
    tolerance: float

    def name_of(self, leaf: Value) -> str:
        names = (name for name, meaning in self.graph.derived(names_of).items() if meaning is leaf)
        return printable(next(names, number(self.graph.numbers[leaf])))


def why_a_number_is_wrong(
    question: Question, answer: float, would_give: dict[Slip, float]
) -> tuple[str, str | None]:
    """The reason, and the kind of slip."""
    truth = question.graph.gradients[question.node]
    # A slip explains it if that comes nearer than the truth does.
    near = {slip: abs(answer - each) for slip, each in would_give.items()}
    reach = min(TOLERANCE * abs(answer) + 1e-9 * abs(truth), abs(answer - truth) / 2)
    fitting = [slip for slip, distance in near.items() if distance <= reach]
    fault = "it is none of the usual slips"
    if math.isclose(answer, truth, rel_tol=_TWO_DIGITS):
        fault = f"it is close, but must be within {number(100 * question.tolerance)}%"
    return _reason(question, fitting, fault, _facts(question, truth, answer))


def why_a_formula_is_wrong(
    question: Question,
    tried: Sequence[SamplePoint],
    misses: Sequence[SamplePoint],
    leaves: Sequence[Value],
) -> tuple[str, str | None]:
    miss, some = misses[0], [e for e in misses if e.truth][:_POINTS_FOR_A_SLIP] or misses[:1]
    covered = {trial.sides for trial in tried if trial.is_right}
    fitting = [_ONE_SIDE]
    if not covered or any(trial.sides in covered for trial in misses) or _only_zeros_agree(tried):
        others = [trial for trial in tried if trial.is_right and trial.truth][:_POINTS_FOR_A_SLIP]
        found = [(e, slips(question.graph, question.node, e.state)) for e in [*some, *others]]
        fitting = [
            e for e in found[0][1] if all(t.gives(would.get(e, t.truth)) for t, would in found)
        ]
    ratio = some[0].truth / some[0].answer if some[0].answer else math.nan
    if ratio and not fitting and tried[1:] and all(e.gives(e.truth / ratio) for e in tried):
        fitting = [Slip("factor", f"it needs a constant factor of {_told_apart(ratio, 1.0)[0]}")]
    numbers = miss.state.numbers
    point = ", ".join(f"{question.name_of(e)} = {number(numbers[e])}" for e in leaves[:MOST_LISTED])
    facts = f"At {point}: " * bool(point) + _facts(question, miss.truth, miss.answer)
    return _reason(question, fitting, "it is none of the usual slips", facts)


def _only_zeros_agree(tried: Sequence[SamplePoint]) -> bool:
    """Then it has the kink, and a slip on its other side. But a plain 0 is the flat side alone."""
    return any(trial.answer for trial in tried) and not any(e.truth for e in tried if e.is_right)


def _facts(question: Question, truth: float, answer: float) -> str:
    right, yours = _told_apart(truth, answer)
    yours = f"gives {yours}" if math.isfinite(answer) else "has no value"
    return f"{question.slope} = {right}, but your answer {yours}."


def _reason(
    question: Question, fitting: list[Slip], otherwise: str, facts: str
) -> tuple[str, str | None]:
    by_kind = {slip.kind: slip.words for slip in reversed(fitting)}
    kinds = [*dict.fromkeys(slip.kind for slip in fitting)]
    both = kinds[:2] if "factor" in kinds[:2] else kinds[:1]  # 2·x·x → x is a factor and a path
    lines = [f"Wrong: {'; or '.join(map(by_kind.__getitem__, both)) or otherwise}.", facts]
    if not fitting or "constant factor" in lines[0]:
        lines += _right_formula(question)
    return "\n".join(map(printable, lines)), kinds[0] if kinds else None


def _right_formula(question: Question) -> list[str]:
    """None where there is a kink, whose rule prints at length, or as the branch that it took."""
    graph = question.graph
    if graph.size >= _LARGEST_COMPARED or any(has_kink(node.op) for node in graph.inner):
        return []
    copies = graph.rebuild(graph.numbers)
    for node, name in distinct_labels(graph, graph.nodes).items():
        copies[node].label = name  # or w₁ and w₂ might both print as w
    (slope,) = grad(copies[graph.root], [copies[question.node]])
    text = SYMBOLS.brief(_LARGEST_COMPARED).write(slope, SYMBOLS.symbol).text
    return [f"Compare with {text}"] if len(text) <= _LONGEST_COMPARED and "…" not in text else []


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Both, with as many digits as it takes to see that they differ."""
    for digits in range(DIGITS, MOST_DIGITS + 1):
        texts = number(first, digits=digits), number(second, digits=digits)
        if texts[0] != texts[1]:
            break
    return texts
