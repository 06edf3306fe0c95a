"""The picture of one neuron: Feature → Model f(x) → Prediction and, with a target, → Cost."""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from typing import Any

from neuron import style
from neuron.draw.canvas import Canvas, Pass, Text, inches, some, width_of
from neuron.draw.render import Diagram
from neuron.engine.core import Value, mul
from neuron.formula.notation import NUMBERS, SYMBOLS
from neuron.text import number

_MOST_FEATURES = 5
_CIRCLE = {"shape": "circle", "width": "0.95", "margin": "0", "fixedsize": "shape"}
_BELOW = 112  # the height of the bias and of the target


def neuron_picture(run: Pass, loss: Any) -> Diagram:
    ((model,),), (row, (prediction,)) = run.layers, run.columns
    activated, back = model.activation != "linear", bool(run.gradients)
    z: Any = prediction.inputs[0] if activated else prediction

    def parameter(node: Value) -> Text:
        return [
            (f"{node.label} = {number(node.data)}", style.VALUE),
            *run.gradient(node, node.label),
        ]

    shown = some(len(row), _MOST_FEATURES)
    features = [[(row[i].label, style.INK), *run.value(row[i])] for i in shown]
    weights = [parameter(model.w[i]) for i in shown]
    product = run.value(model.w[0] * row[0]) if len(row) == 1 else []
    bias = [] if model.b is None else parameter(model.b)
    answer = [("ŷ", style.INK), *run.value(prediction)]
    cost = [] if run.cost is None else [(_cost_title(model, loss), style.INK), *run.value(run.cost)]

    widths = {
        "x": max(width_of(*features), 70) + 30,
        "times": 40,
        "w": width_of(*weights) + 30,
        "product": max(width_of(product) + 10, 40),
        "sum": max(width_of(bias), 90) + 20,
        "activation": 140 * activated,
        "gap": 24,
        "ŷ": max(width_of(answer, run.gradient(prediction, "ŷ")), 100) + 30,
        "last gap": 24 * bool(cost),
        "J": (width_of(cost) + 40) * bool(cost),
    }
    left = dict(zip(widths, accumulate(widths.values(), initial=0.0)))
    at = {name: left[name] + width / 2 for name, width in widths.items()}
    right = sum(widths.values())
    heights = [(i - (len(shown) - 1) / 2) * 84 for i in range(len(shown))]
    top = min(heights[0], -46 if activated else -16) - 80
    bottom = max(heights[-1] + 70, _BELOW + 42 if bias or cost else 0)

    canvas = Canvas()
    stages = [
        ("Features" if len(row) > 1 else "Feature", 0, left["times"]),
        ("Model f(x)", left["w"] - 16, left["gap"]),
        ("Prediction", left["ŷ"], left["last gap"]),
        ("Cost", left["J"], right),
    ]
    for index, (title, start, end) in enumerate(stages if cost else stages[:3]):
        look = {"width": inches(end - start), "height": inches(bottom - top), "penwidth": "0"}
        middle = (start + end) / 2
        canvas.box(f"stage{index}", middle, (top + bottom) / 2, [], fillcolor=style.PANEL, **look)
        canvas.text(middle, top + 22, [(title, style.MUTED)], 19)

    unit = _CIRCLE | style.RESULT_BOX | {"width": "1.15", "fontsize": "40"}
    canvas.box("sum", at["sum"], 0, [("Σ", style.INK)], **unit)
    for i, height in enumerate(heights):
        canvas.box(f"x{i}", at["x"], height, features[i], **_round_if_short(*features))
        look = style.LEAF_BOX | {"width": inches(widths["w"] - 36)}
        canvas.box(f"w{i}", at["w"], height, weights[i], **look)
        canvas.text(left["w"] - 2, height - 12, [("×", style.INK)])
        canvas.arrow(f"x{i}", f"w{i}")
        canvas.arrow(f"w{i}:e" if len(row) > 1 else f"w{i}", "sum", back)
    canvas.text(at["product"], -22, product)
    if len(shown) < len(row):
        canvas.text(
            at["w"], heights[-1] - 42, [(f"⋮ {len(row) - len(shown)} more", style.MUTED)], 14
        )
    if bias:
        canvas.box("b", at["sum"], _BELOW, bias, **style.LEAF_BOX)
        canvas.arrow("b", "sum", back)
    if activated:
        canvas.box("act", at["activation"], 0, [(model.activation, style.INK)], **style.RESULT_BOX)
        canvas.text(left["activation"] + 10, -68, run.value(z, "z = ") + run.gradient(z, "z"))
    canvas.box("prediction", at["ŷ"], 0, answer, **_round_if_short(answer))
    if cost:
        canvas.text(at["ŷ"], 54, run.gradient(prediction, "ŷ"))
        canvas.box("cost", at["J"], 0, cost, **style.RESULT_BOX)
        canvas.box("target", at["J"], _BELOW, [(f"y = {number(run.targets[0])}", style.VALUE)])
        canvas.arrow("target", "cost")
    for tail, head in pairwise(["sum", *["act"] * activated, "prediction", *["cost"] * bool(cost)]):
        canvas.arrow(tail, head, back)

    caption = _equation(run, right) + _chain_rule(run, z, "z" if activated else "ŷ")
    canvas.text(right / 2, bottom + 14 + 12 * len(caption), caption, 18)
    return canvas.diagram


def _round_if_short(*texts: Text) -> dict[str, str]:
    return _CIRCLE if width_of(*texts) < 70 else {}


def _cost_title(model: Any, loss: Any) -> str:
    if loss is None:
        return "J = log_loss(ŷ, y)" if model.activation == "sigmoid" else "J = (ŷ − y)² / 2"
    return f"J = {getattr(loss, '__name__', 'loss').replace('<lambda>', 'loss')}(ŷ, y)"


def _equation(run: Pass, room: float) -> Text:
    """f(x) in symbols, in numbers, and its result: on as few lines as fit."""

    def shorten(text: str) -> str:
        terms = text.replace(" − ", " + −").split(" + ")
        brief = " + ".join([*terms[:2], "…", *terms[-2:]]).replace(" + −", " − ")
        return brief if len(run.columns[0]) > _MOST_FEATURES else text

    (prediction,) = run.columns[-1]
    parts = ["f(x) = " + shorten(SYMBOLS.write(prediction, SYMBOLS.symbol).text)]
    if run.has_numbers:
        filled = shorten(NUMBERS.write(prediction, NUMBERS.amount).text)
        parts.append(f"= {filled} = {number(prediction.data)}")
    one_line = [(" ".join(parts), style.INK)]
    return one_line if width_of(one_line) < room else [(part, style.INK) for part in parts]


def _chain_rule(run: Pass, z: Value, name: str) -> Text:
    if z not in run.gradients:
        return []
    w, x, text = run.layers[0][0].w[0], run.columns[0][0], "Gradients flow back (dashed)"
    if math.isclose(run.gradients[z] * x.data, run.gradients[w]):  # not so with a penalty on w
        filled = NUMBERS.apply(mul, [NUMBERS.number(run.gradients[z]), NUMBERS.amount(x)]).text
        text += f": ∂J/∂{w.label} = ∂J/∂{name} · {x.label} = {filled} = {number(run.gradients[w])}"
    return [(text, style.GRADIENT)]
