"""The picture of one neuron: Feature → Model f(x) → Prediction and, with a target, → Cost."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import zip_longest

from neuron.draw.measure import box, height_of, text, width_of, wrapped
from neuron.draw.models.network_layout import indices_to_show
from neuron.draw.models.run import Lights, ModelRun
from neuron.draw.picture import Edge, Ink, Line, Node, Picture, Point, Role, Stroke, straight
from neuron.engine import Value
from neuron.explain.steps import Writer
from neuron.formula.notation import Notation, Piece

# Sizes, in points. The main line of arrows is at y = 0.
_FEATURE_SPACING = 84
_LOWER_LINE = 112  # the y of the target, and the least of the bias
_ARROW = 56  # the least length of one
_SLANT = 14  # how much longer the arrows into the sum get with each feature
_ASIDE = 7  # of an arrow and its arrow back, from the line between them
_MARGIN, _PANEL_GAP = 16, 22  # inside a panel, and between two
_TITLE_SIZE, _TITLE_ROOM, _FOOTER_SIZE, _LEAST_FOOTER_WIDTH = 19, 44, 18, 760
_TEXT_GAP = 8  # between loose text and what it belongs to
_CIRCLE, _ROOM_IN_CIRCLE, _SUM_CIRCLE, _SUM_SIZE, _WIDEST_COST = 68, 52, 82, 40, 220


def neuron_pictures(run: ModelRun) -> Iterator[Picture]:
    """With ever fewer of its features."""
    return (
        _NeuronPicture(run, indices_to_show(len(run.features), most)).picture
        for most in (5, 4, 3, 2)
    )


class _NeuronPicture:
    """It is built from left to right, a stage at a time."""

    def __init__(self, run: ModelRun, shown: list[int]) -> None:
        self._run, self._shown, (self._unit,) = run, shown, run.units
        self._lights: Lights = defaultdict(set)
        self.picture = Picture(write_steps=lambda: run.steps(self._lights))
        self._panels: list[tuple[Node, float, float]] = []  # each title, and its panel's sides
        self._right: float = -_PANEL_GAP
        prediction = self._add_prediction(self._add_model(self._add_features()))
        if run.cost is not None:
            self._add_cost(run.cost, prediction)
        bottom = self._add_panels()
        room = max(self._right, _LEAST_FOOTER_WIDTH)
        lines = [part for line in self._footer() for part in _wrapped(line, room)]
        footer = text("equation", lines, _FOOTER_SIZE)
        self.picture.add(footer, self._right / 2, bottom + _MARGIN + footer.height / 2)

    def _stage(self, title: str, *widths: float) -> float:
        """Take room for a panel around contents of those widths. Return its middle."""
        heading = text(f"title{len(self._panels)}", [Line(title, Ink.MUTED)], _TITLE_SIZE)
        left = self._right + _PANEL_GAP
        self._right = left + max(*widths, heading.width) + 2 * _MARGIN
        self._panels.append((heading, left, self._right))
        return (left + self._right) / 2

    def _add_features(self) -> list[Node]:
        features = _alike(
            [box(f"x{i}", self._run.feature(i), Role.STEP) for i in self._shown], True
        )
        x = self._stage("Features" if self._run.features[1:] else "Feature", features[0].width)
        for slot, feature in enumerate(features):
            self.picture.add(feature, x, (slot - (len(features) - 1) / 2) * _FEATURE_SPACING)
        return features

    def _parameter(self, id: str, parameter: Value) -> Node:
        value = self._run.given(parameter.data, self._run.names[parameter])
        return box(id, [value, *self._run.gradient(parameter)], Role.INPUT)

    def _add_model(self, features: list[Node]) -> Node:
        """Return its last node."""
        run, unit, add = self._run, self._unit, self.picture.add
        weights = _alike([self._parameter(f"w{i}", unit.neuron.w[i]) for i in self._shown])
        biases = [self._parameter("b", b) for b in unit.biases]
        total = Node("sum", [Line("Σ")], Role.RESULT, _SUM_CIRCLE, _SUM_CIRCLE, is_round=True)
        total.font_size = _SUM_SIZE
        activation = box("activation", [Line(unit.activation)], Role.RESULT)
        is_activated = unit.a is not unit.z
        z = text("z", run.result(unit.z) + run.gradient(unit.z) if is_activated else [])
        product = Line(
            run.number(unit.neuron.w[0].data * run.features[0]), Ink.VALUE, run.key(unit.z), "?"
        )
        products = [product] if run.has_numbers and len(run.features) == 1 else []

        # Each x is from the left end of the panel's contents.
        times = width_of([Line("×")])
        weights_right = times + _TEXT_GAP + weights[0].width
        arrow = max(width_of(products) + _MARGIN, _ARROW + _SLANT * (len(weights) - 1))
        half_bias = sum(bias.width / 2 for bias in biases)
        sum_x = weights_right + max(arrow + total.width / 2, half_bias + _MARGIN)
        width = sum_x + max(
            total.width / 2 + (_ARROW + activation.width) * is_activated, half_bias, z.width
        )
        left = self._stage("Model f(x)", width) - width / 2

        add(total, left + sum_x, 0)
        for index, feature, weight in zip(self._shown, features, weights):
            add(weight, left + weights_right - weight.width / 2, feature.y)
            sign = text(f"times_{weight.id}", [Line("×")])
            add(sign, left + times / 2, feature.y - sign.height / 2 - _ASIDE)
            self._arrow(feature, weight, unit.z)
            edge = self._both_ways(weight, total, unit.z, unit.neuron.w[index])
            middle = (edge.path[0][0] + edge.path[-1][0]) / 2
            edge.lines = products
            edge.lines_at = middle, -_ASIDE - _TEXT_GAP - height_of(products) / 2
        if left_out := len(run.features) - len(weights):
            note = text("left_out", [Line(f"⋮ {left_out:,} more", Ink.MUTED)])
            add(note, weights[-1].x, weights[-1].y - _FEATURE_SPACING / 2)
        for bias, b in zip(biases, unit.biases):
            add(bias, total.x, max(_LOWER_LINE, weights[-1].y + bias.height / 2))
            self._both_ways(bias, total, unit.z, b)
        self._lights[""] |= {node.id for node in features + weights + biases}
        if not is_activated:
            return total
        add(activation, left + width - activation.width / 2, 0)
        add(z, total.x + z.width / 2, -(total.height + z.height) / 2 - _TEXT_GAP)
        self._both_ways(total, activation, unit.a, unit.z)
        return activation

    def _add_prediction(self, before: Node) -> Node:
        run, a = self._run, self._unit.a
        (prediction,) = _alike(
            [box("prediction", [Line(a.label), *run.result(a, False)], Role.STEP)], True
        )
        gradient = text("prediction_gradient", run.gradient(a))
        x = self._stage("Prediction", prediction.width, gradient.width)
        self.picture.add(prediction, x, 0)
        self.picture.add(gradient, x, (prediction.height + gradient.height) / 2 + _TEXT_GAP)
        self._both_ways(before, prediction, a, self._unit.z)
        return prediction

    def _add_cost(self, node: Value, prediction: Node) -> None:
        run = self._run
        title = wrapped(run.box(node).title(run.notation), _WIDEST_COST, most=3)
        cost = box("cost", [*map(Line, title), *run.result(node, False)], Role.RESULT)
        target = box("target", [run.given(run.targets[0], run.target_names[0])], Role.STEP)
        x = self._stage("Cost", cost.width, target.width)
        self._arrow(self.picture.add(target, x, _LOWER_LINE), self.picture.add(cost, x, 0), node)
        self._both_ways(prediction, cost, node, self._unit.a)
        self._lights[""].add(target.id)

    def _add_panels(self) -> float:
        """A grey panel with a title behind each stage. Return the y of their bottom."""
        top = min(node.y - node.height / 2 for node in self.picture.nodes) - _TITLE_ROOM
        bottom = max(node.y + node.height / 2 for node in self.picture.nodes) + _MARGIN
        for heading, left, right in self._panels:
            panel = Node(f"panel_{heading.id}", [], Role.PANEL, right - left, bottom - top)
            self.picture.add(panel, (left + right) / 2, (top + bottom) / 2)
            self.picture.add(heading, panel.x, top + _TITLE_ROOM / 2)
        return bottom

    def _footer(self) -> Iterator[Line]:
        """f(x) worked out and, as an example, the first weight's gradient."""
        run, z, a = self._run, self._run.box(self._unit.z), self._run.box(self._unit.a)

        def in_one(notation: Notation, leaf: Callable[[Value], Piece]) -> str:
            assert z.formula is not None and a.formula is not None
            brief = notation.brief(4)
            total = brief.write(z.formula, leaf)
            return brief.write(a.formula, lambda e: total if e.label == z.name else leaf(e)).text

        start = f"f(x) = {in_one(run.notation, run.notation.symbol)}"
        numbers = Notation(" × ", digits=run.notation.digits)
        worked = f"{start} = {in_one(numbers, numbers.amount)} = {run.number(a.value)}"
        key = run.key(self._unit.a)
        yield Line(worked, Ink.PLAIN, key, f"{start} = ?") if run.has_numbers else Line(start)
        weight = run.with_gradient(self._unit.neuron.w[0])
        if run.backward and weight and not run.options.has_captions:  # which work out every one
            words, key = "Gradients flow back (dashed): ", run.key(weight.node, is_backward=True)
            rule = Writer(run.backward, numbers.digits).gradient(weight)
            yield Line(f"{words}{rule}", Ink.GRADIENT, key, f"{words}{rule.parts[0]} = ?")

    def _arrow(self, tail: Node, head: Node, result: Value, aside: float = 0.0) -> Edge:
        edge = Edge(f"{tail.id}_{head.id}", tail.id, head.id, _path(tail, head, aside))
        self.picture.edges.append(edge)
        self._lights[self._run.key(result)] |= {edge.id, head.id}
        return edge

    def _both_ways(self, tail: Node, head: Node, result: Value, source: Value) -> Edge:
        """An arrow on the way to `result`, and one back to the gradient of `source`."""
        lit = self._lights[self._run.key(source, True)]
        lit.add(tail.id)
        if self._run.with_gradient(source) is None:
            return self._arrow(tail, head, result)
        back = Edge(f"{head.id}_{tail.id}", head.id, tail.id, _path(head, tail, _ASIDE))
        back.stroke = Stroke.BACKWARD
        self.picture.edges.append(back)
        lit.add(back.id)
        return self._arrow(tail, head, result, _ASIDE)


