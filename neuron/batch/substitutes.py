"""Quicker forms of the functions that NumPy runs on whole vectors only with AVX-512.

Elsewhere it calls the C library for each number, whose exp and log are two to three times quicker
than its cosh and log1p.
"""

import numpy as np
from numpy.lib.introspect import opt_func_info

from neuron.data import Array
from neuron.engine.records import Function


def cosh(x: Array) -> Array:
    growth: Array = np.exp(x)
    decay: Array = 1 / growth
    mean: Array = 0.5 * (growth + decay)
    return mean


def log1p(x: Array) -> Array:
    rounded = 1 + x
    lost = x - (rounded - 1)  # in that rounding: for a tiny x, all of it
    logarithm: Array = np.log(rounded) + lost / rounded
    return logarithm


def _runs_on_vectors(function: np.ufunc) -> bool:
    loops = opt_func_info(f"^{function.__name__}$", "float64").get(function.__name__, {})
    return any(not loop["current"].startswith("baseline") for loop in loops.values())


SUBSTITUTES: dict[Function, Function] = {
    function: substitute
    for function, substitute in [(np.cosh, cosh), (np.log1p, log1p)]
    if not _runs_on_vectors(function)
}
