"""The picture of a computation: an outline as boxes and arrows."""

from __future__ import annotations

import textwrap
from itertools import pairwise

from neuron import style
from neuron.draw.render import Diagram, lines, new_diagram, span
from neuron.explain.fusing import Box, Link
from neuron.explain.outline import Outline
from neuron.explain.rows import SHARED
from neuron.formula.notation import SYMBOLS
from neuron.text import number

Texts = dict[str, list[str]]  # the lines of each box and edge, by its id


def texts_of(outline: Outline) -> Texts:
    texts: Texts = {}
    short = len(outline.output.name) + max(len(box.name) for box in outline.boxes) <= 14
    for index, box in enumerate(outline.boxes):
        title = [box.name]
        if box.formula is not None:
            written = SYMBOLS.write(box.formula, SYMBOLS.symbol).text
            title = (
                _wrap(f"{box.name} = {written}")
                if len(written) > 26
                else [f"{box.name} = {written}"]
            )
        texts[f"n{index}"] = [*title, number(box.value)]
        if outline.backward:
            slope = SYMBOLS.partial(outline.output.name, box.name).text if short else "gradient"
            texts[f"n{index}"].append(f"{slope} = {number(box.gradient)}")
            for position, link in enumerate(box.links):
                factor = number(link.factor)
                source = f"{link.source.name}: " if _fans_out(outline, link) else ""
                texts[f"n{index}e{position}"] = [
                    source + (f"×({factor})" if link.factor < 0 else f"×{factor}")
                ]
    return texts


def _wrap(text: str) -> list[str]:
    wrapped = textwrap.wrap(text, 28, break_long_words=False, break_on_hyphens=False)
    return wrapped if len(wrapped) <= 4 else [*wrapped[:2], "…", wrapped[-1]]


def graph_picture(outline: Outline, texts: Texts | None = None) -> Diagram:
    """With `texts` given, it has those in place of the outline's own, and no sums on top."""
    diagram = new_diagram(rankdir="LR", nodesep="0.2", ranksep="0.25", newrank="true")
    heading = [*(_sums(outline) if texts is None else []), _legend(outline.backward)]
    texts = texts or texts_of(outline)
    ids = {box: f"n{index}" for index, box in enumerate(outline.boxes)}
    with diagram.subgraph(name="cluster_row" if outline.detail == "folded" else "rows") as frame:
        if outline.detail == "folded":
            # Arrows that enter the row part way along would run through a title on the frame.
            own = [box for box in outline.boxes if box.lane != SHARED]
            clear = all(link.source.lane != SHARED for box in own[1:] for link in box.links)
            heading += [] if clear else _row_title(outline)
            frame.attr(label=lines(*_row_title(outline)) if clear else "", margin="12")
            frame.attr(style="rounded,dashed,filled", color=style.MUTED, fillcolor=style.PANEL)
        for box, name in ids.items():
            _add_box(diagram if box.lane == SHARED else frame, outline, box, name, texts)
    diagram.attr(label=lines(*heading), labelloc="t")
    for box, name in ids.items():
        for position, link in enumerate(box.links):
            edge = f"{name}e{position}"
            if _fans_out(outline, link):
                diagram.edge(f"{ids[link.source]}:e", f"{name}:{edge}:w", minlen="3")
                continue
            label = f"<{span(f' {texts[edge][0]} ', style.GRADIENT)}>" if edge in texts else None
            weight = "10" if link.source.lane == box.lane != SHARED else "1"
            diagram.edge(ids[link.source], name, label, id=edge, weight=weight)
    if outline.detail == "rows":
        ends = {box.lane: name for box, name in ids.items() if box.lane != SHARED}
        _pin(diagram, [ends[lane] for lane in outline.lanes])
        _pin(diagram, [ids[box] for box in outline.boxes if box.node.op is None])
    _add_rest(diagram, outline, ids)
    return diagram


def _fans_out(outline: Outline, link: Link) -> bool:
    """Arrows to every lane must cross, so their factors go inside the boxes that they point to."""
    entering = link.source.lane == SHARED != link.target.lane
    return entering and outline.detail == "rows" and outline.backward


