"""A learner's answer as more nodes on top of the graph, so that one forward pass gives both."""

from __future__ import annotations

import re

from neuron.check.naming import Meanings, known_names, unique_labels
from neuron.engine import Op, Value
from neuron.engine.core import walk
from neuron.engine.functions import pos
from neuron.engine.graph import Graph, fold
from neuron.engine.symbolic import shared
from neuron.engine.tracing import Unknown
from neuron.formula.parser import CONSTANTS, names_in, parse

_HEADING = re.compile(r"^\s*([d∂][^=;]*/(?P<below>[^=;]*))?=")  # as in "dJ/dw = ..."
_NUMBER_WITH_COMMAS = re.compile(r"\s*[-−+]?\d+(,\d+)+(\.\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*")


def typed_names(given: float | Value | str | None) -> list[str]:
    return names_in(_HEADING.sub("", given)) if isinstance(given, str) else []


def name_in_heading(given: float | Value | str) -> str:
    """The w of "dJ/dw = ...", or "" if the answer has no such start."""
    heading = _HEADING.match(given) if isinstance(given, str) else None
    below = (heading and heading["below"]) or ""
    return re.sub("^[d∂]", "", below.strip()).strip("() ")


def is_empty(given: float | Value | str) -> bool:
    return isinstance(given, str) and not _HEADING.sub("", given).strip()


def without_commas(given: float | Value | str) -> list[str]:
    """Both ways to read a number such as -6,135. Any other answer has neither."""
    text = _HEADING.sub("", given) if isinstance(given, str) else ""
    if not _NUMBER_WITH_COMMAS.fullmatch(text):
        return []
    thousands = [text.replace(",", "")] if _THOUSANDS.fullmatch(text) else []
    return [*thousands, text.replace(",", ".")]


def is_a_number(text: str) -> bool:
    """Or arithmetic on numbers."""
    return all(name in CONSTANTS for name in typed_names(text))


class Answer:
    """It raises ValueError if `given` cannot be read. `meanings` are those of its names."""

    def __init__(self, graph: Graph, given: float | Value | str, meanings: Meanings) -> None:
        self._graph = graph
        self.mentions: set[Value] = set()  # the graph's nodes that it uses
        if isinstance(given, str):
            as_written = self._from_text(_HEADING.sub("", given), meanings)
        else:
            as_written = self._from_value(given if isinstance(given, Value) else Value(given))
        self.root = _without_repeats(as_written, graph)
        self.nodes = graph.nodes + [node for node in walk(self.root) if node not in graph.numbers]

    def _stand_in(self, meaning: Value | float) -> Value:
        """A node's has no number yet, and whatever is done to it leaves the user's node alone."""
        if not isinstance(meaning, Value):
            return Value(meaning)
        self.mentions.add(meaning)
        return Unknown(pos, [meaning])

    def _from_text(self, text: str, meanings: Meanings) -> Value:
        known = {
            name: self._stand_in(meanings[name]) for name in names_in(text) if name in meanings
        }
        operations = {node.op for node in self._graph.inner if node.op}
        try:
            return parse(text, dict(known), operations=operations)
        except ValueError:
            # Again, with every name known, for a message that lists them or sees w*x in wx.
            blanks: dict[str, Value] = {name: Unknown() for name in known_names(self._graph)}
            parse(text, blanks | known, operations=operations)
            raise

    def _from_value(self, given: Value) -> Value:
        """A leaf is the graph's own, or has the label of one of its nodes, or is a constant."""
        own, labels = Graph(given), self._graph.derived(unique_labels)
        copies = {}
        for leaf in own.leaves:
            is_shared = leaf in self._graph.numbers
            meaning = leaf if is_shared else labels.get(leaf.label, own.numbers[leaf])
            copies[leaf] = self._stand_in(meaning)
        return fold(own.nodes, copies, lambda node, op, inputs: op(*inputs))[given]


def _without_repeats(root: Value, graph: Graph) -> Value:
    """Each part, and so each kink, is needed only once."""

    def without_stand_ins(node: Value, op: Op, inputs: list[Value | float]) -> Value | float:
        return inputs[0] if op is pos else Unknown(op, inputs)

    nodes = walk(root)
    known: dict[Value, Value | float] = {node: node for node in graph.nodes}
    known |= {node: node.data for node in nodes if node.op is None and node not in known}
    whole = Unknown(pos, [fold(nodes, known, without_stand_ins)[root]])
    new = [node for node in walk(whole) if node not in graph.numbers]
    return Unknown(pos, shared(new, graph.inner, Unknown)[whole].inputs)