def _wrapped(line: Line, room: float) -> list[Line]:
    words, blanks = (wrapped(each, room, _FOOTER_SIZE) for each in (line.words, line.blank))
    pairs = zip_longest(words, blanks, fillvalue="")
    return [line._replace(words=part, blank=blank) for part, blank in pairs]


def _alike(nodes: list[Node], may_be_round: bool = False) -> list[Node]:
    width = max(node.width for node in nodes)
    is_round = may_be_round and all(width_of(node.lines) < _ROOM_IN_CIRCLE for node in nodes)
    for node in nodes:
        node.is_round = is_round
        node.width, node.height = (_CIRCLE, _CIRCLE) if is_round else (width, node.height)
    return nodes


def _path(tail: Node, head: Node, aside: float) -> list[Point]:
    """From rim to rim, and that far to its own left, so that an arrow back can run beside it."""
    start, end = _aim(tail, head), _aim(head, tail)
    dx, dy = ((b - a) / math.dist(start, end) for a, b in zip(start, end))
    start, end = _rim(tail, start, dx, dy, aside), _rim(head, end, -dx, -dy, -aside)
    return [start, *straight(start, end)]


def _aim(node: Node, other: Node) -> Point:
    """A circle's centre, or the middle of the side of a box that faces the other node."""
    if node.is_round:
        return node.x, node.y
    if node.x == other.x:
        return node.x, node.y + math.copysign(node.height / 2, other.y - node.y)
    return node.x + math.copysign(node.width / 2, other.x - node.x), node.y


def _rim(node: Node, aim: Point, dx: float, dy: float, aside: float) -> Point:
    x, y = aim
    if node.is_round:
        out = math.sqrt((node.width / 2) ** 2 - aside**2)
        return x + out * dx + aside * dy, y + out * dy - aside * dx
    return (x, y - aside / dx) if y == node.y else (x + aside / dy, y)  # it slides along a side
