"""A name for each thing in an outline, and never the same name for two."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, count

from neuron.engine.core import Value, sub
from neuron.explain.fusing import ADDITIONS, Fusion
from neuron.explain.row_data import name_data
from neuron.explain.rows import SHARED
from neuron.formula.names import distinct_labels, spelling, subscripted
from neuron.formula.notation import SYMBOLS

_FOR_THE_OUTPUT, _FOR_LEAVES, _FOR_STEPS_OF_A_ROW = "JLf", "abcdfghkmnpqrst", "uvqrthk"


class Names:
    """The `shown` nodes have their labels, or else the usual letters. `of_data` is for a row."""

    def __init__(self, fusion: Fusion, shown: Sequence[Value]) -> None:
        self._fusion = fusion
        self._names = distinct_labels(fusion.graph, fusion.in_view)
        self._taken = {spelling(name) for name in self._names.values()}
        self._taken |= {spelling(node.label) for node in fusion.in_view if node.label}
        self._numbered = (subscripted("u", index) for index in count(1))
        self.of_data = {}
        if fusion.rows and fusion.detail == "folded":
            self.of_data = name_data(fusion.rows, fusion.lanes[0], self._taken)
        self._taken.update(map(spelling, self.of_data.values()))
        self._predictions = {node.inputs[0] for node in shown if _reads_a_prediction(node)}
        for node in shown:
            if node not in self._names:
                self._names[node] = self._take(self._usual(node))

    def of(self, node: Value) -> str:
        """An input that has no box needs a name too, unless it is a bare number."""
        if node not in self._names and node.op is not None:
            self._names[node] = self._take([])
        return self._names.get(node, "")

    def of_sum(self, terms: Sequence[Value]) -> str:
        """Σℓ, for terms ℓ₁, ℓ₂ and so on, or for an ℓ that stands for all the rows."""
        names = [SYMBOLS.whole(SYMBOLS.name(self.of(term))).text for term in terms]
        stems = {name.rstrip("₀₁₂₃₄₅₆₇₈₉") for name in names} if len(names) > 1 else {*names}
        if len(stems) > 1:
            return " + ".join(names)
        stem = stems.pop()
        return self._take("Σ" + stem + "′" * primes for primes in count())

    def _take(self, wishes: Iterable[str]) -> str:
        name = next(each for each in chain(wishes, self._numbered) if self._is_free(each))
        self._taken.add(spelling(name))
        return name

    def _is_free(self, name: str) -> bool:
        return spelling(name) not in self._taken

    def _usual(self, node: Value) -> Iterable[str]:
        """The best first."""
        fusion, lane = self._fusion, self._fusion.lane(node)
        if node is fusion.graph.root:
            return _FOR_THE_OUTPUT
        if lane == SHARED:
            return "" if node.op else _FOR_LEAVES
        letters = self._role(node) + _FOR_STEPS_OF_A_ROW if node.op else _FOR_LEAVES
        if fusion.detail == "rows":
            return [subscripted(letter, lane + 1) for letter in letters if self._is_free(letter)]
        return letters

    def _role(self, node: Value) -> str:
        """The usual letter for a row's loss, prediction, weighted sum or error."""
        rows = self._fusion.rows
        if rows and node is rows.terms[self._fusion.lane(node)]:
            return "ℓ"
        if node in self._predictions:
            return "ŷ"
        if node.op in ADDITIONS:
            return "z"
        return "e" if _is_error(node) else ""


def _reads_a_prediction(node: Value) -> bool:
    return str(node.op) == "log_loss" or _is_error(node)


def _is_error(node: Value) -> bool:
    """Whether it is ŷ − y: a difference from a number or a leaf."""
    if node.op is not sub:
        return False
    target = node.inputs[1]
    return not isinstance(target, Value) or target.op is None
