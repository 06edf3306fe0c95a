"""Finding the rows of a cost from its graph alone: the like terms of its largest sum."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import NamedTuple

from neuron.engine.core import Value, walk
from neuron.engine.graph import Graph, size_of, sources
from neuron.engine.sums import Sum, Term, find_sums

SHARED = -1  # as a row's number: the node serves several rows, or none
_MOST_TRIES = 3  # sums looked at closely, each of which takes a pass over the graph
_MOST_OTHER_TERMS = 50


class Rows(NamedTuple):
    sums: list[Value]  # the running totals, from the last back to the first
    terms: list[Value]  # one for each row
    sign: float  # −1 where the rows are subtracted
    others: list[Term]  # the sum's other terms
    size: int  # how many rows there are


def find_rows(graph: Graph) -> Rows | None:
    candidates = (_like_terms(graph, each) for each in find_sums(graph.nodes, graph.uses))
    for rows in islice(filter(None, candidates), _MOST_TRIES):
        if _are_rows(graph, rows):
            return rows
    return None


def _like_terms(graph: Graph, total: Sum) -> Rows | None:
    """The terms that have the commonest shape and sign."""
    kinds = {
        operand: (sign, graph.shapes[operand])
        for sign, operand in total.terms
        if isinstance(operand, Value) and operand.op and graph.uses[operand] == 1
    }
    counts = Counter(kinds.values())
    if max(counts.values(), default=0) < 2:
        return None
    commonest = max(counts, key=counts.__getitem__)
    sign, alike = commonest[0], {term: None for term, kind in kinds.items() if kind == commonest}
    others = [term for term in total.terms if term.operand not in alike]
    return Rows(total.totals, list(alike), sign, others, len(alike))


def _are_rows(graph: Graph, rows: Rows) -> bool:
    """Rows are most of the work of a cost, and they have its parameters in common."""
    owner = owners(graph, rows.terms)
    inside = [node for node in graph.inner if owner.get(node, SHARED) != SHARED]
    is_most_of_the_work = 2 * (rows.size + sum(map(size_of, inside))) > graph.size
    first_leaves = {node for node in walk(rows.terms[0]) if node.op is None}
    share_a_leaf = not first_leaves.isdisjoint(walk(rows.terms[-1]))
    return is_most_of_the_work and share_a_leaf and len(rows.others) < _MOST_OTHER_TERMS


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
