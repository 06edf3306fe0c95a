"""A view as SVG with its texts left empty, for the player to fill in at each step.

Graphviz is not run for this: starting it takes longer than an edit in the playground may.
"""

from __future__ import annotations

import html

from neuron.draw.measure import LINE_HEIGHT
from neuron.draw.picture import (
    CORNER,
    RAISED,
    Edge,
    Line,
    Node,
    Point,
    Role,
    Stroke,
    short_of_its_end,
)
from neuron.draw.sheet import Sheet
from neuron.draw.themes import THEMES, Theme

_SMALLEST_TEXT = 12.5  # pixels, or more on a large screen. With no room, the picture scrolls.
_HALF_AN_ARROW = 0.35  # across, as a share of its length


def drawing(sheet: Sheet) -> str:
    """Each <text> has as `data-line` the place of its line among `sheet.lines`."""
    view, theme = sheet.view(), THEMES[sheet.options.theme]
    places = iter(range(len(sheet.lines)))

    def texts(lines: list[Line], at: Point, font_size: float) -> str:
        spacing = font_size * LINE_HEIGHT
        top = at[1] - RAISED - spacing * (len(lines) - 1) / 2
        return "".join(
            f'<text data-line="{next(places)}" class="{line.ink.name.lower()}" '
            f'x="{at[0]:.0f}" y="{top + row * spacing:.0f}" font-size="{font_size:g}"/>'
            for row, line in enumerate(lines)
        )

    panels = [_shape(node, theme) for node in view.nodes if node.role is Role.PANEL]
    nodes = [
        _group(node, _shape(node, theme) + texts(node.lines, (node.x, node.y), node.font_size))
        for node in view.nodes
        if node.role is not Role.PANEL
    ]
    edges = [_edge(edge, theme) for edge in view.edges]
    labels = [_label(e, texts(e.lines, e.lines_at, e.font_size)) for e in view.edges if e.lines]
    layers = "".join(f"<g>{''.join(layer)}</g>" for layer in (panels, nodes, edges, labels))

    width, height = view.size
    parts: list[Node | Edge] = [*view.nodes, *view.edges]
    scale = _SMALLEST_TEXT / min(part.font_size for part in parts if part.lines)
    least = f"--width: {width * scale:.0f}; --height: {height * scale:.0f}"
    # At the top of its room, it stays near the caption.
    place = f'viewBox="0 0 {width:.0f} {height:.0f}" preserveAspectRatio="xMidYMin"'
    return f'<svg hidden {place} style="{least}">{layers}</svg>'


def _group(node: Node, content: str) -> str:
    return (
        f'<g data-id="{html.escape(node.id)}" class="node {node.role.name.lower()}">{content}</g>'
    )


def _shape(node: Node, theme: Theme) -> str:
    if node.role is Role.TEXT:
        return ""
    fill, border = theme.boxes[node.role]
    corner = node.width / 2 if node.is_circle else CORNER
    attributes = (
        f'rx="{corner:.0f}" fill="{fill}" stroke="{border}" stroke-width="{node.thickness}"'
    )
    place = f'x="{node.x - node.width / 2:.0f}" y="{node.y - node.height / 2:.0f}"'
    return f'<rect {place} width="{node.width:.0f}" height="{node.height:.0f}" {attributes}/>'


def _label(edge: Edge, texts: str) -> str:
    return f'<g class="patch">{texts}</g>' if edge.is_on_a_patch else texts


def _edge(edge: Edge, theme: Theme) -> str:
    path = short_of_its_end(edge.path) if edge.has_arrow else edge.path
    head = _arrow_head(path[-1], edge.path[-1], "ahead") if edge.has_arrow else ""
    if edge.stroke is not Stroke.BACKWARD:  # which the style shows on a step back
        head += _arrow_head(short_of_its_end(edge.path[::-1])[-1], edge.path[0], "back")
    kind = "edge dashed" if edge.is_dashed else "edge"
    attributes = f'color="{theme.strokes[edge.stroke]}" stroke-width="{edge.thickness:.1f}"'
    curve = f'<path d="M{_points(path[:1])}C{_points(path[1:])}"/>'
    return f'<g data-id="{html.escape(edge.id)}" class="{kind}" {attributes}>{curve}{head}</g>'


def _arrow_head(base: Point, tip: Point, kind: str) -> str:
    x, y = base
    across, down = _HALF_AN_ARROW * (tip[1] - y), _HALF_AN_ARROW * (x - tip[0])
    corners = [tip, (x + across, y + down), (x - across, y - down)]
    return f'<polygon class="{kind}" points="{_points(corners)}"/>'


def _points(points: list[Point]) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
