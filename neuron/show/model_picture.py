"""The pictures of a neuron and of a network. Their parts are placed by hand, so they line up."""

from __future__ import annotations

import math
import unicodedata
from itertools import pairwise
from typing import Any

from neuron.data import as_table
from neuron.engine import Value, mul
from neuron.learn.models import Neuron, _BuiltIn
from neuron.show import style
from neuron.show.notation import Notation
from neuron.show.render import FONT_SIZE, Diagram, lines, new_diagram, span
from neuron.symbolic import gradients
from neuron.text import number, printable

Line = tuple[str, str]  # text and colour
_TEXT, _NUMBERS = Notation(), Notation(" × ")
_BARE = {"shape": "plain", "style": ""}
_MOST_FEATURES = 5


class _Canvas:
    """Positions are in points, and y grows downward."""

    def __init__(self) -> None:
        self.diagram = new_diagram(layout="neato", inputscale="72", nodesep="0.3")

    def put(self, name: str, x: float, y: float, text: list[Line], **look: str) -> None:
        spans = [span(line, colour, bold=colour == style.VALUE) for line, colour in text]
        label = lines(*spans) if spans else ""
        look = {"fillcolor": style.STEP, "margin": "0.08,0.06", **look}
        self.diagram.node(name, look.pop("label", label), pos=f"{x:.0f},{-y:.0f}!", **look)

    def arrow(self, tail: str, head: str, back: bool = False) -> None:
        self.diagram.edge(tail, head)
        if back:
            self.diagram.edge(tail, head, dir="back", style="dashed", color=style.GRADIENT)


def _width(*texts: list[Line]) -> float:
    """Enough room for the longest line, in a wide font."""

    def ems(letter: str) -> float:
        wide = unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%"
        return 1.0 if wide else 0.75 if letter.isupper() else 0.35 if letter in " ./" else 0.64

    longest = max(sum(map(ems, printable(line))) for text in texts for line, _ in text)
    return FONT_SIZE * longest + 18


def _some(count: int, most: int) -> list[int]:
    return list(range(count)) if count <= most else [*range(most - 1), count - 1]


def _inputs(model: _BuiltIn, x: Any) -> list[Value]:
    """The features as labelled leaves; zeros where none are given."""
    count = model.n_inputs
    names = model.names or ([f"x{i}" for i in range(1, count + 1)] if count > 1 else ["x"])
    row = [0.0] * count if x is None else model._row(x)
    return [Value(v.data if isinstance(v, Value) else v, name) for v, name in zip(row, names)]


