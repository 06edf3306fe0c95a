"""Three runs of descent, with why each went as it did, and where it ended."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from neuron.fit.bfgs import ROUNDING
from neuron.fit.descent import stable_rate
from neuron.fit.history import History
from neuron.fit.objective import LossKind
from neuron.plot.study import Study
from neuron.plot.sweep import (
    FEW_STEPS,
    Descent,
    about_right,
    affordable_steps,
    too_large,
    too_small,
)
from neuron.text import DIGITS, number

TOO_SMALL, ABOUT_RIGHT, TOO_LARGE = "too small", "about right", "too large"
_CLEARLY_ABOVE = 1e-3  # as a share of the fall in cost
_NO_BETTER = 0.99  # of the cost of predicting the mean


class RateRun(NamedTuple):
    label: str
    rate: float
    history: History
    reason: str  # why this rate crawls, works or fails
    conclusion: str  # where the run ended
    has_arrived: bool  # at `study.best`


def three_runs(
    study: Study, steps: int | None, given: float | None = None, good: Descent | None = None
) -> list[RateRun]:
    """Smallest rate first. A label that no run earns is left out.

    With no `steps`, the `good` rate goes on until it arrives, or as far as is affordable. A `given`
    rate takes the place of the label that its run earns.
    """
    most, until_done = steps or affordable_steps(study), steps is None
    good, small, large = good or about_right(study, most, until_done), None, None
    if given is not None:
        run = Descent(study, given).run(max(good.steps, FEW_STEPS if until_done else 0))
        if run.fall >= 0 and not (run.is_far_behind(good) or _bounces(study, run, good)):
            good = run.run(most, until_done)
        elif given < good.rate and not run.zigzags:
            small = run
        else:
            large = run
            good = good if good.rate < given else about_right(study, most, until_done, below=given)
    small = small or too_small(study, good)
    if large is None and (large := too_large(study, good)):
        large.run(steps or FEW_STEPS)
    for each in filter(None, (small, good, large)):  # one may have found a lower minimum
        study.improve_on(each.history.entry(-1)[0])

    def described(label: str, run: Descent, reason: str) -> RateRun:
        ending = f"{_course(run)}. {_outcome(study, run, label)} {_score(study, run)}"
        return RateRun(
            label, run.rate, run.history, reason, " ".join(ending.split()), run.has_arrived
        )

    runs = [described(TOO_SMALL, small, _why_it_crawls(small, good))] if small else []
    runs.append(described(ABOUT_RIGHT, good, _why_it_works(good)))
    return [*runs, described(TOO_LARGE, large, _why_it_fails(study, large))] if large else runs


def _bounces(study: Study, run: Descent, good: Descent) -> bool:
    """Whether it zigzags so widely that it starts far behind, though it may catch up."""
    if not run.zigzags:
        return False
    early, best_early = (Descent(study, each.rate).run(FEW_STEPS) for each in (run, good))
    return early.is_far_behind(best_early)


def steps_in_words(count: float) -> str:
    return "1 step" if count == 1 else f"{count:,} steps"


def _why_it_crawls(run: Descent, good: Descent) -> str:
    if not run.goes_down:
        return "The steps are so short that J hardly changes at all."
    return (
        f"The steps are so short that it crawls: lr = {number(good.rate)} gets lower in "
        f"{steps_in_words(good.steps_to(run.costs[-1]))} than this rate does in {run.steps:,}."
    )


def _why_it_works(run: Descent) -> str:
    if not run.goes_down:
        return "J already has no slope to speak of at the start, so no rate has anything to gain."
    if run.zigzags:
        return "The steps are long enough to overshoot, but J still comes down."
    return "The steps are long enough to make headway, and short enough not to zigzag."


def _why_it_fails(study: Study, run: Descent) -> str:
    if run.steps == 0:
        return "The very first step is so long that J goes off any scale, or has no value there."
    limit = stable_rate(study.cost, study.start) or math.inf
    if math.isclose(run.rate, limit):
        return "Each step jumps across the valley to the same height, so it never settles."
    if run.rate > limit:
        return (
            f"Above lr = {number(limit)}, each step overshoots the bottom of the valley by more "
            "than the one before, so J grows."
        )
    if rises := int((np.diff(run.costs) > ROUNDING * abs(run.costs[0])).sum()):
        total = steps_in_words(run.steps)
        return f"The steps are so long that they overshoot: J rises in {rises:,} of {total}."
    if run.zigzags and not run.has_blown_up:
        return "The steps are so long that it bounces from side to side of the valley."
    return "The steps are so long that they miss the way down which a smaller rate finds."


def _course(run: Descent) -> str:
    first, last, steps = number(run.costs[0]), number(run.costs[-1]), steps_in_words(run.steps)
    if run.steps == 0:
        return f"It blows up in its first step, from J = {first}"
    if run.has_blown_up:
        return f"It blows up after {steps}, when J has gone from {first} to {last}"
    if first == last:
        return f"After {steps}, J is still {last}"
    return f"After {steps}, J has gone from {first} to {last}"


def _outcome(study: Study, run: Descent, label: str) -> str:
    if not study.has_a_minimum:
        return "There is no minimum to arrive at: the classes are separable, wholly or in part."
    is_settled = run.is_at_rest or (run.has_arrived and not study.objective.is_network)
    # Only a convex cost is known to have no lower place somewhere else.
    if not study.objective.is_convex:
        if is_settled and study.objective.unexplained(run.costs[-1]) > _NO_BETTER:
            return "It is stuck on flat ground, and other starting parameters may do far better."
        state = "It has come to rest" if is_settled else "It has not come to rest"
        if is_settled and run.costs[-1] - study.lowest > _CLEARLY_ABOVE * run.fall:
            state = "It is stuck in a local minimum, or on flat ground"
        found = "The lowest J found, by these rates or by the default fit, is"
        return f"{state}. {found} {number(study.lowest)}."
    lowest = f"The lowest J is {number(study.lowest)}."
    if run.has_arrived:
        return f"{lowest} It has arrived: its parameters are the best ones, to {DIGITS} digits."
    if label != ABOUT_RIGHT:
        return lowest
    if is_settled:
        return f"{lowest} It has come to rest at other parameters than the default fit's."
    return (
        f"{lowest} It has not arrived, and needs more steps: a rate that is safe on the walls of "
        "a valley is slow along its floor."
    )


def _score(study: Study, run: Descent) -> str:
    """How well the model predicts its own rows, where the run ends."""
    targets = study.objective.targets
    if run.fall < 0 or len(targets) > 1:
        return ""
    with np.errstate(all="ignore"):
        found = study.predict(run.history.entry(-1)[0], study.objective.features)
        if study.objective.loss is LossKind.LOG and np.isin(targets, (0, 1)).all():
            right = int(((found >= 0.5) == targets[0]).sum())
            return f"It gets the class of {right:,} of {study.rows:,} rows right."
        errors = np.square(found - targets[0]).mean()
        if not targets.var():
            return f"Its predictions are off by {number(round(math.sqrt(errors), 9), digits=3)}."
        share = round(float(1 - errors / targets.var()), DIGITS)
    verdict = ", no better than always predicting the mean" if share < 1 - _NO_BETTER else ""
    return f"Its predictions have R² = {number(share)}{verdict}."
