"""Numbers for a formula's names: those that were typed, and made-up ones for the others."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, cycle

from neuron.engine import NumericalError, Value
from neuron.engine.graph import Graph
from neuron.formula.parser import parse

_ATTEMPTS = 200  # at inventing numbers for which a formula works
_LAST_POSITIVE_ATTEMPT = 50  # positive numbers come first, since they suit ln and √
_SCALES = [2.0**power for power in range(12)]  # ln(x - 50) needs a large x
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
    favourites: Iterable[float] = (),
) -> Graph:
    """Names with no number get one at which the formula has a value and a derivative."""
    dice = random.Random(0)  # seeded, so that a formula always gets the same numbers
    supplies = (_invented(dice, attempt) for attempt in range(_ATTEMPTS))
    for supply in chain([cycle(favourites)] if favourites else [], supplies):
        invented: list[str] = []
        try:
            output = parse(formula, dict(known), partial(_number, given, supply, invented))
            output.backward()
            return Graph(output)
        except NumericalError as error:
            fault = error
        if not invented:
            break
    raise ValueError(f"{fault}: give numbers at which the formula works, as in x=2")


def _number(
    given: Callable[[str], float | None], supply: Iterator[float], invented: list[str], name: str
) -> float:
    number = given(name)
    if number is None:
        invented.append(name)
    return next(supply) if number is None else number


def _invented(dice: random.Random, attempt: int) -> Iterator[float]:
    """Numbers that are short to print. Later attempts go further afield."""
    scale = _SCALES[(attempt // _ATTEMPTS_PER_SCALE) % len(_SCALES)]
    while True:
        sign = 1 if attempt <= _LAST_POSITIVE_ATTEMPT else dice.choice([1, 1, -1])
        size = scale * dice.uniform(0.1, 1)  # clear of 0, where many wrong answers look right
        yield round(sign * size, ndigits=2)
