"""A model's plain attributes, such as a mean that it subtracts, as JSON and back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum
from logging import Logger
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from neuron.engine import Value
from neuron.nn.attributes import Container, parts_of

_KEPT = object()  # in a list or a dict: what the model has there stays
_ARRAY_KINDS, _LARGEST_ITEM = "biufU", 8  # bytes: a longer float would lose digits


def settings_of(model: Container) -> dict[str, Any]:
    """The plain attributes of each Module. Refuse any other that the forward pass may read."""
    settings: dict[str, Any] = {}
    parts = dict(parts_of(model))
    read = _names_read(list(parts.values()))
    for path, part in parts.items():
        settings[path] = {}
        for name, thing in vars(part).items():
            if _is_savable(thing):
                if not _is_structure(thing) or _is_plain(thing):
                    settings[path][name] = encode(thing)
            elif name in read:
                where = ".".join(filter(None, ["self", path, name]))
                raise ValueError(
                    f"the predictions depend on {where}, a {type(thing).__name__} that cannot be "
                    "saved. Keep it as numbers, text or NumPy arrays (for pandas, .to_numpy()), or "
                    "make it a Module"
                )
    return settings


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
    return callable(thing) or isinstance(thing, (Value, Container, ModuleType, Enum, range, Logger))


def _is_plain(thing: object) -> bool:
    return all(map(_is_data, _leaves(thing)))


def _is_savable(thing: object) -> bool:
    return all(_is_data(each) or _is_kept(each) for each in _leaves(thing))


def _is_structure(thing: object) -> bool:
    """Whether it has no number of its own to save."""
    return all(_is_kept(each) or isinstance(each, str | None) for each in _leaves(thing))


def _names_read(parts: list[Container]) -> set[str]:
    """Every name in the code that calling these can reach, as far as its text shows."""
    scopes: list[Mapping[str, object]] = [
        vars(kind) for part in parts for kind in type(part).__mro__
    ]
    scopes += [vars(part) for part in parts]
    names, waiting = set(), ["__call__", "forward"]
    while waiting:
        name = waiting.pop()
        if name in names:
            continue
        names.add(name)
        for scope in list(scopes):
            function = _function_in(scope.get(name))
            if function is not None and not str(function.__module__).startswith("neuron."):
                waiting += _words_in(function.__code__)
                if not any(function.__globals__ is known for known in scopes):
                    scopes.append(function.__globals__)
    return names


def _function_in(thing: object) -> FunctionType | None:
    """The function behind a method, a property or a decorator."""
    for attribute in "fget", "func", "__func__", "__wrapped__":
        thing = getattr(thing, attribute, thing)
    return thing if isinstance(thing, FunctionType) else None


def _words_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, str):  # as in getattr(self, "mean")
            yield constant
        elif isinstance(constant, CodeType):
            yield from _words_in(constant)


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