def _add_box(graph: Diagram, outline: Outline, box: Box, name: str, texts: Texts) -> None:
    text = texts[name]
    split = len(text) - 1 - outline.backward
    spans = [*map(span, text[:split]), span(text[split], style.VALUE, bold=True)]
    label = lines(*spans, *(span(line, style.GRADIENT) for line in text[split + 1 :]))
    ports = [f"{name}e{i}" for i, link in enumerate(box.links) if _fans_out(outline, link)]
    if ports:
        cells = [
            f'<td port="{p}" align="left">{span(texts[p][0], style.GRADIENT)}</td>' for p in ports
        ]
        cells[0] += f'<td rowspan="{len(ports)}" cellpadding="4">{label[1:-1]}</td>'
        rows = "".join(f"<tr>{cell}</tr>" for cell in cells)
        frame = f'border="1" color="{style.LINE}" style="rounded" cellborder="0" columns="*"'
        label = f'<<table {frame} cellspacing="0" cellpadding="4">{rows}</table>>'
        graph.node(name, label, id=name, shape="plain", style="")
    else:
        look = style.LEAF_BOX if box.node.op is None else {"fillcolor": style.STEP}
        look = style.RESULT_BOX if box is outline.output else look
        graph.node(name, label, id=name, margin="0.1,0.06", **look)


def _pin(diagram: Diagram, names: list[str]) -> None:
    """Graphviz would shuffle a column: an unseen chain down it holds its order."""
    with diagram.subgraph() as column:
        column.attr(rank="same")
        for upper, lower in pairwise(names):
            column.edge(upper, lower, style="invis")


def _add_rest(diagram: Diagram, outline: Outline, ids: dict[Box, str]) -> None:
    """Grey boxes for what is not drawn, so that every gradient's sources are in the picture."""
    faint = {"style": "rounded,dashed", "fontcolor": style.MUTED}
    if outline.left_out:
        text = span(f"{outline.left_out:,} more", style.MUTED), span("operations", style.MUTED)
        diagram.node("rest", lines(*text), **faint)
        for box, name in ids.items():
            if box.is_cut:
                diagram.edge("rest", name, style="dashed")
            if box.node.op is None and (box.elsewhere is not None or not outline.uses_of(box)):
                diagram.edge(name, "rest", style="dashed")
            elif box.elsewhere is not None:  # it also feeds something that is not shown
                diagram.edge("rest", name, style="dashed", dir="back")
    if outline.leaves_left_out:
        diagram.node(
            "leaves",
            lines(span(f"and {outline.leaves_left_out:,} more inputs", style.MUTED)),
            **faint,
        )


def _row_title(outline: Outline) -> list[str]:
    data = [f", {name} = {number(value)}" for name, value in outline.row_data.items()]
    example = f"shown: row {outline.lanes[0] + 1}{''.join(data[:3])}" + ", …" * (len(data) > 3)
    return [
        span(f"× {outline.row_count:,} rows like this one", bold=True),
        span(example, style.MUTED),
    ]


def _sums(outline: Outline) -> list[str]:
    """How the paths add up to each leaf's gradient."""
    sums = []
    for box in outline.boxes if outline.backward else []:
        shares, uses = outline.shares(box), outline.uses_of(box)
        if box.node.op is None and 1 < len(shares) <= 8:
            total = SYMBOLS.total(shares).text
            if box.elsewhere is not None:
                alone = len(uses) == 1 and uses[0].target.lane != SHARED and not outline.left_out
                total = total.replace(" ", " (this row) ", alone) + f" ({outline.rest})"
            text = f"{SYMBOLS.partial(outline.output.name, box.name).text} = {total}"
            text = span(f"{text} = {number(box.gradient)}", style.GRADIENT)
            sums.append(f'<font point-size="18">{text}</font>')
    return sums[:4]


def _legend(backward: bool) -> str:
    keys = [span("value", style.VALUE, bold=True)]
    if backward:
        keys += (
            span("∂: gradient", style.GRADIENT),
            span("×: local derivative of an arrow", style.GRADIENT),
        )
    cells = "".join(f"<td>{key}</td>" for key in keys)
    leaf = f'<td bgcolor="{style.PARAMETER}">{span(" input ")}</td>'
    return f'<table border="0" cellspacing="8"><tr>{leaf}{cells}</tr></table>'
