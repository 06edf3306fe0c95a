"""The record of a fit, and the two ways in which one goes wrong."""

from __future__ import annotations

from functools import cached_property

from neuron.data import Array
from neuron.text import number, table


class History:
    """Entry 0 of `costs`, `parameters` and `gradients` is the start, and k is after step k."""

    def __init__(self, labels: list[str]) -> None:
        self.labels = labels
        self.costs: list[float] = []
        self.validation_costs: list[float] = []  # empty unless the fit had `validation`
        self.converged = False
        self.warnings: list[str] = []
        self._entries: list[tuple[Array, Array]] = []

    def add(self, parameters: Array, cost_and_gradient: Array) -> None:
        self._entries.append((parameters, cost_and_gradient))
        self.costs.append(float(cost_and_gradient[0]))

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


class DivergenceError(ValueError):
    """Descent blew up. `.history` is the run so far, and `.stable_rate` the limit, if known."""

    def __init__(
        self, message: str, history: History | None = None, stable_rate: float | None = None
    ) -> None:
        super().__init__(message)
        self.history, self.stable_rate = history, stable_rate


class ConvergenceWarning(UserWarning):
    """A fit did not reach a single best answer. The message gives the cause and the remedy."""
