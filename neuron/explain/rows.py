"""Finding the rows of a cost: the terms of a sum that do the same to different data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from neuron.engine.core import Value, add, mul, power, walk
from neuron.engine.graph import Graph, Sum, Term, find_sums, size_of, sources
from neuron.engine.many import weighted_sum

ADDITIONS = add, weighted_sum
SHARED = -1  # as a row's number: the node serves several rows, or none
_MOST_TRIES = 3  # sums that are tested, each of which takes a pass over the graph


class Rows(NamedTuple):
    sums: list[Value]  # the running totals, from the last back to the first
    terms: list[Value]  # one for each row
    sign: float  # −1 where the rows are subtracted
    others: list[Term]  # the sum's other terms
    size: int  # how many rows there are


def find_rows(graph: Graph) -> Rows | None:
    """The last sum whose terms have one shape, share parameters and differ only in data."""
    totals = find_sums(graph.nodes, graph.uses)
    likely = ((total, terms) for total in totals if (terms := _alike(graph, total, graph.shapes)))
    for total, candidates in islice(likely, _MOST_TRIES):
        owner = owners(graph, [*candidates])
        terms = _alike(graph, total, _patterns(graph, owner))
        if terms and _reads_data(next(iter(terms)), owner):
            others = [term for term in total.terms if term.operand not in terms]
            return Rows(total.totals, [*terms], next(iter(terms.values())), others, len(terms))
    return None


def _alike(graph: Graph, total: Sum, kinds: Mapping[Value, int]) -> dict[Value, float]:
    """The terms of one kind and sign that are most of the graph's work, each with that sign."""
    groups: dict[object, dict[Value, float]] = defaultdict(dict)
    for sign, term in total.terms:
        if isinstance(term, Value) and term.op and graph.uses[term] == 1 and term in kinds:
            groups[sign, kinds[term]][term] = sign
    work = graph.derived(_work)
    for group in groups.values():
        additions = len(group)
        if len(group) > 1 and additions + sum(work[term] for term in group) > graph.size / 2:
            return group
    return {}


def _work(graph: Graph) -> dict[Value, float]:
    """How many operations lie behind each node. A node's users split its own among them."""
    work: dict[Value, float] = {}
    for node in graph.nodes:
        work[node] = size_of(node) + sum(work[each] / graph.uses[each] for each in sources(node))
    return work


def _patterns(graph: Graph, owner: dict[Value, int]) -> dict[Value, int]:
    """A number for each node of a row, equal where only the data differ.

    So the operations and the labels match, and the same shared nodes stand in the same places.
    """
    known: dict[object, int] = {}
    patterns: dict[Value, int] = {}

    def seen(each: Value | float) -> object:
        return patterns.get(each, ("shared", id(each))) if isinstance(each, Value) else "data"

    for node in graph.nodes:
        if owner.get(node, SHARED) == SHARED:
            continue
        key = [str(node.label), graph.uses[node], graph.shapes[node], *map(seen, node.inputs)]
        if node.op is power:
            key.append(node.numbers[1])  # x² and x³ are different functions, not different data
        patterns[node] = known.setdefault(tuple(key), len(known))
    return patterns


def _reads_data(term: Value, owner: dict[Value, int]) -> bool:
    """Whether the term has parameters in common with the others, and its own leaves are data."""
    has_parameters = any(owner[node] == SHARED for node in walk(term))
    # In Σ vᵢ·tanh(…) each term has a weight of its own: these are hidden units.
    own_leaves = [each for each in sources(term) if each.op is None and owner[each] != SHARED]
    return has_parameters and not (term.op is mul and own_leaves)


def owners(graph: Graph, terms: list[Value]) -> dict[Value, int]:
    """For each node, the one row that it serves, or SHARED."""
    owner = {term: index for index, term in enumerate(terms)}
    starts = set(terms)
    for node in graph.inner:
        row = owner.get(node, SHARED)
        for source in sources(node):
            if source not in starts and owner.setdefault(source, row) != row:
                owner[source] = SHARED
    return owner
