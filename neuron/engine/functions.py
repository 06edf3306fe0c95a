"""The built-in functions of one or two numbers, with their derivatives.

A derivative is written with operations, so that it runs on floats for `backward` and on Values
for `grad`. The code that keeps a function from overflowing is in `stable.py`.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

from neuron.engine import stable
from neuron.engine.core import Op, add, div, mul, neg, power, sub
from neuron.engine.records import ANY, NAME, OPS, POWER, PRODUCT, SUM, CutRule, Function

AnyOp = TypeVar("AnyOp", bound=Op)


def built_in(
    op: AnyOp, array: str | Function = "", cuts: CutRule | None = None, is_piecewise: bool = False
) -> AnyOp:
    """Enter `op` under its name.

    `array` is its function on columns: the name of one of NumPy's, or one that gets NumPy as `lib`
    and calls only its ufuncs. If left out, it is the function itself. `cuts` tells which inputs a
    plain 0 makes irrelevant.
    """
    array = array or op.forward
    op.array = array if callable(array) else lambda *x, lib: getattr(lib, array)(*x)
    op.cuts, op.is_piecewise = cuts, is_piecewise
    OPS[op.name] = op
    return op


def partners_of_zeros(fixed: Sequence[float | None], numbers: Sequence[float]) -> list[int]:
    """Where the first half of the inputs multiplies the second, a 0 cuts its partner."""
    half = len(fixed) // 2
    return [(at + half) % (2 * half) for at in range(2 * half) if fixed[at] == 0]


built_in(add, "add")
built_in(sub, "subtract")
built_in(mul, "multiply", partners_of_zeros)
built_in(div, "divide", lambda fixed, _: [1] if fixed[0] == 0 else [])  # 0 / y is 0 for any y
built_in(neg, "negative")
# x⁰ is 1 for any x, and 0ʸ is 0 for any y above 0.
built_in(power, "power", lambda fixed, numbers: [0] if fixed[1] == 0 else [1] * (numbers[1] > 0))
pos = built_in(Op("pos", lambda x: x, lambda x: 1.0, text="{0}"), "positive")


def _flat(*_: object) -> float:
    return 0.0


# Parts of derivatives. Most print in their textbook form but are not computed in it: far out,
# 1 − tanh(x)² would round to 0.
step = built_in(Op("step", lambda x, lib=None: (x > 0) * 1.0, _flat))
sign = built_in(Op("sign", stable.compare, _flat), "sign")
compare = built_in(
    Op("compare", stable.compare, _flat, _flat, text="sign({0} − {1})"),
    lambda x, y, lib: lib.sign(x - y),
)
complement = built_in(Op("complement", stable.complement, lambda p: -1.0, text="1 − {0}"))
ratio: Op = built_in(
    Op(
        "ratio",
        stable.ratio,
        lambda u, x: 1 / x,
        lambda u, x: -ratio(ratio(u, x), x),
        text="{0} / {1}",
    )
)
times_log = built_in(
    Op("times_log", stable.times_log, lambda u, x: log(x), ratio, text="{0}·log({1})")
)
sigmoid_slope: Op = built_in(
    Op(
        "sigmoid_slope",
        stable.sigmoid_slope,
        lambda x: -sigmoid_slope(x) * tanh(x / 2),
        text="sigmoid({0})·(1 − sigmoid({0}))",
    )
)
tanh_slope: Op = built_in(
    Op(
        "tanh_slope",
        stable.tanh_slope,
        lambda x: -2 * tanh(x) * tanh_slope(x),
        text="1 − tanh({0})²",
    )
)
atan_slope: Op = built_in(
    Op(
        "atan_slope",
        stable.atan_slope,
        lambda x: -2 * x * atan_slope(x) * atan_slope(x),
        text="1 / (1 + {0}²)",
    )
)

# fmt: off
#                       name    function    derivative                     on columns
exp: Op =  built_in(Op("exp",  math.exp,   lambda x: exp(x)),             "exp")
log: Op =  built_in(Op("log",  stable.log, lambda x: 1 / x),              "log")
sqrt: Op = built_in(Op("sqrt", math.sqrt,  lambda x: 1 / (2 * sqrt(x))),  "sqrt")
sin: Op =  built_in(Op("sin",  math.sin,   lambda x: cos(x)),             "sin")
cos: Op =  built_in(Op("cos",  math.cos,   lambda x: -sin(x)),            "cos")
tan: Op =  built_in(Op("tan",  math.tan,   lambda x: 1 / cos(x) ** 2),    "tan")
atan: Op = built_in(Op("atan", math.atan,  atan_slope),                   "arctan")
tanh: Op = built_in(Op("tanh", math.tanh,  tanh_slope),                   "tanh")
# fmt: on
sigmoid = built_in(Op("sigmoid", stable.probability, sigmoid_slope), stable.sigmoid)
softplus = built_in(Op("softplus", stable.softplus, sigmoid))
# At the kink, both have slope 0.
absolute = built_in(Op("abs", abs, sign), "absolute", is_piecewise=True)
relu = built_in(
    Op("relu", lambda x: x if x > 0 else 0.0, step),
    lambda x, lib: lib.maximum(x, 0),
    is_piecewise=True,
)

# exp under another name, for the last step of a softmax.
from_log_probability = built_in(
    Op("softmax", lambda x: stable.probability(x, is_logit=False), exp, text="exp({0})"), "exp"
)
one_minus_exp = built_in(
    Op("one_minus_exp", lambda x, lib=math: -lib.expm1(x), lambda x: -exp(x), text="1 − exp({0})")
)
_log_sigmoid = built_in(
    Op(
        "log_sigmoid",
        lambda x, lib=stable.FLOATS: -stable.softplus(-x, lib),
        lambda x: sigmoid(-x),
        text="log(sigmoid({0}))",
    )
)

# Where brackets are needed. All the others print as a call, such as exp(x), which needs none.
neg.precedence, power.precedence = (PRODUCT, PRODUCT), (POWER, NAME, POWER)
mul.precedence, times_log.precedence = (PRODUCT, PRODUCT, PRODUCT), (PRODUCT, PRODUCT, ANY)
div.precedence = ratio.precedence = PRODUCT, PRODUCT, POWER
compare.precedence, complement.precedence = (NAME, SUM, PRODUCT), (SUM, PRODUCT)
sigmoid_slope.precedence, atan_slope.precedence = (PRODUCT, ANY), (PRODUCT, NAME)
tanh_slope.precedence = one_minus_exp.precedence = SUM, ANY

log.skips = {from_log_probability: pos, sigmoid: _log_sigmoid}
