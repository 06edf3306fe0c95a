"""Finding learning rates by trying them, on a ladder of round numbers.

A sample of the rows suggests a rate. Only its run on all the rows can confirm it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import count, islice

import numpy as np

from neuron.fit.objective import Objective
from neuron.plot.goal import Goal
from neuron.plot.study import Study
from neuron.plot.trial import Trial
from neuron.text import number

SHORT_RUN = 10  # steps: enough to see a rate fail

_ROUND_NUMBERS = 1, 1.5, 2, 3, 5, 7  # each is about 1.5 times the one before
_MOST_RUNGS_DOWN, _MOST_RUNGS_UP = 300, 40
_LOWEST_RATE, _HIGHEST_RATE = 1e-250, 1e250  # the ladder must not leave the range of a float
_BOLDEST = 100  # times the rate that would reach the lowest cost if the slope held

# Work is counted in operations on one row, and not in seconds, so that a page is always the same.
_WORK_OF_A_RUN = 1.5e9  # about a second
_ROWS_OF_OVERHEAD = 1500  # starting an operation costs as much as running it on so many rows
_MOST_STEPS = 20_000
_MOST_STEPS_OF_A_LOOK, _LOOKS_PER_RUN = 200, 10

_QUICK_ENOUGH = 15  # steps: a rate that needs fewer is no better, and shows less of the way
_TIE = 1e-12  # of the fall in cost, which is the square of six digits in the parameters
_GENTLE = 0.5  # of the slope: a step that leaves more is far from overshooting
_FAR_BEHIND = 0.05  # of the fall in cost
_MUCH_SLOWER = 5  # times the steps
_MOST_OF_THE_FALL = 0.9
_CRAWLS, _MOST_CRAWLS = 10, 6  # times less than a good rate, and how often to divide by that
_GLANCE = 20  # steps, in which a rate that is too large gives itself away
_MOST_TRIES, _LEAP = 3, 5  # whole runs at such rates, and the least factor between two


def affordable_steps(cost: Objective) -> int:
    operations = len(cost.replay.tape.steps) + len(cost.start)
    work_of_a_step = operations * (cost.rows + _ROWS_OF_OVERHEAD)
    return int(np.clip(_WORK_OF_A_RUN / work_of_a_step, SHORT_RUN, _MOST_STEPS))


def _rungs(rate: float, direction: int) -> Iterator[float]:
    """The round rates above `rate` if the direction is 1, or below it if that is −1."""
    for power in count(math.floor(math.log10(rate)), direction):
        for digits in _ROUND_NUMBERS[::direction]:
            rung = float(f"{digits}e{power}")
            if not 0 < rung < math.inf:
                return
            if direction * (rung - rate) > 0:
                yield rung


def has_ended(trial: Trial, goal: Goal) -> bool:
    """Whether more steps are pointless: it has arrived, or come to rest somewhere else."""
    return goal.is_reached_by(trial) or trial.is_at_rest


def good_rate(goal: Goal, steps: int, stop_on_arrival: bool, below: float = math.inf) -> Trial:
    """The run that gets lowest, of those in which the cost never rises."""
    study = goal.study

    def is_over(trial: Trial) -> bool:
        return not trial.is_steady or (stop_on_arrival and has_ended(trial, goal))

    suggested = _best_on_a_sample(goal, steps, below)
    for rate in [suggested, *islice(_rungs(suggested, -1), _MOST_RUNGS_DOWN)]:
        trial = Trial(study.cost, study.start, rate).run(steps, is_over)
        if trial.is_steady:
            break
    return trial


def _best_on_a_sample(goal: Goal, steps: int, below: float) -> float:
    study = goal.study
    affordable = max(SHORT_RUN, affordable_steps(study.sample) // _LOOKS_PER_RUN)
    steps = min(steps, affordable, _MOST_STEPS_OF_A_LOOK)
    top = min(_boldest_rate(goal), below)
    steady: list[Trial] = []
    # Go from the top down: a rate that is too large soon shows it, and so costs little to try.
    for rate in islice(_rungs(top, -1), _MOST_RUNGS_DOWN):
        trial = Trial(study.sample, study.start, rate).run(steps, lambda each: not each.is_steady)
        if trial.is_steady:
            steady.append(trial)
            is_gaining = trial.ends_lower and _winner(steady) is trial
            if trial.slope_left(1) > _GENTLE and not is_gaining:
                break
    return _winner(steady).rate if steady else top


def _boldest_rate(goal: Goal) -> float:
    result = goal.study.cost(goal.study.start)
    height, slope = float(result[0]) - goal.lowest, math.hypot(*result[1:])
    if height <= 0 or slope == 0:
        return 1.0
    return min(max(_BOLDEST * height / slope / slope, _LOWEST_RATE), _HIGHEST_RATE)


def _winner(trials: list[Trial]) -> Trial:
    """Of those that end lowest, the quickest. Of several that are quick, the gentlest."""
    leader = max(trials, key=lambda trial: trial.fall)
    low_enough = min(trial.costs[-1] for trial in trials) + _TIE * abs(leader.fall)
    return min(trials, key=lambda each: (max(each.steps_to(low_enough), _QUICK_ENOUGH), each.rate))


def is_far_behind(trial: Trial, good: Trial) -> bool:
    """Whether it is so far behind that a plot of the cost shows it."""
    return good.ends_lower and trial.costs[-1] - good.costs[-1] > _FAR_BEHIND * good.fall


def is_behind(trial: Trial, good: Trial, goal: Goal) -> bool:
    """Whether it is far behind, or else much slower and with over twice as much left to go."""
    end, good_end = trial.costs[-1], good.costs[-1]
    shows = number(end) != number(good_end) and end - good_end > _TIE * good.fall
    has_more_to_go = end - goal.lowest > 2 * (good_end - goal.lowest)
    is_slower = _MUCH_SLOWER * good.steps_to(end) <= trial.steps
    return is_far_behind(trial, good) or (
        good.ends_lower and shows and has_more_to_go and is_slower
    )


def small_rate(goal: Goal, good: Trial) -> Trial | None:
    """A run as long as the good one, which lowers the cost but ends far behind."""
    if not good.ends_lower:
        return None
    # At a tenth of the rate, the same way takes about ten times the steps.
    early_steps = good.steps_to(good.costs[0] - _MOST_OF_THE_FALL * good.fall)
    rate = good.rate * min(1 / _CRAWLS, early_steps / good.steps / 2)
    for _ in range(_MOST_CRAWLS):
        rate = next(_rungs(rate, -1))
        trial = Trial(goal.study.cost, goal.study.start, rate).run(good.steps)
        if trial.is_steady and trial.ends_lower and is_far_behind(trial, good):
            return trial
        rate /= _CRAWLS
    return None


def large_rate(goal: Goal, good: Trial, steps: int) -> Trial | None:
    """A run that ends higher than it began or, failing that, keeps bouncing and falls behind."""
    study = goal.study

    def ends_higher(trial: Trial) -> bool:
        return trial.ends_higher

    def fails(trial: Trial) -> bool:
        return trial.ends_higher or (trial.is_bouncing and is_far_behind(trial, good))

    for sign_of_failure in ends_higher, fails:
        rate = good.rate
        for _ in range(_MOST_TRIES):
            suspect = _first_above(rate, study, min(steps, _GLANCE), sign_of_failure)
            if suspect is None:
                break
            trial = Trial(study.cost, study.start, suspect).run(steps)
            if fails(trial):
                return trial
            rate = _LEAP * suspect  # it recovered, and whole runs are too costly to try each rung
    return None


def _first_above(
    rate: float, study: Study, steps: int, test: Callable[[Trial], bool]
) -> float | None:
    """The next round rate whose run on a sample passes the test."""
    for rung in islice(_rungs(rate, 1), _MOST_RUNGS_UP):
        if test(Trial(study.sample, study.start, rung).run(steps)):
            return rung
    return None
