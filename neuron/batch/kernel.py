"""Running the code of a program on one chunk of rows."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import cast

import numpy as np

from neuron.batch.code import Code
from neuron.batch.cores import Sharing
from neuron.batch.planning import Plan
from neuron.batch.program import Program
from neuron.data import Array
from neuron.engine.records import Function

Columns = Array | Sequence[Array]  # a list of columns, or an array with one in each row
Numbers = Array | Sequence[float]
_Run = Callable[[Numbers, Columns, int], Numbers | None]

_CACHED_NUMBERS = 40_000  # a buffer of this size stays in the processor's cache
_FEWEST_ROWS = 256  # in a chunk
LONGEST_DOT = 10_000  # OpenBLAS would split a longer one, and its sum would depend on the cores
_SPLIT_BY_BLAS = 2**18  # multiplications: it may use the cores itself for a larger matrix product
_SIZES_KEPT = 4  # buffers are kept for this many lengths of chunk


class Kernel:
    """A program, compiled. Print `source` to see how."""

    def __init__(self, program: Program, mean: bool) -> None:
        code = Code(Plan(program), mean)
        self.source = code.source
        self.chunk_rows = max(_FEWEST_ROWS, min(LONGEST_DOT, _CACHED_NUMBERS // code.tallest_block))
        is_split = code.largest_product * self.chunk_rows > _SPLIT_BY_BLAS
        # Only the parts of a mean are small enough to be held all at once.
        suits_threads = mean and not is_split and not code.calls_a_users_op
        self.sharing = Sharing() if suits_threads else None
        self._code, self._constants = compile(code.source, "<kernel>", "exec"), code.constants
        self._idle: dict[tuple[int, object], list[_Run]] = {}  # code with buffers, by their size

    def _bind(self, rows: int, dtype: object) -> _Run:
        """The code, with buffers of its own."""
        scope = self._constants | {"n": rows, "dtype": dtype}
        exec(self._code, scope)
        # Entering errstate costs as much as two operations, so keep a context that is in it.
        with np.errstate(all="raise", under="ignore"):
            return partial(copy_context().run, cast(Function, scope.pop("run")))

    def run(self, parameters: Numbers, chunk: Columns, count: int) -> Numbers | None:
        """Each output in each row or, for a mean, its sum over `count`. None if NumPy failed."""
        first = chunk[0]
        size = len(first), first.dtype
        if (idle := self._idle.get(size)) is None:
            if len(self._idle) >= _SIZES_KEPT:
                self._idle.clear()
            idle = self._idle[size] = []
        try:
            code = idle.pop()  # no two threads may use the same buffers
        except IndexError:
            code = self._bind(*size)
        try:
            return code(parameters, chunk, count)
        except ArithmeticError:
            return None
        finally:
            idle.append(code)
