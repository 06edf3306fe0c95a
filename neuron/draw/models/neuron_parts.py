"""What the picture of one neuron says: its boxes, not yet placed, and the lines below them."""

from __future__ import annotations

from itertools import zip_longest

from neuron.draw.measure import width_of, wrapped
from neuron.draw.models.draft import box, indices_to_show, text
from neuron.draw.models.texts import Texts
from neuron.draw.models.working import Workings, activation_name
from neuron.draw.picture import Ink, Line, Look, Node
from neuron.engine import Value

FOOTER_SIZE = 18
_CIRCLE, _ROOM_IN_CIRCLE = 68, 52  # points across
_SUM_CIRCLE, _SUM_SIZE = 82, 40


class NeuronParts:
    """A part that the picture lacks, such as the cost when there is no target, is None."""

    def __init__(self, texts: Texts, most_features: int) -> None:
        self._texts, self._workings = texts, Workings(texts)
        run, names = texts.run, texts.names
        self.unit = unit = run.units[0]

        self.shown = indices_to_show(len(run.features), most_features)
        features = [box(f"x{i}", texts.feature(run.features[i]), Look.STEP) for i in self.shown]
        self.features = _alike(_round_if_short(features))
        self.weights = _alike([self._parameter(f"w{i}", unit.neuron.w[i]) for i in self.shown])
        self.bias = None if unit.neuron.b is None else self._parameter("b", unit.neuron.b)
        self.sum = Node("sum", [Line("Σ")], Look.RESULT, _SUM_CIRCLE, _SUM_CIRCLE, is_round=True)
        self.sum.font_size = _SUM_SIZE

        self.product: list[Line] = []
        if len(run.features) == 1:
            self.product = texts.answer(unit.neuron.w[0].data * unit.inputs[0].data, names[unit.z])

        self.activation: Node | None = None
        self.z = text("z", [])
        if unit.a is not unit.z:
            self.activation = box("activation", [Line(activation_name(unit))], Look.RESULT)
            self.z = text("z", texts.result(unit.z) + texts.gradient(unit.z))

        prediction = [Line(names[unit.a]), *texts.answer(unit.a.data, names[unit.a])]
        (self.prediction,) = _round_if_short([box("prediction", prediction, Look.STEP)])
        self.prediction_gradient = text("prediction_gradient", texts.gradient(unit.a))

        self.cost: Node | None = None
        if run.cost is not None:
            lines = [Line(self._workings.cost_formula()), *texts.answer(run.cost.data, names.cost)]
            self.cost = box("cost", lines, Look.RESULT)

    def _parameter(self, id: str, parameter: Value) -> Node:
        value = self._texts.given(parameter.data, f"{self._texts.names[parameter]} = ")
        return box(id, [value, *self._texts.gradient(parameter)], Look.INPUT)

    def footer(self, room: float) -> Node:
        lines = [part for line in self._footer_lines() for part in _wrapped(line, room)]
        return text("equation", lines, FOOTER_SIZE)

    def _footer_lines(self) -> list[Line]:
        """f(x) worked out and, as an example, the first weight's gradient."""
        texts, f = self._texts, self._workings.neuron(self.unit)
        if texts.run.has_numbers:
            lines = [Line(f.answered, Ink.PLAIN, texts.names[self.unit.a], f.asked)]
        else:
            lines = [Line(f"{f.name} = {f.symbols}")]
        if texts.backward and not texts.options.has_captions:  # which work out every gradient
            words = "Gradients flow back (dashed): "
            rule = self._workings.gradient(self.unit.neuron.w[0])
            lines.append(Line(words + rule.answered, Ink.GRADIENT, rule.name, words + rule.asked))
        return lines


def _wrapped(line: Line, room: float) -> list[Line]:
    words, blanks = (wrapped(each, room, FOOTER_SIZE) for each in (line.words, line.blank))
    pairs = zip_longest(words, blanks, fillvalue="")
    return [line._replace(words=part, blank=blank) for part, blank in pairs]


def _round_if_short(nodes: list[Node]) -> list[Node]:
    if all(width_of(node.lines) < _ROOM_IN_CIRCLE for node in nodes):
        for node in nodes:
            node.width, node.height, node.is_round = _CIRCLE, _CIRCLE, True
    return nodes


def _alike(nodes: list[Node]) -> list[Node]:
    width = max(node.width for node in nodes)
    for node in nodes:
        node.width = width
    return nodes
