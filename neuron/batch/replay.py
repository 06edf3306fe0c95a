"""Running one row's tape over all the rows, with the answers and errors of the `Value` graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextvars import copy_context
from functools import cached_property, lru_cache, partial

import numpy as np

from neuron.batch.code import Code
from neuron.batch.planning import Plan
from neuron.batch.program import Program
from neuron.data import Array
from neuron.engine import NumericalError, Op, Value
from neuron.engine.graph import Graph
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.tracing import Tape, record, unknowns

Columns = Array | Sequence[Array]  # a list of columns, or an array with one in each row
Numbers = Array | Sequence[float]

_CACHED_NUMBERS = 40_000  # a buffer of this size stays in the processor's cache
_FEWEST_ROWS = 256  # in a chunk
LONGEST_DOT = 10_000  # OpenBLAS would split a longer one, and its sum would depend on the cores
_SIZES_KEPT = 4  # buffers are kept for this many lengths of chunk
_WORTH_COMPILING = 32  # rows: the engine does fewer than this sooner than new code is written


class Kernel:
    """A program, compiled. Print `code.source` to see how."""

    def __init__(self, program: Program, slopes: bool, mean: bool) -> None:
        self.slopes, self.mean = slopes, mean
        self.code = code = Code(Plan(program), mean)
        self.chunk_rows = max(_FEWEST_ROWS, min(LONGEST_DOT, _CACHED_NUMBERS // code.tallest_block))
        self._compiled = compile(code.source, "<kernel>", "exec")
        self._idle: dict[tuple[int, object], list[Function]] = {}  # code with buffers, by size

    def _bind(self, rows: int, dtype: object) -> Function:
        """The code, with buffers of its own."""
        scope = self.code.constants | {"n": rows, "dtype": dtype}
        exec(self._compiled, scope)
        # Entering errstate costs as much as two operations, so keep a context that is in it.
        with np.errstate(all="raise", under="ignore"):
            return partial(copy_context().run, scope.pop("run"))  # type: ignore[arg-type]

    def run(self, parameters: Numbers, chunk: Columns, count: int) -> Numbers | None:
        """Each output in each row or, for a mean, its sum over `count`. None if NumPy failed."""
        size = len(chunk[0]), chunk[0].dtype
        if (idle := self._idle.get(size)) is None:
            if len(self._idle) >= _SIZES_KEPT:
                self._idle.clear()
            idle = self._idle[size] = []
        try:
            code = idle.pop()  # no two threads may use the same buffers
        except IndexError:
            code = self._bind(*size)
        try:
            return code(parameters, chunk, count)  # type: ignore[no-any-return]
        except ArithmeticError:
            return None
        finally:
            idle.append(code)


@lru_cache(maxsize=32)
def replay_of(tape: Tape, n_parameters: int, zeros: frozenset[int] = frozenset()) -> Replay:
    """Equal tapes share one replay, so that it is compiled once."""
    return Replay(tape, n_parameters, zeros)


class Replay:
    """The tape's first inputs are parameters. The columns in `zeros` are 0 throughout."""

    def __init__(self, tape: Tape, n_parameters: int, zeros: frozenset[int]) -> None:
        self.tape, self._zeros, self.n_outputs = tape, zeros, len(tape.outputs)
        self.sizes = n_parameters, tape.n_inputs - n_parameters
        self._kernels: dict[tuple[bool, bool], Kernel] = {}
        self._parts: dict[object, Replay] = {}

    @cached_property
    def program(self) -> Program:
        parameters, columns = map(unknowns, self.sizes)
        row = [0.0 if index in self._zeros else each for index, each in enumerate(columns)]
        return Program(parameters, columns, self.tape.run([*parameters, *row]))

    @cached_property
    def _with_slopes(self) -> Program:
        return self.program.with_slopes()

    @cached_property
    def degree(self) -> float:
        """As a polynomial in the parameters."""
        return self.program.degree(self.program.parameters)

    @cached_property
    def data_degree(self) -> float:
        return self.program.degree(self.program.columns)

    @cached_property
    def unguarded_columns(self) -> list[int]:
        return self._with_slopes.unguarded_columns()

    @cached_property
    def operations(self) -> set[Op]:
        return {step[0] for step in self.tape.steps if isinstance(step, tuple)}

    def of(self, nodes: Sequence[Value | float], n_columns: int | None = None) -> Replay:
        """The replay of some nodes of its program, which may need only the first few columns."""
        key = n_columns, *nodes
        if key not in self._parts:
            parameters, columns, _ = self.program
            tape = record(nodes, parameters + columns[:n_columns])
            self._parts[key] = replay_of(tape, len(parameters))
        return self._parts[key]

    def rows(self, parameters: Numbers, columns: Columns, slopes: bool = False) -> Array:
        """Each output in each row, with shape (outputs, rows).

        With `slopes`, the one output and then its derivative for each parameter.
        """
        kernel = self._kernel(slopes, mean=False)
        out = np.empty((1 + len(parameters) if slopes else self.n_outputs, len(columns[0])))
        for rows, part in self._chunks(kernel, parameters, columns):
            out[:, rows] = part
        return out

    def means(self, parameters: Numbers, columns: Columns) -> Numbers:
        """The mean of the one output, followed by its gradient for each parameter."""
        kernel, count = self._kernel(slopes=True, mean=True), len(columns[0])
        if count <= kernel.chunk_rows:  # a short cut, for where a microsecond counts
            mean = kernel.run(parameters, columns, count)
            if mean is not None:
                return mean
        parts = np.array([part for _, part in self._chunks(kernel, parameters, columns)])
        return np.asarray(parts.sum(axis=0))

    def _kernel(self, slopes: bool, mean: bool) -> Kernel:
        if (slopes, mean) not in self._kernels:
            program = self._with_slopes if slopes else self.program
            self._kernels[slopes, mean] = Kernel(program, slopes, mean)
        return self._kernels[slopes, mean]

    def _chunks(
        self, kernel: Kernel, parameters: Numbers, columns: Columns
    ) -> Iterator[tuple[slice | Array, Numbers]]:
        """The work done chunk by chunk: some rows, and their result."""
        count = len(columns[0])
        for start in range(0, count, kernel.chunk_rows):
            rows = slice(start, start + kernel.chunk_rows)
            if (part := kernel.run(parameters, _take(columns, rows), count)) is not None:
                yield rows, part
            else:
                yield from self.in_halves(
                    kernel, parameters, columns, np.r_[slice(*rows.indices(count))]
                )

    def in_halves(
        self, like: Kernel, parameters: Numbers, columns: Columns, rows: Array
    ) -> Iterator[tuple[Array, Numbers]]:
        """Where NumPy meets trouble, halve the rows until one is left, and run the engine on it.

        If the engine finds no fault, a 0 in that row may have cut the trouble off. The rows with
        the same zeros then get code of their own, in which the same paths are cut.
        """
        kernel, count, waiting = self._kernel(like.slopes, like.mean), len(columns[0]), [rows]
        while waiting:
            rows = waiting.pop()
            chunk = _take(columns, rows)
            if (part := kernel.run(parameters, chunk, count)) is not None:
                yield rows, part
            elif len(rows) > 1:
                waiting += rows[len(rows) // 2 :], rows[: len(rows) // 2]
            else:
                row = [column[0] for column in chunk][: self.sizes[1]]
                result = np.array(self._by_engine(kernel.slopes, parameters, row, rows[0]))
                yield rows, result / count if kernel.mean else result[:, None]
                zeros = frozenset(index for index, number in enumerate(row) if number == 0)
                # A user's operation may read something that changes, so none is run on a 0 once.
                if zeros > self._zeros and waiting and all(op.array for op in self.operations):
                    rest = np.concatenate(waiting[::-1])
                    is_alike = np.all([columns[index][rest] == 0 for index in zeros], axis=0)
                    if is_alike.sum() >= _WORTH_COMPILING:
                        variant = replay_of(self.tape, self.sizes[0], zeros)
                        yield from variant.in_halves(kernel, parameters, columns, rest[is_alike])
                        waiting = [] if is_alike.all() else [rest[~is_alike]]

    def _by_engine(self, slopes: bool, parameters: Numbers, row: Numbers, index: int) -> Numbers:
        try:
            numbers = [*map(finite, [*parameters, *row])]
            if not slopes:
                return self.tape.run(numbers)
            leaves = [Value(number) for number in parameters]
            (output,) = self.tape.run([*leaves, *numbers[len(leaves) :]])
            graph = Graph(output if isinstance(output, Value) else Value(output))
            return [graph.root.data, *(graph.gradients.get(leaf, 0.0) for leaf in leaves)]
        except NumericalError as error:
            raise NumericalError(f"row {index} (counting from 0): {error}") from None


def _take(columns: Columns, rows: slice | Array) -> Columns:
    if isinstance(columns, np.ndarray):
        return columns[:, rows]
    return [column[rows] for column in columns]
