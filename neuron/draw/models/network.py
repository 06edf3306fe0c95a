"""The picture of a layer or a network: neurons in columns, with the weights on the edges."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from neuron.draw.models.columns import Column, columns_of
from neuron.draw.models.draft import Draft
from neuron.draw.models.network_layout import NetworkLayout
from neuron.draw.models.plans import Plan
from neuron.draw.models.run import Unit
from neuron.draw.models.texts import Texts, partial
from neuron.draw.picture import Edge, Ink, Line, Look, Node, Stroke, straight

_THINNEST, _THICKEST = 0.7, 4.5  # points


class _Weight(NamedTuple):
    edge: Edge
    unit: Unit
    source: int


def network_draft(texts: Texts, plan: Plan) -> Draft:
    return _NetworkPicture(texts, plan).draft


class _NetworkPicture:
    def __init__(self, texts: Texts, plan: Plan) -> None:
        self._texts, self._weights = texts, list[_Weight]()
        columns, depth = columns_of(texts, plan), len(texts.run.layers)
        is_large = plan.numbered < depth
        self.draft = Draft()
        self.draft.goes_by_layer = is_large
        self.draft.layers_left_out = range(len(plan.depths) - 1, depth - 1)
        self.draft.inputs |= {node.id for node in columns[0].boxes.values()}

        self._layout = NetworkLayout(columns)
        self._layout.place(self.draft)
        for before, column in pairwise(columns):
            for index in column.boxes:
                self._connect(before, column, index)
        if is_large:
            self._show_weights_by_stroke()
            self._say_how_to_find_gradients()
        if texts.options.has_captions and texts.run.has_numbers and texts.names.by_place:
            self._add_key("w and b are numbered by layer, neuron and input")
        if texts.backward and texts.run.shared:
            self._add_key("a shared parameter shows its whole gradient in each place")

    def _connect(self, before: Column, column: Column, index: int) -> None:
        """Add the edges into one box, and note the steps that light them."""
        texts, lights, head = self._texts, self.draft.lights, column.boxes[index]
        arriving = {head.id}
        for source, tail in before.boxes.items():
            edge = self._edge(tail, head)
            arriving.add(edge.id)
            if Look.FAINT in (tail.look, head.look):
                edge.stroke = Stroke.FAINT
            elif column.units:
                self._make_weight(edge, column, index, source)
            if before.units:  # the gradient of its tail comes back along it
                lights[texts.gradient_key(before.units[source].a)].add(edge.id)
        if column.units:
            unit = column.units[index]
            lights[texts.names[unit.z]] |= arriving
            lights[texts.names[unit.a]].add(head.id)
            for value in unit.z, unit.a, *unit.biases:
                lights[texts.gradient_key(value)].add(head.id)
        elif head.look is Look.RESULT:
            lights[texts.names.cost] |= arriving

    def _edge(self, tail: Node, head: Node) -> Edge:
        start, end = (tail.x + tail.width / 2, tail.y), (head.x - head.width / 2, head.y)
        path = [start, *straight(start, end)]
        edge = Edge(f"{tail.id}_{head.id}", tail.id, head.id, path, has_arrow=False)
        self.draft.picture.edges.append(edge)
        return edge

    def _make_weight(self, edge: Edge, column: Column, index: int, source: int) -> None:
        unit = column.units[index]
        self._weights.append(_Weight(edge, unit, source))
        self.draft.lights[self._texts.gradient_key(unit.neuron.w[source])].add(edge.id)
        if column.labels:
            edge.lines, edge.is_on_a_patch = column.labels[index, source], True
            edge.path, edge.lines_at = self._layout.lane(edge.path[0], column, index, source)

    def _show_weights_by_stroke(self) -> None:
        weights = [(edge, unit.neuron.w[source].data) for edge, unit, source in self._weights]
        largest = max((abs(weight) for _, weight in weights), default=0.0)
        for edge, weight in weights:
            if weight == 0:
                edge.stroke, edge.thickness = Stroke.FAINT, _THINNEST
            else:
                edge.stroke = Stroke.POSITIVE if weight > 0 else Stroke.NEGATIVE
                edge.thickness = _THINNEST + (_THICKEST - _THINNEST) * (abs(weight) / largest)
        size = f"thicker is larger, up to {self._texts.number(largest)}"
        self._add_key(f"weights: green is positive, purple is negative, and {size}")

    def _say_how_to_find_gradients(self) -> None:
        """For the weights with no room for theirs. A penalty or sharing can break the rule."""
        gradients, cost = self._texts.gradients, self._texts.names.cost

        def follows_the_rule(unit: Unit, source: int) -> bool:
            found, value = gradients[unit.neuron.w[source]], unit.inputs[source].data
            return any(math.isclose(found, gradients[b] * value) for b in unit.biases)

        if self._texts.backward and all(follows_the_rule(u, i) for _, u, i in self._weights):
            rule = (
                f"{partial(cost, 'w')} = {partial(cost, 'b')} on its right × the value on its left"
            )
            self.draft.picture.legend.append(Line(rule, Ink.GRADIENT))

    def _add_key(self, words: str) -> None:
        self.draft.picture.legend.append(Line(words, Ink.MUTED))
