"""Finding the rows of a cost from its graph alone: the like terms of its largest sum."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from neuron.engine import Value, add, sub, walk

SHARED = -1


class Rows(NamedTuple):
    sums: list[Value]  # the running totals, from the last back to the first
    terms: list[Value]  # one for each row
    sign: float  # −1 where the rows are subtracted
    others: list[tuple[float, Value | float]]  # the sum's other terms, with their signs
    size: int  # how many rows there are


def shapes(inner: list[Any]) -> dict[Value | None, int]:
    """A number for each inner node, equal where the same operations are applied to any leaves."""
    known: dict[tuple[Any, ...], int] = {}
    shape: dict[Value | None, int] = {}
    for node in reversed(inner):
        key = node.op, shape.get(node._left), shape.get(node._right)
        shape[node] = known.setdefault(key, len(known))
    return shape


def find_rows(inner: list[Any], uses: Counter[Value]) -> Rows | None:
    shape = shapes(inner)
    depth: dict[Value | None, int] = {}  # of the chain of sums that ends at a node
    for node in reversed(inner):
        if node.op in (add, sub):
            depth[node] = 1 + max(depth.get(node._left, 0), depth.get(node._right, 0))
    tries, inside = 3, set[Value]()
    for total in inner:
        if total not in depth or total in inside:
            continue
        sums, terms = _terms(total, depth, uses)
        inside.update(sums)
        kinds = [(s, shape.get(t) if uses[t] == 1 else None) for s, t in terms]
        counts = Counter(kind for kind in kinds if kind[1] is not None)
        if max(counts.values(), default=0) < 2:
            continue
        sign = counts.most_common(1)[0][0][0]
        is_row = [counts[kind] > 1 and kind[0] == sign for kind in kinds]
        rows: list[Any] = [term for (_, term), row in zip(terms, is_row) if row]
        owner = owners(inner, rows)
        own = sum(owner.get(node, SHARED) != SHARED for node in inner)
        others = [term for term, row in zip(terms, is_row) if not row]
        if 2 * (own + len(rows)) > len(inner) and len(others) < 50 and _share_a_leaf(rows):
            return Rows(sums, rows, sign, others, len(rows))
        if not (tries := tries - 1):
            break
    return None


def _terms(
    total: Any, depth: dict[Value | None, int], uses: Counter[Value]
) -> tuple[list[Value], list[tuple[float, Any]]]:
    """Follow a running total back to its start. What was added at each turn is a term."""
    terms: list[tuple[float, Any]] = []
    sums, node, latest = [], total, None
    while isinstance(node, Value) and node in depth and (node is total or uses[node] == 1):
        if latest is not None and depth.get(latest, 0) == depth[node]:
            break  # the first row, which is itself a sum like the others
        sums.append(node)
        sign, (node, latest) = 1.0 if node.op is add else -1.0, node.inputs
        if sign > 0 and depth.get(latest, 0) > depth.get(node, 0) and isinstance(node, Value):  # type: ignore[arg-type]
            node, latest = latest, node
        terms.append((sign, latest))
    return sums, [(1.0, node), *reversed(terms)]


def owners(inner: list[Any], terms: list[Value]) -> dict[Value, int]:
    """For each node, the one row that it serves, or SHARED."""
    owner = {term: index for index, term in enumerate(terms)}
    starts = set(terms)
    for node in inner:
        row = owner.get(node, SHARED)
        for each in node._left, node._right:
            if each is not None and each not in starts and owner.setdefault(each, row) != row:
                owner[each] = SHARED
    return owner


def _share_a_leaf(terms: list[Value]) -> bool:
    return not set(walk(terms[0])[1]).isdisjoint(walk(terms[-1])[1])
