"""The picture of a layer or a network: neurons in columns, with the weights on the edges."""

from __future__ import annotations

from itertools import pairwise

from neuron import style
from neuron.draw.canvas import Canvas, Line, Text, inches, indices_to_show, width_of
from neuron.draw.model_pass import Pass
from neuron.draw.render import Diagram
from neuron.text import number

_MOST_NEURONS = 8  # in one column
_MOST_NEURONS_WITH_GRADIENTS = 6  # their boxes have one more line
_MOST_WEIGHTS = 18  # between two columns: more cannot all be read
_MOST_TARGETS = 8  # in the legend

# Sizes, in points
_NEURON_HEIGHT = 80  # with the space around it
_NEURON_HEIGHT_WITH_GRADIENT = 90
_WEIGHT_HEIGHT = 26
_WEIGHT_TO_NEURON = 60  # the least distance across, from a weight's centre
_SHORTEST_EDGE = 240
_TITLE_ABOVE = 26
_LEGEND_BELOW = 16

_WEIGHT_BOX = {
    "fillcolor": style.PARAMETER,
    "fontsize": "14",
    "penwidth": "0",
    "height": "0",  # as low as its text allows
    "margin": "0.02,0",
}

Places = dict[int, float]  # the y of each neuron that a column shows, by the neuron's index


def network_picture(run: Pass) -> Diagram:
    counts = _counts_to_show(run)
    height = _height(run, counts)
    places = [_spread(len(column), count, height) for column, count in zip(run.columns, counts)]

    canvas = Canvas()
    canvas.diagram.attr(outputorder="edgesfirst")  # so that no edge crosses out a weight
    right = _add_column(canvas, run, 0, 0.0, places[0])
    for depth in range(1, len(run.columns)):
        right = _add_weights(canvas, run, depth, right, places[depth - 1], places[depth])
        right = _add_column(canvas, run, depth, right, places[depth])
    canvas.text(right / 2, height + _LEGEND_BELOW, _legend(run))
    return canvas.diagram


def _counts_to_show(run: Pass) -> list[int]:
    """How many neurons each column has room for."""
    most = _MOST_NEURONS_WITH_GRADIENTS if run.gradients else _MOST_NEURONS
    counts = [min(len(column), most) for column in run.columns]
    for left, right in pairwise(range(len(counts))):
        while counts[left] * counts[right] > _MOST_WEIGHTS:
            longer = left if counts[left] > counts[right] else right
            counts[longer] -= 1
    return counts


def _height(run: Pass, counts: list[int]) -> int:
    """Enough for the longest column of neurons, and for the longest column of weights."""
    neuron_height = _NEURON_HEIGHT_WITH_GRADIENT if run.gradients else _NEURON_HEIGHT
    height = max(counts) * neuron_height
    for pair in pairwise(counts):
        fewer, more = sorted(pair)
        slots = more * (fewer + 1)  # at `_weights_place`, weights are height / slots apart
        height = max(height, slots * _WEIGHT_HEIGHT)
    return height


def _spread(size: int, count: int, height: float) -> Places:
    """Cut the height into `count` equal slots, and put a neuron in the middle of each."""
    shown = indices_to_show(size, count)
    return {index: (slot + 0.5) * height / count for slot, index in enumerate(shown)}


def _neuron_id(depth: int, index: int) -> str:
    return f"u{depth}_{index}"


def _add_column(canvas: Canvas, run: Pass, depth: int, left: float, places: Places) -> float:
    """Draw the features (depth 0) or one layer's neurons. Return the column's right side."""
    texts = {index: _neuron_text(run, depth, index) for index in places}
    width = width_of(*texts.values())
    middle = left + width / 2
    look = {} if depth == 0 else style.RESULT_BOX
    for index, y in places.items():
        canvas.box(_neuron_id(depth, index), middle, y, texts[index], width=inches(width), **look)
    canvas.text(middle, -_TITLE_ABOVE, _column_title(run, depth, len(places)))
    return left + width


def _column_title(run: Pass, depth: int, shown: int) -> Text:
    if depth == 0:
        title = [Line("Features")]
    else:
        title = [Line(f"Layer {depth}: {run.activation_name(depth - 1)}")]
    size = len(run.columns[depth])
    if shown < size:
        title.append(Line(f"{shown} of {size:,} shown", style.MUTED))
    return title


def _neuron_text(run: Pass, depth: int, index: int) -> Text:
    output = run.columns[depth][index]
    bias = None if depth == 0 else run.layers[depth - 1][index].b
    if bias is None:
        return [Line(output.label or "a"), *run.value_text(output)]
    return [
        Line(f"b = {number(bias.data)}"),
        *run.value_text(output, "a = "),
        *run.gradient_text(bias, "b"),
    ]


def _add_weights(
    canvas: Canvas, run: Pass, depth: int, left: float, sources: Places, targets: Places
) -> float:
    """Draw the edges into one layer, each with its weight. Return where they end."""
    along = _weights_place(len(sources), len(targets))
    shorter_part = min(along, 1 - along)
    length = max(_SHORTEST_EDGE, _WEIGHT_TO_NEURON / shorter_part)
    x = left + along * length
    for source, source_y in sources.items():
        for target, target_y in targets.items():
            east_of_source = _neuron_id(depth - 1, source) + ":e"
            west_of_target = _neuron_id(depth, target) + ":w"
            canvas.diagram.edge(east_of_source, west_of_target, arrowhead="none")

            weight = run.layers[depth - 1][target].w[source]
            y = source_y + along * (target_y - source_y)
            text = [Line(number(weight.data))]
            canvas.box(f"w{depth}_{target}_{source}", x, y, text, **_WEIGHT_BOX)
    return left + length


def _weights_place(sources: int, targets: int) -> float:
    """How far along the edges, from 0 to 1, their heights are evenly spread and none coincide."""
    if sources == 1 or targets == 1:
        return 0.5  # these edges never cross
    if targets <= sources:
        return targets / (targets + 1)
    return 1 / (sources + 1)


def _legend(run: Pass) -> Text:
    keys = ["yellow: weight", "b: bias"]
    if run.has_numbers:
        keys.append("a, in bold: a neuron's output")
    if run.cost is not None:
        targets = ", ".join(number(target) for target in run.targets[:_MOST_TARGETS])
        keys.append(f"y = {targets} gives J = {number(run.cost.data)}")
    return [Line("   ·   ".join(keys), style.MUTED)]
