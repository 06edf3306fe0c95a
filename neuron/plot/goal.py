"""Where descent is headed, and what counts as getting there."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neuron.data import Array
from neuron.fit.diagnosis import is_separable
from neuron.plot.study import Study
from neuron.plot.trial import Trial
from neuron.text import DIGITS, number

_LAST_DIGIT = 10.0 ** (1 - DIGITS)  # the most that it can be worth, as a share of the number
_ROUNDING = 1e-11  # as a share of a parameter
_AS_GOOD_AS_ZERO = 1e-8  # as a share of the largest parameter
_BLUR = 1e-14  # the rounding in a cost, as a share of it
_SPECK = 1e-26  # of the first cost: what rounding leaves of a perfect fit's


class Goal:
    """`study.best` and its cost. `also` is one more test that arrival has to pass."""

    def __init__(self, study: Study, also: Callable[[Array], bool] | None = None) -> None:
        self.study, self._also = study, also
        self.exists = not is_separable(study.objective, study.best)
        self._speck = _SPECK * abs(float(study.cost(study.start)[0]))
        self.lowest = self.without_rounding(float(study.cost(study.best)[0]))

        # A parameter whose best value is 0 has no six digits to match: it only ever gets smaller.
        sizes = np.abs(study.best)
        tiny = _AS_GOOD_AS_ZERO * (sizes.max() or np.abs(study.start).max())
        self._is_zero = sizes <= tiny
        for index in np.flatnonzero(self._is_zero & (sizes > 0)):
            self._is_zero[index] = self._can_do_without(int(index))
        self._near = np.where(self._is_zero, tiny, _LAST_DIGIT * sizes)

    @property
    def label(self) -> str:
        """For a plot's legend."""
        return f"lowest cost{'' if self.exists else ' found'}: {number(self.lowest)}"

    def without_rounding(self, cost: float) -> float:
        return 0.0 if abs(cost) <= self._speck else cost

    def _can_do_without(self, index: int) -> bool:
        """A parameter can be tiny and still matter, if its feature is huge."""
        theta = self.study.best.copy()
        theta[index] = 0
        return self.study.cost.cost(theta) <= self.lowest + _BLUR * abs(self.lowest) + self._speck

    def is_reached_by(self, trial: Trial) -> bool:
        return self.is_at(trial.last[0]) and not trial.has_blown_up

    def is_at(self, theta: Array) -> bool:
        """Whether these parameters print as the best ones do."""
        best = self.study.best
        if not self.exists or (np.abs(theta - best) > self._near).any():
            return False
        pairs = zip(theta[~self._is_zero], best[~self._is_zero])
        return all(_print_alike(*pair) for pair in pairs) and (not self._also or self._also(theta))


def _print_alike(value: float, best: float) -> bool:
    # A best value such as 0.1234565 is rounded up or down by chance, so very near is enough.
    return number(value) == number(best) or abs(value - best) <= _ROUNDING * abs(best)
