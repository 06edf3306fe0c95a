"""Running one row's tape over all the rows, with the answers and errors of the `Value` graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from neuron.batch.kernel import Kernel
from neuron.batch.tracing import Ref, Tape, record, trace, unknowns
from neuron.data import Array
from neuron.engine.core import Function, NumericalError, Op, Value, add, div, mul, neg, power, sub
from neuron.engine.symbolic import differentiate

Columns = Array | Sequence[Array]  # a list of columns, or an array with one in each row
Numbers = Array | Sequence[float]


def replay_of(
    function: Function, parameters: Sequence[Value], n_columns: int, trusted: bool = False
) -> Replay:
    """The replay of `function(row)`. Equal traces share one, so it is compiled once.

    Unless it is `trusted` to do the same each time, it is traced again to see that it does.
    """
    tape = trace(function, parameters, n_columns)
    for _ in range(0 if trusted else 1 + min(30, 400 // (1 + len(tape.steps)))):
        if trace(function, parameters, n_columns) != tape:
            raise TypeError(
                "the function gave two different graphs for one row, so it cannot stand for all "
                "rows: make layers in __init__, and pass random noise as a data column"
            )
    return _replay(tape)


class Replay:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape

    def before(self, op: Op) -> Replay | None:
        """If every output comes from `op`, the replay of what goes into it."""
        steps = [self.tape.steps[int(r[1:])] for r in map(str, self.tape.outputs) if r[0] == "v"]
        inputs = tuple(step[1] for step in steps if step[0] is op)
        whole = len(inputs) == len(self.tape.outputs)
        return _replay(self.tape._replace(outputs=inputs)) if whole else None

    @cached_property
    def degree(self) -> float:
        """As a polynomial in the parameters."""
        return self.tape.degree("p")

    def rows(self, parameters: Numbers, columns: Columns) -> Array:
        """Each output in each row, with shape (outputs, rows)."""
        out = np.empty((len(self.tape.outputs), len(columns[0])))
        for start in range(0, out.shape[1], step := self._row_kernel.chunk_rows):
            self._rows(parameters, _cut(columns, start, start + step), start, out)
        return out

    def mean_and_grad(self, parameters: Numbers, columns: Columns) -> Array:
        """The mean of the one output, followed by its gradient for each parameter."""
        count, step = len(columns[0]), self._mean_kernel.chunk_rows
        if count <= step:
            return self._mean(parameters, columns, 0, count)

        starts = range(0, count, step)
        parts = [self._mean(parameters, _cut(columns, i, i + step), i, count) for i in starts]
        return np.asarray(np.add.reduce(parts))

    @cached_property
    def gradients(self) -> list[Replay]:
        """For each output, the replay of it and of its derivative for each parameter."""
        parameters, row = unknowns(self.tape.n_parameters), unknowns(self.tape.n_columns)
        replays = []
        for output in self.tape.run(parameters, row):
            output = output if isinstance(output, Value) else Value(output)
            slopes = differentiate(output, parameters, keep_zeros=True)
            replays.append(Replay(record([output, *slopes], parameters, row)))
        return replays

    @cached_property
    def unguarded_columns(self) -> list[int]:
        """The columns where a NaN or infinity could go unnoticed, as in tanh(x) or 1 / x."""
        tape = self.gradients[0].tape
        spoils: set[Ref] = set(tape.outputs)
        for index, (op, *refs) in reversed(list(enumerate(tape.steps))):
            if f"v{index}" in spoils:
                if op in (add, sub, mul, neg):
                    spoils.update(refs)
                elif op is div or (op is power and refs[1] == 2):
                    spoils.add(refs[0])
        return [i for i in range(self.tape.n_columns) if f"x{i}" not in spoils]

    @cached_property
    def _row_kernel(self) -> Kernel:
        return Kernel(self.tape, mean=False)

    @cached_property
    def _mean_kernel(self) -> Kernel:
        return Kernel(self.gradients[0].tape, mean=True)

    # Where NumPy meets trouble, halve the rows until one is left, and let the engine judge it.

    def _rows(self, parameters: Numbers, chunk: Columns, start: int, out: Array) -> None:
        size = len(chunk[0])
        part = out[:, start : start + size]
        if self._row_kernel.run(parameters, chunk, 1, part):
            return
        if size == 1:
            part[:, 0] = self._one_row(list(parameters), chunk, start)
        else:
            self._rows(parameters, _cut(chunk, 0, size // 2), start, out)
            self._rows(parameters, _cut(chunk, size // 2, size), start + size // 2, out)

    def _mean(self, parameters: Numbers, chunk: Columns, start: int, count: int) -> Array:
        out = np.empty(len(parameters) + 1, chunk[0].dtype)
        if self._mean_kernel.run(parameters, chunk, count, out):
            return out
        if (size := len(chunk[0])) == 1:
            leaves = [Value(number) for number in parameters]
            (result,) = self._one_row(leaves, chunk, start)
            return np.array([each / count for each in (result, *(p.grad for p in leaves))])
        halves = (0, size // 2), (size // 2, size)
        first, second = (
            self._mean(parameters, _cut(chunk, a, b), start + a, count) for a, b in halves
        )
        return np.asarray(first + second)

    def _one_row(self, parameters: list[Any], chunk: Columns, index: int) -> list[float]:
        try:
            results = self.tape.run(parameters, [Value(column[0]).data for column in chunk])
            if isinstance(results[0], Value):
                results[0].backward()
                return [results[0].data]
            return results
        except NumericalError as error:
            raise NumericalError(f"row {index} (counting from 0): {error}") from None


_replay = lru_cache(maxsize=32)(Replay)


def _cut(columns: Columns, start: int, stop: int) -> Columns:
    if isinstance(columns, np.ndarray):
        return columns[:, start:stop]
    return [column[start:stop] for column in columns]
