"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from neuron.check.answers import Answer, is_empty, name_in_heading, typed_names, without_commas
from neuron.check.comparing import compare, slope_of
from neuron.check.naming import Meanings, meanings_of
from neuron.check.reasons import why_wrong
from neuron.check.tolerance import right_numbers
from neuron.check.trials import Question, try_answer
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.formula.tokens import plain_letters
from neuron.text import number, printable

GRADIENTS = ("computed", "stored")


@dataclass(frozen=True)
class Verdict:
    """True when all is right. As text it says why."""

    is_right: bool
    reason: str
    is_readable: bool = True  # False for an answer that is empty, or is no formula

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

    An answer is a number, or a formula: a Value, or text in the names that `draw` shows. A
    formula must be right at other numbers too. With `gradients="stored"`, the `.grad` fields are
    compared as they are, in place of the engine's own gradients. No `.grad` is changed.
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
        question = Question(graph, leaf, slope_of(graph, leaf), free=[])
        return _mark(question, answer, meanings_of(graph, typed_names(answer)))
    if leaf is not None and leaf.op is not None:
        raise ValueError("only a leaf can be nudged: pass one, or give an answer to mark")
    leaves = graph.leaves if leaf is None else [leaf]
    return Verdict(*compare(graph, leaves, stored=gradients == "stored"))


def mark_text(graph: Graph, name: str, answer: str, free: Sequence[Value] = ()) -> Verdict:
    """Mark `answer` as the gradient of the node that has that `name` in the graph's picture.

    An unknown `name` raises ValueError. An answer that cannot be read is only wrong. The `free`
    leaves were given no number, so any answer must hold for all.
    """
    name = plain_letters(name.strip())
    meanings = meanings_of(graph, typed_names(answer), name)
    node = meanings[name]
    assert isinstance(node, Value)
    slope = slope_of(graph, node, "" if name == node.label else name)
    return _mark(Question(graph, node, slope, free), answer, meanings)


def _mark(question: Question, given: float | Value | str, meanings: Meanings) -> Verdict:
    graph, node, slope, _ = question
    if not math.isfinite(graph.gradients[node]):
        raise ValueError(f"{slope} has no value at these numbers")
    if is_empty(given):
        return Verdict(False, "No answer yet: it is empty.", is_readable=False)
    if verdicts := [_mark(question, each, meanings) for each in without_commas(given)]:
        return max(verdicts, key=bool)
    heading = plain_letters(name_in_heading(given))
    if heading and meanings_of(graph, [heading]).get(heading, node) is not node:
        return Verdict(False, printable(f"Wrong: that is the slope for {heading}, not {slope}."))
    try:
        answer = Answer(graph, given, meanings)
    except ValueError as error:
        return Verdict(False, f"The answer cannot be read: {error}", is_readable=False)
    tried = try_answer(question, answer)
    if not all(trial.is_right for trial in tried):
        return Verdict(False, why_wrong(question, answer, tried))
    if len(tried) > 1:
        return Verdict(True, f"Right: your formula gives {slope} at all {len(tried)} points tried.")
    low, high = graph.derived(right_numbers)[node][0]
    how = "" if low <= tried[0].answer <= high else ", for working with three digits. Unrounded"
    return Verdict(True, f"Right{how}: {slope} = {number(graph.gradients[node])}.")
