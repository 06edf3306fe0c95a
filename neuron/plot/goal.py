"""Where descent is headed, and what counts as getting there."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neuron.data import Array
from neuron.fit.diagnosis import is_separable
from neuron.plot.study import Study
from neuron.text import DIGITS, number

_LAST_DIGIT = 10.0 ** (1 - DIGITS)  # the most that it can be worth, as a share of the number
_ROUNDING = 1e-11  # as a share of a parameter
_AS_GOOD_AS_ZERO = 1e-8  # as a share of the largest parameter


class Goal:
    """`study.best`, or the same place in other units, which are then checked as well."""

    def __init__(self, study: Study, also: Callable[[Array], bool] | None = None) -> None:
        self.study, self._also = study, also
        self.lowest = float(study.cost(study.best)[0])
        self.exists = not is_separable(study.objective, study.best)

        # A parameter whose best value is 0 has no six digits to match: it only ever gets smaller.
        sizes = np.abs(study.best)
        largest = sizes.max() or np.abs(study.start).max()
        self._is_zero = sizes <= _ROUNDING * largest
        self._near = np.where(self._is_zero, _AS_GOOD_AS_ZERO * largest, _LAST_DIGIT * sizes)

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
