"""A learner's answer as more nodes on top of the graph, so that one forward pass gives both."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from neuron.engine import Value
from neuron.engine.core import walk
from neuron.engine.functions import pos
from neuron.engine.graph import Graph, fold, sources
from neuron.engine.tracing import Unknown
from neuron.explain.naming import NamedGraph
from neuron.formula.names import as_typed
from neuron.formula.parser import parse, step_names
from neuron.formula.tokens import plain_letters

Given = float | Value | str | None
Meanings = Mapping[str, Value | float]  # a row's data has a name, but is a plain number

_HEADING = re.compile(r"^\s*([d∂][^=≈;]*/\s*[d∂]?(?P<below>[^=≈;]*))?[=≈]")  # as in "dJ/dw = ..."
_NUMBER_WITH_COMMAS = re.compile(r"\s*[-−+]?\d+(,\d+)+(\.\d+)?\s*")
_TIMES_TEN = re.compile(r"\s*[-−+]?[\d.]+ ?x ?10\W")
_THOUSANDS = re.compile(r"\s*[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*")


def without_heading(given: Given) -> tuple[str, Given]:
    """The w of "dJ/dw = ...", or "" if the answer has no such start, and the rest of it."""
    heading = _HEADING.match(given) if isinstance(given, str) else None
    if heading is None:
        return "", given
    return (heading["below"] or "").strip("() "), heading.string[heading.end() :]


def readings(given: Given) -> list[Given]:
    """Both ways to read a number such as -6,135 or 2.5 x 10^3. Any other answer has one."""
    if isinstance(given, str) and _TIMES_TEN.match(given):
        return [given.replace("x", "*", 1), given]
    if not isinstance(given, str) or not _NUMBER_WITH_COMMAS.fullmatch(given):
        return [given]
    as_decimal = given.replace(",", ".")
    return [given.replace(",", ""), as_decimal] if _THOUSANDS.fullmatch(given) else [as_decimal]


def labels_of(graph: Graph) -> Meanings:
    counts = Counter(node.label for node in graph.nodes if node.label)
    return {str(node.label): node for node in graph.nodes if counts[node.label] == 1}


def names_of(graph: Graph) -> Meanings:
    """The labels, and the names that `draw` and `explain` give."""
    labels = {**graph.derived(labels_of)}
    return labels | graph.derived(NamedGraph).meanings() | labels  # a message lists the first


def node_named(graph: Graph, name: str) -> Value | None:
    name = plain_letters(name.strip())
    found = graph.derived(labels_of).get(name)
    if found is None:
        spellings = {as_typed(e): meaning for e, meaning in graph.derived(names_of).items()}
        found = spellings.get(as_typed(name))
    return found if isinstance(found, Value) else None


class Answer:
    """It raises ValueError if `given` cannot be read."""

    def __init__(self, graph: Graph, given: Given) -> None:
        self._graph = graph
        if isinstance(given, str):
            root = self._from_text(given)
        else:
            root = self._from_value(given if isinstance(given, Value) else Value(given))  # type: ignore[arg-type]
        self.root = root
        self.nodes = [node for node in walk(root) if node not in graph.numbers]
        self.constants = {node: node.data for node in self.nodes if node.op is None}
        self.mentions = {e for node in self.nodes for e in sources(node) if e in graph.numbers}

    def _from_text(self, text: str) -> Value:
        with suppress(ValueError):  # most need only labels, which saves naming a large graph
            return self._parsed(text, self._graph.derived(labels_of))
        return self._parsed(text, self._graph.derived(names_of))

    def _parsed(self, text: str, meanings: Meanings) -> Value:
        own = step_names(text)
        known = {name: _stand_in(meaning) for name, meaning in meanings.items() if name not in own}
        return parse(text, known, operations={node.op for node in self._graph.inner if node.op})

    def _from_value(self, given: Value) -> Value:
        """A leaf is the graph's own, or has the label of one of its nodes, or is a constant."""
        own, labels, shared = Graph(given), self._graph.derived(labels_of), self._graph.numbers
        meanings = {
            e: e if e in shared else labels.get(e.label, own.numbers[e]) for e in own.leaves
        }
        copies = {leaf: _stand_in(meaning) for leaf, meaning in meanings.items()}
        return fold(own.nodes, copies, lambda node, op, inputs: op(*inputs))[given]


def _stand_in(meaning: Value | float) -> Value:
    """It has no number yet, and whatever is done to it leaves the user's node alone."""
    return Unknown(pos, [meaning])
