"""The pictures of a lesson's steps. Steps of one shape share a layout, so that nothing moves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from neuron.draw.boxes import Texts, box_picture, texts_of
from neuron.draw.captions import steps_of
from neuron.draw.measure import width_of
from neuron.draw.options import Options
from neuron.draw.picture import Line, Picture
from neuron.draw.scene import Style
from neuron.draw.sheet import Sheet
from neuron.explain.outline import Outline
from neuron.formula.notation import SYMBOLS
from neuron.page.drawing import drawing

_OPTIONS = Options(legend=False)
_STYLE = Style(copies=False)


class Placed(NamedTuple):
    sheet: Sheet
    picture: int  # its place among the drawings


def lay_out(
    outlines: Iterable[Outline], notes: list[Line]
) -> tuple[list[str], dict[Outline, Placed]]:
    """The drawings, and for each outline its sheet. `notes` go above each."""
    texts = {outline: texts_of(outline, _OPTIONS, _STYLE) for outline in outlines}
    groups = defaultdict(list)
    for outline, own in texts.items():
        names = [(box.name, *(link.source.name for link in box.links)) for box in outline.boxes]
        groups[(*names, *own, *map(len, own.values()))].append(outline)

    drawings, placed = list[str](), {}
    for group in groups.values():
        widest = _widest([texts[outline] for outline in group])
        picture = box_picture(group[0], _OPTIONS, _STYLE, widest)
        picture.notes = notes + [note for note in picture.notes if not note.key]
        for outline in group:
            sheet = Sheet(_filled(picture, outline, texts[outline]), _OPTIONS)
            placed[outline] = Placed(sheet, len(drawings))
        drawings.append(drawing(Sheet(picture, _OPTIONS)))
    return drawings, placed


def _widest(versions: list[Texts]) -> Texts:
    def widest(lines: tuple[Line, ...]) -> Line:
        return max(lines, key=lambda line: width_of([line]))

    return {id: [*map(widest, zip(*(each[id] for each in versions)))] for id in versions[0]}


def _filled(picture: Picture, outline: Outline, texts: Texts) -> Picture:
    return replace(
        picture,
        nodes=[replace(node, lines=texts.get(node.id, node.lines)) for node in picture.nodes],
        edges=[replace(edge, lines=texts.get(edge.id, edge.lines)) for edge in picture.edges],
        write_steps=partial(steps_of, outline, SYMBOLS),
        outline=outline,
    )
