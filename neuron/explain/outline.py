"""A graph cut down to what a reader can take in. `draw` and `explain` both show this outline.

Chains of operations are fused into boxes, like rows are folded into one, and what lies far from
the output is left out and counted.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import chain, count

from neuron.engine.core import Value, add, sub
from neuron.engine.graph import Graph, arrows, operands
from neuron.explain.fusing import Box, Fusion, Link
from neuron.explain.rows import SHARED, Rows, find_rows
from neuron.text import SUBSCRIPTS

DETAILS = ("auto", "full", "rows", "folded", "top")
MOST_LANES = 6
MOST_OPERATIONS = 300  # when all are asked for; Graphviz takes minutes over a thousand


class Outline:
    """`boxes`, in forward order. `room` is how many operations can all be shown."""

    def __init__(
        self,
        root: Value,
        detail: str = "auto",
        backward: bool = True,
        room: int = 16,
        rows: Rows | None = None,
    ) -> None:
        if detail not in DETAILS:
            raise ValueError(f"detail must be one of {', '.join(DETAILS)}, not {detail!r}")
        self._graph, self.backward, self._rows_given = Graph(root), backward, rows is not None
        size = len(self._graph.inner)
        if detail in ("full", "rows") and size > MOST_OPERATIONS:
            raise ValueError(
                f"detail={detail!r} shows at most {MOST_OPERATIONS} operations, and this graph has "
                f"{size:,}: leave detail out"
            )
        self.rows = rows or (None if detail in ("full", "top") else find_rows(self._graph))
        self.row_count = self.rows.size if self.rows else 0
        if detail in ("rows", "folded") and not self.rows:
            raise ValueError(f"detail={detail!r} needs a sum of like rows, and this graph has none")
        if detail != "auto":
            self._build(detail, math.inf if detail in ("full", "rows") else room)
        elif not self.rows or (not rows and size <= min(16, 4 * self.row_count)):
            self.rows = None
            # A long chain of single operations would be too wide to read.
            is_short = size <= room and self._depth() <= room / 2
            if is_short or (not self._build("top", room) and size <= room):
                self._build("full", math.inf)
        elif self.row_count > MOST_LANES or not self._build("rows", room):
            self._build("folded", room)
        self._name()
        if backward:
            self._differentiate()

    def _depth(self) -> int:
        depths: dict[object, int] = {}
        for node in reversed(self._graph.inner):
            depths[node] = 1 + max(depths.get(each, 0) for each in operands(node))
        return depths.get(self._graph.root, 0)

    def _build(self, detail: str, room: float) -> bool:
        """Choose the boxes. Tell whether they show everything and still fit."""
        graph, self.detail = self._graph, detail
        self.lanes = list(range(self.row_count)) if detail == "rows" else []
        if self.rows and detail == "folded":  # a row with no error would have nothing to show
            early = self.rows.terms[: 1 if self._rows_given else MOST_LANES]
            costs = [abs(graph.numbers[term]) for term in early]
            self.lanes = [costs.index(max(costs))]
        self._fusion = fusion = Fusion(graph, self.rows, self.lanes, fuse=detail != "full")
        self.left_out = fusion.expand(room * ((len(self.lanes) or 2) / 2 + 1 / 8), room / 2)
        if self.left_out:
            self.left_out = fusion.expand(room / 2, room / 4 - bool(self.rows))

        # The leaves that the user named matter, however far away they are.
        shared = [leaf for leaf in graph.leaves if fusion.lane(leaf) == SHARED]
        leaves = [node for node in fusion.boxes if node.op is None]
        leaves += [leaf for leaf in shared if leaf.label and leaf not in fusion.boxes]
        if len(leaves) > (most := 3 * room / 8) and len(graph.inner) > room:
            if self.left_out:
                leaves.sort(key=lambda leaf: (leaf not in fusion.boxes, str(leaf.label)))
            leaves = leaves[: int(most) - 1] + leaves[-1:]
        self.leaves_left_out = sum(bool(e.label) or e in fusion.boxes for e in shared) - len(leaves)
        self._kept = {*map(fusion.box, leaves), *(b for n, b in fusion.boxes.items() if n.op)}
        self.output, self.boxes = fusion.boxes[graph.root], list[Box]()
        self._add_in_order(self.output)
        self.boxes[:0] = [box for box in map(fusion.box, leaves) if box not in self.boxes]
        self.row_data = dict(sorted(fusion.row_data.items(), key=lambda d: (d[0][0], len(d[0]))))
        return not self.left_out and len(self.boxes) <= 2 * room

    def _add_in_order(self, box: Box) -> None:
        for link in box.links:
            if link.source in self._kept and link.source not in self.boxes:
                self._add_in_order(link.source)
        self.boxes.append(box)

    def _name(self) -> None:
        taken = {node.label for node in self._graph.numbers} | set(self.row_data)
        for box in self.boxes:
            box.name = str(box.node.label or next(n for n in self._names(box) if n not in taken))
            taken.add(box.name)
        for box in self.boxes:
            for link in box.links:
                link.stand_in.label = link.source.name or link.source.node.label
                if link.stand_in is self._fusion.sum_of_rows:
                    link.stand_in.label = "Σ" + link.source.name.rstrip("₀₁₂₃₄₅₆₇₈₉")
            box.links = [link for link in box.links if link.source in self._kept]

    def _names(self, box: Box) -> Iterable[str]:
        """Names for a box that has no label, best first."""
        numbered = (f"u{index}".translate(SUBSCRIPTS) for index in count(1))
        if box is self.output:
            return chain("JLf", numbered)
        if not self.rows or box.lane == SHARED:
            return chain("" if box.node.op else "abcdfghkmnpqrst", numbered)
        role = "z" if box.node.op is add else "e" if box.node.op is sub else ""
        if any(
            type(u.node) is Value and u.node.op is sub and u.node._left is box.node
            for u in self.boxes
        ):
            role = "ŷ"
        if box.node is self.rows.terms[box.lane]:
            role = "ℓ"
        row = str(box.lane + 1).translate(SUBSCRIPTS) if self.detail == "rows" else ""
        return (letter + row for letter in chain(role, "uvqrthk", numbered))

    def _differentiate(self) -> None:
        gradients = self._graph.gradients
        hidden: dict[Value, list[float]] = {box.node: [] for box in self.boxes}
        for node in self._graph.inner:
            if node not in self._fusion.shown and (node._left in hidden or node._right in hidden):
                for each, local in arrows(node):
                    hidden.get(each, []).append(gradients[node] * local)
        for box in self.boxes:
            box.gradient = gradients[box.node]
            box.elsewhere = math.fsum(hidden[box.node]) if hidden[box.node] else None
            slopes = Graph(box.formula).gradients if box.formula is not None else {}
            for link in box.links:
                link.factor = slopes[link.stand_in]

    @property
    def rest(self) -> str:
        """Words for where a box's `elsewhere` comes from."""
        return "what is not shown" if self.left_out else f"the other {self.row_count - 1:,} rows"

    def uses_of(self, box: Box) -> list[Link]:
        return [link for user in self.boxes for link in user.links if link.source is box]

    def shares(self, box: Box) -> list[float]:
        """The parts that add up to a box's gradient: one for each use, and one for the rest."""
        rest = [] if box.elsewhere is None else [box.elsewhere]
        return [link.share for link in self.uses_of(box)] + rest

    def backward_order(self) -> list[Box]:
        """The boxes that have inputs, in the order in which the engine visits them."""
        boxes = self._fusion.boxes
        return [boxes[node] for node in self._graph.inner if node in boxes]
