"""The ways to draw a network, from the one that says most to the one that takes least room."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from neuron.draw.models.draft import indices_to_show
from neuron.draw.models.run import Run

_MOST_LAYERS = 7  # no slide is wide enough for more
_MOST_IN_A_COLUMN = 8, 6, 4, 3, 2
_SAMPLE = 4  # the neurons that stand for a layer too wide to show
_MOST_NUMBERED = 12  # the weights into one layer: more would be a stack of numbers


class Plan(NamedTuple):
    depths: list[int]  # the layers that it shows
    most: int  # neurons in a column
    numbered: int  # how many of the last layers have numbers on their weights
    shows_sums: bool  # whether a neuron has its z as well as its output

    def shown(self, size: int) -> list[int]:
        return indices_to_show(size, self.most if size <= self.most else min(self.most, _SAMPLE))


def plans_for(run: Run) -> Iterator[Plan]:
    depth = len(run.layers)
    widest = max(len(run.features), *map(len, run.layers))
    for count in range(min(depth, _MOST_LAYERS), 0, -1):
        depths = indices_to_show(depth, count)
        for most in dict.fromkeys(min(each, widest) for each in _MOST_IN_A_COLUMN):
            is_whole = count == depth and most == widest
            for numbered in range(_layers_to_number(run) if is_whole else 0, -1, -1):
                if numbered == depth:
                    yield Plan(depths, most, numbered, shows_sums=True)
                yield Plan(depths, most, numbered, shows_sums=False)


def _layers_to_number(run: Run) -> int:
    """Counted from the last, since a backward pass starts there."""
    for count, layer in enumerate(reversed(run.layers)):
        if len(layer) * len(layer[0].inputs) > _MOST_NUMBERED:
            return count
    return len(run.layers)
