"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from neuron.engine import NumericalError, Value
from neuron.show.differences import measure
from neuron.show.graph import Graph
from neuron.show.parser import parse
from neuron.show.slips import HALF, Slip, slips
from neuron.text import number, printable

_POINTS = 12


@dataclass(frozen=True)
class Verdict:
    """True when all is right. As text it says why."""

    is_right: bool
    reason: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.reason


class _Trial(NamedTuple):
    point: dict[Value, float]
    truth: float
    answer: float
    tolerance: float
    slips: dict[Slip, float]  # the answer that each slip would give here

    def matches(self, expected: float) -> bool:
        return abs(self.answer - expected) <= self.tolerance


def check(
    output: Value, leaf: Value | None = None, answer: float | Value | str | None = None
) -> Verdict:
    """Compare each leaf's gradient with finite differences, or mark an `answer` for one leaf.

    An answer is a number, or a formula: a Value, or text in the graph's labels. A formula must
    be right at other numbers too. No `.grad` is changed.
    """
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
    results = sorted(zip(leaves, measure(graph, leaves)), key=lambda pair: pair[1].agrees)
    right = sum(found.agrees for _, found in results)
    lines = [f"{right:,} of {len(leaves):,} gradients agree with finite differences."]
    for each, found in results[:10]:
        remark = " (at a kink)" if found.is_kink else "" if found.agrees else ": they disagree"
        engine = f"{_slope(graph, each)} = {number(graph.gradients[each])}"
        lines.append(f"{engine}, and nudging gives {number(found.measured)}{remark}")
    return Verdict(right == len(leaves), "\n  ".join(lines))


def _slope(graph: Graph, leaf: Value) -> str:
    name = leaf.label or f"({number(graph.numbers[leaf])})"
    return printable(f"∂{graph.root.label or 'J'}/∂{name}")


def mark(graph: Graph, leaf: Value, answer: float | Value | str, anywhere: bool = False) -> Verdict:
    """With `anywhere`, even an answer that is a plain number must hold at other points."""
    slope, truth = _slope(graph, leaf), graph.gradients[leaf]
    labels = Counter(node.label for node in graph.numbers)
    known = {node.label: node for node in graph.numbers if node.label and labels[node.label] == 1}
    if isinstance(answer, str):
        try:
            answer = parse(answer, dict(known))
        except NumericalError as error:
            return Verdict(False, f"Wrong: {error}, but {slope} = {number(truth)}.")
    guess = Graph(answer if isinstance(answer, Value) else Value(answer))
    meant = {each: known.get(each.label, each) for each in guess.leaves}
    mentioned = set(meant.values()) & set(graph.leaves)
    moving = [each for each in graph.leaves if each.label or each is leaf or each in mentioned]
    moving = moving if mentioned or anywhere else []

    tried = list(islice(_trials(graph, leaf, guess, meant, moving), _POINTS))
    miss = next((trial for trial in tried if not trial.matches(trial.truth)), None)
    if miss is None and moving:
        return Verdict(True, f"Right: your formula gives {slope} at all {len(tried)} points tried.")
    if miss is None:
        return Verdict(True, f"Right: {slope} = {number(truth)}.")
    fitting = (slip for slip in miss.slips if all(t.matches(t.slips[slip]) for t in tried))
    causes = list(dict.fromkeys(cause for cause, _ in fitting)) or ["it is none of the usual slips"]
    cause = "; or ".join(causes[: 2 if causes[0] == HALF else 1])  # x·x → x is both
    point = ", ".join(f"{e.label} = {number(miss.point[e])}" for e in moving[:8] if e.label)
    yours = f"gives {number(miss.answer)}" if math.isfinite(miss.answer) else "has no value"
    facts = f"{slope} = {number(miss.truth)}, but your answer {yours}"
    return Verdict(
        False, f"Wrong: {cause}.\n" + (f"At {point}: {facts}." if point else f"{facts}.")
    )


def _trials(
    graph: Graph, leaf: Value, guess: Graph, meant: dict[Value, Value], moving: list[Value]
) -> Iterator[_Trial]:
    """The answer against the truth: at the graph's own numbers, and then with `moving` moved."""
    dice, start = random.Random(0), {each: graph.numbers[each] for each in graph.leaves}
    for attempt in range(20 * _POINTS if moving else 1):
        point = start | {each: _move(start[each], attempt, dice) for each in moving if attempt}
        try:
            copies = graph.rebuild(point)
            there = Graph(copies[graph.root])
            wrong_answers, tolerance = slips(there, copies[leaf])
        except NumericalError:  # outside the domain
            continue
        answer = math.nan
        try:
            numbers = {each: point.get(to, guess.numbers[each]) for each, to in meant.items()}
            given = Graph(guess.rebuild(numbers)[guess.root])
            answer = given.root.data
            tolerance += 1e-7 * abs(answer) + (0 if moving else _last_digit(answer))
            # Some of a formula's result may be rounding, as in 1 − tanh(x)² far out.
            tolerance += 1e-14 * sum(abs(g * n.data) for n, g in given.gradients.items())
        except NumericalError:
            pass
        yield _Trial(point, there.gradients[copies[leaf]], answer, tolerance, wrong_answers)


def _move(value: float, attempt: int, dice: random.Random) -> float:
    """By turns close to `value`, anywhere of about its size, and anywhere near 0."""
    size = abs(value) or 1.0
    centre, reach = [(value, 0.3 * size), (0.0, 2 * size), (0.0, 2.0)][(attempt - 1) % 3]
    return float(f"{centre + dice.uniform(-reach, reach):.4g}")


def _last_digit(answer: float) -> float:
    """A number may be rounded, if it keeps about three digits."""
    exponent = int(Decimal(repr(answer)).normalize().as_tuple().exponent)
    return min(0.500001 * 10.0 ** min(exponent, 0), 0.005 * abs(answer))
