"""Keeping one name from standing for two things."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from unicodedata import name as name_of
from unicodedata import normalize

from neuron.engine.core import Value
from neuron.engine.graph import Graph, sources
from neuron.formula.notation import SYMBOLS
from neuron.text import SUBSCRIPTS

_BEFORE_AN_INDEX = re.compile(r"(?<=\D)_(?=\d)")
_ON_THE_LINE = {lowered: digit for digit, lowered in SUBSCRIPTS.items()}


def spelling(name: object) -> str:
    """One spelling for names that a reader takes for the same: w₁ and w_1 are both w1."""
    text = str(name)
    if not text.isascii():
        text = re.sub("[₀-₉]+", r"_\g<0>", text).translate(_ON_THE_LINE)
    return _BEFORE_AN_INDEX.sub("", text)


@lru_cache(maxsize=4096)  # each answer is read against all the names of its graph
def as_typed(name: str) -> str:
    """One spelling for u₁, u_1 and u1, for ŷ and yhat, or for θ and theta."""
    name = normalize("NFKC", spelling(name))
    name = re.sub("[α-ω]", lambda greek: name_of(greek[0]).split()[-1].lower(), name)
    name = name.replace("lamda", "lambda")  # as Unicode spells it
    return name.replace("ŷ", "yhat").replace("y_hat", "yhat").replace("′", "'")


def subscripted(name: str, index: int) -> str:
    return name + str(index).translate(SUBSCRIPTS)


def distinct_labels(graph: Graph, nodes: Iterable[Value]) -> dict[Value, str]:
    """The label of each of `nodes` that has one. Those that share a label are numbered."""
    alike = defaultdict(list)
    for node in nodes:
        if node.label:
            alike[spelling(node.label)].append(node)
    taken = {spelling(node.label) for node in graph.nodes if node.label}
    names = {}
    for group in alike.values():
        if len(group) == 1:
            names[group[0]] = str(group[0].label)
            continue
        stem = SYMBOLS.whole(SYMBOLS.name(group[0].label)).text
        numbered = (subscripted(stem, index) for index in count(1))
        for node in sorted(group, key=graph.derived(reading_order).__getitem__):
            names[node] = next(name for name in numbered if spelling(name) not in taken)
            taken.add(spelling(names[node]))
    return names


def reading_order(graph: Graph) -> dict[Value, int]:
    """Each node's place when working from left to right. A leaf comes just before its first use."""
    places: dict[Value, int] = {}
    stack = [(graph.root, False)]
    while stack:
        node, inputs_are_placed = stack.pop()
        if inputs_are_placed:
            for each in *sources(node), node:
                places.setdefault(each, len(places))
        elif node not in places:
            stack.append((node, True))
            stack += [(each, False) for each in reversed(sources(node)) if each.op]
    return places
