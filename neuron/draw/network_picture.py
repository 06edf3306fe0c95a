"""The picture of a layer or a network: neurons in columns, with the weights on the edges."""

from __future__ import annotations

from itertools import pairwise, product

from neuron import style
from neuron.draw.canvas import Canvas, Pass, Text, inches, some, width_of
from neuron.draw.render import Diagram
from neuron.text import number

_MOST_WEIGHTS = 18  # between two columns: more cannot all be read
_WEIGHT = {"fillcolor": style.PARAMETER, "penwidth": "0", "height": "0", "margin": "0.02,0"}


def network_picture(run: Pass) -> Diagram:
    counts = [min(len(column), 6 if run.gradients else 8) for column in run.columns]
    for i in range(len(run.layers)):
        while counts[i] * counts[i + 1] > _MOST_WEIGHTS:
            counts[i + (counts[i + 1] >= counts[i])] -= 1
    height = max(26 * max(n, m) * (min(n, m) + 1) for n, m in pairwise(counts))
    height = max(height, max(counts) * (90 if run.gradients else 80))
    # For each column, the height of each neuron that is shown.
    places = [
        {index: (i + 0.5) * height / count for i, index in enumerate(some(len(column), count))}
        for column, count in zip(run.columns, counts)
    ]

    canvas, x = Canvas(), 0.0
    canvas.diagram.attr(outputorder="edgesfirst")
    for depth, column in enumerate(run.columns):
        if depth:
            x = _connect(canvas, run, depth, x, places[depth - 1], places[depth])
        texts = {index: _neuron_text(run, depth, index) for index in places[depth]}
        width = width_of(*texts.values())
        look = {"width": inches(width)} | (style.RESULT_BOX if depth else {})
        for index, y in places[depth].items():
            canvas.box(f"u{depth}_{index}", x + width / 2, y, texts[index], **look)
        name = f"Layer {depth}: {run.layers[depth - 1][0].activation}" if depth else "Features"
        title = [(name, style.INK)]
        if counts[depth] < len(column):
            title.append((f"{counts[depth]} of {len(column):,} shown", style.MUTED))
        canvas.text(x + width / 2, -26, title)
        x += width

    legend = ["yellow: weight", "b: bias", *["a, in bold: a neuron's output"] * run.has_numbers]
    legend += (
        []
        if run.cost is None
        else [f"y = {', '.join(map(number, run.targets[:8]))} gives J = {number(run.cost.data)}"]
    )
    canvas.text(x / 2, height + 16, [("   ·   ".join(legend), style.MUTED)])
    return canvas.diagram


def _neuron_text(run: Pass, depth: int, index: int) -> Text:
    node = run.columns[depth][index]
    bias = run.layers[depth - 1][index].b if depth else None
    if bias is None:
        return [(node.label or "a", style.INK), *run.value(node)]
    return [
        (f"b = {number(bias.data)}", style.INK),
        *run.value(node, "a = "),
        *run.gradient(bias, "b"),
    ]


def _connect(
    canvas: Canvas,
    run: Pass,
    depth: int,
    x: float,
    before: dict[int, float],
    after: dict[int, float],
) -> float:
    """Draw the edges into one layer, from `x`. Return where they end."""
    n, m = len(before), len(after)
    # At this point along the edges, their heights are evenly spread and none coincide.
    along = 0.5 if min(n, m) == 1 else m / (m + 1) if m <= n else 1 / (n + 1)
    length = max(240, 60 / min(along, 1 - along))
    for source, target in product(before, after):
        canvas.diagram.edge(f"u{depth - 1}_{source}:e", f"u{depth}_{target}:w", arrowhead="none")
        weight = [(number(run.layers[depth - 1][target].w[source].data), style.INK)]
        y = before[source] + along * (after[target] - before[source])
        name = f"w{depth}_{target}_{source}"
        canvas.box(name, x + along * length, y, weight, fontsize="14", **_WEIGHT)
    return x + length
