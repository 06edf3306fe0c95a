"""The record of a fit, how it is kept, and the two ways in which one goes wrong."""

from __future__ import annotations

from functools import cached_property
from itertools import count

from neuron.data import Array
from neuron.fit.objective import Objective
from neuron.progress import progress
from neuron.text import number, table


class History:
    """Entry 0 of `costs`, `parameters` and `gradients` is the start, and k is after step k."""

    def __init__(self, labels: list[str]) -> None:
        self.labels = labels
        self.costs: list[float] = []
        self.validation_costs: list[float] = []  # on `validation`, or on rows that were held out
        self.converged = False
        self.warnings: list[str] = []
        self._entries: list[tuple[Array, Array]] = []

    def add(self, parameters: Array, cost_and_gradient: Array) -> None:
        self._entries.append((parameters, cost_and_gradient))
        self.costs.append(float(cost_and_gradient[0]))

    def cut(self, step: int) -> None:
        """Forget all that came after that step."""
        for record in self._entries, self.costs, self.validation_costs:
            del record[step + 1 :]

    def entry(self, step: int) -> tuple[Array, Array]:
        return self._entries[step]

    @cached_property
    def parameters(self) -> list[list[float]]:
        return [parameters.astype(float).tolist() for parameters, _ in self._entries]

    @cached_property
    def gradients(self) -> list[list[float]]:
        return [result[1:].astype(float).tolist() for _, result in self._entries]

    def table(self, format: str = "text") -> str:
        """One line a step, as "text", "markdown", "latex" or "html"."""
        headers = ["step", *self.labels, "J", *(f"∂J/∂{label}" for label in self.labels)]
        entries = enumerate(zip(self.parameters, self.costs, self.gradients))
        rows = [[str(step), *map(number, (*p, cost, *g))] for step, (p, cost, g) in entries]
        if self.validation_costs:
            headers.append("validation J")
            rows = [[*row, number(cost)] for row, cost in zip(rows, self.validation_costs)]
        return table(headers, rows, format)

    def __repr__(self) -> str:
        costs = f"cost {self.costs[0]:.6g} to {self.costs[-1]:.6g}"
        return f"History({len(self.costs) - 1} steps, {costs}, converged={self.converged})"


class Recorder:
    """A `with` block that leaves the model at the last step that was added, after Ctrl-C too.

    After an error, it leaves the model as it was.
    """

    def __init__(self, objective: Objective, validation: Objective | None, steps: int | None):
        self.history = History(objective.labels)
        self._objective, self._validation = objective, validation
        self._ticks = progress(count(), "fit", "step", steps)

    def add(self, theta: Array, result: Array) -> None:
        self.history.add(theta, result)
        if self._validation is not None:
            self.history.validation_costs.append(self._validation.cost(theta))
        next(self._ticks)

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._ticks.close()
        is_kept = self.history.costs and kind in (None, KeyboardInterrupt)
        self._objective.store(self.history.entry(-1)[0] if is_kept else self._objective.start)


class DivergenceError(ValueError):
    """Descent blew up. `.history` is the run so far, and `.stable_rate` the limit, if known."""

    def __init__(
        self, message: str, history: History | None = None, stable_rate: float | None = None
    ) -> None:
        super().__init__(message)
        self.history, self.stable_rate = history, stable_rate


class ConvergenceWarning(UserWarning):
    """A fit did not reach a single best answer. The message gives the cause and the remedy."""
