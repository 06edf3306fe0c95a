"""What to say of a run: why it went as it did, and where it ended. Each claim is measured."""

from __future__ import annotations

import math

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.descent import stable_rate, steepest_curvature
from neuron.plot.goal import Goal
from neuron.plot.study import Study
from neuron.plot.trial import Trial
from neuron.text import DIGITS, number, significant

_ROUNDING = 1e-9  # as a share of a rate or of a cost
_CRAWL = 0.2  # of what is left of the cost, taken off by one step
_NARROW = 20  # times as curved across a valley as along it


def steps_in_words(count: float) -> str:
    return "1 step" if count == 1 else f"{count:,} steps"


def why_it_crawls(trial: Trial, good: Trial) -> str:
    if not trial.ends_lower:
        return "The steps are so short that J hardly changes at all."
    needed = good.steps_to(trial.costs[-1])
    return (
        f"The steps are so short that it crawls: lr = {number(good.rate)} gets lower in "
        f"{steps_in_words(needed)} than this rate does in {trial.steps:,}."
    )


def why_it_works(trial: Trial, goal: Goal) -> str:
    if trial.ends_lower:
        return "The steps are long enough to make headway, and short enough that J never rises."
    if goal.is_at(trial.first[0]):
        return "The start is already the lowest point nearby, so no rate has anything to gain."
    if not trial.first[1][1:].any():
        return "J has no slope at the start, so no rate moves the parameters."
    return "J stays level at this rate, and no other that was tried lowers it steadily."


def why_it_fails(trial: Trial, goal: Goal) -> str:
    if trial.steps == 0:
        return "The very first step is so long that J goes off any scale, or has no value there."
    limit = stable_rate(goal.study.cost, goal.study.start) or math.inf
    if math.isclose(trial.rate, limit, rel_tol=_ROUNDING):
        return "Each step jumps across the valley to the same height, so it never settles."
    if trial.rate > limit and not trial.is_steady:
        return (
            f"Above lr = {number(limit)}, each step overshoots the bottom of the valley by more "
            "than the one before, so J grows."
        )
    total = steps_in_words(trial.steps)
    if trial.rises:
        rises = f"J rises in {len(trial.rises):,} of {total}"
        if trial.is_bouncing or trial.has_blown_up or not trial.ends_lower:
            return f"The steps are so long that they overshoot: {rises}."
        return f"The early steps are so long that they overshoot: {rises}, before it calms down."
    if trial.has_blown_up:
        return "The steps are so long that J goes off any scale, or has no value there."
    overshoots = sum(trial.slope_left(step) < 0 for step in range(1, trial.steps + 1))
    if overshoots > trial.steps / 2:
        return (
            f"It bounces from side to side, since it overshoots the bottom of the valley in "
            f"{overshoots:,} of {total}."
        )
    return "The steps are so long that they miss the way down which a smaller rate finds."


def _steepest(study: Study, theta: Array) -> float:
    """The curvature there, or 0 where it has no value."""
    try:
        return steepest_curvature(study.cost, theta)
    except NumericalError:
        return 0.0


def conclusion(trial: Trial, goal: Goal, lowest: float, is_good: bool) -> str:
    if not goal.exists:
        return (
            f"{_course(trial)}. There is no minimum to arrive at: the classes are separable, "
            "wholly or in part, so larger weights always cost less."
        )
    # Only a single bowl is known to have no lower place somewhere else.
    name = "the lowest J" if goal.study.objective.is_convex else "the lowest J found"
    ending = f"{_course(trial)}, and {name} is {number(lowest)}."
    if goal.is_reached_by(trial):
        return f"{ending} It has arrived: its parameters are the best ones, to {DIGITS} digits."
    return f"{ending} {_why_not_there(trial, goal, lowest)}" if is_good else ending


def _course(trial: Trial) -> str:
    first, last = number(trial.costs[0]), number(trial.costs[-1])
    steps = steps_in_words(trial.steps)
    if trial.steps == 0:
        return f"It blows up in its first step, from J = {first}"
    if trial.has_blown_up:
        return f"It blows up after {steps}, when J has gone from {first} to {last}"
    if first == last:
        return f"After {steps}, J is still {last}"
    return f"After {steps}, J has gone from {first} to {last}"


def has_lowest_cost(trial: Trial, lowest: float) -> bool:
    return number(trial.costs[-1]) == number(lowest) or (
        trial.costs[-1] - lowest <= _ROUNDING**2 * trial.fall
    )


def _why_not_there(trial: Trial, goal: Goal, lowest: float) -> str:
    if has_lowest_cost(trial, lowest):
        if trial.is_at_rest:
            return (
                "It has come to rest at other parameters than the default fit's, which do as well."
            )
        return f"J is as low as that, but the parameters are not the best ones to {DIGITS} digits."
    if trial.is_at_rest or trial.costs[-1] >= trial.costs[-2]:
        return "It has not arrived: the ground is too flat here for its steps to lower J."
    narrowness = _narrowness(trial, goal)
    is_crawling = trial.costs[-2] - trial.costs[-1] < _CRAWL * (trial.costs[-1] - lowest)
    if is_crawling and max(_NARROW, trial.steps) < narrowness < math.inf:
        times = number(significant(narrowness, 1), digits=2)
        return (
            f"It has not arrived: J is about {times} times as curved across its valley as toward "
            "the lowest point, and a rate that is safe on the walls crawls along the floor."
        )
    return "It has not arrived: J is still falling, so it needs more steps."


def _narrowness(trial: Trial, goal: Goal) -> float:
    """The steepest curvature at the run's end, over that of a parabola from there to the best."""
    distance = math.dist(trial.last[0], goal.study.best)
    height = trial.costs[-1] - goal.lowest
    if height <= 0:
        return 0.0
    return _steepest(goal.study, trial.last[0]) * distance * distance / (2 * height)
