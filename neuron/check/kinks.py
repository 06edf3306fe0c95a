"""Finding points on both sides of every kink, however far away or close together they lie.

We walk from switch to switch, in forward order. Newton's method leads to where one is 0, we look
at both sides, and go on from one of them. Thus a kink inside another is reached before it.
"""

from __future__ import annotations

import contextlib
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from neuron.check.noise import has_kink
from neuron.check.points import points_of_any_size, scattered_points
from neuron.check.probing import Numbers, arrows_at, inputs_of, run_forward
from neuron.check.switches import can_switch, switches
from neuron.engine import Value
from neuron.engine.core import walk
from neuron.engine.graph import sources

# Work is counted in operations, not in seconds, so that a verdict is the same on any machine.
_WORK_PER_NODE, _MOST_WORK = 500, 300_000
_BY_CHANCE = 0
# The side to go on from, in each round. The first turns every relu on, and the second then
# crosses each while the others let its gradient through.
_ROUNDS = 1, 1, -1, -1, *[_BY_CHANCE] * 12
_MOST_STEPS, _MOST_SHORTENINGS, _SHORTENING = 60, 20, 0.2  # of Newton's method
_ARRIVED = 1e-13  # a step, as a share of the numbers that it moves
_GOOD_PROGRESS, _LEAST_PROGRESS = 0.9, 0.9999  # the share of a switch that a step leaves
_SAME_STEP = 1.02  # the ratio of two lengths that need not be told apart
_NEAR_ENOUGH = 1e-12  # to 0, for the input of a smooth function
_MOST_ALONE = 3  # leaves, each tried by itself
_NUDGE = 1e-7  # as a share of an input
_DISTANCES, _NEAREST = (0.3, 1e-2, 1e-4, 1e-6, 1e-9), 1e-11  # from a kink, as shares too
_KEPT_DIGITS = 2  # of such a distance: a point may be printed, so it should be short
_AWAKE = 4.0  # beyond this input, a smooth function may be flat or huge


class _Switch(NamedTuple):
    node: Value
    place: int  # among the switches of that node


class _Spot(NamedTuple):
    point: Numbers
    numbers: Numbers  # of all the nodes
    region: tuple[object, ...]  # on which side of every switch it lies
    has_value: bool


class _OutOfWorkError(Exception):
    pass


def points_beside_kinks(
    nodes: Sequence[Value], root: Value, start: Numbers, moving: Sequence[Value]
) -> Iterator[Numbers]:
    """Points like `start` at which `root` has a value. `nodes` are in forward order."""
    with contextlib.suppress(_OutOfWorkError):
        yield from _Walk(nodes, root, start, moving).points()
    with contextlib.suppress(_OutOfWorkError):
        yield from _Walk(nodes, root, start, moving).points_by_chance()