def neuron_picture(model: Neuron, x: Any, y: Any, loss: Any, backward: bool) -> Diagram:
    """Feature → Model f(x) → Prediction and, with a target, → Cost."""
    row, known = _inputs(model, x), x is not None
    prediction: Any = model(row)
    activated = model.activation != "linear"
    z = prediction.inputs[0] if activated else prediction
    cost = None if y is None else model._loss_of([prediction], [Value(y).data], loss)
    slopes = gradients(cost) if cost is not None and backward else {}

    def value(node: Value) -> list[Line]:
        return [(number(node.data), style.VALUE)] if known else []

    def slope(name: str, node: Value) -> list[Line]:
        return [(f"∂J/∂{name} = {number(slopes[node])}", style.GRADIENT)] if node in slopes else []

    def parameter(node: Value) -> list[Line]:
        return [(f"{node.label} = {number(node.data)}", style.VALUE), *slope(node.label, node)]

    shown = _some(model.n_inputs, _MOST_FEATURES)
    features = [[(row[i].label, style.INK), *value(row[i])] for i in shown]
    weights = [parameter(model.w[i]) for i in shown]
    products = [value(model.w[i] * row[i]) for i in shown]
    bias = [] if model.b is None else parameter(model.b)
    squash = [(model.activation, style.INK)]
    answer = [("ŷ", style.INK), *value(prediction)]
    widths = {
        "x": max(_width(*features), 70) + 30,
        "times": 40,
        "w": _width(*weights) + 30,
        "product": _width([("−", "")], *products) + 10 if len(shown) == 1 else 40,
        "sum": max(_width([("", "")], bias), 90) + 20,
        "squash": (_width(squash) + 50) * activated,
        "gap": 24,
        "ŷ": max(_width(answer, slope("ŷ", prediction)), 100) + 30,
    }
    if cost is not None:
        written = "(ŷ − y)² / 2" if loss is None and model.activation != "sigmoid" else ""
        written = (
            written or f"{getattr(loss, '__name__', 'log_loss').replace('<lambda>', 'loss')}(ŷ, y)"
        )
        total = [(f"J = {written}", style.INK), *value(cost)]
        widths |= {"gap2": 24, "J": _width(total) + 40}
    left, at = {}, {}
    for index, (name, width) in enumerate(widths.items()):
        left[name] = sum(list(widths.values())[:index])
        at[name] = left[name] + width / 2
    right = sum(widths.values())
    heights = [(i - (len(shown) - 1) / 2) * 84 for i in range(len(shown))]
    below = 112.0
    top = min(heights[0], -46 if activated else -16) - 80
    bottom = max(heights[-1] + 52, below + 42 if bias or cost is not None else 0)

    canvas = _Canvas()
    stages = {
        "Feature" + "s" * (len(row) > 1): (0.0, widths["x"]),
        "Model f(x)": (left["w"] - 16, left["gap"]),
    }
    stages["Prediction"] = left["ŷ"], left["ŷ"] + widths["ŷ"]
    if cost is not None:
        stages["Cost"] = left["J"], right
    for index, (title, (start, end)) in enumerate(stages.items()):
        size = {"width": f"{(end - start) / 72:.2f}", "height": f"{(bottom - top) / 72:.2f}"}
        middle, look = (start + end) / 2, {"fillcolor": style.PANEL, "color": style.PANEL}
        canvas.put(f"stage{index}", middle, (top + bottom) / 2, [], **size, **look)
        canvas.put(
            f"title{index}", middle, top + 22, [(title, style.MUTED)], fontsize="19", **_BARE
        )
    circle = {"shape": "circle", "width": "0.95", "margin": "0", "fixedsize": "shape"}
    sigma = f'<<font point-size="40">{span("Σ")}</font>>'
    canvas.put(
        "sum", at["sum"], 0, [], label=sigma, **circle | style.RESULT_BOX | {"width": "1.15"}
    )
    for i, height in enumerate(heights):
        canvas.put(
            f"x{i}", at["x"], height, features[i], **(circle if _width(*features) < 70 else {})
        )
        canvas.put(
            f"w{i}",
            at["w"],
            height,
            weights[i],
            width=f"{(widths['w'] - 36) / 72:.2f}",
            **style.LEAF_BOX,
        )
        canvas.put(f"times{i}", left["w"] - 2, height - 12, [("×", style.INK)], **_BARE)
        canvas.arrow(f"x{i}", f"w{i}")
        canvas.arrow(f"w{i}" + ":e" * (len(shown) > 1), "sum", back=bool(slopes))
        if known and len(shown) == 1:
            canvas.put(f"wx{i}", at["product"] + 6, -22, products[i], **_BARE)
    if len(shown) < len(row):
        more = [(f"⋮ {len(row) - len(shown)} more", style.MUTED)]
        canvas.put("more", at["w"], heights[-1] - 42, more, **_BARE)
    if bias:
        canvas.put("b", at["sum"] + 20 * (len(shown) > 2), below, bias, **style.LEAF_BOX)
        canvas.arrow("b", "sum", back=bool(slopes))
    path = ["sum", *["squash"] * activated, "prediction", *["cost"] * (cost is not None)]
    if activated:
        canvas.put("squash", at["squash"], 0, squash, **style.RESULT_BOX)
        inner = [(f"z = {number(z.data)}", style.VALUE)] * known + slope("z", z)
        canvas.put("z", left["squash"] + 10, -64, inner, **_BARE)
    canvas.put("prediction", at["ŷ"], 0, answer, **(circle if _width(answer) < 70 else {}))
    if cost is not None:
        canvas.put("dy", at["ŷ"], 54, slope("ŷ", prediction), **_BARE)
        canvas.put("cost", at["J"], 0, total, **style.RESULT_BOX)
        canvas.put("target", at["J"], below, [(f"y = {number(Value(y).data)}", style.VALUE)])
        canvas.arrow("target", "cost")
    for tail, head in pairwise(path):
        canvas.arrow(tail, head, back=bool(slopes))

    caption = [(text, style.INK) for text in _equation(prediction, known, right)]
    if z in slopes:
        weight, name = model.w[0], "z" if activated else "ŷ"
        chain = _NUMBERS.apply(mul, [_NUMBERS.number(slopes[z]), _NUMBERS.amount(row[0])]).text
        rule = (
            f"∂J/∂{weight.label} = ∂J/∂{name} · {row[0].label} = {chain} = {number(slopes[weight])}"
        )
        only_path = math.isclose(slopes[z] * row[0].data, slopes[weight])  # not so with a penalty
        caption.append(("Gradients flow back (dashed)" + f": {rule}" * only_path, style.GRADIENT))
    canvas.put(
        "caption", right / 2, bottom + 14 + 12 * len(caption), caption, fontsize="18", **_BARE
    )
    return canvas.diagram


