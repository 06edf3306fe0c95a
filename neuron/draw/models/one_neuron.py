"""The picture of one neuron: Feature → Model f(x) → Prediction and, with a target, → Cost."""

from __future__ import annotations

from neuron.draw.measure import height_of, width_of
from neuron.draw.models.arrows import arrow_path
from neuron.draw.models.draft import Draft, box, text
from neuron.draw.models.neuron_parts import NeuronParts
from neuron.draw.models.texts import Texts
from neuron.draw.picture import Edge, Ink, Line, Look, Node, Stroke
from neuron.engine import Value

# Sizes, in points. The main line of arrows is at y = 0.
_FEATURE_SPACING = 84
_LOWER_LINE = 112  # the y of the target, and the least of the bias
_ARROW = 56  # the least length of one
_SLANT = 14  # how much longer the arrows into the sum get with each feature
_ASIDE = 7  # of an arrow and its arrow back, from the line between them
_MARGIN = 16  # inside a panel
_PANEL_GAP = 22
_TITLE_SIZE, _TITLE_ROOM = 19, 44
_TEXT_GAP = 8  # between loose text and what it belongs to
_LEAST_FOOTER_WIDTH = 760


def neuron_draft(texts: Texts, most_features: int) -> Draft:
    return _NeuronPicture(texts, most_features).draft


