"""A graph cut down to what a reader can take in. `draw` and `explain` both show this outline.

Chains of operations are fused into boxes, like rows are folded into one, and what lies far from
the output is left out and counted.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

from neuron.engine import Value, add, div, mul, neg, pos, remembered, sub, walk
from neuron.show.rows import SHARED, Rows, find_rows, owners
from neuron.symbolic import gradients
from neuron.text import SUBSCRIPTS

DETAILS = ("auto", "full", "rows", "folded", "top")
MOST_LANES = 6
_MOST_LEAVES = 6
_MOST_FUSED = 250  # operations in one box


@dataclass(eq=False)
class Box:
    node: Value
    value: float
    gradient: float
    lane: int = SHARED  # the row that it belongs to
    name: str = ""
    formula: Value | None = None  # a graph of its own, over the links' stand-ins
    links: list[Link] = field(default_factory=list)
    elsewhere: float | None = None  # the part of its gradient that comes from what is not shown
    is_cut: bool = False  # some of its inputs are not shown


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    stand_in: Value  # the leaf of the target's formula that stands for the source
    factor: float = 0.0  # the local derivative

    @property
    def share(self) -> float:
        return self.target.gradient * self.factor


class Outline:
    """`boxes` in forward order. `room` is how many operations may all be shown."""

    def __init__(
        self,
        root: Value,
        detail: str = "auto",
        backward: bool = True,
        room: int = 16,
        rows: Rows | None = None,
    ) -> None:
        if not isinstance(root, Value):
            raise TypeError(f"expected a Value, not the {type(root).__name__} {root!r:.60}")
        if detail not in DETAILS:
            raise ValueError(f"detail must be one of {', '.join(DETAILS)}, not {detail!r}")
        self._inner, self._leaves = inner, _ = walk(root)
        self._numbers = remembered(inner)
        numbers = (root._x, root._y)[: len(root.inputs)]
        self._numbers[root] = root.op(*numbers) if root.op else Value(root.data).data
        self._gradients = gradients(root) if backward else {}
        self._uses = Counter(each for node in inner for each in (node._left, node._right))
        self.rows = rows or (
            find_rows(inner, self._uses) if detail not in ("full", "top") else None
        )
        if detail == "auto":
            if self.rows and (rows or len(inner) > min(room, 4 * self.rows.size)):
                detail = "rows" if self.rows.size <= MOST_LANES else "folded"
            else:
                detail, self.rows = "full" if len(inner) <= room else "top", None
            limited = True
        elif detail in ("rows", "folded") and not self.rows:
            raise ValueError(f"detail={detail!r} needs a sum of like rows, and this graph has none")
        else:
            limited = detail in ("top", "folded")
        if not limited and len(inner) > 20 * room:
            raise ValueError(
                f"detail={detail!r} shows at most {20 * room} operations, and this graph has "
                f"{len(inner):,}: leave detail out"
            )
        self.detail, self.backward = detail, backward
        self._owner = owners(inner, self.rows.terms) if self.rows else {}
        self._example = 0 if rows or not self.rows else self._telling_row(self.rows)
        self._build(root, room if limited else None)
        if detail == "rows" and limited and (self.left_out or len(self.boxes) > 2 * room):
            self.detail = "folded"
            self._build(root, room)
        self._name()
        if backward:
            self._differentiate()

    def _telling_row(self, rows: Rows) -> int:
        """The costliest of the first few rows, since a row with no error has nothing to show."""
        costs = [abs(self._numbers[term]) for term in rows.terms[:MOST_LANES]]
        return costs.index(max(costs))

    def _build(self, root: Value, room: int | None) -> None:
        self.lanes = list(range(self.row_count)) if self.detail == "rows" else []
        self.lanes = [self._example] if self.detail == "folded" else self.lanes
        most = deepest = math.inf
        if room and self.detail != "full":
            deepest = room // 2
            most = deepest * len(self.lanes) or room
        if not self._expand(root, most, deepest):
            self._expand(root, deepest, deepest // 2 - bool(self.rows))
        leaves = [box for box in self._boxes.values() if box.node.op is None]
        if self.left_out:  # the leaves that the user named matter, however far away they are
            named = [leaf for leaf in self._leaves if leaf.label and leaf not in self._boxes]
            leaves += [
                self._box(leaf)
                for leaf in named[: 2 * _MOST_LEAVES]
                if self._owner.get(leaf, SHARED) == SHARED
            ]
        self.leaves_left_out = 0
        if room and self.detail != "full" and len(leaves) > _MOST_LEAVES:
            kept = leaves[: _MOST_LEAVES - 1] + leaves[-1:]
            self._boxes = {n: b for n, b in self._boxes.items() if n.op or b in kept}
            shared = [leaf for leaf in self._leaves if self._owner.get(leaf, SHARED) == SHARED]
            self.leaves_left_out = len(shared) - len(kept)
        self.output = self._boxes[root]
        self.boxes: list[Box] = []
        self._add_in_order(self.output)
        self.boxes[:0] = [box for box in self._boxes.values() if box not in self.boxes]

    def _add_in_order(self, box: Box) -> None:
        for link in box.links:
            if link.source not in self.boxes and link.source.node in self._boxes:
                self._add_in_order(link.source)
        self.boxes.append(box)

    def _box(self, node: Value) -> Box:
        if node not in self._boxes:
            lane = self._owner.get(node, SHARED)
            self._boxes[node] = Box(node, self._numbers[node], self._gradients.get(node, 0.0), lane)
        return self._boxes[node]

    def _expand(self, root: Value, most: float, deepest: float) -> bool:
        """Give boxes their formulas, outward from the output. Tell whether all had room."""
        self._boxes: dict[Value, Box] = {}
        self._shown: set[Value] = set()  # the operations that some formula includes
        self.row_data: dict[str, float] = {}  # a folded row's numbers that vary from row to row
        self._sum_of_rows = Value(0.0)
        self._varying = _varying(self.rows, self.lanes[0]) if self.detail == "folded" else {}
        queue, done = deque([(self._box(root), 0)]), 0
        while queue:
            box, depth = queue.popleft()
            if box.node.op is None or box.formula is not None or box.is_cut:
                continue
            if depth >= deepest or done >= most:
                box.is_cut = True
                continue
            self._budget, done = _MOST_FUSED, done + 1
            box.formula = self._copy(box.node, box)
            queue += [(link.source, depth + 1) for link in box.links]
        hidden = set[Value]()
        for node in self._inner:
            cut = node in self._boxes and self._boxes[node].is_cut
            if node not in self._shown and (cut or node in hidden):
                hidden.update((node, node._left, node._right))
        self.left_out = sum(node in hidden and node not in self._shown for node in self._inner)
        return not self.left_out

    def _copy(self, node: Any, box: Box) -> Any:
        """`node` built again for the formula of `box`, with all that fuses into it."""
        self._shown.add(node)
        self._budget -= 1
        if self.rows and node is self.rows.sums[0]:
            self._shown.update(self.rows.sums)
            stand_in = self._sum_of_rows
            stand_in.data = math.fsum(self._numbers[term] for term in self.rows.terms)
            terms = [self.rows.terms[lane] for lane in self.lanes]
            box.links += [Link(self._box(term), box, stand_in) for term in terms]
            total = stand_in if self.rows.sign > 0 else -stand_in
            for sign, term in self.rows.others:
                part = self._input(term, node, box)
                if isinstance(part, Value) or part:
                    total = total + part if sign > 0 else total - part
            return total
        inputs = [self._input(each, node, box) for each in node.inputs]
        for position in range(len(inputs)):
            if name := self._varying.get((node, position)):
                self.row_data[name] = inputs[position]
                inputs[position] = Value(inputs[position], name)
        return node.op(*inputs)

    def _input(self, each: Value | float, user: Value, box: Box) -> Any:
        if not isinstance(each, Value):
            return each
        if self.detail != "full":
            if each.op is None and self._owner.get(each, SHARED) != SHARED:  # one row's data
                return Value(self._numbers[each], each.label)
            if (
                self.rows
                and self._uses[each] == 1
                and not each.label
                and not each.op
                and not self._numbers[each]
            ):
                return 0.0  # a running total's start
            if each.op and self._budget > 0 and self._fuses(each, user):
                return self._copy(each, box)
            for link in box.links:
                if link.source.node is each:
                    return link.stand_in
        box.links.append(Link(self._box(each), box, Value(self._numbers[each])))
        return box.links[-1].stand_in

    def _fuses(self, node: Value, user: Value) -> bool:
        """A box reads as one idea: a weighted sum, an error, or a function and a constant factor."""
        if node.label or self._uses[node] > 1:
            return False
        scales = user.op in (neg, pos) or (
            user.op in (mul, div) and (user._left is None or user._right is None)
        )
        if self.rows and node is self.rows.sums[0]:
            return scales
        if user.op is sub and node is user._left and self._owner.get(node, SHARED) != SHARED:
            return False  # a row's prediction
        if user.op in (add, sub) and (node.op in (mul, div, neg) or node.op is user.op is add):
            return True
        return node.op is neg or (scales and node.op not in (add, sub))

    def _name(self) -> None:
        taken = {node.label for node in chain(self._inner, self._leaves)} | set(
            self._varying.values()
        )
        letters = chain("abcdfghkmnpqrst", (f"p{i}" for i in count(1)))
        for_leaves = (name for name in letters if name not in taken)
        numbered = (name for i in count(1) if (name := f"u{i}".translate(SUBSCRIPTS)) not in taken)
        subtracted_from = {
            link.source: box.node._left is link.source.node
            for box in self.boxes
            if box.node.op is sub
            for link in box.links
        }
        for box in self.boxes:
            if box.node.label:
                box.name = str(box.node.label)
            elif box is self.output:
                box.name = next(name for name in chain("JLf", numbered) if name not in taken)
            elif box.lane == SHARED:
                box.name = next(numbered if box.node.op else for_leaves)
            else:
                assert self.rows is not None
                role = {add: "z", sub: "e"}.get(box.node.op, "u")  # type: ignore[arg-type]
                role = "ŷ" if subtracted_from.get(box) else role
                role = "ℓ" if box.node is self.rows.terms[box.lane] else role
                row = str(box.lane + 1).translate(SUBSCRIPTS) if self.detail == "rows" else ""
                names = (letter + row for letter in chain(role, "uvqrsthk", numbered))
                box.name = next(name for name in names if name not in taken)
            taken.add(box.name)
        for box in self._boxes.values():
            for link in box.links:
                link.stand_in.label = link.source.name or str(link.source.node.label)
                if link.stand_in is self._sum_of_rows:
                    link.stand_in.label = "Σ" + link.source.name.rstrip("₀₁₂₃₄₅₆₇₈₉")
            box.links = [link for link in box.links if link.source.node in self._boxes]
        self.row_data = dict(sorted(self.row_data.items(), key=lambda d: (len(d[0]) < 2, d[0])))

    def _differentiate(self) -> None:
        for box in self.boxes:
            if box.formula is not None and box.links:
                slopes = gradients(box.formula)
                for link in box.links:
                    link.factor = slopes[link.stand_in]
        parts: dict[Value, list[float]] = {node: [] for node in self._boxes}
        for node in self._inner:
            if node not in self._shown and (node._left in parts or node._right in parts):
                numbers = (node._x, node._y)[: len(node.op.derivatives)]
                for each, rule in zip((node._left, node._right), node.op.derivatives):
                    if each in parts:
                        parts[each].append(self._gradients[node] * rule(*numbers))
        for node, shares in parts.items():
            if shares:
                self._boxes[node].elsewhere = math.fsum(shares)

    @property
    def row_count(self) -> int:
        return self.rows.size if self.rows else 0

    @property
    def rest(self) -> str:
        """Words for where a box's `elsewhere` comes from."""
        return (
            "all that is not shown" if self.left_out else f"the other {self.row_count - 1:,} rows"
        )

    def uses_of(self, box: Box) -> list[Link]:
        return [link for user in self.boxes for link in user.links if link.source is box]

    def shares(self, box: Box) -> list[float]:
        """The parts that add up to a box's gradient: one for each use, and one for the rest."""
        rest = [] if box.elsewhere is None else [box.elsewhere]
        return [link.share for link in self.uses_of(box)] + rest

    def backward_order(self) -> list[Box]:
        """The boxes that have inputs, in the order in which the engine visits them."""
        return [self._boxes[node] for node in self._inner if node in self._boxes]


