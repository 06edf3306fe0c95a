"""Comparing a formula with the gradient, at sample points."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from neuron.check.answers import Answer
from neuron.check.passes import Numbers, Pass, backward, forward, has_kink, inputs_of, perturbed
from neuron.engine import OPS, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.text import significant

_MOST_POINTS, _FEWEST_POINTS, _ATTEMPTS = 120, 8, 15  # the last for each point
_MOST_WORK = 60_000  # points times nodes
_ENOUGH_MISSES = 4  # that count for certain, in a graph that is large
DIGITS_OF_A_FORMULA = 1e-7  # as a share of the gradient
_DIGITS = 4  # few, since a point may be printed
_EXTREME = 1e30


class SamplePoint(NamedTuple):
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


def sample_points(
    graph: Graph, node: Value, answer: Answer, signs: Mapping[Value, int], tolerance: float
) -> list[SamplePoint]:
    """One for each point inside the formula's domain at which rounding does not decide."""
    start = {leaf: graph.numbers[leaf] for leaf in graph.leaves} | answer.constants
    nodes = [*graph.nodes, *answer.nodes]
    constants = [e for each in nodes for e in each.inputs if isinstance(e, float)]
    sampler = Sampler(start, signs, [*constants, *start.values()])
    wanted = min(max(_MOST_WORK // len(nodes), _FEWEST_POINTS), _MOST_POINTS) if signs else 1
    found: list[SamplePoint] = []
    for attempt in range(wanted * _ATTEMPTS if signs else 1):
        point = sampler.draw() if attempt else start
        numbers = forward(nodes, point)
        if not _is_inside(graph, numbers):
            continue
        state = backward(graph, numbers)
        truth, flipped = state.gradients[node], {e for e in signs if point[e] * signs[e] < 0}
        trial = SamplePoint(
            state,
            truth,
            numbers[answer.root],
            tolerance * abs(truth),
            flipped,
            _sides(graph, numbers),
        )
        if math.isfinite(truth) and (
            trial.is_right
            or not _rounding_decides(trial, perturbed(graph, point, answer.nodes), node, answer)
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


def _rounding_decides(
    trial: SamplePoint, others: Sequence[Pass], node: Value, answer: Answer
) -> bool:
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


def counted_misses(graph: Graph, tried: Sequence[SamplePoint]) -> list[SamplePoint]:
    """Where an input has changed its sign, a miss counts only as the other side of a kink."""
    kept = [trial for trial in tried if not trial.flipped]
    behind_a_kink = {*walk(*(node for node in graph.inner if has_kink(node.op)))}
    covered = {trial.sides for trial in kept if trial.is_right}

    def counts(trial: SamplePoint) -> bool:
        return not trial.flipped or (trial.flipped <= behind_a_kink and trial.sides not in covered)

    proves_nothing = not any(trial.truth for trial in kept)
    misses = [each for each in tried if not each.is_right and (proves_nothing or counts(each))]
    return sorted(misses, key=lambda trial: len(trial.flipped))


def needed_signs(tried: Sequence[SamplePoint], leaves: Sequence[Value]) -> list[Value]:
    """The leaves that must keep their signs for a right answer to hold."""
    misses, needed = [trial.flipped for trial in tried if not trial.is_right], [*leaves]
    free = {leaf for trial in tried if trial.is_right for leaf in trial.flipped}
    for leaf in leaves:
        others = [each for each in needed if each is not leaf]
        if leaf in free and all(not miss.isdisjoint(others) for miss in misses):
            needed = others
    return needed if misses else []


class Sampler:
    """It draws at the scales of the given numbers and of the `constants`, on both sides of 0.

    `signs` has the leaves that move, each with the sign that it was given.
    """

    def __init__(self, start: Numbers, signs: Mapping[Value, int], constants: Iterable[float]):
        self._random = random.Random(0)  # seeded, so that an answer always gets the same verdict
        self._start, self._signs = start, signs
        self.inside = [start]  # points in the formula's domain, which the caller adds to
        sizes = {1.0, *map(abs, constants), *(abs(start[leaf]) for leaf in signs)}
        self._scales = sorted(size for size in sizes if 1 / _EXTREME < size < _EXTREME)

    def draw(self) -> Numbers:
        """Often only some leaves move, from a point inside, since the domain may be narrow."""
        choice, leaves = self._random.choice, [*self._signs]
        point = dict(choice(self.inside))
        for leaf in self._random.sample(
            leaves, choice([len(leaves), self._random.randint(1, len(leaves))])
        ):
            point[leaf] = self._size(abs(self._start[leaf]) or 1.0)
        flipped = choice([{}, {}, {choice(leaves)}, {leaf for leaf in leaves if choice([0, 1])}])
        return point | {
            e: abs(point[e]) * self._signs[e] * (-1 if e in flipped else 1) for e in leaves
        }

    def _size(self, own: float) -> float:
        choice, scales = self._random.choice, self._scales
        # 0.01·x − 1 changes its sign at the ratio of two constants.
        ratio, widest = choice(scales) / choice(scales), 3 * scales[-1] / scales[0]
        scale = choice([own, own, 0.5, choice([10, 100, 1000]), choice(scales), ratio, widest])
        return significant(scale * 10 ** self._random.uniform(-0.7, 0.7), _DIGITS)
