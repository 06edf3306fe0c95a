"""Scaling the features, where descent on the data as given cannot arrive."""

from __future__ import annotations

import numpy as np

from neuron.data import Array
from neuron.fit.conditioning import Whitening
from neuron.plot.rates import RateRun, steps_in_words, three_runs
from neuron.plot.study import Study
from neuron.plot.sweep import Descent, about_right, affordable_steps
from neuron.text import number, printable

_REASONABLE_STEPS = 2000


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
) -> tuple[list[RateRun], Scaling | None]:
    """The three runs, on scaled features if raw descent cannot arrive and that does better."""
    can_scale = study.is_one_neuron and study.objective.output in ("linear", "sigmoid")
    # For a lone parameter, scaling is the same as changing the rate.
    if given is not None or not can_scale or len(study.start) == 1:
        return three_runs(study, steps, given), None

    most = affordable_steps(study)
    raw = about_right(study, min(_REASONABLE_STEPS, most), until_done=True)
    # Where many parameters fit equally well, it may rest on others than `study.best`.
    is_as_good = raw.is_at_rest and number(raw.costs[-1]) == number(study.lowest)
    if not (raw.has_arrived or is_as_good or (raw.is_at_rest and not study.lowest)):
        scaling = Scaling(study)
        scaled = about_right(scaling.study, most, until_done=True)
        if scaled.has_arrived or scaled.costs[-1] < raw.costs[-1]:
            scaling.reason = _why_raw_fails(study, raw)
            return three_runs(scaling.study, steps, good=None if steps else scaled), scaling
    return three_runs(study, steps, good=None if steps else raw.run(most, until_done=True)), None


def _why_raw_fails(study: Study, raw: Descent) -> str:
    outcome = f"J is still {number(raw.costs[-1])}"
    if number(raw.costs[-1]) == number(study.lowest):
        outcome = "the parameters are still not the best ones"
    elif study.has_a_minimum:
        outcome += f", against a lowest J of {number(study.lowest)}"
    return (
        f"On the raw features, where {_ranges(study)}, no one rate suits every parameter: after "
        f"{steps_in_words(raw.steps)} at the best rate, {number(raw.rate)}, {outcome}."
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
