"""What every fit does with its steps: record them, show progress, and end."""

from __future__ import annotations

from itertools import count
from types import TracebackType

from neuron.data import Array
from neuron.fit.history import History
from neuron.fit.objective import Objective
from neuron.progress import progress


class Run:
    """A `with` block that leaves the model at the last step that was added, after Ctrl-C too.

    After an error, it leaves the model as it was.
    """

    def __init__(self, objective: Objective, validation: Objective | None, steps: int | None):
        self.history = History(objective.labels)
        self._objective, self._validation = objective, validation
        self._last = objective.start
        self._ticks = progress(count(), "fit", "step", steps)

    def add(self, theta: Array, result: Array) -> None:
        self.history.add(theta, result)
        self._last = theta
        if self._validation is not None:
            self.history.validation_costs.append(self._validation.cost(theta))
        next(self._ticks)

    def __enter__(self) -> Run:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._ticks.close()
        is_kept = kind is None or issubclass(kind, KeyboardInterrupt)
        self._objective.store(self._last if is_kept else self._objective.start)
