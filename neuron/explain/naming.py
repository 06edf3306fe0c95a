"""A graph, named once: a node has the same name wherever it is shown, and no other node has it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, count

from neuron.engine.core import Value, sub, walk
from neuron.engine.graph import DATA, Graph
from neuron.engine.reals import NumericalError
from neuron.explain.rewriting import as_written, rewritten, without_noise
from neuron.explain.rows import ADDITIONS, SHARED, find_rows, owners
from neuron.formula.names import distinct_labels, reading_order, spelling, subscripted
from neuron.formula.notation import SYMBOLS

SMALL = 20  # operations: of such a graph, nothing is left out
MOST_LANES = 6  # rows that are shown side by side
_MOST_ROWS_NAMED = 150
_FOR_THE_OUTPUT, _FOR_LEAVES = "JLf", "abcdfghkmnpqrst"


class NamedGraph:
    """`graph` is what a reader sees of `source`. The two have the same leaves.

    `labels` are distinct names for some nodes. `data` names some of the plain numbers, by
    their `id`, which tells a feature that is 2 from the 2 of a square.
    """

    def __init__(
        self,
        source: Graph,
        labels: Mapping[Value, str] | None = None,
        data: Mapping[int, str] | None = None,
    ) -> None:
        self.source, self._labels, self._data = source, labels or {}, data
        self.is_one_row = data is not None or any(len(e) == 1 for _, e in DATA.get(source.root, ()))
        self.exact, cleaned = source, {}  # the graph that the engine's gradients come from
        with suppress(NumericalError):  # then the noise decides a result, and must be shown
            exact, copies = rewritten(source, without_noise)
            if not copies or exact.gradients:
                self.exact, cleaned = exact, copies
        self.graph, copies = rewritten(self.exact, as_written)
        # A 0 + u has become its u, which must stand for itself.
        self._exact = {c: node for node, c in copies.items() if c.serial == node.serial}
        self._sources = {copy: node for node, copy in cleaned.items()}

        self.is_small = self.graph.size <= SMALL
        self.rows = None if self.is_one_row else find_rows(self.graph)
        self._owner = owners(self.graph, self.rows.terms) if self.rows else {}
        costs = [abs(self.graph.numbers[e]) for e in self.rows.terms] if self.rows else [0.0]
        self.example = costs.index(max(costs[:MOST_LANES]))  # a row with no error shows nothing
        self._stems: dict[int, dict[Value, str]] = {}

    def in_exact(self, node: Value) -> Value:
        return self._exact.get(node, node)

    def in_source(self, node: Value) -> Value:
        return self._sources.get(self.in_exact(node), self.in_exact(node))

    def row_of(self, node: Value) -> int:
        return self._owner.get(node, SHARED)

    def name(self, node: Value, is_folded: bool = False) -> str:
        """A row's nodes have its number, as ŷ₂ has, unless that row stands for many."""
        if given := self._labels.get(self.in_source(node)):
            return given
        if node in self._names:
            return self._names[node]
        assert self.rows is not None
        row = self.row_of(node)
        stem = self._stems_of(row)[node]
        is_for_all = is_folded and self.rows.size > MOST_LANES
        return self.unused(stem if is_for_all else subscripted(stem, row + 1))

    def meanings(self) -> dict[str, Value | float]:
        """What each name in a picture stands for in `source`, but for rows that are folded away."""
        size, found = self.rows.size if self.rows else 0, dict[str, Value | float]()
        rows = {SHARED, self.example, *range(size if size <= _MOST_ROWS_NAMED else 0)}
        for node in self.graph.nodes:
            if self.row_of(node) in rows:
                found[self.name(node)] = self.in_source(node)
            if size and self.row_of(node) == self.example:
                found[self.name(node, is_folded=True)] = self.in_source(node)
            if self.is_one_row or (size and self.row_of(node) == self.example):
                data = [each for each in node.inputs if id(each) in self.data]
                found |= {self.data[id(each)]: each for each in data}
        return found

    def unused(self, name: str) -> str:
        while spelling(name) in self._taken:
            name += "′"
        return name

    @cached_property
    def data(self) -> Mapping[int, str]:
        """`cost` has said which numbers are the features and the targets."""
        if self._data is not None:
            return self._data
        found: dict[int, str] = {}
        for columns in [table for cost, table in [*DATA.items()] if cost in self.source.numbers]:
            stems = self._stems_of(self.example).values() if self.rows else []
            names = primed([*stems, *(name for name, _ in columns)])
            for name, (_, numbers) in zip(names[-len(columns) :], columns):
                found |= dict.fromkeys(map(id, numbers), self.unused(name))
        return found

    @cached_property
    def _taken(self) -> set[str]:
        return {*map(spelling, self._names.values())}

    @cached_property
    def _names(self) -> dict[Value, str]:
        """Of all the nodes but those that a row has to itself, under no label or a usual one."""
        graph = self.graph
        counts = Counter(node.label for node in graph.nodes)
        nodes = [
            node
            for node in graph.derived(reading_order)
            if self.row_of(node) == SHARED or (node.label and counts[node.label] == 1)
        ]
        names = distinct_labels(graph, [n for n in nodes if self.in_source(n) not in self._labels])
        names |= self._labels
        taken = {*map(spelling, chain(names.values(), counts))}
        numbered = (subscripted("u", index) for index in count(1))
        for node in graph.root, *nodes:
            if node not in names and self.in_source(node) not in names:
                wishes = _FOR_THE_OUTPUT if node is graph.root else "" if node.op else _FOR_LEAVES
                names[node] = next(e for e in chain(wishes, numbered) if spelling(e) not in taken)
                taken.add(spelling(names[node]))
        return names

    def _stems_of(self, row: int) -> dict[Value, str]:
        """The labels, or else the usual letters, numbered where a row has several."""
        if row not in self._stems:
            assert self.rows is not None
            term = self.rows.terms[row]
            nodes = [node for node in walk(term) if self.row_of(node) == row]
            predictions = {e.inputs[0] for e in nodes if _is_error(e) or str(e.op) == "log_loss"}
            letters = {node: _letter(node, term, predictions) for node in nodes}
            totals, seen = Counter(map(spelling, letters.values())), Counter[str]()
            for node, letter in letters.items():
                if totals[spelling(letter)] > 1:
                    seen[spelling(letter)] += 1
                    letters[node] = f"{letter}{'_' * letter[-1].isdigit()}{seen[spelling(letter)]}"
            self._stems[row] = dict(zip(letters, primed(letters.values())))
        return self._stems[row]


def primed(names: Iterable[str]) -> list[str]:
    """With a prime on each that an earlier one has taken."""
    found: dict[str, str] = {}
    for name in names:
        while spelling(name) in found:
            name += "′"
        found[spelling(name)] = name
    return [*found.values()]


def _letter(node: Value, loss: Value, predictions: Iterable[object]) -> str:
    if node.label:
        return SYMBOLS.whole(SYMBOLS.name(node.label)).text
    if node.op is None:
        return "c"
    if node is loss:
        return "ℓ"
    if node in predictions or node.op.name == "softmax":
        return "ŷ"
    if node.op in ADDITIONS:
        return "z"
    if _is_error(node):
        return "e"
    is_activation = [getattr(each, "op", None) in ADDITIONS for each in node.inputs] == [True]
    return "a" if is_activation else "v"


def _is_error(node: Value) -> bool:
    """Whether it is ŷ − y: a difference from a number or a leaf."""
    return node.op is sub and getattr(node.inputs[1], "op", None) is None
