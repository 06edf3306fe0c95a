"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from neuron.batch.tracing import unknowns
from neuron.check.differences import measure
from neuron.check.slips import HALF, Slip, slips
from neuron.engine.core import NumericalError, Value, walk
from neuron.engine.graph import Graph
from neuron.engine.symbolic import grad
from neuron.formula.notation import formula
from neuron.formula.parser import parse
from neuron.text import number, printable

_POINTS = 12
_KINKS = ("abs", "relu", "maximum", "minimum")
Answer = Callable[[dict[Value, Value]], Value]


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
        remark = found.remark if found.agrees else ": they disagree"
        engine = f"{_slope(graph, each)} = {number(graph.gradients[each])}"
        lines.append(f"{engine}, and nudging gives {number(found.measured)}{remark}")
    return Verdict(right == len(leaves), "\n  ".join(lines))


def _slope(graph: Graph, leaf: Value) -> str:
    name = leaf.label or f"({number(graph.numbers[leaf])})"
    return printable(f"∂{graph.root.label or 'J'}/∂{name}")


def mark(graph: Graph, leaf: Value, answer: float | Value | str, anywhere: bool = False) -> Verdict:
    """With `anywhere`, even an answer that is a plain number must hold at other points."""
    slope, (answer_at, mentioned) = _slope(graph, leaf), _read_answer(graph, answer)
    moving = [each for each in graph.leaves if each.label or each is leaf or each in mentioned]
    moving = moving if mentioned or anywhere else []
    has_kinks = any(node.op.name in _KINKS for node in graph.inner)
    tried = list(
        islice(_trials(graph, leaf, answer_at, moving, has_kinks), _POINTS * (1 + 2 * has_kinks))
    )
    if len(tried) > 2 and math.isnan(tried[0].answer):
        del tried[0]  # a right formula may have no value at a special point, as aᵇ·ln(a) at 0
    miss = next((trial for trial in tried if not trial.matches(trial.truth)), None)
    if miss is None and moving:
        return Verdict(True, f"Right: your formula gives {slope} at all {len(tried)} points tried.")
    if miss is None:
        return Verdict(True, f"Right: {slope} = {number(tried[0].truth)}.")
    cause = _diagnose(tried, has_kinks) or "it is none of the usual slips"
    point = ", ".join(f"{e.label} = {number(miss.point[e])}" for e in moving[:8] if e.label)
    yours = f"gives {number(miss.answer)}" if math.isfinite(miss.answer) else "has no value"
    facts = f"{slope} = {number(miss.truth)}, but your answer {yours}."
    lines = [f"Wrong: {cause}.", f"At {point}: {facts}" if point else facts]
    if cause.startswith("it") and len(graph.inner) < 30:
        there = graph.rebuild(miss.point)
        lines.append(f"Compare with {formula(grad(there[graph.root], [there[leaf]])[0])}")
    return Verdict(False, "\n".join(lines))


def _read_answer(graph: Graph, answer: float | Value | str) -> tuple[Answer, set[Value]]:
    """The answer as a function of a copy of the graph, and the nodes that it mentions."""
    labels = Counter(node.label for node in graph.numbers)
    known = {node.label: node for node in graph.numbers if node.label and labels[node.label] == 1}
    if isinstance(answer, str):
        text = re.sub(r"^\s*([d∂][^=;]*/[^=;]*)?=", "", answer)  # as in "dJ/dw = ..."
        blanks = dict(zip(known, unknowns(len(known))))
        used = set(walk(parse(text, dict(blanks)))[1])

        def from_text(copies: dict[Value, Value]) -> Value:
            return parse(text, {name: Value(copies[node].data) for name, node in known.items()})

        return from_text, {known[name] for name, blank in blanks.items() if blank in used}
    guess = Graph(answer if isinstance(answer, Value) else Value(answer))
    meant = {each: known.get(each.label, each) for each in guess.leaves}

    def from_value(copies: dict[Value, Value]) -> Value:
        point = {
            e: copies[to].data if to in copies else guess.numbers[e] for e, to in meant.items()
        }
        return guess.rebuild(point)[guess.root]

    return from_value, graph.numbers.keys() & meant.values()


def _diagnose(tried: list[_Trial], has_kinks: bool) -> str:
    if has_kinks and sum(trial.matches(trial.truth) for trial in tried if trial.truth) > 1:
        return "it holds on only one side of a kink, where abs, relu, max or min changes course"
    fitting = (
        slip
        for slip in tried[0].slips
        if all(t.matches(t.slips.get(slip, math.nan)) for t in tried)
    )
    if causes := list(dict.fromkeys(cause for cause, _ in fitting)):
        return "; or ".join(causes[: 2 if causes[0] == HALF else 1])  # x·x → x is both
    ratio = next((trial.truth / trial.answer for trial in tried if trial.answer), 0.0)
    if len(tried) > 1 and ratio and all(trial.matches(trial.truth / ratio) for trial in tried):
        return f"it needs a constant factor of {number(ratio)}"
    return ""


def _trials(
    graph: Graph, leaf: Value, answer_at: Answer, moving: list[Value], has_kinks: bool
) -> Iterator[_Trial]:
    """The answer against the truth: at the graph's own numbers, and then with `moving` moved."""
    dice, start = random.Random(0), {each: graph.numbers[each] for each in graph.leaves}
    plain = (abs(e) for node in graph.inner for e in node.inputs if not isinstance(e, Value))
    far = [4 * max([2.5, *plain])] * 3 if has_kinks else []  # to reach the other side of each
    for attempt in range(50 * _POINTS if moving else 1):
        point = start | {e: _move(start[e], attempt, dice, far) for e in moving if attempt}
        try:
            copies = graph.rebuild(point)
            there = Graph(copies[graph.root])
            wrong_answers, tolerance = slips(there, copies[leaf])
        except NumericalError:  # outside the domain
            if not attempt:
                raise
            continue
        answer = math.nan
        with suppress(NumericalError):
            given = Graph(answer_at(copies))
            answer = given.root.data
            tolerance += 1e-7 * abs(answer) + (0 if moving else _last_digit(answer))
            # Some of a formula's result may be rounding, as in 1 − tanh(x)² far out.
            tolerance += 1e-14 * sum(abs(g * n.data) for n, g in given.gradients.items())
        yield _Trial(point, there.gradients[copies[leaf]], answer, tolerance, wrong_answers)


def _move(value: float, attempt: int, dice: random.Random, far: list[float]) -> float:
    """By turns close to `value`, anywhere of about its size, anywhere near 0, and far away."""
    size = abs(value) or 1.0
    windows = [(value, 0.3 * size), *((0.0, reach) for reach in (2 * size, 2.0, *far))]
    centre, reach = windows[(attempt - 1) % len(windows)]
    return float(f"{centre + dice.uniform(-reach, reach):.4g}")


def _last_digit(answer: float) -> float:
    """A number may be rounded, if it keeps about three digits."""
    exponent = int(Decimal(repr(answer)).normalize().as_tuple().exponent)
    return min(0.500001 * 10.0**exponent, 0.005 * abs(answer))
