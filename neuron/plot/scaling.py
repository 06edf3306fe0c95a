"""Scaling the features, where descent on the data as given cannot arrive."""

from __future__ import annotations

import numpy as np

from neuron.data import Array
from neuron.fit.conditioning import Whitening
from neuron.plot import ladder
from neuron.plot.goal import Goal
from neuron.plot.rates import ABOUT_RIGHT, Run, good_trial, runs_around, three_runs
from neuron.plot.sentences import has_lowest_cost, steps_in_words
from neuron.plot.study import Study
from neuron.plot.trial import Trial
from neuron.text import number, printable

_REASONABLE_STEPS = 2000
_CLEARLY_QUICKER = 2  # times fewer steps


class Scaling:
    """One neuron's features as x′ = (x − mean) / spread, and the same study on those."""

    def __init__(self, study: Study) -> None:
        features = study.objective.features
        self._has_bias = len(study.start) > study.width
        measured = Whitening(features, self._has_bias)
        if self._has_bias:
            self.means, spreads = measured.means, measured.spreads
        else:  # only a bias can make up for a shift, so measure the spread around 0
            self.means, spreads = np.zeros(study.width), np.hypot(measured.means, measured.spreads)
        self.spreads = np.where(measured.constant, 1.0, spreads)

        scaled = (features - self.means[:, None]) / self.spreads[:, None]
        names = [f"{name}′" for name in study.feature_names]
        self.study = study.with_features(scaled, names, self._scaled(study.start))
        self.reason = ""  # why raw descent cannot arrive, once that has been measured

    def _scaled(self, theta: Array) -> Array:
        weights, bias = np.split(theta, [len(self.means)])
        return np.concatenate([weights * self.spreads, bias + weights @ self.means])

    def raw(self, theta: Array | list[float]) -> Array:
        """The parameters that make the same predictions from the data in its own units."""
        weights, bias = np.split(np.asarray(theta, float), [len(self.means)])
        weights = weights / self.spreads
        return np.concatenate([weights, bias - weights @ self.means])


def runs_that_arrive(
    study: Study, steps: int | None, given: float | None
) -> tuple[list[Run], Scaling | None]:
    """The three runs, on scaled features if raw descent cannot arrive and that does better."""
    can_scale = study.is_one_neuron and study.objective.output in ("linear", "sigmoid")
    # For a lone parameter, scaling is the same as changing the rate.
    if given is not None or not can_scale or len(study.start) == 1:
        return three_runs(study, steps, given), None

    raw_goal = Goal(study)
    affordable = ladder.affordable_steps(study.cost)
    most = min(_REASONABLE_STEPS, affordable)
    raw = ladder.good_rate(raw_goal, most, stop_on_arrival=True)
    # Where many parameters fit equally well, it may rest on others than `study.best`.
    is_as_good = raw.is_at_rest and has_lowest_cost(raw, raw_goal.lowest)
    if raw_goal.is_reached_by(raw) or is_as_good:
        return _runs(raw_goal, raw, steps), None

    scaling = Scaling(study)
    goal = Goal(scaling.study, also=lambda theta: raw_goal.is_at(scaling.raw(theta)))
    scaled = good_trial(goal, None)
    if raw.steps == most < min(_CLEARLY_QUICKER * scaled.steps, affordable):
        raw = good_trial(raw_goal, None)  # to be fair, it gets a long run too
    if not _is_clearly_better(scaled, goal, raw, raw_goal):
        return _runs(raw_goal, raw, steps), None
    scaling.reason = _why_raw_fails(raw, raw_goal)
    return _runs(goal, scaled, steps), scaling


def _runs(goal: Goal, long_run: Trial, steps: int | None) -> list[Run]:
    good = long_run if steps is None else good_trial(goal, steps)
    return runs_around(goal, {ABOUT_RIGHT: good}, steps)


def _is_clearly_better(scaled: Trial, goal: Goal, raw: Trial, raw_goal: Goal) -> bool:
    if raw_goal.is_reached_by(raw):
        return goal.is_reached_by(scaled) and _CLEARLY_QUICKER * scaled.steps <= raw.steps
    if not goal.exists:  # both fall without end, so only a gap that a plot shows counts
        return ladder.is_far_behind(raw, scaled)
    return goal.is_reached_by(scaled) or ladder.is_behind(raw, scaled, goal)


def _why_raw_fails(raw: Trial, goal: Goal) -> str:
    outcome = f"J is still {number(raw.costs[-1])}"
    if goal.is_reached_by(raw):
        outcome = "it has only just arrived"
    elif has_lowest_cost(raw, goal.lowest):
        outcome = "the parameters are still not the best ones"
    elif goal.exists:
        outcome += f", against a lowest J of {number(goal.lowest)}"
    return (
        f"On the raw features, where {_ranges(goal.study)}, no one rate suits every parameter: "
        f"after {steps_in_words(raw.steps)} at the best rate, {number(raw.rate)}, {outcome}."
    )


def _ranges(study: Study) -> str:
    """Those of the largest feature and the smallest."""
    features = study.objective.features
    sizes = np.abs(features).max(axis=1)

    def range_of(index: int) -> str:
        low, high = number(features[index].min()), number(features[index].max())
        name = printable(study.feature_names[index])
        return f"{name} is always {low}" if low == high else f"{name} runs from {low} to {high}"

    largest, smallest = int(sizes.argmax()), int(sizes.argmin())
    if largest == smallest:
        return range_of(largest)
    return f"{range_of(largest)} and {range_of(smallest)}"
