"""A graph cut down to what a reader can take in. `draw` and `explain` both show this outline.

Chains of operations are fused into boxes, like rows are folded into one, and what lies far from
the output is left out and counted.
"""

from __future__ import annotations

import math
from collections import defaultdict

from neuron.engine.core import Op, Value, gradients
from neuron.engine.folding import fold
from neuron.engine.graph import Graph, sources
from neuron.explain.fusing import Box, Fusion, Link
from neuron.explain.naming import name_boxes
from neuron.explain.rows import SHARED, Rows, find_rows

DETAILS = ("auto", "full", "rows", "folded", "top")
MOST_LANES = 6
MOST_OPERATIONS = 300  # when all are asked for; Graphviz takes minutes over a thousand
ROOM_ON_A_SLIDE = 16  # operations
_PLAINEST_ROW = 4  # operations: a sum of terms as short as w·x is not worth a lane for each

# As shares of the room, which is how many operations can all be shown.
_FORMULAS_IN_A_LANE, _FORMULAS_OUTSIDE_LANES = 1 / 2, 1 / 8
_LONGEST_CHAIN = 1 / 2  # any longer, and the picture is too wide to read
_FORMULAS_WHEN_CUT, _LONGEST_CHAIN_WHEN_CUT = 1 / 2, 1 / 4
_LOOSE_ENDS = 3 / 8  # boxes with no formula: leaves, or steps whose inputs are left out
_MOST_BOXES = 2


