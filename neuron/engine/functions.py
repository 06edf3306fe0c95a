"""The built-in functions of one or two numbers, with their derivatives.

A derivative is written with operations, so that it runs on floats for `backward` and on Values
for `grad`. The code that keeps a function from overflowing is in `stable.py`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from neuron.engine import stable, zeros
from neuron.engine.conveniences import OPS
from neuron.engine.core import Op, add, div, mul, neg, power, sub
from neuron.engine.records import Function

AnyOp = TypeVar("AnyOp", bound=Op)
CutRule = Callable[[zeros.Fixed, Sequence[float]], Iterable[int]]


def built_in(
    op: AnyOp, array: Function, cuts: CutRule | None = None, is_piecewise: bool = False
) -> AnyOp:
    """Enter `op` under its name.

    `array` is its function on columns, made of NumPy ufuncs alone, since the planner follows those
    calls. `cuts` tells which inputs a plain 0 makes irrelevant.
    """
    op.array, op.cuts, op.is_piecewise = array, cuts, is_piecewise
    OPS[op.name] = op
    return op


built_in(add, np.add)
built_in(sub, np.subtract)
built_in(mul, np.multiply, zeros.of_products)
built_in(div, np.divide, zeros.of_quotient)
built_in(neg, np.negative)
built_in(power, np.power, zeros.of_power)
pos = built_in(Op("pos", lambda x: x, lambda x: 1.0, text="{0}"), np.positive)

# Slopes that have their own names. The last three print in their textbook form but are not
# computed in it: far out, 1 − tanh(x)² would round to 0.
step = built_in(Op("step", lambda x: 1.0 if x > 0 else 0.0, lambda x: 0.0), stable.step_column)
sign = built_in(Op("sign", lambda x: stable.compare(x, 0.0), lambda x: 0.0), np.sign)
compare = built_in(
    Op("compare", stable.compare, lambda x, y: 0.0, lambda x, y: 0.0, text="sign({0} − {1})"),
    lambda x, y: np.sign(x - y),
)
times_log = built_in(
    Op("times_log", stable.times_log, lambda u, x: log(x), lambda u, x: u / x, text="{0}·log({1})"),
    stable.times_log_column,
)
sigmoid_slope: Op = built_in(
    Op(
        "sigmoid_slope",
        stable.sigmoid_slope,
        lambda x: -sigmoid_slope(x) * tanh(x / 2),
        text="sigmoid({0})·(1 − sigmoid({0}))",
    ),
    stable.sigmoid_slope_column,
)
tanh_slope: Op = built_in(
    Op(
        "tanh_slope",
        stable.tanh_slope,
        lambda x: -2 * tanh(x) * tanh_slope(x),
        text="1 − tanh({0})²",
    ),
    stable.tanh_slope_column,
)
atan_slope: Op = built_in(
    Op(
        "atan_slope",
        stable.atan_slope,
        lambda x: -2 * x * atan_slope(x) * atan_slope(x),
        text="1 / (1 + {0}²)",
    ),
    stable.atan_slope,
)

# fmt: off
#                       name    function   derivative                     on columns
exp: Op =  built_in(Op("exp",  math.exp,  lambda x: exp(x)),             np.exp)
log: Op =  built_in(Op("log",  math.log,  lambda x: 1 / x),              np.log)
sqrt: Op = built_in(Op("sqrt", math.sqrt, lambda x: 1 / (2 * sqrt(x))),  np.sqrt)
sin: Op =  built_in(Op("sin",  math.sin,  lambda x: cos(x)),             np.sin)
cos: Op =  built_in(Op("cos",  math.cos,  lambda x: -sin(x)),            np.cos)
tan: Op =  built_in(Op("tan",  math.tan,  lambda x: 1 / cos(x) ** 2),    np.tan)
atan: Op = built_in(Op("atan", math.atan, atan_slope),                   np.arctan)
tanh: Op = built_in(Op("tanh", math.tanh, tanh_slope),                   np.tanh)
# fmt: on
sigmoid = built_in(Op("sigmoid", stable.sigmoid, sigmoid_slope), stable.sigmoid_column)
softplus = built_in(Op("softplus", stable.softplus, sigmoid), stable.softplus_column)
# At the kink, both have slope 0.
relu = built_in(
    Op("relu", lambda x: x if x > 0 else 0.0, step), lambda x: np.maximum(x, 0), is_piecewise=True
)
absolute = built_in(Op("abs", abs, sign), np.absolute, is_piecewise=True)
