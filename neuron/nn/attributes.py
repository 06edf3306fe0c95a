"""Finding what a model holds among its attributes."""

from collections.abc import Iterable, Iterator

import numpy as np

from neuron.engine import Value
from neuron.engine.tracing import Unknown


class Container:
    """An object whose attributes are searched, as the items of a list or a dict are."""


def _items(thing: object) -> Iterable[tuple[object, object]]:
    """What `thing` holds, each with its key."""
    if isinstance(thing, (list, tuple)):
        return enumerate(thing)
    if isinstance(thing, Container):
        return [*vars(thing).items()]  # a copy, since another thread may be adding one
    if isinstance(thing, dict):
        return thing.items()
    if isinstance(thing, np.ndarray) and thing.dtype == object:
        return enumerate(np.atleast_1d(thing))
    return ()


def values_in(model: Container) -> dict[Value, tuple[object, ...]]:
    """Each Value that `model` holds, and the keys that lead to it."""
    return _search(model)[0]


def parts_of(model: Container) -> Iterator[tuple[str, Container]]:
    """`model` and each Container in it, with the way to it."""
    return ((path_text(keys), part) for keys, part in _search(model)[1].values())


def path_text(keys: Iterable[object]) -> str:
    """Such as "layers.0.b"."""
    return ".".join(map(str, keys))


Keys = tuple[object, ...]


def _search(model: Container) -> tuple[dict[Value, Keys], dict[int, tuple[Keys, Container]]]:
    values: dict[Value, Keys] = {}
    parts: dict[int, tuple[Keys, Container]] = {id(model): ((), model)}

    def visit(holder: object, keys: Keys) -> None:
        for key, thing in _items(holder):
            if isinstance(thing, Value):
                if not isinstance(thing, Unknown):  # which a forward pass kept from a trace
                    values.setdefault(thing, (*keys, key))
            elif isinstance(thing, Container):
                if id(thing) not in parts:
                    parts[id(thing)] = (*keys, key), thing
                    visit(thing, (*keys, key))
            elif not isinstance(thing, (int, float, str)):
                visit(thing, (*keys, key))

    visit(model, ())
    return values, parts
