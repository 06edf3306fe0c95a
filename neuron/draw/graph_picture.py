"""The picture of a computation: an outline as boxes and arrows."""

from __future__ import annotations

import textwrap
from itertools import pairwise
from typing import NamedTuple

from neuron import style
from neuron.draw.graph_heading import gradient_sums, legend, row_title
from neuron.draw.labels import html_label, lines, span, stack
from neuron.draw.render import Diagram, new_diagram
from neuron.explain.fusing import Box, Link
from neuron.explain.outline import Outline
from neuron.explain.rows import SHARED
from neuron.formula.notation import SYMBOLS
from neuron.text import number

# The lines of each box and arrow, by its id. A box has its title, its value and, in a backward
# picture, its gradient. An arrow has its local derivative. The lesson page swaps these by id.
Texts = dict[str, list[str]]

# Lengths, in letters
_LONGEST_NAMES = 14  # both names of ∂J/∂w together; past that, a box just says "gradient"
_LONGEST_UNWRAPPED = 26  # a formula, without the name before it
_WRAP_WIDTH = 28
_MOST_TITLE_LINES = 4

_ROW_FRAME = {"style": "rounded,dashed,filled", "color": style.MUTED, "fillcolor": style.PANEL}
_FAINT_BOX = {"style": "rounded,dashed", "fontcolor": style.MUTED}


class _Spacing(NamedTuple):
    """Graphviz's own settings. Of a pair, the first is across and the second is down."""

    graph: dict[str, str]  # inches: around the picture, between columns, and within a column
    box_margin: str  # inches
    frame_margin: str  # points
    beside_factor: str


_ROOMY = _Spacing(
    graph={"pad": "0.2", "ranksep": "0.25", "nodesep": "0.2"},
    box_margin="0.1,0.06",
    frame_margin="12",
    beside_factor=" ",
)
_NARROW = _Spacing(
    graph={"pad": "0.05,0.2", "ranksep": "0.1", "nodesep": "0.2"},
    box_margin="0.06,0.06",
    frame_margin="7",
    beside_factor="",
)


def graph_picture(outline: Outline, texts: Texts | None = None) -> Diagram:
    """With `texts` given, it has those in place of the outline's own, and no sums on top."""
    heading = []
    if texts is None:
        texts = texts_of(outline)
        heading += gradient_sums(outline)
    heading.append(legend(outline))
    if outline.detail == "folded" and not _title_fits_on_frame(outline):
        heading += row_title(outline)

    # With newrank, Graphviz lines up columns across the edge of a frame.
    diagram = new_diagram(rankdir="LR", newrank="true", **_spacing(outline).graph)
    _add_boxes(diagram, outline, texts)
    diagram.attr(label=lines(heading), labelloc="t")
    _add_arrows(diagram, outline, texts)
    if outline.detail == "rows":
        _keep_rows_in_order(diagram, outline)
    _add_what_is_left_out(diagram, outline)
    return diagram


def texts_of(outline: Outline) -> Texts:
    longest_name = max(len(box.name) for box in outline.boxes)
    names_fit = len(outline.output.name) + longest_name <= _LONGEST_NAMES
    texts: Texts = {}
    for box in outline.boxes:
        text = [*_title(box), number(box.value)]
        texts[_box_id(outline, box)] = text
        if outline.backward:
            name = SYMBOLS.partial(outline.output.name, box.name).text if names_fit else "gradient"
            text.append(f"{name} = {number(box.gradient)}")
            for link in box.links:
                texts[_arrow_id(outline, link)] = [_factor(outline, link)]
    return texts


def _spacing(outline: Outline) -> _Spacing:
    """A folded row is one long line of long numbers, so its width decides how large it can show."""
    return _NARROW if outline.detail == "folded" and outline.backward else _ROOMY


def _box_id(outline: Outline, box: Box) -> str:
    return f"n{outline.boxes.index(box)}"


def _arrow_id(outline: Outline, link: Link) -> str:
    return f"{_box_id(outline, link.target)}e{link.target.links.index(link)}"


def _title(box: Box) -> list[str]:
    if box.formula is None:
        return [box.name]
    formula = SYMBOLS.write(box.formula, SYMBOLS.symbol).text
    title = f"{box.name} = {formula}"
    if len(formula) <= _LONGEST_UNWRAPPED:
        return [title]
    wrapped = textwrap.wrap(title, _WRAP_WIDTH, break_long_words=False, break_on_hyphens=False)
    if len(wrapped) <= _MOST_TITLE_LINES:
        return wrapped
    return [wrapped[0], wrapped[1], "…", wrapped[-1]]


def _factor(outline: Outline, link: Link) -> str:
    factor = number(link.factor)
    if link.factor < 0:
        factor = f"({factor})"
    if _fans_out(outline, link):
        return f"{link.source.name}: ×{factor}"
    return f"×{factor}"


def _fans_out(outline: Outline, link: Link) -> bool:
    """Arrows to every lane must cross, so their factors go inside the boxes that they point to."""
    enters_a_lane = link.source.lane == SHARED and link.target.lane != SHARED
    return enters_a_lane and outline.detail == "rows" and outline.backward


def _title_fits_on_frame(outline: Outline) -> bool:
    """Arrows that enter the row after its first box would run through a title on the frame."""
    row = [box for box in outline.boxes if box.lane != SHARED]
    later_links = [link for box in row[1:] for link in box.links]
    return all(link.source.lane != SHARED for link in later_links)