def _equation(prediction: Value, known: bool, room: float) -> list[str]:
    """f(x) in symbols, in numbers, and its result: on as few lines as fit."""

    def shorten(text: str) -> str:
        terms = text.replace(" − ", " + −").split(" + ")
        brief = " + ".join([*terms[:2], "…", *terms[-2:]]).replace(" + −", " − ")
        return brief if len(terms) > _MOST_FEATURES + 1 else text

    symbols = "f(x) = " + shorten(_TEXT.write(prediction, _TEXT.symbol).text)
    if not known:
        return [symbols]
    numbers = (
        f"= {shorten(_NUMBERS.write(prediction, _NUMBERS.amount).text)} = {number(prediction.data)}"
    )
    return (
        [f"{symbols} {numbers}"] if _width([(symbols + numbers, "")]) < room else [symbols, numbers]
    )


def network_picture(model: _BuiltIn, x: Any, y: Any, loss: Any, backward: bool) -> Diagram:
    """Neurons in columns, with the weights on the edges."""
    layers, values = model._columns(), [_inputs(model, x)]
    for layer in layers:
        values.append([neuron(values[-1]) for neuron in layer])
    cost = (
        None if y is None else model._loss_of(values[-1], as_table([y], "y").ravel().tolist(), loss)
    )
    slopes = gradients(cost) if cost is not None and backward else {}
    counts = [min(len(column), 6 if slopes else 8) for column in values]
    for i in range(len(layers)):  # more weights than this cannot all be read
        while counts[i] * counts[i + 1] > 18:
            counts[i + (counts[i + 1] >= counts[i])] -= 1
    shown = [_some(len(column), count) for column, count in zip(values, counts)]
    height = max(22 * max(n, m) * (min(n, m) + 1) for n, m in pairwise(counts))
    height = max(height, max(counts) * (80 if slopes else 60))
    ys = [[(i + 0.5) * height / count for i in range(count)] for count in counts]

    canvas, at = _Canvas(), 0.0
    canvas.diagram.attr(outputorder="edgesfirst")
    for depth, column in enumerate(values):
        texts = []
        for index in shown[depth]:
            node, bias = column[index], layers[depth - 1][index].b if depth else None
            text = (
                [(f"b = {number(bias.data)}", style.INK)]
                if bias is not None
                else [(node.label, style.INK)]
            )
            text += [(number(node.data), style.VALUE)] * (x is not None)
            texts.append(
                text
                + ([(f"∂J: {number(slopes[node])}", style.GRADIENT)] if depth and slopes else [])
            )
        half = _width(*texts) / 2
        if depth:
            n, m = counts[depth - 1 : depth + 1]
            # At this point along the edges, their heights are evenly spread and none coincide.
            along = 0.5 if min(n, m) == 1 else m / (m + 1) if m <= n else 1 / (n + 1)
            start, at = at, at + max(260, 60 / min(along, 1 - along)) + half
        for i, text in enumerate(texts):
            size = {"width": f"{half / 36:.2f}"}
            canvas.put(
                f"u{depth}_{i}",
                at,
                ys[depth][i],
                text,
                **size,
                **(style.RESULT_BOX if depth else {}),
            )
            for j, source in enumerate(shown[depth - 1] if depth else []):
                weight = layers[depth - 1][shown[depth][i]].w[source].data
                canvas.diagram.edge(f"u{depth - 1}_{j}:e", f"u{depth}_{i}:w", arrowhead="none")
                x_at = start + along * (at - half - start)
                y_at = ys[depth - 1][j] + along * (ys[depth][i] - ys[depth - 1][j])
                look = {
                    "fillcolor": style.PARAMETER,
                    "penwidth": "0",
                    "height": "0",
                    "margin": "0.02,0",
                    "fontsize": "14",
                }
                canvas.put(f"w{depth}_{i}_{j}", x_at, y_at, [(number(weight), style.INK)], **look)
        title = f"Layer {depth}: {layers[depth - 1][0].activation}" if depth else "Features"
        note = [(f"{counts[depth]} of {len(column)} shown", style.MUTED)] * (
            counts[depth] < len(column)
        )
        canvas.put(f"title{depth}", at, -26, [(title, style.INK), *note], **_BARE)
        at += half
    legend = "yellow: weights    b: bias" + "    bold: value" * (x is not None)
    if cost is not None:
        legend += (
            "    ∂J: gradient of the cost for that value" * bool(slopes)
            + f"    J = {number(cost.data)}"
        )
    canvas.put("legend", at / 2, height + 16, [(legend, style.MUTED)], **_BARE)
    return canvas.diagram
