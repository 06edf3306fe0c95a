"""What a typed name stands for: a label, or a name that `draw` or `explain` gave to a node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.naming import NamedGraph
from neuron.formula.names import spelling
from neuron.text import printable

_MOST_LISTED = 30  # names in a message
_ON_A_KEYBOARD = {"ŷ": "yhat", "y_hat": "yhat", "′": "'"}

Meanings = dict[str, Value | float]  # a row's data has a name, but is a plain number


def meanings_of(graph: Graph, typed: Collection[str], needed: str | None = None) -> Meanings:
    """What the `typed` names mean. Unknown ones are left out, but `needed` must be a node's."""
    labels = graph.derived(unique_labels)
    typed = typed if needed is None else [needed, *typed]
    if all(name in labels for name in typed):  # which saves naming the graph
        return {name: labels[name] for name in typed}
    found = _look_up(typed, labels | graph.derived(_shown))
    if needed is not None and not isinstance(found.get(needed), Value):
        raise _no_such_node(graph, needed)
    return found


def known_names(graph: Graph) -> list[str]:
    names = graph.derived(unique_labels) | graph.derived(_shown)
    return [name for name, meaning in names.items() if isinstance(meaning, Value)]


def _no_such_node(graph: Graph, name: str) -> ValueError:
    names = known_names(graph)
    listed = ", ".join(names[:_MOST_LISTED]) + (", …" if len(names) > _MOST_LISTED else "")
    hint = "e is 2.718… unless it has a number" if name == "e" else "a product needs its *"
    missing = name or "node without a name"
    return ValueError(printable(f"the formula has no {missing}: it has {listed} ({hint})"))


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


def _shown(graph: Graph) -> Meanings:
    return graph.derived(NamedGraph).meanings()
