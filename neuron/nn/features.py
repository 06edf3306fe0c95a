"""Matching the columns that a user brings to those that a model expects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from neuron.data import Array, Data, are_default_names, as_table, column_names, is_frame

if TYPE_CHECKING:
    from neuron.nn.module import Module


def features_of(model: Module, X: Data, name: str = "X", by_name: bool = True) -> Array:
    """`X` with a row for each example, and its columns in the model's order."""
    return features_like(X, name, model.names if by_name else None, model.n_inputs, model)


def features_like(
    X: Data, name: str, names: list[str] | None, width: int | None, model: Module
) -> Array:
    features = as_table(X, name, _positions(names, column_names(X)))
    found = features.shape[1]
    if width is not None and found != width:
        hint = ": write a single row as [[x1, x2, ...]]" if found == 1 else ""
        kind = type(model).__name__
        raise ValueError(
            f"this {kind} takes {width} input(s) but got {found} a row in {name}{hint}"
        )
    return features


def _positions(needed: list[str] | None, given: list[str] | None) -> list[int] | None:
    """Where each `needed` column is among the `given` ones, or None to take them in order."""
    if not needed or not given or given == needed:
        return None
    if are_default_names(given) and set(given) != set(needed):
        return None
    places: dict[str, list[int]] = {}
    for position, name in enumerate(given):
        places.setdefault(name, []).append(position)
    if any(len(places.get(name, [])) != 1 for name in needed):
        raise ValueError(f"the model needs one column each of {needed}, but got {given}")
    return [places[name][0] for name in needed]


def row_of(model: Module, x: Data) -> list[Any]:
    """One row's features as a list, however they were given."""
    if isinstance(x, list):
        row = x
    elif is_frame(x):
        row = features_of(model, x).ravel().tolist()
    elif hasattr(x, "items"):  # a dict, or one row of a DataFrame
        items = list(x.items())
        positions = _positions(model.names, [str(key) for key, _ in items])
        row = [items[position][1] for position in positions or range(len(items))]
    elif isinstance(x, np.ndarray):
        row = x.ravel().tolist()
    else:
        row = list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x]
    if len(row) != model.n_inputs:
        raise ValueError(
            f"this {type(model).__name__} takes {model.n_inputs} input(s) but got {len(row)}: "
            "call it on one row, or use predict for many"
        )
    return row