class _Walk:
    def __init__(
        self, nodes: Sequence[Value], root: Value, start: Numbers, moving: Sequence[Value]
    ) -> None:
        self._nodes, self._root, self._start, self._moving = nodes, root, start, moving
        self._switching = [node for node in nodes if can_switch(node)]
        self._work_left = min(_WORK_PER_NODE * len(nodes), _MOST_WORK)
        self._dice = random.Random(0)
        self._here = start
        self._regions_seen: set[tuple[object, ...]] = set()
        self._crossed: set[_Switch] = set()

    def points(self) -> Iterator[Numbers]:
        elsewhere = scattered_points(self._start, self._moving)
        for side in _ROUNDS:
            if side == _BY_CHANCE and self._dice.choice([True, False]):
                self._here = next(elsewhere)
            for node in self._switching:
                below = walk(node)
                place = 0
                while place < len(self._switches(node, self._run(below, self._here))):
                    yield from self._cross(_Switch(node, place), below, side)
                    place += 1  # the count may change on the way, as an `elif` is reached

    def points_by_chance(self) -> Iterator[Numbers]:
        """A region that takes several switches at once may be easier to hit than to walk to."""
        kinks = [node for node in self._switching if has_kink(node.op)]
        for point in points_of_any_size(self._start, self._moving) if kinks else []:
            numbers = self._run(self._nodes, point)
            region = tuple(gap > 0 for node in kinks for gap in self._switches(node, numbers))
            if math.isfinite(numbers[self._root]) and region not in self._regions_seen:
                self._regions_seen.add(region)
                yield point

    def _cross(self, switch: _Switch, below: list[Value], side: int) -> Iterator[Numbers]:
        """Look at both sides of a switch, and go on from one."""
        sign = side or self._dice.choice([1, -1])
        numbers = self._run(below, self._here)
        is_smooth = not has_kink(switch.node.op)
        is_there = _side_of(switch.node, self._gap(switch, numbers)) == (sign > 0, True)
        if is_there and is_smooth and switch in self._crossed:
            return
        for leaves in self._leaves_to_move(switch, below, numbers, side):
            kink, uphill = self._solve(switch, below, leaves)
            if not uphill:
                continue
            wanted, other = (self._approach(kink, uphill, way) for way in (sign, -sign))
            yield from self._new_points(switch, [*wanted, *other])
            gap, opposite = (self._gap(switch, spots[-1].numbers) for spots in (wanted, other))
            if not is_there:
                is_better = other[-1].has_value and not wanted[-1].has_value
                self._here = other[-1].point if is_better else wanted[-1].point
            if (gap > 0) != (opposite > 0) or (is_smooth and abs(gap) < _AWAKE):
                return

    def _new_points(self, switch: _Switch, spots: list[_Spot]) -> Iterator[Numbers]:
        """Both sides of √(u²) are in one region, so the first visit to a switch always counts."""
        for spot in spots:
            is_new = switch not in self._crossed or spot.region not in self._regions_seen
            if spot.has_value and is_new:
                self._regions_seen.add(spot.region)
                yield spot.point
        self._crossed.add(switch)

    def _leaves_to_move(
        self, switch: _Switch, below: list[Value], numbers: Numbers, side: int
    ) -> list[list[Value]]:
        """All at once, or one alone, which spares what the others have set. The first to try."""
        leaves = list(self._slopes(switch, below, numbers, self._moving))
        if not leaves:
            return []
        alone = [[leaf] for leaf in self._dice.sample(leaves, min(len(leaves), _MOST_ALONE))]
        if side == _BY_CHANCE:
            return alone[:1]
        return [list(self._moving), *alone] if len(leaves) > 1 else [list(self._moving)]

    def _approach(self, kink: Numbers, uphill: Numbers, sign: int) -> list[_Spot]:
        """Spots ever closer to a kink, until no other kink lies in between."""
        nearest = self._spot(_beside(kink, uphill, sign * _NEAREST))
        spots = []
        for distance in _DISTANCES:
            spots.append(self._spot(_beside(kink, uphill, sign * distance)))
            if spots[-1].region == nearest.region:
                return spots
        return [*spots, nearest]

    def _spot(self, point: Numbers) -> _Spot:
        numbers = self._run(self._nodes, point)
        region: list[object] = []
        for node in self._switching:
            region += [_side_of(node, gap) for gap in self._switches(node, numbers)]
        return _Spot(point, numbers, tuple(region), math.isfinite(numbers[self._root]))

    def _solve(
        self, switch: _Switch, below: list[Value], leaves: list[Value]
    ) -> tuple[Numbers, Numbers]:
        """A point at which the switch is 0, or as near as it gets, and its last slopes."""
        point, uphill = self._here, {}
        numbers = self._run(below, point)
        gap = self._gap(switch, numbers)
        for _ in range(_MOST_STEPS):
            slopes = self._slopes(switch, below, numbers, leaves)
            if not slopes:
                break
            uphill = slopes
            length = math.hypot(*slopes.values())
            steps = {leaf: -gap / length * (slope / length) for leaf, slope in slopes.items()}
            if all(abs(step) <= _ARRIVED * abs(point[leaf]) for leaf, step in steps.items()):
                break
            closer = self._step_closer(switch, below, point, steps, gap)
            if closer is None:
                break
            is_stuck = abs(closer[2]) > _LEAST_PROGRESS * abs(gap)
            point, numbers, gap = closer
            if is_stuck or (not has_kink(switch.node.op) and abs(gap) < _NEAR_ENOUGH):
                break
        return point, uphill

    def _step_closer(
        self, switch: _Switch, below: list[Value], point: Numbers, steps: Numbers, gap: float
    ) -> tuple[Numbers, Numbers, float] | None:
        """A whole step may overshoot by any factor, as it does on exp(x) − 1e40."""
        best, smallest = None, abs(gap)
        share, too_short, too_long = 1.0, 0.0, 1.0
        for _ in range(_MOST_SHORTENINGS):
            there = point | {leaf: point[leaf] + share * step for leaf, step in steps.items()}
            numbers = self._run(below, there)
            new_gap = self._gap(switch, numbers)
            if abs(new_gap) < smallest:
                best, smallest = (there, numbers, new_gap), abs(new_gap)
            if 0 < new_gap / gap <= 1:
                too_short = share
            else:
                too_long = share
            if smallest <= _GOOD_PROGRESS * abs(gap) or too_long < _SAME_STEP * too_short:
                break
            share = math.sqrt(too_short * too_long) or too_long * min(too_long, _SHORTENING)
        return best

    def _slopes(
        self, switch: _Switch, below: list[Value], numbers: Numbers, leaves: Sequence[Value]
    ) -> Numbers:
        """Of the switch, in those of `leaves` that move it. This is a backward pass."""
        self._spend(len(below))
        slopes = defaultdict(float, self._slopes_in_inputs(switch, numbers))
        for node in reversed(below):
            if node.op is not None and slopes[node]:
                for source, local in arrows_at(node, inputs_of(node, numbers)):
                    slopes[source] += slopes[node] * local
        return {leaf: slopes[leaf] for leaf in leaves if 0 < abs(slopes[leaf]) < math.inf}

    def _slopes_in_inputs(self, switch: _Switch, numbers: Numbers) -> Numbers:
        """A comparison has no derivative rule, so nudge it."""
        gap = self._gap(switch, numbers)
        inputs = {source: numbers[source] for source in sources(switch.node)}
        slopes = {}
        for source, number in inputs.items():
            nudge = _NUDGE * (max(abs(number), abs(gap)) or 1.0)  # enough to show in both
            nudged = self._gap(switch, inputs | {source: number + nudge})
            slopes[source] = (nudged - gap) / nudge if nudge else 0.0
        return slopes

    def _gap(self, switch: _Switch, numbers: Numbers) -> float:
        found = self._switches(switch.node, numbers)
        return found[switch.place] if switch.place < len(found) else math.nan

    def _switches(self, node: Value, numbers: Numbers) -> list[float]:
        found = switches(node, inputs_of(node, numbers))
        self._spend(len(node.inputs) + len(found))
        return found

    def _run(self, nodes: Sequence[Value], point: Numbers) -> Numbers:
        self._spend(len(nodes))
        return run_forward(nodes, point)

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise _OutOfWorkError


def _side_of(node: Value, gap: float) -> tuple[bool, bool]:
    """Whether a switch is above 0, and whether its operation is awake there."""
    return gap > 0, has_kink(node.op) or abs(gap) < _AWAKE


def _beside(kink: Numbers, uphill: Numbers, share: float) -> Numbers:
    """The point that lies uphill from `kink` by that share of its size."""
    steepest = max(uphill, key=lambda leaf: abs(uphill[leaf]))
    distance = share * max(abs(kink[steepest]), 1.0)
    decimals = _KEPT_DIGITS - math.floor(math.log10(abs(distance)))
    point = dict(kink)
    for leaf, slope in uphill.items():
        moved = kink[leaf] + distance * (slope / abs(uphill[steepest]))
        point[leaf] = round(moved, decimals) or moved  # at 0, many wrong answers look right
    return point
