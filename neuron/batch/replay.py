"""Running one row's tape over all the rows, with the answers and errors of the `Value` graph."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import cached_property, lru_cache

import numpy as np

from neuron.batch.kernel import Columns, Kernel, Numbers
from neuron.batch.program import Program
from neuron.batch.rewriting import residuals_of, with_rounded_kinks
from neuron.data import Array
from neuron.engine import NumericalError, Op, Value
from neuron.engine.core import gradients
from neuron.engine.faults import all_finite
from neuron.engine.functions import sigmoid
from neuron.engine.many import logits_behind
from neuron.engine.reals import finite
from neuron.engine.tape import Tape, record
from neuron.engine.unknowns import unknowns

_WORTH_COMPILING = 32  # rows: the engine does fewer than this sooner than new code is written


class Task(Enum):
    ROWS = "each output in each row"
    SLOPES = "the output and its gradient in each row"
    MEAN = "the mean of those"


@lru_cache(maxsize=32)
def replay_of(
    tape: Tape, n_parameters: int, n_columns: int, zeros: frozenset[int] = frozenset()
) -> Replay:
    """Equal tapes share one replay, so that it is compiled once."""
    return Replay(tape, n_parameters, n_columns, zeros)


class Replay:
    """The columns in `zeros` are taken to be 0 throughout."""

    def __init__(self, tape: Tape, n_parameters: int, n_columns: int, zeros: frozenset[int]):
        self.tape, self.sizes, self._zeros = tape, (n_parameters, n_columns), zeros
        self.n_outputs = len(tape.outputs)
        self._single: dict[int, Replay] = {}

    @cached_property
    def _program(self) -> Program:
        parameters, columns = map(unknowns, self.sizes)
        row = [0.0 if index in self._zeros else each for index, each in enumerate(columns)]
        return Program(parameters, columns, self.tape.run([*parameters, *row]))

    @cached_property
    def _with_slopes(self) -> Program:
        return self._program.with_slopes()

    @cached_property
    def degree(self) -> float:
        """As a polynomial in the parameters."""
        program = self._program
        return program.degree(program.parameters)

    @cached_property
    def data_degree(self) -> float:
        program = self._program
        return program.degree(program.columns)

    @cached_property
    def unguarded_columns(self) -> list[int]:
        return self._with_slopes.unguarded_columns()

    def output(self, index: int) -> Replay:
        """The replay of one output alone."""
        if index not in self._single:
            program = self._program
            self._single[index] = self._of(program._replace(outputs=[program.outputs[index]]))
        return self._single[index]

    @property
    def outputs(self) -> list[Value | float]:
        """As graphs over unknowns."""
        return self._program.outputs

    def before(self, op: Op) -> Replay | None:
        """If every output comes from `op`, the replay of what goes into it."""
        program = self._program
        made = [each for each in program.outputs if isinstance(each, Value) and each.op is op]
        if len(made) < self.n_outputs:
            return None
        return self._of(program._replace(outputs=[each.inputs[0] for each in made]))

    @cached_property
    def logits(self) -> Replay | None:
        """The replay of what goes into a last sigmoid or softmax."""
        program = self._program
        found = logits_behind(program.outputs)
        return self._of(program._replace(outputs=found)) if found else self.before(sigmoid)

    @staticmethod
    def _of(program: Program) -> Replay:
        tape = record(program.outputs, program.parameters + program.columns)
        return replay_of(tape, len(program.parameters), len(program.columns))

    @cached_property
    def is_piecewise(self) -> bool:
        return any(step[0].is_piecewise for step in self.tape.steps if isinstance(step, tuple))

    @cached_property
    def residuals(self) -> Replay | None:
        """If the one output is a sum of squares, the replay of what is squared."""
        program = self._program
        found = residuals_of(program)
        return self._of(program._replace(outputs=found)) if found else None

    @cached_property
    def rounded(self) -> tuple[Replay, int]:
        """The same with its kinks rounded off, and how many: their radii follow the parameters."""
        program = with_rounded_kinks(self.tape, *self.sizes)
        return self._of(program), len(program.parameters) - self.sizes[0]

    def rows(self, parameters: Numbers, columns: Columns) -> Array:
        """Each output in each row, with shape (outputs, rows)."""
        return self._gather(Task.ROWS, self.n_outputs, parameters, columns)

    def slopes(self, parameters: Numbers, columns: Columns) -> Array:
        """The one output and then its derivative for each parameter, each in every row."""
        return self._gather(Task.SLOPES, 1 + len(parameters), parameters, columns)

    def mean_and_grad(self, parameters: Numbers, columns: Columns) -> Array:
        """The mean of the one output, followed by its gradient for each parameter."""
        return np.asarray(self.means(parameters, columns))

    def means(self, parameters: Numbers, columns: Columns) -> Numbers:
        """The same as it comes, in a list or an array."""
        kernel, count = self._mean_kernel, len(columns[0])
        if count <= kernel.chunk_rows:  # a short cut, for where a microsecond counts
            mean = kernel.run(parameters, columns, count)
            if mean is not None:
                return mean
        parts = [part for _, part in self._chunks(Task.MEAN, parameters, columns)]
        return np.asarray(np.array(parts).sum(axis=0))

    @cached_property
    def _row_kernel(self) -> Kernel:
        return Kernel(self._program, mean=False)

    @cached_property
    def _slope_kernel(self) -> Kernel:
        return Kernel(self._with_slopes, mean=False)

    @cached_property
    def _mean_kernel(self) -> Kernel:
        return Kernel(self._with_slopes, mean=True)

    def _kernel(self, task: Task) -> Kernel:
        if task is Task.ROWS:
            return self._row_kernel
        return self._slope_kernel if task is Task.SLOPES else self._mean_kernel

    def _gather(self, task: Task, height: int, parameters: Numbers, columns: Columns) -> Array:
        kernel, count = self._kernel(task), len(columns[0])
        if count <= kernel.chunk_rows:  # as in `means`
            whole = kernel.run(parameters, columns, count)
            if whole is not None:
                return np.asarray(whole, float)
        out = np.empty((height, count))
        for rows, part in self._chunks(task, parameters, columns):
            out[:, rows] = part
        return out

    def _chunks(
        self, task: Task, parameters: Numbers, columns: Columns
    ) -> Iterator[tuple[slice | Array, Numbers]]:
        """The task done piece by piece: some rows, and their result."""
        kernel, count = self._kernel(task), len(columns[0])
        size = kernel.chunk_rows
        chunks = [slice(start, start + size) for start in range(0, count, size)]

        def run(rows: slice) -> Numbers | None:
            return kernel.run(parameters, _take(columns, rows), count)

        parts = kernel.sharing.map(run, chunks) if kernel.sharing else map(run, chunks)
        for rows, part in zip(chunks, parts):
            if part is None:
                indices = np.arange(*rows.indices(count))
                yield from self.in_halves(task, parameters, columns, indices)
            else:
                yield rows, part

    def in_halves(
        self, task: Task, parameters: Numbers, columns: Columns, rows: Array
    ) -> Iterator[tuple[Array, Numbers]]:
        """Where NumPy meets trouble, halve the rows until one is left, and let the engine judge it.

        If the engine finds no fault, a 0 in that row may have cut the trouble off. The rows with
        the same zeros then get code of their own, in which the same paths are cut.
        """
        count, waiting = len(columns[0]), [rows]
        while waiting:
            rows = waiting.pop()
            chunk = _take(columns, rows)
            if (part := self._kernel(task).run(parameters, chunk, count)) is not None:
                yield rows, part
            elif len(rows) > 1:
                waiting += rows[len(rows) // 2 :], rows[: len(rows) // 2]
            else:
                row = [column[0] for column in chunk][: self.sizes[1]]
                judged = self._by_engine(task, parameters, row, rows[0])
                yield rows, judged / count if task is Task.MEAN else judged[:, None]
                zeros = frozenset(index for index, number in enumerate(row) if number == 0)
                if task is Task.ROWS or zeros == self._zeros or not waiting:
                    continue
                rest = np.concatenate(waiting[::-1])
                is_alike = np.all([columns[index][rest] == 0 for index in zeros], axis=0)
                if is_alike.sum() >= _WORTH_COMPILING:
                    variant = replay_of(self.tape, *self.sizes, zeros)
                    yield from variant.in_halves(task, parameters, columns, rest[is_alike])
                    waiting = [] if is_alike.all() else [rest[~is_alike]]

    def _by_engine(self, task: Task, parameters: Numbers, row: list[float], index: int) -> Array:
        try:
            leaves, data = [Value(number) for number in parameters], [*map(finite, row)]
            if task is Task.ROWS:
                return np.array(self.tape.run([leaf.data for leaf in leaves] + data))
            (output,) = self.tape.run([*leaves, *data])
            result = output if isinstance(output, Value) else Value(output)
            gradient = all_finite(gradients(result))
            return np.array([result.data, *(gradient.get(leaf, 0.0) for leaf in leaves)])
        except NumericalError as error:
            raise NumericalError(f"row {index} (counting from 0): {error}") from None


def _take(columns: Columns, rows: slice | Array) -> Columns:
    if isinstance(columns, np.ndarray):
        return columns[:, rows]
    return [column[rows] for column in columns]
