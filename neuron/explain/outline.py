"""A graph cut down to what a reader can take in. `draw` and `explain` both show this outline.

Chains of operations are fused into boxes, like rows are folded into one, and what there is no room
for is left out and counted. Nothing is invented, and nothing is dropped without a count.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from neuron.engine.core import Value, add, gradients, sub
from neuron.engine.graph import Graph, count_uses, fold
from neuron.engine.reals import NumericalError
from neuron.engine.records import Function
from neuron.explain.fusing import DETAILS, MOST_OPERATIONS, Fusion, levels_of
from neuron.explain.naming import NamedGraph
from neuron.explain.rows import SHARED, Rows
from neuron.formula.names import reading_order
from neuron.formula.notation import SYMBOLS, Notation
from neuron.text import natural_order, printable

ROOM_ON_A_PAGE = 60  # boxes
_LEAVES = 24
_MOST_IN_A_TITLE = 5  # terms
_NOISE = 1e-13  # as a share of the parts of a gradient that cancel

Leaves = Value | Iterable[Any] | None  # one, or any nesting of lists and arrays


@dataclass(eq=False, repr=False)
class Box:
    id: str
    node: Value
    name: str
    value: float
    lane: int  # the row that it belongs to, or SHARED
    formula: Value | None = None  # a graph of its own, over stand-ins for its inputs
    links: list[Link] = field(default_factory=list)  # from its inputs
    data: dict[str, float] = field(default_factory=dict)  # the named numbers that it reads
    reads_the_rest: bool = False  # whether it reads a step for which there was no room
    gradient: float | None = None  # if it lies on a path that is asked for
    uses: list[Link] = field(default_factory=list)  # along which its gradient comes
    elsewhere: float | None = None  # the part of its gradient that comes along no such link

    @property
    def is_cut(self) -> bool:
        """Whether there was no room for its inputs."""
        return self.node.op is not None and self.formula is None

    @property
    def shares(self) -> list[float]:
        """The parts that add up to its gradient."""
        rest = [] if self.elsewhere is None else [self.elsewhere]
        return [link.share for link in self.uses] + rest

    def title(self, notation: Notation) -> str:
        """Its name and its formula, or the name alone where the formula would add nothing."""
        name, notation = notation.name(self.name).text, notation.brief(_MOST_IN_A_TITLE)
        if self.formula is None or notation.repeats(self.name, self.formula):
            return name
        return f"{name} = {notation.write(self.formula, notation.symbol).text}"


@dataclass(eq=False, repr=False)
class Link:
    id: str
    source: Box
    target: Box
    stand_in: Value  # the leaf of the target's formula that stands for the source
    factor: float = math.nan  # the local derivative
    share: float = math.nan  # that times the target's gradient


class Outline:
    """`boxes`, in forward order. `room` is the most boxes for a graph that has to be cut.

    `left_out` counts the operations that no formula shows, and `leaves_left_out` the leaves that
    have no box and are no data. Unless it goes `by_gradient`, those do not depend on the numbers,
    and a leaf is shown only if its gradient can be worked out from what is.
    """

    def __init__(
        self,
        named: NamedGraph,
        detail: str = "auto",
        backward: bool = True,
        room: int = ROOM_ON_A_PAGE,
        wrt: Leaves = None,
        by_gradient: bool = True,
    ) -> None:
        self.named, self.graph, self.backward = named, named.graph, backward
        self.wrt = None if wrt is None else _checked(wrt, named.source)
        self._gradients = self._engine_gradients() if backward else {}
        if detail == "named":  # all the steps, and as many leaves again and some more
            count = sum(bool(node.label) for node in self.graph.inner)
            room = max(room, 2 * min(count, MOST_OPERATIONS) + _LEAVES)
        self._fusion, nodes = self._choose(detail, room, by_gradient)
        self.detail, self.rows = self._fusion.detail, self._fusion.rows
        self.leaves_left_out = len({*self._fusion.leaves}.difference(nodes))

        nodes.sort(key=lambda node: node.serial)  # as the author wrote them
        if self.detail != "named":
            nodes.sort(key=self.graph.derived(reading_order).__getitem__)
        if self.leaves_left_out:  # a few leaves out of many are easier to find by their labels
            nodes.sort(key=lambda node: (1, []) if node.op else (0, natural_order(node.label)))
        self.box_of = {node: self._box(f"n{index}", node) for index, node in enumerate(nodes)}
        self.boxes, self.output = [*self.box_of.values()], self.box_of[self.graph.root]
        self._stand_ins: dict[Value, Value] = {}
        self._data: dict[str, float] = {}
        self._unlinked = Counter[Value]()
        self._shown: set[Value] = set()  # the operations that some formula includes
        for box in self.boxes:
            if self._fusion.has_a_formula(box.node, self.box_of):
                self._write_formula(box)
        unshown = [node for node in self._fusion.in_view if node.op and node not in self._shown]
        self.left_out, self.used_by_the_rest = len(unshown), count_uses(unshown)
        if backward:
            self._differentiate()

    def _engine_gradients(self) -> dict[Value, float]:
        exact = self.named.exact
        try:
            return exact.gradients
        except NumericalError:
            if self.wrt is None:
                raise
        # Data needs no derivative, so go back again with plain numbers in its place.
        known: dict[Value, Any] = {
            e: e if e in self.wrt else exact.numbers[e] for e in exact.leaves
        }
        copies = fold(exact.nodes, known, lambda node, op, inputs: op(*inputs))
        found = Graph(copies[exact.root]).gradients
        return {node: found.get(copy, 0.0) for node, copy in copies.items()}

    def _gradient(self, node: Value) -> float:
        return self._gradients.get(self.named.in_exact(node), 0.0) + 0.0

    def _choose(self, detail: str, room: int, by_gradient: bool) -> tuple[Fusion, list[Value]]:
        """The finest level for which there is room, or else a part of the coarsest."""

        def weight(node: Value) -> float:
            return abs(self._gradient(node)) if by_gradient else 0.0

        levels = levels_of(self.named) if detail == "auto" else [self._possible(detail)]
        fusions = [Fusion(self.named, level, self.wrt) for level in levels]
        fusion = next((each for each in fusions[:-1] if each.fits(room)), fusions[-1])
        if detail in ("full", "rows") or self.named.is_small:
            room = len(self.graph.nodes)
        nodes = fusion.choose(room, weight, only_near=not by_gradient)
        if fusion.rows and not any(node.op and fusion.lane(node) != SHARED for node in nodes):
            return self._choose("top", room, by_gradient)  # no row is in sight
        labelled = {node for node in fusion.in_view if node.op and node.label}
        if fusion.detail != "named" and labelled.difference(nodes):
            return self._choose("named", room, by_gradient)  # what the author named comes first
        return fusion, nodes

    def _possible(self, detail: str) -> str:
        if detail not in DETAILS:
            raise ValueError(f"detail must be one of {', '.join(DETAILS)}, not {detail!r}")
        if detail in ("full", "rows") and self.graph.size > MOST_OPERATIONS:
            raise ValueError(
                f"detail={detail!r} shows at most {MOST_OPERATIONS} operations, and this graph has "
                f"{self.graph.size:,}: leave detail out"
            )
        if detail in ("rows", "folded") and not self.named.rows:
            raise ValueError(f"detail={detail!r} needs a sum of like rows, and this graph has none")
        return detail

    def _name(self, node: Value) -> str:
        return self.named.name(node, is_folded=self.detail == "folded")

    def _box(self, id: str, node: Value) -> Box:
        return Box(
            id, node, self._name(node), self.graph.numbers[node] + 0.0, self._fusion.lane(node)
        )

    def _write_formula(self, box: Box) -> None:
        """Build its operations again, over stand-ins for its inputs."""
        recipe, copies = self._fusion.recipe(box.node), dict[Value, Value]()
        arrows: list[tuple[Value, Value]] = []  # each input, and its stand-in

        def operand(each: Value | float, number: float) -> Value | float:
            if not isinstance(each, Value):
                return self._datum(box, each)
            if each in copies:
                return copies[each]
            stand_in = self._stand_in(box, each, number)
            arrows.append((each, stand_in))
            if self.detail != "full":  # where x·x has two arrows, as it has in the engine
                copies[each] = stand_in
            return stand_in

        for node in sorted(recipe.operations, key=lambda node: node.serial):
            assert node.op is not None
            if self.rows and self._fusion.is_sum_of_rows(node):
                whole = self._sum_of(self.rows)
                arrows += [(self.rows.terms[lane], whole) for lane in self._fusion.lanes]
                copies[node] = self._with_other_terms(self.rows, whole, operand)
            else:
                inputs = tuple(map(operand, node.inputs, node.numbers))
                copies[node] = node.op.node(self.graph.numbers[node], inputs, node.numbers)
        box.formula = copies[box.node]
        self._shown.update(recipe.operations)
        places = {node: place for place, node in enumerate(recipe.inputs)}
        # Of a penalty's many weights only a few have a box, and their arrows would mislead.
        is_a_penalty = self.rows and self.leaves_left_out and not any(e.op for e in recipe.inputs)
        if is_a_penalty and box.lane == SHARED:
            self._unlinked.update(recipe.inputs)
            return
        for source, stand_in in sorted(arrows, key=lambda pair: places[pair[0]]):
            box.reads_the_rest |= source not in self.box_of and source.op is not None
            if source in self.box_of:
                box.links.append(
                    Link(f"{box.id}e{len(box.links)}", self.box_of[source], box, stand_in)
                )

    def _datum(self, box: Box, number: float) -> Value | float:
        """A plain number goes by the name of its column, where only one row is in sight."""
        has_names = self.named.is_one_row or (self.detail == "folded" and box.lane != SHARED)
        name = self.named.data.get(id(number), "") if has_names else ""
        if not name or self._data.setdefault(name, number) != number:
            return number
        box.data[name] = number
        return Value(number, name)

    def _stand_in(self, box: Box, node: Value, number: float) -> Value:
        """The same in every box, so that one's derivative can use another's name."""
        if node not in self._stand_ins or self.detail == "full":
            is_bare = not (node.label or node.op or node in self.box_of or self.wrt)
            self._stand_ins[node] = Value(number, "" if is_bare else self._name(node))
        stand_in = self._stand_ins[node]
        if stand_in.label and self._fusion.is_data(node):
            box.data[stand_in.label] = number
        return stand_in

    def _with_other_terms(self, rows: Rows, whole: Value, operand: Function) -> Value:
        self._shown.update(rows.sums)
        whole = whole if rows.sign > 0 else -whole
        for sign, term in rows.others:
            is_plain = not isinstance(term, Value) or (
                not term.label and self._fusion.is_data(term)
            )
            number = self.graph.numbers[term] if isinstance(term, Value) else term
            if number or not is_plain:
                whole = (add if sign > 0 else sub)(whole, operand(term, number))
        return whole

    def _sum_of(self, rows: Rows) -> Value:
        """One stand-in, Σℓ, for terms ℓ₁, ℓ₂ and so on, or for an ℓ that stands for all."""
        terms = [self._name(rows.terms[lane]) for lane in self._fusion.lanes]
        names = [SYMBOLS.whole(SYMBOLS.name(name)).text for name in terms]
        stem, *others = {name.rstrip("′₀₁₂₃₄₅₆₇₈₉") for name in names}
        name = " + ".join(names) if others else self.named.unused(f"Σ{stem}")
        return Value(sum(map(self.graph.numbers.__getitem__, rows.terms)), name)

    @cached_property
    def on_a_path(self) -> dict[Value, bool]:
        """For each node, whether a leaf that is learnt lies behind it."""
        leaves = {node: self.wrt is None or node in self.wrt for node in self.graph.leaves}
        return fold(
            self.graph.nodes, leaves, lambda node, op, inputs: any(e is True for e in inputs)
        )

    def _differentiate(self) -> None:
        on_a_path, unseen = self.on_a_path, self.graph.uses + self._unlinked
        unseen.subtract(count_uses(self._shown))
        if self.detail == "named" and self.left_out:  # where boxes may share an operation
            unseen = self.graph.uses.copy()
        for box in self.backward_order():
            if not on_a_path[box.node]:
                continue
            box.uses.sort(key=lambda link: int(link.target.id[1:]))
            box.gradient = self._gradient(box.node)
            if unseen[box.node]:
                rest = total([box.gradient, *(-share for share in box.shares)])
                box.elsewhere = rest if rest or not box.uses else None
            if box.uses and total(box.shares) == 0:
                box.gradient = 0.0
            factors = {} if box.formula is None else gradients(box.formula)
            for link in box.links:
                link.factor = factors[link.stand_in] + 0.0
                link.share = box.gradient * link.factor + 0.0
                if not math.isfinite(link.share):  # the engine has found a way round this link
                    unseen[link.source.node] += 1
                elif on_a_path[link.source.node]:
                    link.source.uses.append(link)

    @property
    def data(self) -> dict[str, float]:
        """The named numbers that have no box."""
        found = {name: each for box in self.boxes for name, each in box.data.items()}
        return {name: found[name] for name in sorted(found, key=natural_order)}

    @property
    def rest(self) -> str:
        """Words for where a box's `elsewhere` comes from."""
        if self.left_out or self._unlinked:
            return "what is not shown"
        if self.rows and self.detail == "folded":
            return (
                "the other row" if self.rows.size == 2 else f"the other {self.rows.size - 1:,} rows"
            )
        if self.named.exact.cuts.fixed:
            return "a path that a factor of 0 cuts"
        return "the loss itself, past a number too large to hold"

    def backward_order(self) -> list[Box]:
        """As the engine visits them: the last that was made comes first."""
        return sorted(self.boxes, key=lambda box: -box.node.serial)


def total(parts: list[float]) -> float:
    """Their sum, or 0 if they cancel."""
    return 0.0 if abs(sum(parts)) <= _NOISE * sum(map(abs, parts)) < math.inf else sum(parts)


def _checked(wrt: Leaves, graph: Graph) -> frozenset[Value]:
    if isinstance(wrt, Iterable) and not isinstance(wrt, str):
        found = frozenset(leaf for each in wrt for leaf in _checked(each, graph))
        if not found:
            raise ValueError("wrt is empty: list the leaves that are learnt, or leave it out")
        return found
    if not isinstance(wrt, Value):
        raise TypeError(f"wrt takes Values, as in wrt=[w, b], not {wrt!r:.60}")
    name = printable(wrt.label or wrt)
    if wrt not in graph.numbers:
        raise ValueError(f"wrt has {name}, which this graph was not computed from")
    if wrt.op:
        raise ValueError(f"wrt takes leaves, and {name} is a step")
    return frozenset([wrt])
