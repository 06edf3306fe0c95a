"""The sample points at which a formula is compared."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping

from neuron.check.passes import Numbers
from neuron.engine import Value
from neuron.text import significant

_DIGITS = 4  # few, since a point may be printed
_EXTREME = 1e30


class Sampler:
    """It draws at the scales of the given numbers and of the `constants`, on both sides of 0.

    `signs` has the leaves that move, each with the sign that it was given.
    """

    def __init__(self, start: Numbers, signs: Mapping[Value, int], constants: Iterable[float]):
        self._random = random.Random(0)  # seeded, so that an answer always gets the same verdict
        self._start, self._signs = start, signs
        self.inside = [start]  # points in the formula's domain, which the caller adds to
        sizes = {1.0, *map(abs, constants), *(abs(start[leaf]) for leaf in signs)}
        self._scales = sorted(size for size in sizes if 1 / _EXTREME < size < _EXTREME)

    def draw(self) -> Numbers:
        """Often only some leaves move, from a point inside, since the domain may be narrow."""
        choice, leaves = self._random.choice, [*self._signs]
        point = dict(choice(self.inside))
        for leaf in self._random.sample(
            leaves, choice([len(leaves), self._random.randint(1, len(leaves))])
        ):
            point[leaf] = self._size(abs(self._start[leaf]) or 1.0)
        flipped = choice([{}, {}, {choice(leaves)}, {leaf for leaf in leaves if choice([0, 1])}])
        return point | {
            e: abs(point[e]) * self._signs[e] * (-1 if e in flipped else 1) for e in leaves
        }

    def _size(self, own: float) -> float:
        choice, scales = self._random.choice, self._scales
        # 0.01·x − 1 changes its sign at the ratio of two constants.
        ratio, widest = choice(scales) / choice(scales), 3 * scales[-1] / scales[0]
        scale = choice([own, own, 0.5, choice([10, 100, 1000]), choice(scales), ratio, widest])
        return significant(scale * 10 ** self._random.uniform(-0.7, 0.7), _DIGITS)