def _add_boxes(diagram: Diagram, outline: Outline, texts: Texts) -> None:
    is_folded = outline.detail == "folded"
    # Graphviz draws a frame around a subgraph only if its name starts with "cluster".
    with diagram.subgraph(name="cluster_row" if is_folded else "rows") as rows:
        if is_folded:
            title = row_title(outline) if _title_fits_on_frame(outline) else []
            rows.attr(label=lines(title), margin=_spacing(outline).frame_margin)
            rows.attr(**_ROW_FRAME)
        for box in outline.boxes:
            parent = diagram if box.lane == SHARED else rows
            _add_box(parent, outline, box, texts)


def _add_box(parent: Diagram, outline: Outline, box: Box, texts: Texts) -> None:
    box_id = _box_id(outline, box)
    spans = _coloured(texts[box_id], outline.backward)
    arrow_ids = [_arrow_id(outline, link) for link in box.links if _fans_out(outline, link)]
    if arrow_ids:
        label = _label_with_factors(spans, arrow_ids, texts)
        parent.node(box_id, label, id=box_id, shape="plain", style="")  # the label has a border
    else:
        margin = _spacing(outline).box_margin
        parent.node(box_id, lines(spans), id=box_id, margin=margin, **_look(outline, box))


def _coloured(text: list[str], has_gradient: bool) -> list[str]:
    if has_gradient:
        *title, value, gradient = text
        last_lines = [span(value, style.VALUE, bold=True), span(gradient, style.GRADIENT)]
    else:
        *title, value = text
        last_lines = [span(value, style.VALUE, bold=True)]
    return [span(line) for line in title] + last_lines


def _look(outline: Outline, box: Box) -> dict[str, str]:
    if box is outline.output:
        return style.RESULT_BOX
    if box.node.op is None:
        return style.LEAF_BOX
    return {"fillcolor": style.STEP}


def _label_with_factors(spans: list[str], arrow_ids: list[str], texts: Texts) -> str:
    """A table with a cell for each arrow to point at, and beside them the box's own text."""
    rows = []
    for arrow_id in arrow_ids:
        factor = span(texts[arrow_id][0], style.GRADIENT)
        rows.append(f'<td port="{arrow_id}" align="left">{factor}</td>')
    rows[0] += f'<td rowspan="{len(rows)}" cellpadding="4">{stack(spans)}</td>'
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    border = f'border="1" color="{style.LINE}" style="rounded" cellborder="0" columns="*"'
    return html_label(f'<table {border} cellspacing="0" cellpadding="4">{body}</table>')


def _add_arrows(diagram: Diagram, outline: Outline, texts: Texts) -> None:
    for box in outline.boxes:
        for link in box.links:
            _add_arrow(diagram, outline, link, texts)


def _add_arrow(diagram: Diagram, outline: Outline, link: Link, texts: Texts) -> None:
    tail = _box_id(outline, link.source)
    head = _box_id(outline, link.target)
    arrow_id = _arrow_id(outline, link)
    if _fans_out(outline, link):
        # From the east side to the west of its own cell, and long enough to cross the others.
        diagram.edge(f"{tail}:e", f"{head}:{arrow_id}:w", minlen="3")
        return
    label = None
    if outline.backward:
        gap = _spacing(outline).beside_factor
        label = html_label(span(gap + texts[arrow_id][0] + gap, style.GRADIENT))
    is_within_a_lane = link.source.lane != SHARED and link.source.lane == link.target.lane
    weight = "10" if is_within_a_lane else "1"  # Graphviz keeps the heavier arrows straight
    diagram.edge(tail, head, label, id=arrow_id, weight=weight)


def _keep_rows_in_order(diagram: Diagram, outline: Outline) -> None:
    last_in_lane = {}
    for box in outline.boxes:
        last_in_lane[box.lane] = box
    _pin_column(diagram, outline, [last_in_lane[lane] for lane in outline.lanes])
    _pin_column(diagram, outline, [box for box in outline.boxes if box.node.op is None])


def _pin_column(diagram: Diagram, outline: Outline, boxes: list[Box]) -> None:
    """Graphviz would shuffle a column: an unseen chain down it holds its order."""
    with diagram.subgraph() as column:
        column.attr(rank="same")
        for upper, lower in pairwise(boxes):
            column.edge(_box_id(outline, upper), _box_id(outline, lower), style="invis")


def _add_what_is_left_out(diagram: Diagram, outline: Outline) -> None:
    """Grey boxes for what is not drawn, so that every gradient's sources are in the picture."""
    if outline.left_out:
        text = [span(f"{outline.left_out:,} more", style.MUTED), span("operations", style.MUTED)]
        diagram.node("rest", lines(text), **_FAINT_BOX)
        for box in outline.boxes:
            _connect_to_rest(diagram, outline, box)
    if outline.leaves_left_out:
        text = [span(f"and {outline.leaves_left_out:,} more inputs", style.MUTED)]
        diagram.node("leaves", lines(text), **_FAINT_BOX)


def _connect_to_rest(diagram: Diagram, outline: Outline, box: Box) -> None:
    box_id = _box_id(outline, box)
    if box.is_cut:
        diagram.edge("rest", box_id, style="dashed")
    feeds_the_rest = box.elsewhere is not None
    if box.node.op is None:
        if feeds_the_rest or not outline.uses_of(box):
            diagram.edge(box_id, "rest", style="dashed")
    elif feeds_the_rest:
        # Written backward, so that the grey box stays on the left.
        diagram.edge("rest", box_id, style="dashed", dir="back")
