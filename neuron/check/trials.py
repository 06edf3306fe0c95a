"""Trying an answer against the truth, at a graph's own numbers and at others."""

from __future__ import annotations

import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from neuron.check.slips import ROUNDING, Slip, slips
from neuron.engine import NumericalError, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.engine.unknowns import Unknown
from neuron.formula.parser import parse

_POINTS, _POINTS_WITH_KINKS = 12, 36
_MOST_ATTEMPTS = 600  # since many points may lie outside the domain
_ALLOWED = 1e-7  # as a share of the answer
_THREE_DIGITS = 0.005
_NEARBY, _NEAR_ZERO = 0.3, 2.0  # a share of the number itself, and a plain distance


class Trial(NamedTuple):
    point: dict[Value, float]
    truth: float
    answer: float
    tolerance: float
    slips: dict[Slip, float]  # the answer that each slip would give here

    def matches(self, expected: float) -> bool:
        return abs(self.answer - expected) <= self.tolerance


class Answer:
    """A number, a Value or a text, as a function of the graph's nodes."""

    def __init__(self, graph: Graph, given: float | Value | str) -> None:
        labels = Counter(node.label for node in graph.nodes)
        self._named = {n.label: n for n in graph.numbers if n.label and labels[n.label] == 1}
        self._operations = {node.op for node in graph.inner if node.op}
        self._given: str | Graph
        if isinstance(given, str):
            self._given = re.sub(r"^\s*([d∂][^=;]*/[^=;]*)?=", "", given)  # as in "dJ/dw = ..."
            blanks: dict[str, Value] = {name: Unknown(name) for name in self._named}
            nodes = walk(parse(self._given, blanks, operations=self._operations))
            leaves = [node for node in nodes if node.op is None]
        else:
            self._given = Graph(given if isinstance(given, Value) else Value(given))
            leaves = self._given.leaves
        self.mentions = {self._meant(leaf) for leaf in leaves} & graph.numbers.keys()

    def _meant(self, leaf: Value) -> Value:
        return self._named.get(leaf.label, leaf)

    def at(self, copies: dict[Value, Value]) -> Value:
        """The answer, where each node of the graph has the number of its copy."""
        if isinstance(self._given, str):
            known = {name: Value(copies[node].data) for name, node in self._named.items()}
            return parse(self._given, known, operations=self._operations)
        point = {leaf: self._given.numbers[leaf] for leaf in self._given.leaves}
        for leaf in point:
            if self._meant(leaf) in copies:
                point[leaf] = copies[self._meant(leaf)].data
        return self._given.rebuild(point)[self._given.root]


def has_kinks(graph: Graph) -> bool:
    return any(node.op and node.op.is_piecewise for node in graph.inner)


def try_answer(graph: Graph, leaf: Value, answer: Answer, moving: list[Value]) -> list[Trial]:
    """One trial at the graph's own numbers, and more with the `moving` leaves moved."""
    start = {each: graph.numbers[each] for each in graph.leaves}
    first = _trial(graph, leaf, answer, start, may_be_rounded=not moving)
    if not moving:
        return [first]
    count = _POINTS_WITH_KINKS if has_kinks(graph) else _POINTS
    others = list(islice(_moved_trials(graph, leaf, answer, moving), count - 1))
    if len(others) > 1 and math.isnan(first.answer):
        return others  # a right formula may have no value at a special point, as aᵇ·ln(a) at 0
    return [first, *others]


def _moved_trials(
    graph: Graph, leaf: Value, answer: Answer, moving: list[Value]
) -> Iterator[Trial]:
    dice, start = random.Random(0), {each: graph.numbers[each] for each in graph.leaves}
    far = [_beyond_every_kink(graph)] * 3 if has_kinks(graph) else []  # half of all the points
    for turn in range(_MOST_ATTEMPTS):
        point = start | {each: _move(start[each], turn, dice, far) for each in moving}
        try:
            yield _trial(graph, leaf, answer, point, may_be_rounded=False)
        except NumericalError:  # outside the domain
            continue


def _beyond_every_kink(graph: Graph) -> float:
    """A kink usually lies at one of the graph's plain numbers, so go four times as far."""
    plain = [abs(e) for node in graph.inner for e in node.inputs if not isinstance(e, Value)]
    return max(10.0, 4 * max(plain, default=0.0))


def _move(value: float, turn: int, dice: random.Random, far: list[float]) -> float:
    """By turns close to `value`, anywhere of about its size, anywhere near 0, and far away."""
    size = abs(value) or 1.0
    windows = [(value, _NEARBY * size), *((0.0, reach) for reach in (2 * size, _NEAR_ZERO, *far))]
    centre, reach = windows[turn % len(windows)]
    return float(f"{centre + dice.uniform(-reach, reach):.4g}")  # short, since it may be printed


def _trial(
    graph: Graph, leaf: Value, answer: Answer, point: dict[Value, float], may_be_rounded: bool
) -> Trial:
    copies = graph.rebuild(point)
    there = Graph(copies[graph.root])
    wrong_answers, tolerance = slips(there, copies[leaf])
    number = math.nan
    try:
        given = Graph(answer.at(copies))
        number = given.root.data
        tolerance += _ALLOWED * abs(number) + (_last_digit(number) if may_be_rounded else 0.0)
        tolerance += given.rounding(ROUNDING)  # as in 1 − tanh(x)² far out
    except NumericalError:
        pass  # the answer has no value here, or no slope by which to judge its rounding
    return Trial(point, there.gradients[copies[leaf]], number, tolerance, wrong_answers)


def _last_digit(answer: float) -> float:
    """A number may be rounded, if it keeps about three digits."""
    exponent = int(Decimal(repr(answer)).normalize().as_tuple().exponent)
    half_a_unit = 0.500001 * 10.0**exponent  # a little over, so that a tie may go either way
    return min(half_a_unit, _THREE_DIGITS * abs(answer))
