"""Trying an answer against the truth, at a graph's own numbers and at others."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from neuron.check.answers import Answer
from neuron.check.kinks import points_beside_kinks
from neuron.check.noise import gradient_noise, has_kink, value_noise
from neuron.check.points import scattered_points
from neuron.check.probing import Numbers, run_forward
from neuron.check.tolerance import right_numbers
from neuron.engine import OPS, NumericalError, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph, sources

_SCATTERED = 12  # points, the graph's own among them
_MOST_ATTEMPTS, _MOST_BESIDE_KINKS = 600, 200  # points, in a small graph
_MOST_WORK = 30_000  # points times nodes, for either kind
_ALLOWED = 1e-7  # in a formula, as a share of the gradient
_NOISE_MARGIN = 8
_OFF_A_KINK = 1e-5  # a move, as a share of a number
_SHOWS_IN_A_SUM = 1e-12  # the least move, as a share of the largest number
_SATURATED = 1e-9  # a slope this small may come from a sigmoid that has rounded to 1
_FEWEST_CLEAR = 3  # trials
_ENOUGH_MISSES = 3  # to tell what went wrong


class Question(NamedTuple):
    graph: Graph
    node: Value
    slope: str  # how to write its gradient
    free: Sequence[Value]  # the leaves whose numbers were not given, but made up


class Trial(NamedTuple):
    point: Numbers
    graph: Graph  # computed at that point
    node: Value  # of that graph
    answer: float
    tolerance: float
    is_doubtful: bool = False  # it misses, but on a kink or at the limits of a float

    @property
    def truth(self) -> float:
        return self.graph.gradients[self.node]

    @property
    def is_right(self) -> bool:
        return self.matches(self.truth)

    @property
    def confirms(self) -> bool:
        """Whether it is right where that means something: 0 is the gradient of much."""
        return self.is_right and self.tolerance < abs(self.truth)

    def matches(self, expected: float) -> bool:
        return abs(self.answer - expected) <= self.tolerance


def moving_leaves(question: Question, answer: Answer) -> list[Value]:
    """Those that count as variables. A leaf with no label is data, unless it is talked about."""
    if not answer.mentions:
        return list(question.free)
    graph, named = question.graph, {question.node, *answer.mentions}
    leaves = [leaf for leaf in graph.leaves if leaf.label or leaf in named]
    behind = set(walk(*answer.mentions))
    return leaves or [leaf for leaf in graph.leaves if leaf in behind]


def try_answer(question: Question, answer: Answer) -> list[Trial]:
    """The trials that count. The answer is right if all of them are."""
    graph, node = question.graph, question.node
    start = {leaf: graph.numbers[leaf] for leaf in graph.leaves}
    moving = moving_leaves(question, answer)
    if not answer.mentions:
        number = run_forward(answer.nodes, start)[answer.root]
        first = Trial(start, graph, node, number, _tolerance_for(number, graph, node))
        if not moving:
            return [first]
        if first.is_right:  # 0.333 stands for 1/3, which must then be the gradient everywhere
            exact = Answer(graph, first.truth, {})
            tried = _try_everywhere(question, exact, start, moving)
            return tried if all(each.is_right for each in tried) else _as_typed(tried, first)
    return _try_everywhere(question, answer, start, moving)


def _tolerance_for(number: float, graph: Graph, node: Value) -> float:
    """One that takes the number in just if it is right."""
    spans, truth = graph.derived(right_numbers)[node], graph.gradients[node]
    least = min(truth - spans[0].low, spans[0].high - truth)
    is_right = any(low <= number <= high for low, high in spans)
    return max(least, abs(number - truth)) if is_right else least


def _as_typed(tried: list[Trial], first: Trial) -> list[Trial]:
    """With the learner's own number where it misses, unless it happens to be exact there."""
    retried = [each._replace(answer=first.answer) for each in tried]
    return [old if old.is_right or new.is_right else new for old, new in zip(tried, retried)]


