"""What the playground's page can ask for. Each request holds the formula and its numbers."""

from __future__ import annotations

import html
import json
from collections.abc import Callable

from neuron.check.marking import mark_text
from neuron.draw.boxes import box_picture
from neuron.draw.graphs import graph_picture
from neuron.draw.options import Options
from neuron.draw.picture import Picture
from neuron.draw.scene import Style
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.naming import NamedGraph
from neuron.explain.outline import Outline
from neuron.formula.numbers import graph_anywhere, number_from
from neuron.formula.parser import step_names
from neuron.formula.tokens import tokens_of
from neuron.page.player import Aside, Deck, deck_of, player, read
from neuron.page.playground.practice import problem
from neuron.page.questions import Json
from neuron.text import number

_OPTIONS = Options(has_captions=True)
_EASY_NUMBERS = 0.5, -2, 2, 3, 4, 5, 1.5, -1, 1  # by a name's letters: w = 2, x = 3, y = 4, b = 1


def page(runtime: str = "") -> str:
    """With the address of a `runtime`, it runs Python itself, and needs no server."""
    content = read("playground/aside.html").replace("$runtime", html.escape(runtime))
    aside = Aside(content, read("playground/aside.css"), read("playground/aside.js"))
    return player(Deck([], []), "neuron playground", aside=aside)


def show(request: Json) -> Json:
    """The deck, a number for each name, and the names that a derivative can be taken for."""
    graph, numbers = _graph(request)
    picture = _picture(graph)
    assert picture.outline is not None
    leaves_first = sorted(picture.outline.boxes, key=lambda box: box.node.op is not None)
    return {
        "deck": _deck(picture)._asdict(),
        "numbers": sorted(numbers.items()),
        "output": picture.outline.output.name,
        "names": [box.name for box in leaves_first if box is not picture.outline.output],
    }


def mark(request: Json) -> Json:
    graph, _ = _graph(request)
    verdict = mark_text(graph, _text(request, "name"), _text(request, "answer"))
    return {"verdict": str(verdict)}


def practice(request: Json) -> Json:
    formula, numbers = problem(_text(request, "level"))
    return {"formula": formula, "numbers": {name: f"{each:g}" for name, each in numbers.items()}}


def download(request: Json) -> Json:
    graph, _ = _graph(request)
    return {"page": player(_deck(_picture(graph)), title=_text(request, "formula"))}


REPLIES: dict[str, Callable[[Json], Json]] = {
    reply.__name__: reply for reply in (show, mark, practice, download)
}


def reply_to(what: str, body: str | bytes) -> str:
    """From JSON to JSON. Bad input gives an "error"."""
    try:
        request = json.loads(body)
        if not isinstance(request, dict):
            raise ValueError("the request must be a JSON object")
        return json.dumps(REPLIES[what](request), allow_nan=False)
    except (ValueError, RecursionError) as error:
        return json.dumps({"error": str(error)})


def _graph(request: Json) -> tuple[Graph, dict[str, str]]:
    """The graph, and the text for each name's field."""
    typed, asked = request.get("numbers"), set[str]()
    if not isinstance(typed, dict):
        raise ValueError("the request needs numbers, by name")

    def given(name: str) -> float | None:
        asked.add(name)
        return number_from(name, _text(typed, name)) if name in typed else None

    # e is Euler's number, until its field is filled in.
    formula, known = _text(request, "formula"), {}
    has_e = "e" in {each.text for each in tokens_of(formula, 0, len(formula))} - step_names(formula)
    if has_e and typed.get("e"):
        known["e"] = Value(given("e") or 0.0, "e")
    graph = graph_anywhere(formula, known, given, _easy_number)
    free = [leaf for leaf in graph.leaves if leaf.label in asked]
    fields = {leaf.label: typed.get(leaf.label, number(leaf.data, exact=True)) for leaf in free}
    return graph, ({"e": ""} if has_e else {}) | fields


def _easy_number(name: str) -> float:
    """Always the same for a name, so that an edit elsewhere leaves it alone."""
    return _EASY_NUMBERS[sum(map(ord, name)) % len(_EASY_NUMBERS)]


def _picture(graph: Graph) -> Picture:
    """A large graph is not cut down to a slide, since the page can scroll."""
    named = graph.derived(NamedGraph)
    if named.is_small:
        return graph_picture(named, _OPTIONS)
    return box_picture(Outline(named), _OPTIONS, Style())


def _deck(picture: Picture) -> Deck:
    return deck_of(picture, _OPTIONS, range(len(picture.steps)))


def _text(request: Json, field: str) -> str:
    text = request.get(field)
    if not isinstance(text, str):
        raise ValueError(f"the request needs {field}, as text")
    return text
