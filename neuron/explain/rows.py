"""Finding the rows of a cost from its graph alone: the like terms of its largest sum."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from neuron.engine.core import Value, add, mul, sub, walk
from neuron.engine.graph import Graph, operands
from neuron.nn.losses import Call

SHARED = -1
Place = tuple[Value, int]  # a node, and the position of one of its inputs


class Rows(NamedTuple):
    sums: list[Value]  # the running totals, from the last back to the first
    terms: list[Value]  # one for each row
    sign: float  # −1 where the rows are subtracted
    others: list[tuple[float, Any]]  # the sum's other terms, with their signs
    size: int  # how many rows there are


def find_rows(graph: Graph) -> Rows | None:
    depth: dict[Any, int] = {}  # of the chain of sums that ends at a node
    for node in reversed(graph.inner):
        if node.op in (add, sub) and not isinstance(node, Call):
            depth[node] = 1 + max(depth.get(node._left, 0), depth.get(node._right, 0))
    tries, inside = 3, set[Value]()
    for total in graph.inner:
        if total not in depth or total in inside:
            continue
        sums, terms = _unchain(total, depth, graph.uses)
        inside.update(sums)
        kinds = [(sign, graph.shapes.get(t) if graph.uses[t] == 1 else None) for sign, t in terms]
        counts = Counter(kind for kind in kinds if kind[1] is not None)
        if max(counts.values(), default=0) < 2:
            continue
        sign = counts.most_common(1)[0][0][0]
        is_row = [counts[kind] > 1 and kind[0] == sign for kind in kinds]
        rows = [term for (_, term), row in zip(terms, is_row) if row]
        others = [term for term, row in zip(terms, is_row) if not row]
        owner = owners(graph, rows)
        in_rows = len(rows) + sum(owner.get(node, SHARED) != SHARED for node in graph.inner)
        share_a_leaf = not set(walk(rows[0])[1]).isdisjoint(walk(rows[-1])[1])
        if 2 * in_rows > len(graph.inner) and len(others) < 50 and share_a_leaf:
            return Rows(sums, rows, sign, others, len(rows))
        if not (tries := tries - 1):
            break
    return None


def _unchain(
    total: Any, depth: dict[Any, int], uses: Counter[Any]
) -> tuple[list[Value], list[tuple[float, Any]]]:
    """Follow a running total back to its start. What was added at each turn is a term."""
    sums, terms = [], []
    node, latest = total, None
    while node in depth and (node is total or uses[node] == 1):
        if depth.get(latest) == depth[node]:
            break  # the first row, which is itself a sum like the others
        sums.append(node)
        sign, (node, latest) = 1.0 if node.op is add else -1.0, node.inputs
        if sign > 0 and depth.get(latest, 0) > depth.get(node, 0) and isinstance(node, Value):
            node, latest = latest, node
        terms.append((sign, latest))
    return sums, [(1.0, node), *reversed(terms)]


def owners(graph: Graph, terms: list[Value]) -> dict[Value, int]:
    """For each node, the one row that it serves, or SHARED."""
    owner = {term: index for index, term in enumerate(terms)}
    starts = set(terms)
    for node in graph.inner:
        row = owner.get(node, SHARED)
        for each in node._left, node._right:
            if each is not None and each not in starts and owner.setdefault(each, row) != row:
                owner[each] = SHARED
    return owner


def name_data(rows: Rows, example: int) -> dict[Place, str]:
    """Names for the plain numbers of one row that are its data: y for a target, x for a feature."""
    own = _numbers_in(rows.terms[example])
    sample = [_numbers_in(term) for term in rows.terms[:: 1 + len(rows.terms) // 12]]
    alike = [row for row in sample if _kinds(row) == _kinds(own)]
    letters: dict[Any, str] = {}  # by column, since one may be read in several places
    columns: dict[Place, Any] = {}
    for (node, position), column in zip(own, zip(own.values(), *[r.values() for r in alike])):
        other = operands(node)[position - 1]
        is_call = isinstance(node, Call)
        is_target = "{1}" in node.text if isinstance(node, Call) else node.op is sub
        is_feature = node.op is mul and isinstance(other, Value) and not (other.op or is_call)
        if len(set(column)) > 1 or is_feature or (is_call and is_target):
            key = columns[node, position] = column if len(set(column)) > 1 else node
            letters.setdefault(key, "y" if is_target else "x")
    totals, seen, names = Counter(letters.values()), Counter[str](), {}
    for key, letter in letters.items():
        seen[letter] += 1
        names[key] = letter + (str(seen[letter]) if totals[letter] > 1 else "")
    return {place: names[key] for place, key in columns.items()}


def _kinds(numbers: dict[Place, float]) -> list[Any]:
    return [getattr(node, "text", node.op) for node, _ in numbers]


def _numbers_in(term: Value) -> dict[Place, float]:
    """The plain numbers of a row, from left to right."""
    numbers, seen, stack = {}, set(), [(term, 1), (term, 0)]
    while stack:
        node, position = stack.pop()
        for each in operands(node)[position : position + 1]:
            if not isinstance(each, Value):
                numbers[node, position] = each
            elif each not in seen:
                seen.add(each)
                stack += (each, 1), (each, 0)
    return numbers