def _try_everywhere(
    question: Question, answer: Answer, start: Numbers, moving: list[Value]
) -> list[Trial]:
    affordable = max(_SCATTERED, _MOST_WORK // len(answer.nodes))
    tried = list(_trials(question, answer, [start]))
    if not moving:
        return tried
    scattered = islice(scattered_points(start, moving), min(_MOST_ATTEMPTS, 4 * affordable))
    tried += islice(_trials(question, answer, scattered), _SCATTERED - 1)
    beside_kinks = points_beside_kinks(answer.nodes, question.graph.root, start, moving)
    misses = sum(map(_is_a_clear_miss, tried))
    for trial in _trials(
        question, answer, islice(beside_kinks, min(_MOST_BESIDE_KINKS, affordable))
    ):
        tried.append(trial)
        misses += _is_a_clear_miss(trial)
        if misses >= _ENOUGH_MISSES:
            break
    return _those_that_count(tried)


def _is_a_clear_miss(trial: Trial) -> bool:
    return not trial.is_right and not trial.is_doubtful


def _those_that_count(tried: list[Trial]) -> list[Trial]:
    """An answer gets the benefit of the doubt, unless doubt is nearly all that speaks for it."""
    clear = [trial for trial in tried if not trial.is_doubtful]
    is_enough = len(clear) >= _FEWEST_CLEAR or any(map(_is_a_clear_miss, clear))
    return clear if is_enough else tried


def _trials(question: Question, answer: Answer, points: Iterable[Numbers]) -> Iterator[Trial]:
    moving = moving_leaves(question, answer)
    for point in points:
        try:
            trial = _trial(question, answer, point, moving)
        except NumericalError:  # outside the domain
            continue
        if math.isfinite(trial.truth) and not any(map(_is_no_huber, trial.graph.inner)):
            yield trial


def _is_no_huber(node: Value) -> bool:
    """`huber` checks its delta once, when it is called. Its node would take any."""
    return node.op is OPS.get("huber_with_delta") and node.numbers[1] <= 0


def _trial(question: Question, answer: Answer, point: Numbers, moving: list[Value]) -> Trial:
    trial, numbers = _compare(question, answer, point)
    if trial.is_right or trial.is_doubtful:
        return trial
    if not all(map(math.isfinite, numbers.values())):
        return trial._replace(is_doubtful=_fails_by_accident(answer, numbers))
    if not any(has_kink(node.op) for node in answer.nodes):
        return trial
    miss = abs(trial.answer - trial.truth)
    if miss > trial.tolerance + _noise(trial, answer, numbers, across_kinks=True):
        return trial
    # On a kink there is no derivative, so any convention will do, if it is right just beside it.
    beside = _just_beside(point, moving, largest=max(map(abs, numbers.values())))
    is_doubtful = miss < _SATURATED or _compare(question, answer, beside)[0].is_right
    return trial._replace(is_doubtful=is_doubtful)


def _just_beside(point: Numbers, moving: list[Value], largest: float) -> Numbers:
    dice = random.Random(0)  # unequal moves, to break a tie
    least = _SHOWS_IN_A_SUM * (largest or 1.0)
    moves = {leaf: max(_OFF_A_KINK * abs(point[leaf]), least) for leaf in moving}
    return point | {leaf: point[leaf] + dice.uniform(1, 2) * move for leaf, move in moves.items()}


def _compare(question: Question, answer: Answer, point: Numbers) -> tuple[Trial, Numbers]:
    """The trial at `point`, and the numbers of the answer's nodes there."""
    copies = question.graph.rebuild(point)
    there, node = Graph(copies[question.graph.root]), copies[question.node]
    numbers = run_forward(answer.nodes, point)
    trial = Trial(point, there, node, numbers[answer.root], _ALLOWED * abs(there.gradients[node]))
    if trial.is_right or not all(map(math.isfinite, numbers.values())):
        return trial, numbers
    noise = _noise(trial, answer, numbers, across_kinks=False)
    if not math.isfinite(noise):
        return trial._replace(is_doubtful=True), numbers
    return trial._replace(tolerance=trial.tolerance + noise), numbers


def _noise(trial: Trial, answer: Answer, numbers: Numbers, across_kinks: bool) -> float:
    in_answer = value_noise(answer.nodes, numbers, across_kinks)[answer.root]
    in_truth = gradient_noise(trial.graph, across_kinks)[trial.node]
    return _NOISE_MARGIN * (in_answer + in_truth)


def _fails_by_accident(answer: Answer, numbers: Numbers) -> bool:
    """Whether the answer overflows, or meets a 0 that the least move would mend: aᵇ·ln(a) at 0."""
    count = next(n for n, node in enumerate(answer.nodes) if not math.isfinite(numbers[node]))
    failed = answer.nodes[count]
    if math.isinf(numbers[failed]):
        return True
    noise = value_noise(answer.nodes[:count], numbers, across_kinks=True)
    return any(abs(numbers[each]) < _NOISE_MARGIN * noise[each] for each in sources(failed))
