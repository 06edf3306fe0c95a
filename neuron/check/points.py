"""Points picked by chance, at which to try a formula."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle

from neuron.check.probing import Numbers
from neuron.engine import Value
from neuron.text import significant

_NEARBY, _NEAR_ZERO = 0.3, 2.0  # a share of the number itself, and a plain distance
_POWERS_OF_TEN = -3, 5  # a term that is too small to see at 1 shows somewhere in this range
_FAR_POWERS = -2, 8
_DIGITS = 4  # few, since a point may be printed
_PATIENCE = 24  # points, after which a narrow domain is the likely reason for wanting more


def scattered_points(start: Numbers, moving: Sequence[Value]) -> Iterator[Numbers]:
    """Without end, since many may lie outside the domain."""
    dice = random.Random(0)  # seeded, so that an answer always gets the same verdict
    for turn, move in enumerate(cycle([_nearby, _of_its_size, _near_zero, _of_any_size])):
        chosen = moving
        if turn >= _PATIENCE:  # fewer have a better chance to stay inside
            chosen = dice.sample(moving, dice.randint(1, len(moving)))
        yield start | {leaf: significant(move(start[leaf], dice), _DIGITS) for leaf in chosen}


def points_of_any_size(start: Numbers, moving: Sequence[Value]) -> Iterator[Numbers]:
    """Without end. Each leaf is near 0 or far out, whatever the others are."""
    dice = random.Random(0)
    kinds: list[Callable[..., float]] = [_near_zero, partial(_of_any_size, powers=_FAR_POWERS)]
    while True:
        moves = {leaf: dice.choice(kinds) for leaf in moving}
        yield start | {leaf: significant(move(0.0, dice), _DIGITS) for leaf, move in moves.items()}


def _nearby(number: float, dice: random.Random) -> float:
    return number + (abs(number) or 1.0) * dice.uniform(-_NEARBY, _NEARBY)


def _of_its_size(number: float, dice: random.Random) -> float:
    return (abs(number) or 1.0) * dice.uniform(-2, 2)


def _near_zero(number: float, dice: random.Random) -> float:
    return dice.uniform(-_NEAR_ZERO, _NEAR_ZERO)


def _of_any_size(
    number: float, dice: random.Random, powers: tuple[int, int] = _POWERS_OF_TEN
) -> float:
    return dice.choice([1, -1]) * math.pow(10, dice.uniform(*powers))
