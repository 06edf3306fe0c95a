"""Numbers for a formula's names: those that were typed, and made-up ones for the others."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import partial

from neuron.engine import NumericalError, Value
from neuron.engine.graph import Graph
from neuron.formula.parser import parse
from neuron.text import significant

_ATTEMPTS = 400  # at inventing numbers for which a formula works
_LAST_POSITIVE_ATTEMPT = 112  # positive numbers come first, since they suit ln and √
# ln(x - 50) needs a large x, and ln(1 - 8*x) a small one.
_SCALES = [2.0 ** (way * power) for power in range(14) for way in (1, -1)]
_ATTEMPTS_PER_SCALE = 2


def number_from(name: str, text: str) -> float:
    try:
        return parse(text.rstrip(", "), {}).data  # people type "w=1, x=2"
    except ValueError:
        raise ValueError(
            f"for {name}, {text!r} is not a finite number such as 3, -0.5 or 1/3"
        ) from None


def graph_anywhere(
    formula: str,
    known: dict[str, Value],
    given: Callable[[str], float | None] = lambda name: None,
    first_try: Callable[[str], float] | None = None,
) -> Graph:
    """Names with no number get one at which the formula has a value and a derivative."""
    source = random.Random(0)  # seeded, so that a formula always gets the same numbers
    inventors = [partial(_invented, source, attempt) for attempt in range(_ATTEMPTS)]
    invented: list[str] = []

    def number_for(invent: Callable[[str], float], name: str) -> float:
        number = given(name)
        if number is None:
            invented.append(name)
        return invent(name) if number is None else number

    for invent in filter(None, [first_try, *inventors]):
        try:
            output = parse(formula, dict(known), partial(number_for, invent))
            output.backward()
            return Graph(output)
        except NumericalError as error:
            fault = error
        if not invented:
            break
    raise ValueError(f"{fault}: give numbers at which the formula works")


def _invented(source: random.Random, attempt: int, name: str) -> float:
    """A number that is short to print. Later attempts go further afield."""
    sign = 1 if attempt <= _LAST_POSITIVE_ATTEMPT else source.choice([1, 1, -1])
    scale = _SCALES[(attempt // _ATTEMPTS_PER_SCALE) % len(_SCALES)]
    size = scale * source.uniform(0.1, 1)  # clear of 0, where many wrong answers look right
    return significant(sign * size, 2 if scale <= 1 else 3)
