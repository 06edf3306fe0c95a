"""One sweep of learning rates: the round ones run for the same steps, and three are picked.

About right is the quickest way down that does not zigzag. Too small goes down, but ends far
behind. Too large ends no lower than it began or, where none does, far behind.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.descent import descent
from neuron.fit.history import History
from neuron.plot.study import Study

FEW_STEPS = 10  # enough to see a rate fail
_ROUND_NUMBERS = 1, 1.5, 2, 3, 5, 7  # each is about 1.5 times the one before
_MOST_RATES = 300
_BOLDEST = 100  # times the rate that would reach the lowest cost if the slope held
_NOISE = 1e-15  # as a share of the first gradient
_OFF_ANY_PLOT = 1e30  # times the first cost
_ZIGZAG, _TOO_SHORT_TO_SEE = 0.1, 0.2  # as shares of a parameter's way, and of the longest way
_RISE, _FAR_BEHIND, _TIE = 0.005, 0.05, 1e-12  # as shares of the fall in cost
_STILL, _SIX_DIGITS, _NEARBY = 1e-13, 1e-7, 1e-4  # as shares of the parameters

# Work is counted in operations on one row, and not in seconds, so that a page is always the same.
_WORK_OF_A_RUN = 1.5e9  # about a second
_ROWS_OF_OVERHEAD = 1500  # starting an operation costs as much as running it on so many rows
_MOST_STEPS, _MOST_STEPS_OF_A_SWEEP = 60_000, 1000


class Descent:
    """Textbook descent at one rate. It holds only the start, until `run` takes some steps."""

    def __init__(self, study: Study, rate: float) -> None:
        self.rate, self._study = rate, study
        noise = _NOISE * abs(study.cost(study.start)[1:]).max()

        def cost(theta: Array) -> Array:
            """A gradient whose rows cancel is 0, so that a bias of 0 does not become 3e−17."""
            result = study.cost(theta)
            result[1:][abs(result[1:]) < noise] = 0.0
            return result

        self._path = descent(cost, lambda theta, slope: theta - rate * slope, study.start)
        self.history = History(study.labels)
        self.history.add(*next(self._path))
        self.costs = self.history.costs
        self.has_blown_up = False

    @property
    def steps(self) -> int:
        return len(self.costs) - 1

    @property
    def fall(self) -> float:
        return -math.inf if self.has_blown_up else self.costs[0] - self.costs[-1]

    @property
    def goes_down(self) -> bool:
        return self.fall > _TIE * abs(self.costs[0])

    @property
    def has_arrived(self) -> bool:
        """At rest, it may know more digits of the minimum than the default fit does."""
        share = _NEARBY if self.is_at_rest else _SIX_DIGITS
        return not self.has_blown_up and self._study.is_best(self.history.entry(-1)[0], share)

    @property
    def is_at_rest(self) -> bool:
        theta, result = self.history.entry(-1)
        return self.rate * float(abs(result[1:]).max()) <= _STILL * float(abs(theta).max())

    @property
    def zigzags(self) -> bool:
        """Whether a parameter swings to and fro, or the cost climbs visibly."""
        slopes = np.array([self.history.entry(step)[1][1:] for step in range(self.steps + 1)])
        with np.errstate(all="ignore"):
            before, after = slopes[:-1], slopes[1:]
            swings = np.minimum(abs(before), abs(after)) * ((before < 0) != (after < 0))
            back = swings.max(axis=0, initial=0)
            way = abs(slopes.cumsum(axis=0)).max(axis=0)
        climb = (self.costs - np.minimum.accumulate(self.costs)).max()
        is_undone = back > _ZIGZAG * np.maximum(way, _TOO_SHORT_TO_SEE * way.max())
        return bool(is_undone.any() or climb > _RISE * self.fall)

    def steps_to(self, cost: float) -> float:
        """How many steps it took to get that low. Infinity if it never did."""
        return next((step for step, each in enumerate(self.costs) if each <= cost), math.inf)

    def is_far_behind(self, other: Descent) -> bool:
        """Whether a plot of the cost would show that."""
        return other.goes_down and self.fall < (1 - _FAR_BEHIND) * other.fall

    def run(self, steps: int, until_done: bool = False) -> Descent:
        """Go on to that many steps in all, unless it blows up or, with `until_done`, settles."""
        limit = _OFF_ANY_PLOT * (abs(self.costs[0]) + 1)
        with np.errstate(all="ignore"):
            while self.steps < steps and not self.has_blown_up:
                # A long run is tested only now and then, since that costs more than a step.
                is_due = until_done and self.steps and (self.steps < 100 or self.steps % 10 == 0)
                if is_due and (self.has_arrived or self.is_at_rest):
                    break
                try:
                    theta, result = next(self._path)
                except NumericalError:
                    theta, result = np.zeros(1), np.full(1, math.inf)
                self.has_blown_up = not (abs(result[0]) <= limit and math.isfinite(theta.sum()))
                if not self.has_blown_up:
                    self.history.add(theta, result)
        return self


def affordable_steps(study: Study) -> int:
    operations = len(study.cost.replay.tape.steps) + len(study.start)
    work_of_a_step = operations * (study.cost.rows + _ROWS_OF_OVERHEAD)
    work_of_a_step *= 1 if study.objective.is_convex else 5  # which has no one place to arrive at
    return int(np.clip(_WORK_OF_A_RUN / work_of_a_step, FEW_STEPS, _MOST_STEPS))


def _round_rates(rate: float, direction: int) -> Iterator[float]:
    """Those above `rate` if the direction is 1, or below it if that is −1."""
    powers = count(math.floor(math.log10(min(max(rate, 1e-250), 1e250))), direction)
    rates = (
        float(f"{digits}e{power}") for power in powers for digits in _ROUND_NUMBERS[::direction]
    )
    return islice((each for each in rates if direction * (each - rate) > 0), _MOST_RATES)


def about_right(study: Study, steps: int, until_done: bool, below: float = math.inf) -> Descent:
    """Where no rate goes down, it is the run of the smallest that was tried."""
    result = study.cost(study.start)
    height, slope = float(result[0]) - study.lowest, math.hypot(*result[1:])
    top = _BOLDEST * height / slope / slope if height > 0 and slope else 1.0
    length = min(steps, max(affordable_steps(study) // 5, FEW_STEPS), _MOST_STEPS_OF_A_SWEEP)

    runs: list[Descent] = []
    for rate in _round_rates(min(top, below), -1):
        run = Descent(study, rate).run(min(length, FEW_STEPS))
        if not run.zigzags and not run.run(length, until_done).zigzags:
            runs.append(run)
            if max(runs, key=lambda each: each.fall) not in runs[-3:]:
                break  # smaller ones only get slower
    deepest = max((each.fall for each in runs), default=0.0)
    low = float(result[0]) - deepest * (1 - _TIE)
    for run in sorted(runs, key=lambda each: (each.steps_to(low), -each.fall)):
        if not run.run(steps, until_done).zigzags:
            break
    return run


def too_small(study: Study, good: Descent) -> Descent | None:
    # At a tenth of the rate, the same way takes about ten times the steps.
    early = good.steps_to(good.costs[0] - 0.9 * good.fall)
    highest = good.rate * min(0.1, early / good.steps / 2) if good.goes_down else 0.0
    rates = islice(_round_rates(highest, -1), 0, 36, len(_ROUND_NUMBERS)) if highest else ()
    runs = (Descent(study, rate).run(good.steps) for rate in rates)
    return next((run for run in runs if run.goes_down and run.is_far_behind(good)), None)


def too_large(study: Study, good: Descent) -> Descent | None:
    """A rate that recovers from a bad start is not too large, so each gets a fair run."""
    length = min(max(good.steps, FEW_STEPS), _MOST_STEPS_OF_A_SWEEP)
    rates = [*islice(_round_rates(good.rate, 1), 40)]
    for run in (Descent(study, rate).run(min(good.steps, FEW_STEPS)) for rate in rates):
        if run.fall < 0 and Descent(study, run.rate).run(length).fall < 0:
            return run
    runs = (
        Descent(study, rate).run(min(good.steps, length))
        for rate in rates[:: len(_ROUND_NUMBERS) // 2]
    )
    return next((run for run in runs if run.is_far_behind(good) and run.zigzags), None)
