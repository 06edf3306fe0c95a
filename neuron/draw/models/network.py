"""The picture of a layer or a network: neurons in columns, with the weights on the edges."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from neuron.draw.measure import box, text, wrapped
from neuron.draw.models.network_layout import LayerColumn, NetworkLayout, indices_to_show
from neuron.draw.models.run import MOST_IN_A_COLUMN, Lights, ModelRun, clipped
from neuron.draw.picture import Edge, Ink, Line, Node, Picture, Role, Stroke, straight
from neuron.engine import Value

_MOST_LAYERS = 7  # no slide is wide enough for more
_SAMPLE = 4  # the neurons that stand for a layer too wide to show
_MOST_NUMBERED = 12  # the weights into one layer: more would be a stack of numbers
_THINNEST, _THICKEST, _WIDEST_COST = 0.7, 4.5, 150  # points
_CLEARANCE = "\N{EN SPACE}"  # an edge that touched a number would read as a minus sign
_BY_PLACE = re.compile(r"[wb]\d+(_\d+)+")


class _Detail(NamedTuple):
    depths: list[int]  # the layers that it shows
    most: int  # neurons in a column
    numbered: int  # how many of the last layers have numbers on their weights
    shows_sums: bool  # whether a neuron has its z as well as its output

    def shown(self, size: int) -> list[int]:
        return indices_to_show(size, self.most if size <= self.most else min(self.most, _SAMPLE))


def network_pictures(run: ModelRun) -> Iterator[Picture]:
    """From the one that says most to the one that takes least room."""
    depth, widest = len(run.layers), max(len(run.features), *map(len, run.layers))
    are_few = [len(layer) * len(layer[0].neuron.w) <= _MOST_NUMBERED for layer in run.layers]
    most_numbered = [*reversed(are_few), False].index(False)  # a backward pass starts at the last
    for count in range(min(depth, _MOST_LAYERS), 0, -1):
        for most in dict.fromkeys(min(each, widest) for each in (MOST_IN_A_COLUMN, 6, 4, 3, 2)):
            for numbered in range(most_numbered if (count, most) == (depth, widest) else 0, -1, -1):
                for shows_sums in (True, False) if numbered == depth else (False,):
                    plan = _Detail(indices_to_show(depth, count), most, numbered, shows_sums)
                    yield _NetworkPicture(run, plan).picture


class _NetworkPicture:
    def __init__(self, run: ModelRun, plan: _Detail) -> None:
        self._run, self._plan = run, plan
        self._lights: Lights = defaultdict(set)
        self._weights: list[tuple[Edge, float]] = []
        is_large = plan.numbered < len(run.layers)
        self.picture = Picture(write_steps=lambda: run.steps(self._lights, by_layer=is_large))
        columns = self._columns()
        self._layout = NetworkLayout(columns, self.picture)
        self._lights[""] = {node.id for node in columns[0].boxes.values()}
        for before, column in pairwise(columns):
            for index in column.boxes:
                self._connect(before, column, index)
        if is_large:
            self._show_weights_by_stroke()
        if run.options.has_captions and any(map(_BY_PLACE.fullmatch, run.names.values())):
            self._add_key("w and b are numbered by layer, neuron and input")
        if run.backward and max(run.uses.values()) > 1:
            self._add_key("a shared parameter shows its whole gradient in each place")

    def _columns(self) -> list[LayerColumn]:
        """The features, the layers with one box for any that are left out, and the cost."""
        run, size = self._run, len(self._run.features)
        boxes = {at: box(f"x{at}", run.feature(at), Role.STEP) for at in self._plan.shown(size)}
        *columns, last = [
            _column("features", "Features", boxes, size),
            *map(self._layer, self._plan.depths),
        ]
        if count := len(run.layers) - len(self._plan.depths):
            words = [f"{count:,} more", "layers" if count > 1 else "layer"]
            left_out = box("left_out", [Line(each, Ink.MUTED) for each in words], Role.FAINT)
            columns.append(_column("left_out", "", {0: left_out}, 1))
        if run.cost is None:
            return [*columns, last]
        title = wrapped(run.box(run.cost).title(run.notation), _WIDEST_COST, most=4)
        cost = box("cost", [*map(Line, title), *run.result(run.cost, False)], Role.RESULT)
        return [*columns, last, _column("cost", "Cost", {0: cost}, 1)]

    def _layer(self, depth: int) -> LayerColumn:
        run, units = self._run, self._run.layers[depth]
        role = Role.STEP if run.options.has_captions else Role.RESULT  # so a lit one stands out
        shown = self._plan.shown(len(units))
        boxes = {at: box(f"n{depth}_{at}", self._neuron(depth, at), role) for at in shown}
        kind, *others = {unit.activation for unit in units}
        kind = "softmax" if run.columns[depth].softmax else "mixed" if others else kind
        column = _column(f"layer{depth}", f"Layer {depth + 1}: {kind}", boxes, len(units))
        column.units = units
        if depth >= len(run.layers) - self._plan.numbered:
            for index, unit in enumerate(units):
                for source, weight in enumerate(unit.neuron.w):
                    name = self._name(weight)
                    words = ("" if name == "w" else f"{name} = ") + run.number(weight.data)
                    lines = [Line(_CLEARANCE + words + _CLEARANCE), *run.gradient(weight, name)]
                    column.labels[index, source] = lines
        return column

    def _name(self, parameter: Value) -> str:
        """Its place says which it is. But a caption needs its name, and so the picture does too."""
        name = self._run.names[parameter]
        is_plain = _BY_PLACE.fullmatch(name) and self._run.uses[parameter] == 1
        return name[0] if is_plain and not self._run.options.has_captions else name

    def _neuron(self, depth: int, index: int) -> list[Line]:
        """In the order in which they are worked out: the bias, the results, and their gradients."""
        run, unit = self._run, self._run.layers[depth][index]
        is_last, is_softmax = depth == len(run.layers) - 1, run.columns[depth].softmax
        results = [*dict.fromkeys([unit.z, unit.a])]
        values = [line for each in results for line in run.result(each)] or [Line(unit.a.label)]
        gradients = [line for each in reversed(results) for line in run.gradient(each)]
        if not self._plan.shows_sums:
            values, gradients = values[-1:], gradients[-1:] if is_softmax else gradients[:1]
        lines = [Line(f"{self._name(b)} = {run.number(b.data)}") for b in unit.biases] + values
        if is_last and is_softmax and run.model.classes is not None:
            lines.insert(0, Line(f"class {clipped(str(run.model.classes[index]))}", Ink.MUTED))
        if is_last and run.targets:
            target = run.given(run.targets[index], run.target_names[index])
            lines.append(Line(target.words))
        gradients += [line for b in unit.biases for line in run.gradient(b, self._name(b))]
        return lines + gradients

    def _connect(self, before: LayerColumn, column: LayerColumn, index: int) -> None:
        """Add the edges into one box, and note the steps that light them."""
        run, lights, head = self._run, self._lights, column.boxes[index]
        arriving = {head.id}
        for source, tail in before.boxes.items():
            start, end = (tail.x + tail.width / 2, tail.y), (head.x - head.width / 2, head.y)
            path = [start, *straight(start, end)]
            edge = Edge(f"{tail.id}_{head.id}", tail.id, head.id, path, has_arrow=False)
            self.picture.edges.append(edge)
            arriving.add(edge.id)
            if Role.FAINT in (tail.role, head.role):
                edge.stroke = Stroke.FAINT
            elif column.units:
                weight = column.units[index].neuron.w[source]
                self._weights.append((edge, weight.data))
                lights[run.key(weight, True)].add(edge.id)
                if column.labels:
                    edge.lines, edge.is_on_a_patch = column.labels[index, source], True
                    edge.path, edge.lines_at = self._layout.lane(start, column, index, source)
            if before.units:  # the gradient of its tail comes back along it
                lights[run.key(before.units[source].a, True)].add(edge.id)
        if column.units:
            unit = column.units[index]
            lights[run.key(unit.z)] |= arriving
            for key in run.key(unit.a), *(run.key(e, True) for e in (unit.z, unit.a, *unit.biases)):
                lights[key].add(head.id)
        elif run.cost is not None and head.id == "cost":
            lights[run.key(run.cost)] |= arriving

    def _show_weights_by_stroke(self) -> None:
        largest = max((abs(weight) for _, weight in self._weights), default=0.0)
        for edge, weight in self._weights:
            edge.stroke = (
                Stroke.POSITIVE if weight > 0 else Stroke.NEGATIVE if weight else Stroke.FAINT
            )
            edge.thickness = _THINNEST + (_THICKEST - _THINNEST) * abs(weight) / (largest or 1)
        size = f"thicker is larger, up to {self._run.number(largest)}"
        self._add_key(f"weights: green is positive, purple is negative, and {size}")
        # This is for the weights with no room for their gradients. A penalty or sharing breaks it.
        boxes = self._run.backward.boxes if self._run.backward else []
        has_one_path_each = all(len(e.shares) == 1 for e in boxes if e.node.op is None)
        if boxes and has_one_path_each and self._run.units[0].biases:
            rule = "∂J/∂w = ∂J/∂b on its right × the value on its left"
            self.picture.legend.append(Line(rule, Ink.GRADIENT))

    def _add_key(self, words: str) -> None:
        self.picture.legend.append(Line(words, Ink.MUTED))


def _column(id: str, title: str, boxes: dict[int, Node], size: int) -> LayerColumn:
    count = [Line(f"{len(boxes)} of {size:,} shown", Ink.MUTED)] if len(boxes) < size else []
    return LayerColumn(boxes, size, text(f"title_{id}", [Line(title), *count]))
