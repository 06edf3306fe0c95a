"""`mean_and_grad`: a function of one row, averaged and differentiated over columns of data."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from neuron.batch.freshness import never, watch
from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import unknowns
from neuron.data import Array, as_table, require_finite
from neuron.engine import Function, Value

_FLOAT = np.dtype(float)


def mean_and_grad(function: Function) -> Callable[..., tuple[float, tuple[float, ...]]]:
    """Turn a function of one row into one that gives its mean over many rows, and the gradient.

    Number arguments are parameters, and sequences are data columns of equal length:

        cost = mean_and_grad(lambda w, b, x, y: (w * x + b - y) ** 2 / 2)
        J, (dw, db) = cost(0.1, 0.0, xs, ys)
    """
    traces: dict[tuple[bool, ...], tuple[Callable[[], bool], Replay]] = {}

    def cost(*arguments: Any) -> tuple[float, tuple[float, ...]]:
        parameters, columns, is_column = [], [], []
        for each in arguments:
            if type(each) is not float and not (
                type(each) is np.ndarray and each.dtype is _FLOAT and each.ndim == 1 and len(each)
            ):
                each = _convert(each, f"argument {len(is_column) + 1}")
            if type(each) is float:
                parameters.append(each)
                is_column.append(False)
            else:
                columns.append(each)
                is_column.append(True)
                if len(each) != len(columns[0]):
                    raise ValueError(
                        f"the data columns have {len(columns[0])} and {len(each)} rows"
                    )
        if not math.isfinite(sum(parameters)):
            list(map(Value, parameters))  # it names the one at fault

        layout = tuple(is_column)
        known = traces.get(layout)
        if known is None or not known[0]():
            unchanged = never if known and known[0] is never else watch(function)
            known = traces[layout] = unchanged, _trace(function, layout)
        replay = known[1]
        for index in replay.unguarded_columns:
            require_finite(columns[index], f"data column {index + 1}")
        result = replay.mean_and_grad(np.array(parameters), columns or [np.zeros(1)]).tolist()
        return result[0], tuple(result[1:])

    return cost


def _convert(argument: Any, name: str) -> float | Array:
    if isinstance(argument, Value):
        return Value(argument.data).data
    if not hasattr(argument, "__len__") or getattr(argument, "ndim", 1) == 0:
        return Value(argument).data
    table = as_table(argument, name)
    if table.shape[1] != 1:
        raise ValueError(
            f"{name} has {table.shape[1]} columns: pass each as an argument of its own"
        )
    return table[:, 0]


def _trace(function: Function, is_column: tuple[bool, ...]) -> Replay:
    parameters = unknowns(is_column.count(False))

    def on_row(row: list[Value]) -> list[Value]:
        sources = iter(parameters), iter(row)
        return [function(*[next(sources[column]) for column in is_column])]

    return replay_of(on_row, parameters, is_column.count(True))
