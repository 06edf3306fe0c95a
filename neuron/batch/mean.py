"""`mean_and_grad`: a function of one row, averaged and differentiated over columns of data."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from neuron.batch.freshness import never, watch
from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import unknowns
from neuron.data import Array, as_table, require_finite
from neuron.engine.core import Function, Value

_FLOAT = np.dtype(float)


def mean_and_grad(function: Function) -> Callable[..., tuple[float, tuple[float, ...]]]:
    """Turn a function of one row into one that gives its mean over many rows, and the gradient.

    Number arguments are parameters, and sequences are data columns of equal length:

        cost = mean_and_grad(lambda w, b, x, y: (w * x + b - y) ** 2 / 2)
        J, (dw, db) = cost(0.1, 0.0, xs, ys)
    """
    traces: dict[tuple[type, ...], _Trace] = {}

    def cost(*arguments: Any) -> tuple[float, tuple[float, ...]]:
        parameters, columns = [], []
        for each in arguments:
            if type(each) is float or type(each) is np.float64:
                parameters.append(each)
            elif type(each) is np.ndarray and each.dtype is _FLOAT and each.ndim == 1 and each.size:
                columns.append(each)
                if len(each) != len(columns[0]):
                    raise ValueError(f"the columns have {len(columns[0])} and {len(each)} rows")
            else:
                return cost(*[_convert(a, f"argument {i}") for i, a in enumerate(arguments, 1)])
        if not math.isfinite(sum(parameters)):
            list(map(Value, parameters))  # it names the one at fault

        layout = tuple(map(type, arguments))
        known = traces.get(layout)
        if known is None or not known.unchanged():
            unchanged = never if known and known.unchanged is never else watch(function)
            trusted = known is not None or unchanged is not never
            known = traces[layout] = _Trace(unchanged, _trace(function, layout, trusted))
        replay = known.replay
        for index in replay.unguarded_columns:
            require_finite(columns[index], f"data column {index + 1}")
        mean, *gradient = replay.mean_and_grad(parameters, columns or [np.zeros(1)]).tolist()
        return mean, tuple(gradient)

    return cost


class _Trace(NamedTuple):
    unchanged: Callable[[], bool]
    replay: Replay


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
    return table[:, 0].view(_FLOAT)


def _trace(function: Function, layout: tuple[type, ...], trusted: bool) -> Replay:
    parameters = unknowns(len(layout) - layout.count(np.ndarray))

    def on_row(row: list[Value]) -> list[Value]:
        sources = iter(parameters), iter(row)
        return [function(*[next(sources[kind is np.ndarray]) for kind in layout])]

    return replay_of(on_row, parameters, layout.count(np.ndarray), trusted)
