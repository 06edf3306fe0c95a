"""Finding what a model holds among its attributes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neuron.engine.core import Value


class Container:
    """An object whose attributes are searched, as the items of a list or a dict are."""


def contents(thing: Any, path: str = "", seen: set[int] | None = None) -> Iterator[tuple[str, Any]]:
    """Each Value and Container in `thing`, once, and the way to it, such as "layers.0.b"."""
    seen = set() if seen is None else seen
    if isinstance(thing, (Value, Container)):
        if id(thing) in seen:
            return
        seen.add(id(thing))
        yield path.removeprefix("."), thing
        thing = getattr(thing, "__dict__", None)
    if isinstance(thing, (dict, list, tuple)) or (
        isinstance(thing, np.ndarray) and thing.dtype == object
    ):
        for key, item in thing.items() if isinstance(thing, dict) else enumerate(thing):
            yield from contents(item, f"{path}.{key}", seen)


def values_in(model: Container) -> dict[Value, str]:
    return {each: path for path, each in contents(model) if isinstance(each, Value)}
