"""Where to start. A curve or a tiny network can have several minima, so it gets several tries."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.networks import Standardization
from neuron.fit.objective import Objective, Point
from neuron.fit.settling import SAMPLE_ROWS, descend, end_of

_STARTS, _STEPS = 8, 30  # tried, and taken from each
_GUESSES = 1000  # for a curve, of which the cheapest are its starts
_ROWS_TO_RANK = 100
_HUGE = 1e100  # a prediction that is larger has failed


def other_start(objective: Objective) -> Iterator[Point]:
    """The lowest end of a few short descents on a sample of the rows, if any has a value."""
    sample, random = objective.on_rows(SAMPLE_ROWS), np.random.default_rng(0)
    if objective.shape:
        weights = random.normal(0, objective.width**-0.5, (_STARTS, len(objective.start)))
        starts = np.array([*map(Standardization(sample).parameters, weights)])
    else:
        starts = _likely_guesses(sample, random)
    ends = []
    for theta in starts:
        with suppress(NumericalError):
            start = theta, sample(theta)
            ends.append(end_of(start, descend(sample, start), _STEPS))
    if ends:
        theta, _ = min(ends, key=lambda end: end[1][0])
        with suppress(NumericalError):
            yield theta, objective(theta)


def _likely_guesses(objective: Objective, random: np.random.Generator) -> Array:
    """Most parameters are a place, a width or a rate along x, or else a pure number."""
    size = _GUESSES, len(objective.start)
    table = objective.on_rows(_ROWS_TO_RANK).table.astype(float)
    features, targets = table[: objective.width], table[objective.width]
    which, factor = random.integers(len(features), size=size), 10 ** random.uniform(-1, 1, size)
    width = np.where(np.ptp(features, axis=1) > 0, features.std(axis=1), 1.0)[which]
    kinds = [
        objective.start * factor**2,
        random.normal(0, 2, size),
        features[which, random.integers(len(targets), size=size)],
        width * factor / 3,
        random.choice([3, 3, -3], size) * factor / width,
    ]
    guesses = np.choose(random.integers(len(kinds), size=size), kinds)
    if len(features) == 1:  # with x moved a little, a wave too fast for the rows no longer fits
        x = features[0]
        jitter = random.uniform(-0.5, 0.5, len(x)) * np.ptp(x) / len(np.unique(x))
        x[:] = np.clip(x + jitter, x.min(), x.max())

    def predictions() -> Array:
        inputs = [*guesses.T[..., None], *features]
        found = objective.predictor.tape.run(inputs, lambda op: partial(op.on_arrays, lib=np))[0]
        found = np.nan_to_num(found).clip(-_HUGE, _HUGE)
        return np.broadcast_to(found, (_GUESSES, len(targets)))

    # Heights and offsets need no guessing: the curve is linear in them, so solve for those.
    program, linear = objective.predictor.program, list[int]()
    for index in range(len(objective.start)):
        if program.degree([program.parameters[each] for each in (*linear, index)]) <= 1:
            linear.append(index)
    shapes = []
    for unit in np.eye(len(linear) + 1)[:, 1:]:
        guesses[:, linear] = unit
        shapes.append(predictions())
    if linear:
        basis = np.stack(shapes[1:], axis=2) - shapes[0][..., None]
        guesses[:, linear] = (np.linalg.pinv(basis) @ (targets - shapes[0])[..., None])[..., 0]
    return guesses[np.argsort(np.square(predictions() - targets).sum(axis=1))[:_STARTS]]
