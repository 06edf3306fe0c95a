"""Knowing, without running a function again, that its trace still holds."""

import builtins
import math
from collections.abc import Callable, Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType

import numpy as np

from neuron.engine import Op, Value
from neuron.engine.records import Function

_PURE_NAMES = {"abs", "sum", "zip", "len", "range", "enumerate", "list", "tuple", "reversed", "pow"}
_PURE_NAMES |= {name for name in (*dir(math), *dir(Value)) if not name.startswith("_")}
_PURE_NAMES |= {"dot", "softmax", "maximum", "minimum", "square"}
_PURE_NAMES |= {"half_mse", "mse", "huber", "log_loss"}
_PURE_NAMES -= {"data", "grad", "label"}
_PURE_MODULES = {"math", "numpy", "neuron"}
_PURE_FUNCTIONS_FROM = {"math", "neuron.engine.many", "neuron.nn.losses"}
_UNBOUND = object()  # what is read from a variable that has no value yet, or was deleted

Reads = list[tuple[Function, object]]  # a way to read each thing, and what it was


def never() -> bool:
    return False


def watch(function: Function) -> Callable[[], bool]:
    """A cheap test that `function` would record the same tape now as when this was called.

    It passes only for a function that reads nothing but numbers, operations and other such
    functions, and only while those are the very same objects.
    """
    reads: Reads = []
    if not _is_plain(function, reads, set()):
        return never

    def unchanged() -> bool:
        for read, value in reads:  # noqa: SIM110 - all() would take longer than the reads
            if read() is not value:
                return False
        return True

    return unchanged


def _is_plain(thing: object, reads: Reads, seen: set[Function]) -> bool:
    if thing is None or thing is _UNBOUND or isinstance(thing, (int, float, str, Op, np.ufunc)):
        return True
    if isinstance(thing, tuple):
        return all(_is_plain(each, reads, seen) for each in thing)
    if isinstance(thing, ModuleType):
        return thing.__name__ in _PURE_MODULES
    if getattr(thing, "__module__", None) in _PURE_FUNCTIONS_FROM:
        return True
    if any(thing is getattr(Value, name, None) for name in _PURE_NAMES):  # such as Value.tanh
        return True
    if not isinstance(thing, FunctionType) or vars(thing) or thing.__kwdefaults__:
        return False
    if thing in seen:
        return True
    seen.add(thing)
    names = set(_names_read(thing.__code__))
    if not all(name in thing.__globals__ or name in _PURE_NAMES for name in names):
        return False
    readers = _readers(thing, names)
    reads += [(read, read()) for read in readers]
    reads.append((lambda: thing.__code__, thing.__code__))  # a notebook's autoreload swaps it
    return all(_is_plain(read(), reads, seen) for read in readers)


def _readers(function: FunctionType, names: set[str]) -> list[Function]:
    """A way to read each default, closed-over variable and global that `function` uses."""
    readers: list[Function] = [lambda: function.__defaults__] if function.__defaults__ else []
    readers += [partial(_contents, cell) for cell in function.__closure__ or ()]
    for name in names:
        if name in function.__globals__ or name in vars(builtins):
            readers.append(partial(function.__globals__.get, name, _UNBOUND))
    return readers


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNBOUND


def _names_read(code: CodeType) -> Iterator[str]:
    """Every global and attribute name in `code`, and in the functions defined inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_read(constant)
