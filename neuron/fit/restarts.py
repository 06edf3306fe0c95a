"""Trying other starts, when a model that can have several minima has ended in a poor one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.layered import Layered
from neuron.fit.objective import LARGEST_CURVE, Objective, Point
from neuron.fit.search import Search
from neuron.fit.settling import descend
from neuron.fit.survey import Survey

# Shares that a fit leaves unexplained
NO_BETTER_THAN_THE_MEAN = 0.999
_POOR_FOR_A_CURVE, _POOR_FOR_A_TINY_NETWORK = 0.5, 0.1

_TINY_NETWORK = 30  # parameters
_SAMPLE = 500  # rows on which the starts are tried
_BETTER, _FAR_BETTER = 0.99, 0.5  # of what is unexplained: another start must leave less than this
_NETWORKS_TRIED, _STEPS_OF_A_NETWORK = 10, 900
_ROUNDS, _GUESSES, _GUESSES_TRIED, _STEPS_OF_A_GUESS = 4, 600, 8, 60

Trial = tuple[Array, int, Callable[[Search], object]]  # a start, how many steps, and a solver


def better_start(search: Search, layered: Layered | None, has_converged: bool) -> Point | None:
    """A clearly lower point in another valley, if the fit is poor and there is one."""
    objective, (theta, result) = search.objective, search.best
    if objective.is_linear:
        return None
    poor, size = _POOR_FOR_A_CURVE, len(theta)
    if objective.is_network:
        poor = _POOR_FOR_A_TINY_NETWORK if size <= _TINY_NETWORK else NO_BETTER_THAN_THE_MEAN
    left = objective.unexplained(theta, result[0])
    if not has_converged and not objective.is_network:  # at an edge, or on its way to infinity
        poor = min(poor, left / 2)
    if left <= poor or (size > LARGEST_CURVE and not (layered and objective.is_network)):
        return None

    sample = Search(objective.on_rows(_SAMPLE), theta, steps=-1)
    if layered and objective.is_network:
        trials = _new_networks(sample, layered, _NETWORKS_TRIED if size <= _TINY_NETWORK else 1)
    else:
        trials = _guesses(sample)
    _try_each(sample, trials, poor)
    # Among networks that have all learned something, the lowest has merely fitted more noise.
    has_learned = objective.is_network and left < NO_BETTER_THAN_THE_MEAN
    better = _FAR_BETTER if has_learned else _BETTER
    with suppress(NumericalError):
        other = sample.best[0], objective(sample.best[0])
        if objective.unexplained(theta, other[1][0]) < better * left:
            return other
    return None


def _try_each(sample: Search, trials: Iterable[Trial], poor: float) -> None:
    """Leave the lowest end in `sample`, and stop at the first that is not poor."""
    objective = sample.objective
    for start, steps, solve in trials:
        try:
            trial = Search(objective, start, steps)
        except NumericalError:
            continue
        trial.attempt(solve)
        if trial.lowest < sample.lowest:
            sample.best = trial.best
            if objective.unexplained(trial.best[0], trial.lowest) < poor / 2:
                return


def _new_networks(sample: Search, layered: Layered, count: int) -> Iterator[Trial]:
    dice = np.random.default_rng(0)
    for _ in range(count):
        weights = layered.random_weights(dice)
        yield sample.objective.start, _STEPS_OF_A_NETWORK, partial(layered.retrain, weights=weights)


def _guesses(sample: Search) -> Iterator[Trial]:
    """In each round, many guesses are ranked by their cost, and the best few are followed down."""
    objective, dice = sample.objective, np.random.default_rng(0)
    ranker = _between_the_rows(objective, dice)
    for _ in range(_ROUNDS):
        guesses = _guess(objective, sample.best[0].astype(float), dice)
        costs = np.array([ranker.cost(guess) for guess in guesses])
        for index in np.argsort(costs)[:_GUESSES_TRIED]:
            yield guesses[index], _STEPS_OF_A_GUESS, _descend_roughly


def _descend_roughly(search: Search) -> None:
    descend(search, Survey(search.objective), is_rough=True)


def _between_the_rows(objective: Objective, dice: np.random.Generator) -> Objective:
    """With x moved a little, a wave that is too fast for the rows no longer seems to fit."""
    table = objective.table.astype(float)
    if objective.width == 1:
        x = table[0]
        spacing = np.ptp(x) / len(np.unique(x))
        table[0] = np.clip(x + spacing * dice.uniform(-0.5, 0.5, len(x)), x.min(), x.max())
    return replace(objective, table=table)


def _guess(objective: Objective, best: Array, dice: np.random.Generator) -> Array:
    """Most parameters are a place, a width or a rate along x, a height of y, or a pure number."""
    size = _GUESSES, len(best)
    features, targets = objective.features.astype(float), objective.targets[0].astype(float)
    which = dice.integers(objective.width, size=size)
    width = np.where(np.ptp(features, axis=1) > 0, features.std(axis=1), 1.0)[which]
    if objective.is_network:
        return np.asarray(dice.normal(0, 1, size) / np.where(dice.random(size) < 0.5, 1, width))

    def within(decades: float) -> Array:
        return np.asarray(10 ** dice.uniform(-decades, decades, size))

    # Each guess is built around one row, and most often one that stands out.
    level = np.median(targets)
    interest = np.square(targets - level) + np.finfo(float).tiny
    row = dice.choice(objective.rows, (_GUESSES, 1), p=interest / interest.sum())
    kinds = [
        best,
        objective.start * within(2),
        dice.normal(0, 2, size),
        features[which, row],
        width * within(1) / 3,
        dice.choice([3, 3, -3], size) * within(1) / width,
        targets[row],
        targets[row] - level,
        level,
        targets[row] * within(1) / width,
    ]
    return np.choose(dice.integers(len(kinds), size=size), kinds)