def _numbers_in(term: Value) -> dict[tuple[Value, int], float]:
    """The plain numbers of a row, from left to right, by their node and position."""
    numbers, seen, stack = {}, set(), [(term, 1), (term, 0)]
    while stack:
        node, position = stack.pop()
        for each in node.inputs[position : position + 1]:
            if not isinstance(each, Value):
                numbers[node, position] = each
            elif each not in seen:
                seen.add(each)
                stack += (each, 1), (each, 0)
    return numbers


def _varying(rows: Any, lane: int) -> dict[tuple[Value, int], str]:
    """Names for the numbers that differ from row to row: y for a target, x for the rest."""
    own = _numbers_in(rows.terms[lane])
    sample = [_numbers_in(term) for term in rows.terms[:: 1 + len(rows.terms) // 12]]
    alike = [row for row in sample if [n.op for n, _ in row] == [n.op for n, _ in own]]
    columns = zip(own.values(), *[row.values() for row in alike])
    letters: dict[tuple[Any, ...], str] = {}
    varying = {}
    for (node, position), column in zip(own, columns):
        other = node.inputs[1 - position]
        is_feature = node.op is mul and isinstance(other, Value) and other.op is None
        if len(set(column)) > 1 or is_feature:
            # The same column may be read in several places, but two constant ones are not one.
            key = varying[node, position] = column if len(set(column)) > 1 else (id(node),)
            letter = "s" if set(column) <= {-1, 1} and not is_feature else "x"
            letters.setdefault(key, "y" if node.op is sub else letter)
    totals, seen, names = Counter(letters.values()), Counter[str](), {}
    for column, letter in letters.items():
        seen[letter] += 1
        names[column] = letter + (str(seen[letter]) if totals[letter] > 1 else "")
    return {place: names[column] for place, column in varying.items()}
