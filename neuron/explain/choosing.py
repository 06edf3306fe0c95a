"""Choosing the boxes that there is room for: steps near the output, and the leaves that matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from neuron.engine.core import Value
from neuron.explain.fusing import Fusion

Weight = Callable[[Value], float]


def fits(fusion: Fusion, room: int) -> bool:
    """Whether every box can be shown."""
    steps = list(islice(_steps(fusion, lambda node: 0.0), room + 1))
    return len(steps) + len(_leaves(fusion)) <= room


def choose(fusion: Fusion, room: int, weight: Weight) -> list[Value]:
    """At most `room` nodes. Where not all fit, the leaves may take half of it, or what is left."""
    leaves = _leaves(fusion)
    steps = list(islice(_steps(fusion, weight), room - min(len(leaves), room // 2)))
    near = {each for step in steps for each in fusion.recipe(step).inputs}
    # One that the user named matters, however far away it is.
    leaves.sort(key=lambda leaf: (not leaf.label, leaf not in near, -weight(leaf)))
    return steps + leaves[: room - len(steps)]


def _leaves(fusion: Fusion) -> list[Value]:
    return [n for n in reversed(fusion.in_view) if n.op is None and not fusion.is_number(n)]


def _steps(fusion: Fusion, weight: Weight) -> Iterator[Value]:
    """Outward from the output. Of those equally far, a row's come first, then the weightiest."""
    root = fusion.graph.root
    ring, seen = [root] if root.op else [], {root}
    while ring:
        yield from ring
        inputs = dict.fromkeys(each for step in ring for each in fusion.recipe(step).inputs)
        ring = [each for each in inputs if each.op and each not in seen]
        ring.sort(key=lambda step: (fusion.lane(step) not in fusion.lanes, -weight(step)))
        seen.update(ring)