class _NeuronPicture:
    """It is built from left to right, a stage at a time."""

    def __init__(self, texts: Texts, most_features: int) -> None:
        self._texts, self._parts = texts, NeuronParts(texts, most_features)
        self.draft = Draft()
        self._panels: list[tuple[Node, float, float]] = []  # each title, and its panel's sides
        self._right: float = -_PANEL_GAP
        self._add_features()
        self._add_model()
        self._add_prediction()
        if self._parts.cost:
            self._add_cost(self._parts.cost)
        bottom = self._add_panels()
        footer = self._parts.footer(max(self._right, _LEAST_FOOTER_WIDTH))
        self.draft.add(footer, self._right / 2, bottom + _MARGIN + footer.height / 2)
        self._connect()

    def _stage(self, title: str, width: float) -> float:
        """Take room for a panel around contents of that width. Return its middle."""
        heading = text(f"title{len(self._panels)}", [Line(title, Ink.MUTED)], _TITLE_SIZE)
        left = self._right + _PANEL_GAP
        self._right = left + max(width, heading.width) + 2 * _MARGIN
        self._panels.append((heading, left, self._right))
        return (left + self._right) / 2

    def _add_features(self) -> None:
        features, count = self._parts.features, len(self._texts.run.features)
        x = self._stage("Features" if count > 1 else "Feature", features[0].width)
        for slot, feature in enumerate(features):
            self.draft.add(feature, x, (slot - (len(features) - 1) / 2) * _FEATURE_SPACING)

    def _add_model(self) -> None:
        parts, add = self._parts, self.draft.add
        times = text("", [Line("×")])
        # Each x is from the left end of the panel's contents.
        weights_right = times.width + _TEXT_GAP + parts.weights[0].width
        arrow = max(width_of(parts.product) + _MARGIN, _ARROW + _SLANT * (len(parts.weights) - 1))
        half_bias = parts.bias.width / 2 if parts.bias else 0.0
        sum_x = weights_right + max(arrow + parts.sum.width / 2, half_bias + _MARGIN)
        sum_right = sum_x + parts.sum.width / 2
        after_sum = _ARROW + parts.activation.width if parts.activation else 0.0
        width = max(sum_right + after_sum, sum_x + half_bias, sum_x + parts.z.width)
        left = self._stage("Model f(x)", width) - width / 2

        for feature, weight in zip(parts.features, parts.weights):
            add(weight, left + weights_right - weight.width / 2, feature.y)
            sign = text(f"times_{weight.id}", times.lines)
            add(sign, left + sign.width / 2, feature.y - sign.height / 2 - _ASIDE)
        if left_out := len(self._texts.run.features) - len(parts.shown):
            note = text("left_out", [Line(f"⋮ {left_out:,} more", Ink.MUTED)])
            add(note, parts.weights[-1].x, parts.weights[-1].y - _FEATURE_SPACING / 2)
        add(parts.sum, left + sum_x, 0)
        if parts.bias:
            clear_of_the_arrows = parts.weights[-1].y + parts.bias.height / 2
            add(parts.bias, left + sum_x, max(_LOWER_LINE, clear_of_the_arrows))
        if parts.activation:
            add(parts.activation, left + width - parts.activation.width / 2, 0)
            above = parts.sum.height / 2 + _TEXT_GAP + parts.z.height / 2
            add(parts.z, left + sum_x + parts.z.width / 2, -above)

    def _add_prediction(self) -> None:
        prediction, gradient = self._parts.prediction, self._parts.prediction_gradient
        x = self._stage("Prediction", max(prediction.width, gradient.width))
        self.draft.add(prediction, x, 0)
        self.draft.add(gradient, x, prediction.height / 2 + _TEXT_GAP + gradient.height / 2)

    def _add_cost(self, cost: Node) -> None:
        target = box("target", [self._texts.target(0)], Look.STEP)
        x = self._stage("Cost", max(cost.width, target.width))
        self.draft.add(cost, x, 0)
        self.draft.add(target, x, _LOWER_LINE)
        self.draft.inputs.add(target.id)
        self._forward(target, cost, self._texts.names.cost)

    def _add_panels(self) -> float:
        """A grey panel with a title behind each stage. Return the y of their bottom."""
        nodes = self.draft.picture.nodes
        top = min(node.y - node.height / 2 for node in nodes) - _TITLE_ROOM
        bottom = max(node.y + node.height / 2 for node in nodes) + _MARGIN
        for heading, left, right in self._panels:
            panel = Node(f"panel_{heading.id}", [], Look.PANEL, right - left, bottom - top)
            self.draft.add(panel, (left + right) / 2, (top + bottom) / 2)
            self.draft.add(heading, panel.x, top + _TITLE_ROOM / 2)
        return bottom

    def _connect(self) -> None:
        parts, names, unit = self._parts, self._texts.names, self._parts.unit
        z, a = names[unit.z], names[unit.a]
        for index, feature, weight in zip(parts.shown, parts.features, parts.weights):
            self._forward(feature, weight, z)
            edge = self._both_ways(weight, parts.sum, z, unit.neuron.w[index])
            edge.lines = parts.product
            middle = (edge.path[0][0] + edge.path[-1][0]) / 2
            edge.lines_at = middle, -_ASIDE - _TEXT_GAP - height_of(parts.product) / 2
            self.draft.inputs |= {feature.id, weight.id}
        if parts.bias:
            self._both_ways(parts.bias, parts.sum, z, unit.biases[0])
            self.draft.inputs.add(parts.bias.id)
        if parts.activation:
            self._both_ways(parts.sum, parts.activation, a, unit.z)
        self._both_ways(parts.activation or parts.sum, parts.prediction, a, unit.z)
        if parts.cost:
            self._both_ways(parts.prediction, parts.cost, names.cost, unit.a)

    def _forward(self, tail: Node, head: Node, key: str, aside: float = 0.0) -> Edge:
        edge = Edge(f"{tail.id}_{head.id}", tail.id, head.id, arrow_path(tail, head, aside))
        self.draft.picture.edges.append(edge)
        self.draft.lights[key] |= {edge.id, head.id}
        return edge

    def _both_ways(self, tail: Node, head: Node, key: str, value: Value) -> Edge:
        """An arrow on the way to the number `key`, and one back to the gradient of `value`."""
        lit = self.draft.lights[self._texts.gradient_key(value)]
        lit.add(tail.id)
        if not self._texts.backward:
            return self._forward(tail, head, key)
        back = Edge(f"{head.id}_{tail.id}", head.id, tail.id, arrow_path(head, tail, _ASIDE))
        back.stroke = Stroke.BACKWARD
        self.draft.picture.edges.append(back)
        lit.add(back.id)
        return self._forward(tail, head, key, _ASIDE)
