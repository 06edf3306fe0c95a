"""What a user's model is besides its parameters: its plain attributes, and what its code gives."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from logging import Logger
from types import ModuleType
from typing import Any

import numpy as np

from neuron.engine import Value
from neuron.nn.base import Model, parts_of
from neuron.nn.rows import outputs_of

Sample = list[list[float]]  # a row, and its outputs
# Far apart, so that some are inside any model's domain.
_SIZES = 0.7, -1.3, 0.013, 42.0, 5100.0, 2.3e6
_RUNS = 3
_WIDEST_ROW = 33  # that is tried, on a model that has not said how many features it takes
_AGREEMENT, _NEAR_ZERO = 1e-6, 1e-12
_KEPT = object()  # in a list or a dict: what the model has there stays
_ARRAY_KINDS, _LARGEST_ITEM = "biufU", 8  # bytes: a longer float would lose digits


def settings_of(model: Model) -> dict[str, Any]:
    """The plain attributes of each part. Refuse any other that the predictions depend on."""
    settings: dict[str, Any] = {}
    for path, part in parts_of(model).items():
        settings[path] = {}
        for name, thing in vars(part).items():
            if _is_savable(thing):
                if not _is_structure(thing) or _is_plain(thing):
                    settings[path][name] = encode(thing)
            elif _depends_on(model, thing):
                where = ".".join(filter(None, ["self", path, name]))
                raise ValueError(
                    f"the predictions depend on {where}, a {type(thing).__name__} that cannot be "
                    "saved. Keep it as numbers, text or NumPy arrays (for pandas, .to_numpy()), or "
                    "make it a Module"
                )
    return settings


def _depends_on(model: Model, thing: object) -> bool:
    """Whether the outputs are other with None in its place, or there are none to tell by."""
    known = [part.n_inputs for part in parts_of(model).values() if part.n_inputs]
    for width in [model.n_inputs] if model.n_inputs else [*known, *range(1, _WIDEST_ROW)]:
        rows = _made_up_rows(width)
        if any(outputs := _outputs(model, rows)):
            return _outputs(model, rows, without=thing) != outputs
    return True


def samples_of(model: Model) -> list[Sample]:
    """A few made-up rows and the outputs for them, by which `load` knows it for the same model.

    One that gives other outputs each time, as with dropout, has none.
    """
    rows = _made_up_rows(model.n_inputs) if model.n_inputs else []
    outputs = _outputs(model, rows * _RUNS)
    is_steady = outputs == outputs[: len(rows)] * _RUNS
    return [[row, each] for row, each in zip(rows, outputs) if each and is_steady]


def first_difference(model: Model, samples: list[Sample]) -> str:
    """Words for a row on which `model` gives other outputs than were saved, if there is one."""
    agree = partial(math.isclose, rel_tol=_AGREEMENT, abs_tol=_NEAR_ZERO)
    for (row, saved), found in zip(samples, _outputs(model, [row for row, _ in samples])):
        if len(found) != len(saved) or not all(map(agree, found, saved)):
            return f"on {row!s:.60} that gave {saved!s:.60}, and this gives {found!s:.60}"
    return ""


def _made_up_rows(width: int) -> list[list[float]]:
    return [[size * (1 + index / 7) for index in range(width)] for size in _SIZES]


def _outputs(model: Model, rows: list[list[float]], without: object = None) -> list[list[float]]:
    """The outputs for each row, or none where it has none."""
    # Its forward pass may change it, so run a copy. A file or a lock cannot be copied, and stays.
    stand_ins: dict[int, object] = {}
    for part in parts_of(model).values():
        for thing in vars(part).values():
            if not _is_savable(thing) or isinstance(thing, ModuleType):
                stand_ins[id(thing)] = None if thing is without else thing
    model = copy.deepcopy(model, stand_ins)
    found: list[list[float]] = [[] for _ in rows]
    for row, outputs in zip(rows, found):
        with suppress(Exception), np.errstate(all="ignore"):  # a made-up row may be no row at all
            outputs += [getattr(each, "data", each) for each in outputs_of(model, row)]
    return found


def _leaves(thing: object) -> Iterator[object]:
    """What is left when its lists, tuples and dicts are opened."""
    if isinstance(thing, dict):
        keys_are_data = all(_is_data(each) for key in thing for each in _leaves(key))
        thing = list(thing.values()) if keys_are_data else object()
    if isinstance(thing, list) or type(thing) is tuple:
        for each in thing:
            yield from _leaves(each)
    else:
        yield thing


def _is_data(thing: object) -> bool:
    if isinstance(thing, (np.ndarray, np.generic)):
        is_short = thing.dtype.kind == "U" or thing.dtype.itemsize <= _LARGEST_ITEM
        return thing.dtype.kind in _ARRAY_KINDS and is_short and not np.ma.isMaskedArray(thing)
    return thing is None or type(thing) in (bool, int, float, str)


def _is_kept(thing: object) -> bool:
    """Whether it is saved elsewhere, or is part of the code, which `into=` brings along."""
    if isinstance(thing, np.ndarray) and thing.dtype == object:
        return all(map(_is_kept, thing.flat))
    if isinstance(thing, tuple):  # a named one
        return all(map(_is_kept, thing))
    return callable(thing) or isinstance(thing, (Value, Model, ModuleType, Enum, range, Logger))


def _is_plain(thing: object) -> bool:
    return all(map(_is_data, _leaves(thing)))


def _is_savable(thing: object) -> bool:
    return all(_is_data(each) or _is_kept(each) for each in _leaves(thing))


def _is_structure(thing: object) -> bool:
    """Whether it has no number of its own to save."""
    return all(_is_kept(each) or isinstance(each, str | None) for each in _leaves(thing))


def encode(thing: object) -> object:
    """JSON has only lists, so each container is tagged with what it was."""
    if _is_kept(thing) and type(thing) is not tuple:
        return {"kept": None}
    if isinstance(thing, (np.ndarray, np.generic)):
        return {"array": thing.tolist()} if thing.ndim else thing.item()
    if isinstance(thing, dict):
        return {"pairs": [[encode(key), encode(each)] for key, each in thing.items()]}
    if isinstance(thing, (list, tuple)):
        return {"list" if isinstance(thing, list) else "tuple": [*map(encode, thing)]}
    return thing


def decode(thing: object) -> object:
    if not isinstance(thing, dict):
        return thing
    ((kind, items),) = thing.items()
    if kind == "kept":
        return _KEPT
    if kind == "pairs":
        return {decode(key): decode(each) for key, each in items}
    if kind == "dict":  # as version 1 wrote one, whose keys were all text
        return {key: decode(each) for key, each in items.items()}
    if kind == "array":
        return np.array(items)
    return {"list": list, "tuple": tuple}[kind](map(decode, items))


def merged(saved: object, present: Any) -> object:  # noqa: ANN401 - it has the form of `saved`
    """`saved`, with the Values and the code of `present` in their places."""
    if saved is _KEPT:
        return present
    if all(each is not _KEPT for each in _leaves(saved)):
        return saved
    if isinstance(saved, dict):
        return {key: merged(each, present[key]) for key, each in saved.items()}
    assert isinstance(saved, (list, tuple))
    return type(saved)(merged(each, present[index]) for index, each in enumerate(saved))
