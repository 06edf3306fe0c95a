"""What to say of a run: why it went as it did, and where it ended. Each claim is measured."""

from __future__ import annotations

import math

from neuron.engine import NumericalError
from neuron.fit.descent import steepest_curvature
from neuron.plot.goal import Goal
from neuron.plot.trial import Trial
from neuron.text import number

_ROUNDING = 1e-9  # as a share of a rate or of a cost
_NARROW = 20  # times as curved across a valley as along it
_LEVEL = 1e-9  # of the first slope


def steps_in_words(count: float) -> str:
    return "1 step" if count == 1 else f"{count:,} steps"


def why_it_crawls(trial: Trial, good: Trial) -> str:
    if not trial.ends_lower:
        return "The steps are so short that J hardly changes at all."
    needed = good.steps_to(trial.costs[-1])
    verb = "takes" if needed == trial.steps else "needs just"
    return (
        f"The steps are so short that it crawls: lr = {number(good.rate)} {verb} "
        f"{steps_in_words(needed)} to get lower than this rate gets in {trial.steps:,}."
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
        return "The very first step is so long that J overflows, or has no value there."
    limit = _stable_limit(goal)
    if math.isclose(trial.rate, limit, rel_tol=_ROUNDING):
        return "Each step jumps across the valley to the same height, so it never settles."
    if trial.rate > limit and not trial.is_steady:
        return (
            f"Above lr = {number(limit)}, each step overshoots the bottom of the valley by more "
            "than the one before, so J grows."
        )
    total = steps_in_words(trial.steps)
    if trial.rises:
        return f"The steps are so long that they overshoot: J rises in {len(trial.rises):,} of {total}."
    if trial.has_blown_up:
        return "The steps are so long that J overflows, or has no value where they land."
    overshoots = sum(trial.slope_left(step) < 0 for step in range(1, trial.steps + 1))
    if overshoots > trial.steps / 2:
        return (
            f"It bounces from side to side, since it overshoots the bottom of the valley in "
            f"{overshoots:,} of {total}."
        )
    return "The steps are so long that they miss the way down which a smaller rate finds."


def _stable_limit(goal: Goal) -> float:
    """It is known where the cost is quadratic, and so curved alike everywhere."""
    study = goal.study
    steepest = _steepest(goal, None) if study.cost.replay.degree <= 2 else 0
    return 2 / steepest if steepest > 0 else math.inf


def _steepest(goal: Goal, trial: Trial | None) -> float:
    """The curvature where the trial ended, or else at the start. It is 0 where it has no value."""
    try:
        return steepest_curvature(goal.study.cost, trial.last[0] if trial else goal.study.start)
    except NumericalError:
        return 0.0


def conclusion(trial: Trial, goal: Goal, lowest: float, is_good: bool) -> str:
    first, last = number(trial.costs[0]), number(trial.costs[-1])
    after = f"After {steps_in_words(trial.steps)}"
    # Only a single bowl is known to have no lower place somewhere else.
    the_lowest = "the lowest J" if goal.study.objective.is_convex else "the lowest J found"
    if goal.is_at(trial.last[0]) and not trial.has_blown_up:
        return f"{after} it has arrived: J = {last}, and the parameters are those of {the_lowest}."

    course = f"{after}, J has gone from {first} to {last}"
    if first == last:
        course = f"{after}, J is still {last}"
    if trial.has_blown_up:
        course = f"{course}, and the next step blows up" if trial.steps else ""
        course = course or f"It blows up in its first step, from J = {first}"
    if not goal.exists:
        return (
            f"{course}. There is no minimum to arrive at: the classes are separable, wholly or in "
            "part, so larger weights always cost less."
        )
    ending = f"{course}; {the_lowest} is {number(lowest)}."
    return f"{ending} {_why_not_there(trial, goal, lowest)}" if is_good else ending


def is_at_rest(trial: Trial) -> bool:
    """Whether all but nothing is left of any parameter's slope."""
    first, last = (math.hypot(*point[1][1:]) for point in (trial.first, trial.last))
    return last <= _LEVEL * first


def has_lowest_cost(trial: Trial, lowest: float) -> bool:
    return number(trial.costs[-1]) == number(lowest) or (
        trial.costs[-1] - lowest <= _ROUNDING**2 * trial.fall
    )


def _why_not_there(trial: Trial, goal: Goal, lowest: float) -> str:
    if has_lowest_cost(trial, lowest):
        return "Its parameters differ from those of the default fit, but J is as low."
    distance = math.dist(trial.last[0], goal.study.best)
    along = 2 * (trial.costs[-1] - goal.lowest) / distance / distance if distance else 0
    narrowness = _steepest(goal, trial) / along if along > 0 else 0
    if trial.ends_lower and max(_NARROW, trial.steps) < narrowness < math.inf:
        times = number(float(f"{narrowness:.1g}"))
        return (
            f"It has not arrived: J is about {times} times as curved across its valley as toward "
            "the lowest point, and a rate that is safe on the walls crawls along the floor."
        )
    if is_at_rest(trial) or trial.costs[-1] >= trial.costs[-2]:
        return "It has not arrived: the ground is too flat here for its steps to lower J."
    return "It has not arrived: J is still falling, so it needs more steps."
