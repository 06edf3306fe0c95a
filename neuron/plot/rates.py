"""Three runs of descent: at a rate that is too small, one about right, and one too large."""

from __future__ import annotations

import math
from typing import NamedTuple

from neuron.data import require_count
from neuron.fit.history import History
from neuron.fit.optimizers import checked_rate
from neuron.plot import ladder, sentences
from neuron.plot.goal import Goal
from neuron.plot.study import Study
from neuron.plot.trial import Trial

TOO_SMALL, ABOUT_RIGHT, TOO_LARGE = "too small", "about right", "too large"


class Run(NamedTuple):
    label: str
    rate: float
    history: History
    reason: str  # why this rate crawls, works or fails
    conclusion: str  # where the run ended
    has_arrived: bool  # at `study.best`, to the digits that are printed


def three_runs(study: Study, steps: int | None, given: float | None = None) -> list[Run]:
    """Smallest rate first. A label that no run earns is left out.

    With no `steps`, the good rate goes on until it arrives, or as far as is affordable. A `given`
    rate takes the place of the label that its run earns.
    """
    goal = Goal(study)
    good = good_trial(goal, steps)
    trials = {ABOUT_RIGHT: good}
    if given is not None:
        trials = _with_given(goal, good, steps, checked_rate(given))
    return runs_around(goal, trials, steps)


def good_trial(goal: Goal, steps: int | None, below: float = math.inf) -> Trial:
    if steps is not None:
        return ladder.good_rate(goal, require_count("steps", steps), False, below)
    return ladder.good_rate(goal, ladder.affordable_steps(goal.study.cost), True, below)


def _with_given(goal: Goal, good: Trial, steps: int | None, rate: float) -> dict[str, Trial]:
    """The given rate's run under its label, and the good run if that is another."""
    study = goal.study
    if steps is None:  # a rate that fails outright needs no long run
        short = Trial(study.cost, study.start, rate).run(ladder.SHORT_RUN)
        if short.ends_higher or (rate > good.rate and good.ends_lower and not short.ends_lower):
            return {ABOUT_RIGHT: _below(goal, good, steps, rate), TOO_LARGE: short}

    trial = Trial(study.cost, study.start, rate).run(good.steps)
    is_behind = ladder.is_behind(trial, good, goal)
    if steps is None and trial.is_steady and not is_behind and not ladder.has_ended(trial, goal):
        most = ladder.affordable_steps(study.cost)
        trial.run(most, lambda each: ladder.has_ended(each, goal))

    if trial.is_steady and not is_behind:
        return {ABOUT_RIGHT: trial}
    if trial.is_steady and rate < good.rate:
        return {TOO_SMALL: trial, ABOUT_RIGHT: good}
    return {ABOUT_RIGHT: _below(goal, good, steps, rate), TOO_LARGE: trial}


def _below(goal: Goal, good: Trial, steps: int | None, too_large: float) -> Trial:
    """By luck, a rate can do well although a smaller one fails. That is no rate to teach."""
    return good if good.rate < too_large else good_trial(goal, steps, below=too_large)


def runs_around(goal: Goal, known: dict[str, Trial], steps: int | None) -> list[Run]:
    """Find the rates that are not yet known, on both sides of the good one, and describe all."""
    good = known[ABOUT_RIGHT]
    small = known.get(TOO_SMALL) or ladder.small_rate(goal, good)
    large = known.get(TOO_LARGE) or ladder.large_rate(goal, good, steps or ladder.SHORT_RUN)
    # With several valleys, descent may find a lower one than the default fit did.
    ends = [trial.costs[-1] for trial in (small, good, large) if trial]
    lowest = goal.without_rounding(min(goal.lowest, *ends))

    def described(label: str, trial: Trial, reason: str) -> Run:
        conclusion = sentences.conclusion(trial, goal, lowest, is_good=trial is good)
        has_arrived = goal.is_reached_by(trial)
        return Run(label, trial.rate, trial.history, reason, conclusion, has_arrived)

    runs = [described(ABOUT_RIGHT, good, sentences.why_it_works(good, goal))]
    if small:
        runs.insert(0, described(TOO_SMALL, small, sentences.why_it_crawls(small, good)))
    if large:
        runs.append(described(TOO_LARGE, large, sentences.why_it_fails(large, goal)))
    return runs
