"""What the playground's page can ask for. Each request holds the formula and its numbers."""

from __future__ import annotations

from collections.abc import Callable

from neuron.check.marking import mark_text
from neuron.draw.graph_picture import graph_picture
from neuron.draw.options import Options
from neuron.engine.graph import Graph
from neuron.formula.numbers import graph_anywhere, number_from
from neuron.page.player import Aside, Deck, deck_of, player, read
from neuron.page.playground.practice import problem
from neuron.page.questions import Json
from neuron.page.slides import slides
from neuron.text import number

_OPTIONS = Options(has_captions=True)
_EASY_NUMBERS = 2, 3, 1, 4, -1, 0.5, -2, 5  # for names that have none yet


def page() -> str:
    aside = Aside(*(read(f"playground/aside.{kind}") for kind in ("html", "css", "js")))
    return player(Deck([], []), "neuron playground", aside=aside)


def show(request: Json) -> Json:
    """The deck, a number for each name, and the names that a derivative can be taken for."""
    graph = _graph(request)
    picture = graph_picture(graph.root, _OPTIONS)
    assert picture.outline is not None
    typed, leaves = request["numbers"], [leaf for leaf in graph.leaves if leaf.label]
    inner_first = sorted(picture.outline.boxes, key=lambda box: box.node.op is not None)
    return {
        "deck": deck_of(picture, _OPTIONS, range(len(picture.steps)))._asdict(),
        "numbers": [
            [leaf.label, typed.get(leaf.label) or number(leaf.data, exact=True)]
            for leaf in sorted(leaves, key=lambda leaf: leaf.label)
        ],
        "output": picture.outline.output.name,
        "names": [box.name for box in inner_first if box is not picture.outline.output],
    }


def mark(request: Json) -> Json:
    graph = _graph(request)
    shown = graph_picture(graph.root, _OPTIONS).outline
    verdict = mark_text(graph, _text(request, "name"), _text(request, "answer"), shown)
    return {"verdict": str(verdict)}


def practice(request: Json) -> Json:
    formula, numbers = problem(_text(request, "level"))
    return {"formula": formula, "numbers": {name: f"{each:g}" for name, each in numbers.items()}}


def download(request: Json) -> Json:
    return {"page": slides(_graph(request).root).html()}


REPLIES: dict[str, Callable[[Json], Json]] = {
    f"/{reply.__name__}": reply for reply in (show, mark, practice, download)
}


def _graph(request: Json) -> Graph:
    typed = request.get("numbers")
    if not isinstance(typed, dict):
        raise ValueError("the request needs numbers, by name")

    def given(name: str) -> float | None:
        text = _text(typed, name) if name in typed else ""
        return number_from(name, text) if text.strip() else None

    return graph_anywhere(_text(request, "formula"), {}, given, _EASY_NUMBERS)


def _text(request: Json, field: str) -> str:
    text = request.get(field)
    if not isinstance(text, str):
        raise ValueError(f"the request needs {field}, as text")
    return text
