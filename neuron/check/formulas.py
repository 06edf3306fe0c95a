"""Comparing a formula with the gradient, at sample points."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from neuron.check.answers import Answer
from neuron.check.passes import Numbers, Pass, backward, forward, has_kink, inputs_of, shaken
from neuron.check.points import Sampler
from neuron.engine import OPS, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph

_MOST_POINTS, _FEWEST_POINTS, _ATTEMPTS = 120, 8, 15  # the last for each point
_MOST_WORK = 60_000  # points times nodes
_ENOUGH_MISSES = 4  # that count for certain, in a graph that is large
DIGITS_OF_A_FORMULA = 1e-7  # as a share of the gradient


class Trial(NamedTuple):
    state: Pass  # the graph at this point
    truth: float
    answer: float
    allowed: float
    flipped: set[Value]  # the leaves that have not kept their signs
    sides: tuple[object, ...]  # on which side of each kink it lies

    def gives(self, number: float) -> bool:
        return abs(self.answer - number) <= self.allowed + DIGITS_OF_A_FORMULA * abs(number)

    @property
    def is_right(self) -> bool:
        return self.gives(self.truth)


def trials(
    graph: Graph, node: Value, answer: Answer, signs: Mapping[Value, int], tolerance: float
) -> list[Trial]:
    """One for each point inside the formula's domain at which rounding does not decide."""
    start = {leaf: graph.numbers[leaf] for leaf in graph.leaves} | answer.constants
    nodes = [*graph.nodes, *answer.nodes]
    constants = [e for each in nodes for e in each.inputs if isinstance(e, float)]
    sampler = Sampler(start, signs, [*constants, *start.values()])
    wanted = min(max(_MOST_WORK // len(nodes), _FEWEST_POINTS), _MOST_POINTS) if signs else 1
    found: list[Trial] = []
    for attempt in range(wanted * _ATTEMPTS if signs else 1):
        point = sampler.draw() if attempt else start
        numbers = forward(nodes, point)
        if not _is_inside(graph, numbers):
            continue
        state = backward(graph, numbers)
        truth, flipped = state.gradients[node], {e for e in signs if point[e] * signs[e] < 0}
        trial = Trial(
            state,
            truth,
            numbers[answer.root],
            tolerance * abs(truth),
            flipped,
            _sides(graph, numbers),
        )
        if math.isfinite(truth) and (
            trial.is_right
            or not _rounding_decides(trial, shaken(graph, point, answer.nodes), node, answer)
        ):
            found.append(trial)
            sampler.inside.append(point)
        misses = sum(not (each.is_right or each.flipped) for each in found)
        if len(found) == wanted or (misses >= _ENOUGH_MISSES and wanted < _MOST_POINTS):
            break
    return found


def _is_inside(graph: Graph, numbers: Numbers) -> bool:
    """`huber` checks its delta once, when it is called. Its node would take any."""
    deltas = [inputs_of(e, numbers)[1] for e in graph.inner if e.op is OPS["huber_with_delta"]]
    return math.isfinite(sum(map(numbers.__getitem__, graph.nodes))) and min(deltas, default=1) > 0


def _rounding_decides(trial: Trial, others: Sequence[Pass], node: Value, answer: Answer) -> bool:
    """As it does beside a pole, exactly on a kink, and where a number overflows."""
    if any(math.isinf(trial.state.numbers[each]) for each in answer.nodes):
        return True
    if math.isnan(trial.answer):
        return any(not math.isnan(each.numbers[answer.root]) for each in others)
    noise = sum(
        abs(each.numbers[answer.root] - trial.answer) + abs(each.gradients[node] - trial.truth)
        for each in others
    )
    return not abs(trial.answer - trial.truth) > noise


def _sides(graph: Graph, numbers: Numbers) -> tuple[object, ...]:
    """For each kink, the largest and the smallest of the numbers that it compares."""
    sides = []
    for node in graph.inner:
        if has_kink(node.op):
            rivals = inputs_of(node, numbers)
            if str(node.op).startswith("huber"):
                delta = [*rivals, 1.0][1]
                rivals = [rivals[0], delta, -delta]
            rivals = rivals if rivals[1:] else [0.0, *rivals]
            sides.append((rivals.index(max(rivals)), rivals.index(min(rivals))))
    return tuple(sides)


def counted_misses(graph: Graph, tried: Sequence[Trial]) -> list[Trial]:
    """Where an input has changed its sign, a miss counts only as the other side of a kink."""
    kept = [trial for trial in tried if not trial.flipped]
    behind_a_kink = {*walk(*(node for node in graph.inner if has_kink(node.op)))}
    covered = {trial.sides for trial in kept if trial.is_right}

    def counts(trial: Trial) -> bool:
        return not trial.flipped or (trial.flipped <= behind_a_kink and trial.sides not in covered)

    proves_nothing = not any(trial.truth for trial in kept)
    misses = [each for each in tried if not each.is_right and (proves_nothing or counts(each))]
    return sorted(misses, key=lambda trial: len(trial.flipped))


def needed_signs(tried: Sequence[Trial], leaves: Sequence[Value]) -> list[Value]:
    """The leaves that must keep their signs for a right answer to hold."""
    misses, needed = [trial.flipped for trial in tried if not trial.is_right], [*leaves]
    free = {leaf for trial in tried if trial.is_right for leaf in trial.flipped}
    for leaf in leaves:
        others = [each for each in needed if each is not leaf]
        if leaf in free and all(not miss.isdisjoint(others) for miss in misses):
            needed = others
    return needed if misses else []