class Outline:
    """`boxes`, in forward order. `room` is how many operations can all be shown."""

    def __init__(
        self,
        root: Value | Graph,
        detail: str = "auto",
        backward: bool = True,
        room: int = ROOM_ON_A_SLIDE,
        rows: Rows | None = None,
    ) -> None:
        if detail not in DETAILS:
            raise ValueError(f"detail must be one of {', '.join(DETAILS)}, not {detail!r}")
        self._graph = root if isinstance(root, Graph) else Graph(root)
        self.backward, self._rows_given = backward, rows is not None
        if detail in ("full", "rows") and self._graph.size > MOST_OPERATIONS:
            raise ValueError(
                f"detail={detail!r} shows at most {MOST_OPERATIONS} operations, and this graph has "
                f"{self._graph.size:,}: leave detail out"
            )
        self.rows = rows or (None if detail in ("full", "top") else find_rows(self._graph))
        self.row_count = self.rows.size if self.rows else 0
        if detail in ("rows", "folded") and not self.rows:
            raise ValueError(f"detail={detail!r} needs a sum of like rows, and this graph has none")
        if detail == "auto":
            self._build_what_fits(room)
        else:
            self._build(detail, math.inf if detail in ("full", "rows") else room)
        self._name()
        if backward:
            self._differentiate()

    def _build_what_fits(self, room: int) -> None:
        size = self._graph.size
        are_rows_trivial = size <= min(ROOM_ON_A_SLIDE, _PLAINEST_ROW * self.row_count)
        if self.rows and (self._rows_given or not are_rows_trivial):
            if self.row_count > MOST_LANES or not self._build("rows", room):
                self._build("folded", room)
            return
        self.rows = None
        if size > room:
            self._build("top", room)
        elif self._depth() <= _LONGEST_CHAIN * room or not self._build("top", room):
            self._build("full", math.inf)

    def _depth(self) -> int:
        def deeper(node: Value, op: Op, inputs: list[int | float]) -> int:
            return 1 + max(each for each in inputs if isinstance(each, int))

        graph = self._graph
        return fold(graph.nodes, dict.fromkeys(graph.leaves, 0), deeper)[graph.root]

    def _build(self, detail: str, room: float) -> bool:
        """Choose the boxes. Tell whether they show everything and still fit."""
        self.detail, self.lanes = detail, self._choose_lanes(detail)
        self._fusion = fusion = Fusion(self._graph, self.rows, self.lanes, fuse=detail != "full")
        lanes = len(self.lanes) or 2  # with no rows, a graph gets the room of two
        formulas = room * (lanes * _FORMULAS_IN_A_LANE + _FORMULAS_OUTSIDE_LANES)
        self.left_out = fusion.expand(formulas, room * _LONGEST_CHAIN)
        if self.left_out:
            longest = room * _LONGEST_CHAIN_WHEN_CUT
            longest = longest - 1 if self.rows else longest  # a row's frame takes a place too
            self.left_out = fusion.expand(room * _FORMULAS_WHEN_CUT, longest)

        leaves = self._choose_leaves(room)
        cut = [box for box in fusion.boxes.values() if box.is_cut]
        self._kept = {box for box in fusion.boxes.values() if box.formula is not None}
        self._kept.update(leaves, _first_and_last(cut, room * _LOOSE_ENDS))
        self.output = fusion.boxes[self._graph.root]
        self.boxes: list[Box] = []
        self._add_in_order(self.output)
        self.boxes[:0] = [box for box in leaves if box not in self.boxes]
        by_letter_and_number = sorted(fusion.row_data, key=lambda name: (name[0], len(name)))
        self.row_data = {name: fusion.row_data[name] for name in by_letter_and_number}
        return not self.left_out and len(self.boxes) <= _MOST_BOXES * room

    def _choose_lanes(self, detail: str) -> list[int]:
        if detail == "rows":
            return list(range(self.row_count))
        if not self.rows or detail != "folded":
            return []
        # A row with no error would have nothing to show.
        early = self.rows.terms[: 1 if self._rows_given else MOST_LANES]
        costs = [abs(self._graph.numbers[term]) for term in early]
        return [costs.index(max(costs))]

    def _choose_leaves(self, room: float) -> list[Box]:
        """Those that a box reads. The ones that the user named matter too, however far away."""
        fusion = self._fusion
        near = [node for node in fusion.boxes if node.op is None]
        shared = [leaf for leaf in self._graph.leaves if fusion.lane(leaf) == SHARED]
        far = [leaf for leaf in shared if leaf.label and leaf not in fusion.boxes]
        if self.left_out and len(near + far) > room * _LOOSE_ENDS:
            near.sort(key=lambda leaf: str(leaf.label))
            far.sort(key=lambda leaf: str(leaf.label))
        leaves = chosen = [fusion.box(leaf) for leaf in near + far]
        if self._graph.size > room:
            chosen = _first_and_last(leaves, room * _LOOSE_ENDS)
        self.leaves_left_out = len(leaves) - len(chosen)
        return chosen

    def _add_in_order(self, box: Box) -> None:
        for link in box.links:
            if link.source in self._kept and link.source not in self.boxes:
                self._add_in_order(link.source)
        self.boxes.append(box)

    def _name(self) -> None:
        taken = {node.label for node in self._graph.nodes} | set(self.row_data)
        name_boxes(self.boxes, taken, self.rows, number_the_rows=self.detail == "rows")
        for box in self.boxes:
            for link in box.links:
                link.stand_in.label = link.source.name or link.source.node.label
                if link.stand_in is self._fusion.sum_of_rows:
                    link.stand_in.label = "Σ" + link.source.name.rstrip("₀₁₂₃₄₅₆₇₈₉")
            box.links = [link for link in box.links if link.source in self._kept]

    def _differentiate(self) -> None:
        graph, drawn = self._graph, {box.node for box in self.boxes}
        unseen_shares = defaultdict(list)
        for node in graph.inner:
            if node not in self._fusion.shown and not drawn.isdisjoint(sources(node)):
                for source, local in graph.arrows(node):
                    unseen_shares[source].append(graph.gradients[node] * local)
        for box in self.boxes:
            box.gradient = graph.gradients[box.node]
            if box.node in unseen_shares:
                box.elsewhere = math.fsum(unseen_shares[box.node])
            if box.formula is not None:
                factors = gradients(box.formula)
                for link in box.links:
                    link.factor = factors[link.stand_in]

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
        boxes = {box.node: box for box in self.boxes}
        return [boxes[node] for node in self._graph.inner if node in boxes]


def _first_and_last(boxes: list[Box], most: float) -> list[Box]:
    return boxes if len(boxes) <= most else [*boxes[: int(most) - 1], boxes[-1]]
