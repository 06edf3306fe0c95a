"""The picture that a lesson goes through at each step: the whole cost, or else one row's loss.

Steps of one shape share a layout, so that nothing moves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from neuron.data import Array
from neuron.draw.boxes import Texts, box_picture, texts_of
from neuron.draw.captions import steps_of
from neuron.draw.measure import width_of
from neuron.draw.options import Options
from neuron.draw.picture import Line, Picture
from neuron.draw.scene import Style
from neuron.draw.sheet import Sheet
from neuron.engine import Value, dot
from neuron.engine.core import sub
from neuron.engine.graph import Graph, sources
from neuron.engine.many import weighted_sum
from neuron.explain.naming import MOST_LANES, NamedGraph
from neuron.explain.outline import Outline
from neuron.formula.names import distinct_labels
from neuron.formula.notation import SYMBOLS
from neuron.nn.rows import loss_of, outputs_of
from neuron.page.drawing import drawing
from neuron.plot.study import Study

_ROWS_TO_CHOOSE_FROM, _ROOM = 20, 16
_OPTIONS = Options(legend=False)
_STYLE = Style(copies=False)


class LessonGraph:
    """`row` is the index of the one row that is shown, or None. The model is left alone."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.names = _distinct_names(study)
        self.row: int | None = None
        self.data: list[Value] = []
        self._labels = dict(zip(study.parameters, self.names))
        if study.rows <= MOST_LANES:
            first, *others = map(self._plain_loss, range(study.rows))
            self._graph = Graph(sum(others, first) / study.rows if others else first)
        if study.rows > MOST_LANES or not _is_whole(self.outline(study.start)):
            self.row = self._example_row()
            self._graph = self._named_loss(self.row)

    def outline(self, theta: Array) -> Outline:
        copies = self._copies(self._graph, theta)
        for node, copy in copies.items():
            copy.label = self._labels.get(node, copy.label)
        named = NamedGraph(Graph(copies[self._graph.root]))
        if self.row is None:
            return Outline(named, room=_ROOM)
        learnt = [copies[leaf] for leaf in self._study.parameters if leaf in copies]
        return Outline(named, "top", wrt=learnt, by_gradient=False)

    def _copies(self, graph: Graph, theta: Array) -> dict[Value, Value]:
        return graph.rebuild(graph.numbers | dict(zip(self._study.parameters, theta)))

    def _numbers(self, row: int) -> list[float]:
        return [float(number) for number in self._study.objective.table[:, row]]

    def _plain_loss(self, row: int) -> Value:
        study = self._study
        *features, target = self._numbers(row)
        return loss_of(outputs_of(study.model, features), [target], study.loss)

    def _example_row(self) -> int:
        """A row of zeros, or one with no error, would leave nothing to work out."""

        def nonzero_counts(row: int) -> tuple[int, int]:
            graph = Graph(self._plain_loss(row))
            slopes = Graph(self._copies(graph, self._study.start)[graph.root]).gradients
            moved = sum(slope != 0 for node, slope in slopes.items() if node.op is None)
            return moved, sum(number not in (0, 1) for number in self._numbers(row))

        stride = 1 + self._study.rows // _ROWS_TO_CHOOSE_FROM
        return max(range(0, self._study.rows, stride), key=nonzero_counts)

    def _named_loss(self, row: int) -> Graph:
        """The row's data goes by the names of its columns, and the steps by the usual letters."""
        study = self._study
        is_coded = study.target_name.startswith("[") and "y" not in study.feature_names
        names = [*study.feature_names, "y" if is_coded else study.target_name]
        self.data = [Value(number, name) for number, name in zip(self._numbers(row), names)]
        # A 0 stays a plain number, since only that cuts the path behind it.
        features, target = [x if x.data else 0.0 for x in self.data[:-1]], self.data[-1]
        (output,) = outputs_of(study.model, features)
        graph = Graph(loss_of([output], [target], study.loss))
        for node in graph.inner:
            if not node.label and (letter := _letter(node, output, graph.root)):
                self._labels[node] = letter
        return graph


def _letter(node: Value, output: Value, loss: Value) -> str:
    if node is loss:
        return "ℓ"
    if node is output:
        return "ŷ"
    if node.op is sub and output in sources(node):
        return "e"
    if node.op is weighted_sum:
        return "z"
    is_activation = len(node.inputs) == 1 and sources(node)[0].op is weighted_sum
    return "h" if is_activation and sources(node)[0] is not output else ""


def _is_whole(outline: Outline) -> bool:
    return outline.detail != "folded" and not (outline.left_out or outline.leaves_left_out)


def _distinct_names(study: Study) -> list[str]:
    """The parts of a user's own model may each have a w1."""
    stand_ins = [Value(0.0, label) for label in study.labels]
    names = distinct_labels(Graph(dot(stand_ins, [1.0] * len(stand_ins))), stand_ins)
    return [names[each] for each in stand_ins]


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
