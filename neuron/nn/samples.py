"""A few made-up rows and what a model makes of them, by which `load` knows it for the same one.

A file cannot hold a model's code, its activations of its own, or what those read from outside.
"""

from __future__ import annotations

import copy
import math
from contextlib import suppress
from functools import partial

import numpy as np

from neuron.engine import Value
from neuron.nn.module import Module
from neuron.nn.rows import outputs_of, with_methods_if_needed

Sample = list[list[float]]  # a row, and its outputs
_SIZES = 0.7, -1.3, 0.013, 42.0  # far apart, so that some are inside any model's domain
_RUNS = 3  # a model that gives different answers in these, as with dropout, has no samples
_AGREEMENT, _NEAR_ZERO = 1e-6, 1e-12


def samples_of(model: Module) -> list[Sample]:
    if model.n_inputs is None:
        return []
    rows = [[size * (1 + index / 7) for index in range(model.n_inputs)] for size in _SIZES]
    first, *others = _outputs(model, rows * _RUNS, len(rows))
    if any(other != first for other in others):
        return []
    return [[row, outputs] for row, outputs in zip(rows, first) if outputs]


def first_difference(model: Module, samples: list[Sample]) -> str:
    """Words for a row on which `model` gives other outputs than were saved, if there is one."""
    rows = [row for row, _ in samples]
    for (row, saved), found in zip(samples, *_outputs(model, rows, len(rows) or 1)):
        agree = partial(math.isclose, rel_tol=_AGREEMENT, abs_tol=_NEAR_ZERO)
        if len(found) != len(saved) or not all(map(agree, found, saved)):
            return f"on {_brief(row)} that gave {_brief(saved)}, and this gives {_brief(found)}"
    return ""


def _brief(numbers: list[float]) -> str:
    return np.array2string(np.array(numbers), precision=10, threshold=4, edgeitems=2)


def _outputs(model: Module, rows: list[list[float]], at_a_time: int) -> list[list[list[float]]]:
    """The outputs for each row, or none where it has none, in runs of so many rows."""
    try:
        model = copy.deepcopy(model)  # its forward pass may change it
    except (TypeError, RecursionError):
        return [[[] for _ in rows[:at_a_time]]]
    found: list[list[float]] = []
    for row in rows:
        found.append([])
        with suppress(Exception), np.errstate(all="ignore"):  # a made-up row may be no row at all
            outputs = with_methods_if_needed(partial(outputs_of, model), row)
            found[-1] = [each.data if isinstance(each, Value) else float(each) for each in outputs]
    return [found[start : start + at_a_time] for start in range(0, len(found) or 1, at_a_time)]
