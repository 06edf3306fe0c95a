"""A graph cut down to what a reader can take in. `draw` and `explain` both show this outline.

Chains of operations are fused into boxes, like rows are folded into one, and what there is no room
for is left out and counted. Nothing is invented, and nothing is dropped without a count.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from neuron.engine.core import Value, gradients
from neuron.engine.faults import mended
from neuron.engine.graph import Graph
from neuron.explain.boxes import Box, Link
from neuron.explain.choosing import choose
from neuron.explain.copying import Copy
from neuron.explain.levels import fusion_for, is_shown_whole
from neuron.explain.naming import Names
from neuron.explain.noise import Clean, total
from neuron.explain.plumbing import is_shifted
from neuron.formula.names import reading_order
from neuron.text import natural_order

ROOMS_ON_A_SLIDE = 16, 11, 7, 4  # boxes: a picture takes the most that are readable


class Outline:
    """`boxes`, in forward order. `room` is the most boxes for a graph that has to be cut.

    `left_out` counts the operations that no formula shows, and `leaves_left_out` the leaves that
    have no box. The leaves in `data` need none: they only stand in formulas, by their labels.
    Unless it goes `by_gradient`, what is left out does not depend on the numbers.
    """

    def __init__(
        self,
        root: Value | Graph,
        detail: str = "auto",
        backward: bool = True,
        room: int = ROOMS_ON_A_SLIDE[0],
        data: frozenset[Value] = frozenset(),
        by_gradient: bool = True,
    ) -> None:
        self.graph = graph = root if isinstance(root, Graph) else Graph(root)
        self._fusion = fusion_for(graph, detail, room, data)
        self._clean = graph.derived(Clean)
        self.backward, self._data, self._by_gradient = backward, data, backward and by_gradient
        slopes = (
            [self._clean.gradient(leaf) for leaf in graph.leaves if leaf not in data]
            if backward
            else []
        )
        if not all(map(math.isfinite, slopes)):
            mended(gradients(graph.root))  # which raises, and names the cause
        nodes = self._choose(len(graph.nodes) if is_shown_whole(graph, detail) else room)

        fusion = self._fusion
        self.detail, self.rows, self.lanes = fusion.detail, fusion.rows, fusion.lanes
        self.row_count = self.rows.size if self.rows else 0
        leaves = {leaf for leaf in graph.leaves if not fusion.is_number(leaf)}
        self.leaves_left_out = len(leaves.difference(nodes))
        self._make_boxes(self._in_order(nodes))
        operations = {node for node in fusion.in_view if node.op and not fusion.is_number(node)}
        self.left_out = len(operations - self._shown)
        if backward:
            self._differentiate()

    def _choose(self, room: int) -> list[Value]:
        nodes = choose(self._fusion, room, self._weight)
        lanes = self._fusion.lanes
        if lanes and not any(node.op and self._fusion.lane(node) in lanes for node in nodes):
            self._fusion = fusion_for(self.graph, "top", room, self._data)  # no row in sight
            nodes = choose(self._fusion, room, self._weight)
        return nodes

    def _weight(self, node: Value) -> float:
        """How much a node matters to the output."""
        gradient = self._clean.gradient(node) if self._by_gradient else 0.0
        return abs(gradient) if math.isfinite(gradient) else 0.0

    def _in_order(self, nodes: list[Value]) -> list[Value]:
        nodes = sorted(nodes, key=self.graph.derived(reading_order).__getitem__)
        if not self.leaves_left_out:
            return nodes
        # A few leaves out of many are easier to find by their labels.
        leaves = sorted((n for n in nodes if n.op is None), key=lambda n: natural_order(n.label))
        return leaves + [node for node in nodes if node.op]

    def _make_boxes(self, nodes: list[Value]) -> None:
        fusion, names = self._fusion, Names(self._fusion, nodes)
        self._boxes = {n: Box(n, self._clean.value(n), fusion.lane(n), names.of(n)) for n in nodes}
        self.boxes, self.output = list(self._boxes.values()), self._boxes[self.graph.root]
        self.named = {box.name: box.node for box in self.boxes}  # and those that only formulas name
        self._shown: set[Value] = set()  # the operations that some formula includes
        self.row_data: dict[str, float] = {}  # the data of a row that stands for all
        for box in self.boxes:
            if box.node.op and not self._is_loose_end(box.node):
                self._write_formula(box, names)
        self.row_data = {n: self.row_data[n] for n in sorted(self.row_data, key=natural_order)}

    def _is_loose_end(self, node: Value) -> bool:
        """Whether it is made from other steps, and none of those has a box."""
        steps = [each for each in self._fusion.recipe(node).inputs if each.op]
        return bool(steps) and not any(step in self._boxes for step in steps)

    def _write_formula(self, box: Box, names: Names) -> None:
        copy = Copy(box.node, self._fusion, names.of_data)
        box.formula = copy.formula
        self.row_data |= copy.data
        self._shown.update(self._fusion.recipe(box.node).operations)
        for source, stand_in in copy.stand_ins:
            stand_in.label = names.of(source)
            if source in self._boxes:
                box.links.append(Link(self._boxes[source], box, stand_in))
            else:
                box.hidden_inputs += 1
                if stand_in.label:
                    self.named[stand_in.label] = source
        if self.rows and copy.sum_of_rows is not None:
            copy.sum_of_rows.label = names.of_sum([self.rows.terms[lane] for lane in self.lanes])
            self._shown.update(self.rows.sums)

    def _differentiate(self) -> None:
        for box in self.boxes:
            box.gradient = self._clean.gradient(box.node)
            unseen = [] if box is self.output else list(self._unseen_shares(box.node))
            box.elsewhere = total(unseen) if unseen else None
            if box.formula is not None:
                within = Clean(Graph(box.formula))
                for link in box.links:
                    link.factor = within.gradient(link.stand_in)
                    inside = self._fusion.recipe(box.node).operations
                    shares = self._clean.shares[link.source.node]
                    link.given = total(share for user, share in shares if user in inside)

    def _unseen_shares(self, node: Value) -> Iterator[float]:
        for user, share in self._clean.shares[node]:
            if self._fusion.is_see_through(user):
                yield from self._unseen_shares(user)
            elif user not in self._shown and not self._fusion.is_number(user):
                yield share

    @property
    def hides_a_shift(self) -> bool:
        """Whether a formula has a softmax's largest logit as a plain number."""
        return self.detail != "full" and any(map(is_shifted, self._shown))

    @property
    def rest(self) -> str:
        """Words for where a box's `elsewhere` comes from."""
        if self.left_out or self.detail != "folded":
            return "what is not shown"
        others = self.row_count - 1
        return "the other row" if others == 1 else f"the other {others:,} rows"

    def uses_of(self, box: Box) -> list[Link]:
        return [link for user in self.boxes for link in user.links if link.source is box]

    def shares(self, box: Box) -> list[float]:
        """The parts that add up to a box's gradient: one for each use, and one for the rest."""
        rest = [] if box.elsewhere is None else [box.elsewhere]
        return [link.share for link in self.uses_of(box)] + rest

    def backward_order(self) -> list[Box]:
        """The boxes that have inputs, in the order in which the engine visits them."""
        return [self._boxes[node] for node in self.graph.inner if node in self._boxes]
