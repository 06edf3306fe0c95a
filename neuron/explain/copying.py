"""A box's formula: its operations built again, over stand-ins for its inputs."""

from __future__ import annotations

from neuron.engine.core import Value, add, sub
from neuron.explain.fusing import Fusion
from neuron.explain.noise import Clean, total
from neuron.explain.row_data import Place
from neuron.explain.rows import Rows


class Copy:
    """`formula` works out `head`. `stand_ins` pairs each input with a leaf of the formula."""

    def __init__(self, head: Value, fusion: Fusion, data_names: dict[Place, str]) -> None:
        self._fusion, self._data_names = fusion, data_names
        self._clean = fusion.graph.derived(Clean)
        self._copies: dict[Value, Value] = {}
        self.stand_ins: list[tuple[Value, Value]] = []
        self.data: dict[str, float] = {}  # the named data that the formula reads
        self.sum_of_rows: Value | None = None  # the one stand-in for all the rows together

        recipe = fusion.recipe(head)
        for node in reversed(recipe.operations):
            if node not in self._copies:
                self._copies[node] = self._copy(node)
        self.formula = self._copies[head]
        places = {node: place for place, node in enumerate(recipe.inputs)}
        self.stand_ins.sort(key=lambda pair: places[pair[0]])

    def _copy(self, node: Value) -> Value:
        assert node.op is not None
        rows = self._fusion.rows
        if rows and self._fusion.is_sum_of_rows(node):
            return self._copy_sum(rows)
        inputs = [self._input(each) for each in node.inputs]
        for position, number in enumerate(node.numbers):
            if name := self._data_names.get(Place(node, position)):
                self.data[name] = number
                inputs[position] = Value(number, name)
        return node.op(*inputs)

    def _copy_sum(self, rows: Rows) -> Value:
        self.sum_of_rows = Value(total(map(self._clean.value, rows.terms)))
        self.stand_ins += [(rows.terms[lane], self.sum_of_rows) for lane in self._fusion.lanes]
        whole = self.sum_of_rows if rows.sign > 0 else -self.sum_of_rows
        for sign, term in rows.others:
            is_plain = not isinstance(term, Value) or self._fusion.is_number(term)
            if not is_plain or self._number(term) != 0:
                whole = (add if sign > 0 else sub)(whole, self._input(term))
        return whole

    def _number(self, each: Value | float) -> float:
        return self._clean.value(each) if isinstance(each, Value) else each

    def _input(self, each: Value | float) -> Value | float:
        if not isinstance(each, Value):
            return each
        if each in self._copies:
            return self._copies[each]
        stand_in = Value(self._number(each), each.label)
        if not self._fusion.is_number(each):
            self.stand_ins.append((each, stand_in))
        if self._fusion.detail != "full":  # where x·x has two arrows, as it has in the engine
            self._copies[each] = stand_in
        return stand_in
