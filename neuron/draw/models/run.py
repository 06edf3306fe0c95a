"""A built-in model at work on one row, as a labelled graph, and the lines with its numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from neuron.data import Data, counted, default_names
from neuron.draw.captions import gradient_key, step_of, stored_step, value_key
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line, SlideStep
from neuron.engine import Op, Value, dot, softmax
from neuron.engine.graph import Graph
from neuron.engine.reals import finite
from neuron.explain.naming import NamedGraph, primed
from neuron.explain.outline import Box, Leaves, Outline
from neuron.explain.steps import Writer
from neuron.formula.notation import Notation
from neuron.nn.losses import Loss
from neuron.nn.models import Neuron, activate, name_of
from neuron.nn.module import Module
from neuron.nn.rows import loss_of, output_kind, row_of
from neuron.nn.targets import targets_of
from neuron.text import DIGITS, FEW_DIGITS

MOST_IN_A_COLUMN = 8
_LONGEST = 24  # letters: a longer name would shrink the whole picture
Lights = defaultdict[str, set[str]]  # by a number's key, the ids that its step lights


def clipped(name: str) -> str:
    half = _LONGEST // 2
    return name if len(name) <= _LONGEST else f"{name[: half - 1]}…{name[-half:]}"


class Unit(NamedTuple):
    """A neuron at work. With no activation, its output `a` is its weighted sum `z` itself."""

    neuron: Neuron
    z: Value
    a: Value

    @property
    def biases(self) -> list[Value]:
        """One, or none."""
        return [] if self.neuron.b is None else [self.neuron.b]

    @property
    def activation(self) -> str:
        return clipped(name_of(self.neuron.activation, otherwise="g"))


class ModelRun:
    """With no `x` there are no numbers, and with no `y` no cost."""

    def __init__(self, model: Module, x: Data, y: Data, loss: Loss | None, options: Options):
        self.model, self.options, self.columns = model, options, model.neurons_by_layer()
        self.has_numbers = x is not None
        row = [0.0] * len(self.columns[0].neurons[0].w) if x is None else row_of(model, x)
        # They stay plain numbers, as in a fit. The + makes each an object of its own, to be named.
        self.features = [finite(e.data if isinstance(e, Value) else e) + 0.0 for e in row]
        self.layers: list[list[Unit]] = []
        for neurons, is_softmax in self.columns:
            inputs = [unit.a for unit in self.layers[-1]] if self.layers else self.features
            sums = [dot(neuron.w, inputs, neuron.b) for neuron in neurons]
            outputs = [*map(self._activated, neurons, sums)]
            self.layers.append(
                [*map(Unit, neurons, sums, softmax(outputs) if is_softmax else outputs)]
            )
        self.units = [unit for layer in self.layers for unit in layer]
        self.outputs = [unit.a for unit in self.layers[-1]]
        self.uses = Counter(p for unit in self.units for p in (*unit.neuron.w, *unit.biases))

        self.targets: list[float] = []
        self.cost: Value | None = None
        if y is not None:
            coded = targets_of(
                [y], "y", output_kind(self.outputs), len(self.outputs), model.classes
            )
            self.targets = [finite(target) + 0.0 for target in coded.table[0]]
            self.cost = _own(loss_of(self.outputs, self.targets, loss), after=self.outputs[-1])
        self._name()
        self.notation = Notation(
            digits=options.digits or (FEW_DIGITS if self.units[1:] else DIGITS)
        )

    def _activated(self, neuron: Neuron, z: Value) -> Value:
        activation = neuron.activation
        if not self.has_numbers and activation != "linear":  # it might refuse a made-up z
            activation = Op(clipped(name_of(activation, otherwise="g")), abs, abs)
        a = activate(activation, z)
        return z if a is z else _own(a, after=z)

    def _name(self) -> None:
        """The user's names come first. Neurons are counted through the network: z1, a1, z2, …"""
        steps = dict(zip(self.outputs, counted("ŷ", len(self.outputs))))
        for unit, count in zip(self.units, counted("", len(self.units))):
            steps.setdefault(unit.a, f"a{count}")
            steps.setdefault(unit.z, f"z{count}")
        steps |= {} if self.cost is None else {self.cost: "J"}
        labels, parameters = Counter(each.label for each in self.uses), dict[Value, str]()
        for depth, layer in enumerate(self.layers, 1):
            for row, unit in enumerate(layer, 1):
                # As an MLP labels them: w2_1_3 is layer 2, neuron 1, input 3.
                weights = [f"w{depth}_{row}_{at}" for at in range(1, len(unit.neuron.w) + 1)]
                places = [*weights, f"b{depth}_{row}"]
                for each, place in zip([*unit.neuron.w, *unit.biases], places):
                    is_distinct = each.label and labels[each.label] == 1
                    parameters.setdefault(each, str(each.label) if is_distinct else place)
        features = self.model.names or default_names(len(self.features))
        targets = counted("y", len(self.outputs))[: len(self.targets)]
        wanted = [*features, *parameters.values(), *targets, *steps.values()]
        names = iter(primed(map(clipped, wanted)))
        self.feature_names = [next(names) for _ in features]
        self.names = dict(zip(parameters, names))
        self.target_names = [next(names) for _ in targets]
        for node in steps:
            node.label = next(names)
        self.names |= {node: node.label for node in steps}

    def named(self, root: Value) -> NamedGraph:
        numbers = map(id, self.features + self.targets)
        data = dict(zip(numbers, self.feature_names + self.target_names))
        return NamedGraph(Graph(root), self.names, data)

    def _outline(self, root: Value, wrt: Leaves, backward: bool) -> Outline:
        return Outline(self.named(root), "named", backward, 3 * len(self.names), wrt)

    @cached_property
    def forward(self) -> Outline:
        """Of all the outputs, since a loss may leave some out."""
        results = self.outputs if self.cost is None else [*self.outputs, self.cost]
        if self.backward and all(e in self.backward.named.source.numbers for e in results):
            return self.backward
        together = dot(results, [0.0] * len(results))
        self.names[together] = "all"
        wrt = self.units[0].neuron.w[0] if self.options.wrt is None else self.options.wrt
        return self._outline(together, wrt, False)

    @cached_property
    def backward(self) -> Outline | None:
        """Only the first and last parameters of a large layer can be in a picture."""
        if self.cost is None or not self.options.is_computed:
            return None
        units = [unit for e in self.layers for unit in e[:MOST_IN_A_COLUMN] + e[-1:]]
        shown = [[*e.neuron.w[:MOST_IN_A_COLUMN], e.neuron.w[-1], *e.biases] for e in units]
        return self._outline(
            self.cost, shown if self.options.wrt is None else self.options.wrt, True
        )

    @cached_property
    def _forward_boxes(self) -> dict[str, Box]:
        return {box.name: box for box in self.forward.boxes}

    @cached_property
    def _backward_boxes(self) -> dict[str, Box]:
        boxes = self.backward.boxes if self.backward else []
        return {box.name: box for box in boxes if box.gradient is not None}

    def box(self, node: Value) -> Box:
        return self._forward_boxes[self.names[node]]

    def with_gradient(self, node: Value) -> Box | None:
        return self._backward_boxes.get(self.names[node])

    def number(self, value: float) -> str:
        return self.notation.number(value).text

    def given(self, value: float, name: str = "") -> Line:
        """An input, which a worksheet shows too."""
        return Line(f"{name} = {self.number(value)}" if name else self.number(value), Ink.VALUE)

    def feature(self, index: int) -> list[Line]:
        name = Line(self.feature_names[index])
        return [name, self.given(self.features[index])] if self.has_numbers else [name]

    def key(self, node: Value, is_backward: bool = False) -> str:
        return gradient_key(self.names[node]) if is_backward else value_key(self.names[node])

    def result(self, node: Value, is_named: bool = True) -> list[Line]:
        start = f"{self.names[node]} = " if is_named else ""
        words = start + self.number(self.box(node).value)
        return [Line(words, Ink.VALUE, self.key(node), start + "?")] if self.has_numbers else []

    def gradient(self, node: Value, name: str = "") -> list[Line]:
        """No lines, if the picture has none for it."""
        name, box = name or self.names[node], self.with_gradient(node)
        if self.options.is_stored and node.op is None:  # which may well not be the derivative
            start, number = f"{name}.grad = ", node.grad or 0.0
        elif box is not None and self.cost is not None:
            start = self.notation.partial(self.cost.label, name).text + " = "
            number = box.gradient or 0.0
        else:
            return []
        return [Line(start + self.number(number), Ink.GRADIENT, self.key(node, True), start + "?")]

    def steps(self, lights: Lights, by_layer: bool = False) -> list[SlideStep]:
        """Those that light something: forward and back, neuron by neuron or else layer by layer."""
        given = "the features and the parameters" if self.has_numbers else "the parameters"
        if self.cost is not None:
            given = "the features, the parameters and the target"
        found = [SlideStep(f"Given: {given}", f"Given: {given}", set(), lights[""])]
        for depth, nodes, is_backward in self._groups():
            nodes = [node for node in nodes if self.key(node, is_backward) in lights]
            groups = [nodes] if by_layer and nodes else [[node] for node in nodes]
            for group in groups:
                step = self._step(group[0], is_backward)
                keys = {self.key(node, is_backward) for node in group}
                heading = f"Layer {depth + 1}, for example: " if len(group) > 1 else ""
                lit = {id for key in keys for id in lights[key]}
                found.append(
                    SlideStep(
                        heading + step.caption, heading + step.question, keys, lit, is_backward
                    )
                )
        return found

    def _groups(self) -> Iterator[tuple[int, list[Value], bool]]:
        """The numbers of one kind in one layer, with its depth and whether they are gradients."""
        back, seen = [], set[Value]()
        for depth, layer in enumerate(self.layers):
            sums, activated = [e.z for e in layer], [e.a for e in layer if e.a is not e.z]
            if self.has_numbers:
                yield from ((depth, sums, False), (depth, activated, False))
            weights = [w for unit in layer for w in unit.neuron.w]
            for nodes in [b for unit in layer for b in unit.biases], weights, sums, activated:
                # A shared parameter's gradient is whole only at the first layer that uses it.
                new = [e for e in dict.fromkeys(nodes) if e not in seen and self.gradient(e)]
                back.append((depth, new, True))
                seen.update(new)
        if self.cost is not None:
            yield 0, [self.cost], False
        yield from reversed(back)

    def _step(self, node: Value, is_backward: bool) -> SlideStep:
        if not is_backward:
            writer = Writer(self.forward, self.notation.digits)
            return step_of(writer.value(self.box(node)), self.notation)
        if self.backward is None:
            return stored_step(self.names[node], self.number(node.grad or 0.0), set())
        box = self._backward_boxes[self.names[node]]
        return step_of(self._backward_writer.gradient(box), self.notation)

    @cached_property
    def _backward_writer(self) -> Writer:
        assert self.backward is not None
        return Writer(self.backward, self.notation.digits)


def _own(result: Value | float, after: Value) -> Value:
    """A node that we may label, which a user's function need not have returned."""
    if not isinstance(result, Value):
        return +Value(result)
    return result if result.op and result.serial > after.serial else +result
