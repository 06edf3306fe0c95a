"""`mean_and_grad`: a function of one row, averaged and differentiated over columns of data."""

from collections.abc import Callable
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy import float64, ndarray  # looking these up in `np` for each argument takes too long

from neuron.batch.freshness import never, watch
from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import require_repeatable, trace
from neuron.data import Array, as_table, require_finite, require_same_rows
from neuron.engine import Value
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.unknowns import unknowns

_FLOAT = np.dtype(float)
Layout = tuple[type, ...]  # of the arguments, which tells the parameters from the columns


class _Trace(NamedTuple):
    unchanged: Callable[[], bool]
    replay: Replay


def mean_and_grad(function: Function) -> Callable[..., tuple[float, tuple[float, ...]]]:
    """Turn a function of one row into one that gives its mean over many rows, and the gradient.

    Number arguments are parameters, and sequences are data columns of equal length:

        cost = mean_and_grad(lambda w, b, x, y: (w * x + b - y) ** 2 / 2)
        J, (dw, db) = cost(0.1, 0.0, xs, ys)
    """
    traces: dict[Layout, _Trace] = {}

    def cost(*arguments: object) -> tuple[float, tuple[float, ...]]:
        sorted_out = _sort_out(arguments)
        if sorted_out is None:
            require_same_rows({f"argument {i}": each for i, each in enumerate(arguments, 1)})
            return cost(*[_convert(each, f"argument {i}") for i, each in enumerate(arguments, 1)])
        parameters, columns = sorted_out
        layout = tuple(map(type, arguments))
        known = traces.get(layout)
        if known is None or not known.unchanged():
            known = traces[layout] = _trace(function, layout, known)
        for index in known.replay.unguarded_columns:
            require_finite(columns[index], f"data column {index + 1}")
        result = known.replay.means(parameters, columns or [np.zeros(1)])
        numbers = result.tolist() if isinstance(result, ndarray) else result
        return numbers[0], tuple(numbers[1:])

    return cost


def _sort_out(arguments: tuple[Any, ...]) -> tuple[list[float], list[Array]] | None:
    """The parameters and the columns, or None if some argument has to be converted first."""
    parameters: list[float] = []
    columns: list[Array] = []
    for each in arguments:
        kind = type(each)
        if kind is float or kind is float64:
            parameters.append(each if isfinite(each) else finite(each))
        elif kind is ndarray and each.dtype is _FLOAT and each.ndim == 1 and (rows := len(each)):
            columns.append(each)
            if rows != len(columns[0]):
                raise ValueError(f"the columns have {len(columns[0])} and {rows} rows")
        else:
            return None
    return parameters, columns


def _convert(argument: object, name: str) -> float | Array:
    if isinstance(argument, Value):
        return finite(argument.data)
    if not hasattr(argument, "__len__") or getattr(argument, "ndim", 1) == 0:
        return finite(argument)
    table = as_table(argument, name)
    if table.shape[1] != 1:
        raise ValueError(
            f"{name} has {table.shape[1]} columns: pass each as an argument of its own"
        )
    return table[:, 0].view(_FLOAT)


def _trace(function: Function, layout: Layout, earlier: _Trace | None) -> _Trace:
    n_columns = layout.count(ndarray)
    parameters = unknowns(len(layout) - n_columns)

    def on_row(row: list[Value]) -> list[Value]:
        numbers, columns = iter(parameters), iter(row)
        return [function(*[next(columns if kind is ndarray else numbers) for kind in layout])]

    read_objects_before = earlier is not None and earlier.unchanged is never
    unchanged = never if read_objects_before else watch(function)
    tape = trace(on_row, parameters, n_columns)
    if unchanged is never and not read_objects_before:  # it reads objects, and one may be a die
        require_repeatable(tape, on_row, parameters, n_columns)
    return _Trace(unchanged, replay_of(tape, len(parameters), n_columns))
