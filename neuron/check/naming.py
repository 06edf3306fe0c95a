"""What a typed name stands for: a label, or a name that `draw` or `explain` gave to a node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.explanation import ROOM_ON_A_PAGE
from neuron.explain.levels import is_small
from neuron.explain.outline import ROOMS_ON_A_SLIDE, Outline
from neuron.formula.names import distinct_labels, spelling
from neuron.text import printable

_MOST_LISTED = 30  # names in a message
_ON_A_KEYBOARD = {"ŷ": "yhat", "y_hat": "yhat", "′": "'"}

Meanings = dict[str, Value | float]  # a row's data has a name, but is a plain number


def readings(
    graph: Graph, typed: Collection[str], needed: str | None = None, shown: Outline | None = None
) -> list[Meanings]:
    """What the `typed` names may mean, the likeliest first. Unknown ones are left out.

    There is more than one only if the pictures and the explanation of this graph disagree.
    `needed` is one more name, which must be a node's. `shown` is the picture, if it is known.
    """
    labels = graph.derived(unique_labels)
    typed = typed if needed is None else [needed, *typed]
    if all(name in labels for name in typed):  # which saves making outlines
        return [{name: labels[name] for name in typed}]
    views = [_names_in(shown)] if shown else graph.derived(_views)
    found = [_look_up(typed, labels | view) for view in views]
    if needed is not None:
        found = [each for each in found if isinstance(each.get(needed), Value)]
        if not found:
            raise _no_such_node(graph, needed)
    most = max(map(len, found))
    complete = [each for each in found if len(each) == most]
    return [each for index, each in enumerate(complete) if _is_new(each, complete[:index])]


def known_names(graph: Graph) -> list[str]:
    names = graph.derived(unique_labels) | graph.derived(_views)[0]
    return [name for name, meaning in names.items() if isinstance(meaning, Value)]


def _no_such_node(graph: Graph, name: str) -> ValueError:
    names = known_names(graph)
    listed = ", ".join(names[:_MOST_LISTED]) + (", …" if len(names) > _MOST_LISTED else "")
    hint = "e is 2.718… unless it has a number" if name == "e" else "a product needs its *"
    missing = name or "node without a name"
    return ValueError(printable(f"the formula has no {missing}: it has {listed} ({hint})"))


def _is_new(reading: Meanings, earlier: list[Meanings]) -> bool:
    def identities(meanings: Meanings) -> dict[str, object]:
        return {name: id(e) if isinstance(e, Value) else e for name, e in meanings.items()}

    return identities(reading) not in map(identities, earlier)


def _look_up(typed: Collection[str], names: Meanings) -> Meanings:
    by_keys = {_as_typed(name): meaning for name, meaning in reversed(names.items())}
    found = {name: names.get(name, by_keys.get(_as_typed(name))) for name in typed}
    return {name: meaning for name, meaning in found.items() if meaning is not None}


def _as_typed(name: str) -> str:
    """One spelling for u₁, u_1 and u1, or for ŷ and yhat."""
    name = normalize("NFKC", spelling(name))
    for sign, keys in _ON_A_KEYBOARD.items():
        name = name.replace(sign, keys)
    return name


def unique_labels(graph: Graph) -> Meanings:
    counts = Counter(node.label for node in graph.nodes if node.label)
    return {str(node.label): node for node in graph.nodes if counts[node.label] == 1}


def _views(graph: Graph) -> list[Meanings]:
    """The names in each way that the graph is shown by default."""
    if graph.derived(is_small):
        # Where boxes would be too wide, a circuit has a gate for each operation.
        outlines = [Outline(graph, room=ROOM_ON_A_PAGE), Outline(graph), Outline(graph, "full")]
    else:
        outlines = [Outline(graph, room=room) for room in (*ROOMS_ON_A_SLIDE, ROOM_ON_A_PAGE)]
    views = map(_names_in, outlines)
    twins: Meanings = {name: node for node, name in distinct_labels(graph, graph.nodes).items()}
    return [view | _without(twins, view) for view in views]


def _without(names: Meanings, taken: Meanings) -> Meanings:
    spellings = set(map(spelling, taken))
    return {name: node for name, node in names.items() if spelling(name) not in spellings}


def _names_in(outline: Outline) -> Meanings:
    return {**outline.named, **outline.row_data}
