"""The picture of one neuron: Feature → Model f(x) → Prediction and, with a target, → Cost."""

from __future__ import annotations

from itertools import pairwise

from neuron import style
from neuron.draw.canvas import Canvas, Line, Text, inches, width_of
from neuron.draw.model_pass import Pass
from neuron.draw.neuron_layout import FEATURE_SPACING, LOWER_LINE, NeuronLayout
from neuron.draw.neuron_texts import NeuronTexts
from neuron.draw.render import Diagram
from neuron.nn.losses import Loss

_CIRCLE = {"shape": "circle", "width": "0.95", "margin": "0", "fixedsize": "shape"}
_SUM_CIRCLE = _CIRCLE | style.RESULT_BOX | {"width": "1.15", "fontsize": "40"}

# Sizes, in points
_ROOM_IN_CIRCLE = 70
_MODEL_PANEL_OVERHANG = 16  # to the left of the weights, so that it holds their × signs
_WEIGHT_INSET = 36  # how much narrower than its column a weight's box is
_TITLE_SIZE = 19
_CAPTION_SIZE = 18
_NOTE_SIZE = 14
_CAPTION_LINE_HEIGHT = 24

# How far loose text is from the part that it belongs to, in points
_TITLE_DOWN = 22
_TIMES_LEFT, _TIMES_UP = 2, 12
_PRODUCT_UP = 22
_Z_RIGHT, _Z_UP = 10, 68
_GRADIENT_DOWN = 54
_CAPTION_DOWN = 14


def neuron_picture(run: Pass, loss: Loss | None) -> Diagram:
    texts = NeuronTexts(run, loss)
    layout = NeuronLayout(texts)
    with_gradients = bool(run.gradients)

    canvas = Canvas()
    _add_panels(canvas, texts, layout)  # first, so that they lie behind the rest
    canvas.box("sum", layout.sum.middle, 0, [Line("Σ")], **_SUM_CIRCLE)
    _add_features_and_weights(canvas, texts, layout, with_gradients)
    if texts.bias:
        canvas.box("b", layout.sum.middle, LOWER_LINE, texts.bias, **style.LEAF_BOX)
        canvas.arrow("b", "sum", with_gradients)
    _add_main_line(canvas, texts, layout, with_gradients)
    _add_caption(canvas, texts, layout)
    return canvas.diagram


def _add_panels(canvas: Canvas, texts: NeuronTexts, layout: NeuronLayout) -> None:
    """A grey panel with a title behind each stage."""
    features_title = "Features" if len(texts.features) > 1 else "Feature"
    stages = [
        (features_title, layout.features.left, layout.features.right),
        ("Model f(x)", layout.weights.left - _MODEL_PANEL_OVERHANG, layout.activation.right),
        ("Prediction", layout.prediction.left, layout.prediction.right),
    ]
    if texts.cost:
        stages.append(("Cost", layout.cost.left, layout.cost.right))

    y = (layout.top + layout.bottom) / 2
    look = {"height": inches(layout.bottom - layout.top), "fillcolor": style.PANEL, "penwidth": "0"}
    for index, (title, left, right) in enumerate(stages):
        x = (left + right) / 2
        canvas.box(f"stage{index}", x, y, [], width=inches(right - left), **look)
        canvas.text(x, layout.top + _TITLE_DOWN, [Line(title, style.MUTED)], _TITLE_SIZE)


def _add_features_and_weights(
    canvas: Canvas, texts: NeuronTexts, layout: NeuronLayout, with_gradients: bool
) -> None:
    """One line for each feature: x → × w → Σ."""
    feature_look = _round_if_short(*texts.features)
    weight_look = style.LEAF_BOX | {"width": inches(layout.weights.width - _WEIGHT_INSET)}
    for index, y in enumerate(layout.feature_ys):
        feature, weight = f"x{index}", f"w{index}"
        canvas.box(feature, layout.features.middle, y, texts.features[index], **feature_look)
        canvas.box(weight, layout.weights.middle, y, texts.weights[index], **weight_look)
        canvas.text(layout.weights.left - _TIMES_LEFT, y - _TIMES_UP, [Line("×")])
        canvas.arrow(feature, weight)
        # Slanted arrows leave from the east side, to stay clear of the other weights.
        tail = f"{weight}:e" if len(texts.weights) > 1 else weight
        canvas.arrow(tail, "sum", with_gradients)

    canvas.text(layout.product.middle, -_PRODUCT_UP, texts.product)
    if texts.features_left_out > 0:
        note = [Line(f"⋮ {texts.features_left_out} more", style.MUTED)]
        between_last_two = layout.feature_ys[-1] - FEATURE_SPACING / 2
        canvas.text(layout.weights.middle, between_last_two, note, _NOTE_SIZE)


def _add_main_line(
    canvas: Canvas, texts: NeuronTexts, layout: NeuronLayout, with_gradients: bool
) -> None:
    """What follows the sum: → activation → prediction → cost."""
    chain = ["sum"]
    if texts.activation:
        canvas.box("act", layout.activation.middle, 0, texts.activation, **style.RESULT_BOX)
        canvas.text(layout.activation.left + _Z_RIGHT, -_Z_UP, texts.weighted_sum)
        chain.append("act")

    look = _round_if_short(texts.prediction)
    canvas.box("prediction", layout.prediction.middle, 0, texts.prediction, **look)
    chain.append("prediction")

    if texts.cost:
        canvas.text(layout.prediction.middle, _GRADIENT_DOWN, texts.prediction_gradient)
        canvas.box("cost", layout.cost.middle, 0, texts.cost, **style.RESULT_BOX)
        canvas.box("target", layout.cost.middle, LOWER_LINE, texts.target)
        canvas.arrow("target", "cost")
        chain.append("cost")

    for tail, head in pairwise(chain):
        canvas.arrow(tail, head, with_gradients)


def _add_caption(canvas: Canvas, texts: NeuronTexts, layout: NeuronLayout) -> None:
    caption = texts.caption(room=layout.width)
    height = len(caption) * _CAPTION_LINE_HEIGHT
    y = layout.bottom + _CAPTION_DOWN + height / 2
    canvas.text(layout.width / 2, y, caption, _CAPTION_SIZE)


def _round_if_short(*texts: Text) -> dict[str, str]:
    return _CIRCLE if width_of(*texts) < _ROOM_IN_CIRCLE else {}
