"""`mean_and_grad`: a function of one row, averaged and differentiated over columns of data."""

from collections.abc import Callable
from math import isfinite
from operator import is_
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numpy import float64, ndarray  # looking these up in `np` for each argument takes too long

from neuron.batch.program import require_repeatable, trace
from neuron.batch.replay import Replay, replay_of
from neuron.data import Array, as_table, require_finite, require_same_rows
from neuron.engine import OPS, Value
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.tracing import unknowns

_FLOAT = np.dtype(float)
_OUR_FUNCTIONS = "neuron.engine.", "neuron.nn.losses"
Signature = tuple[type, ...]  # of the arguments, which tells the parameters from the columns


def mean_and_grad(function: Function) -> Callable[..., tuple[float, tuple[float, ...]]]:
    """Turn a function of one row into one that gives its mean over many rows, and the gradient.

    Number arguments are parameters, and sequences are data columns of equal length:

        cost = mean_and_grad(lambda w, b, x, y: (w * x + b - y) ** 2 / 2)
        J, (dw, db) = cost(0.1, 0.0, xs, ys)
    """
    traces: dict[Signature, tuple[Replay | None, list[object]]] = {}

    def cost(*arguments: Any) -> tuple[float, tuple[float, ...]]:  # noqa: ANN401 - data of any kind
        parameters: list[float] = []
        columns: list[Array] = []
        for each in arguments:
            kind = type(each)
            if (kind is float or kind is float64) and isfinite(each):
                parameters.append(each)
            elif kind is ndarray and each.dtype is _FLOAT and each.ndim == 1 and len(each):
                columns.append(each)
                if len(each) != len(columns[0]):
                    raise ValueError(f"the columns have {len(columns[0])} and {len(each)} rows")
            else:
                named = {f"argument {place}": each for place, each in enumerate(arguments, 1)}
                require_same_rows(named)
                return cost(*map(_convert, named.values(), named))
        signature = tuple(map(type, arguments))
        replay, earlier = traces.get(signature, (None, []))
        if not (replay and earlier and all(map(is_, earlier, _reads(function)))):
            reads = _reads(function) if _is_self_contained(function) else []
            replay = _trace(function, signature, replay, may_be_random=not reads)
            traces[signature] = replay, reads
        for index in replay.unguarded_columns:
            require_finite(columns[index], f"data column {index + 1}")
        result = replay.means(parameters, columns or [np.zeros(1)])
        numbers = result.tolist() if isinstance(result, ndarray) else result
        return numbers[0], tuple(numbers[1:])

    return cost


def _convert(argument: object, name: str) -> float | Array:
    if isinstance(argument, Value):
        return finite(argument.data)
    if not hasattr(argument, "__len__") or getattr(argument, "ndim", 1) == 0:
        return float(finite(argument))
    table = as_table(argument, name)
    if table.shape[1] != 1:
        raise ValueError(
            f"{name} has {table.shape[1]} columns: pass each as an argument of its own"
        )
    return table[:, 0].view(_FLOAT)


def _reads(function: Function) -> list[object]:
    """Its code and its defaults, and then what it finds under each name from outside."""
    code = function.__code__  # which a notebook's autoreload swaps
    found = [code, function.__defaults__, *map(function.__globals__.get, code.co_names)]
    try:
        for cell in function.__closure__ or ():
            found.append(cell.cell_contents)
    except ValueError:  # a variable that has no value now
        found.append(cell)
    return found


def _is_self_contained(function: Function) -> bool:
    """Whether all that it names is a plain number or a built-in operation.

    Its trace then holds for as long as those are the very same objects.
    """
    if not isinstance(function, FunctionType) or function.__defaults__ or function.__kwdefaults__:
        return False
    code = function.__code__
    return (
        not any(isinstance(each, CodeType) for each in code.co_consts)  # a function within
        and all(name in OPS or name in function.__globals__ for name in code.co_names)
        and all(map(_is_constant, _reads(function)[1:]))
    )


def _is_constant(thing: object) -> bool:
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__")).startswith(_OUR_FUNCTIONS)
    return thing is None or thing is np or isinstance(thing, (int, float, np.ufunc))


def _trace(
    function: Function, signature: Signature, last: Replay | None, may_be_random: bool
) -> Replay:
    n_columns = signature.count(ndarray)
    parameters = unknowns(len(signature) - n_columns)

    def on_row(row: list[Value]) -> list[Value]:
        numbers, columns = iter(parameters), iter(row)
        return [function(*[next(columns if kind is ndarray else numbers) for kind in signature])]

    tape = trace(on_row, parameters, n_columns)
    if last and last.tape == tape:
        return last
    if may_be_random:
        require_repeatable(tape, on_row, parameters, n_columns)
    return replay_of(tape, len(parameters))
