"""Choosing the level of detail: the most that there is room for."""

from __future__ import annotations

from neuron.engine.core import Value
from neuron.engine.graph import Graph
from neuron.explain.choosing import fits
from neuron.explain.fusing import Fusion
from neuron.explain.plumbing import is_shift, is_start_of_sum
from neuron.explain.rows import Rows, find_rows

DETAILS = ("auto", "full", "rows", "folded", "top")
MOST_LANES = 6
MOST_OPERATIONS = 300  # when all are asked for; no one can read more
_SMALL = 20  # operations: of such a graph, nothing is left out
_PLAINEST_ROW = 4  # operations: a sum of terms as short as w·x is not worth a lane for each


def is_small(graph: Graph) -> bool:
    """The 0 + with which `sum` starts is not an operation that its user wrote."""
    return graph.size - sum(map(is_start_of_sum, graph.inner)) <= _SMALL


def is_shown_whole(graph: Graph, detail: str) -> bool:
    """Whether nothing is to be left out, whatever the room."""
    return detail in ("full", "rows") or (detail == "auto" and graph.derived(is_small))


def fusion_for(graph: Graph, detail: str, room: int, data: frozenset[Value]) -> Fusion:
    _check(graph, detail)
    rows = None if detail in ("full", "top") else graph.derived(find_rows)
    if detail in ("rows", "folded") and not rows:
        raise ValueError(f"detail={detail!r} needs a sum of like rows, and this graph has none")
    levels = _levels(graph, rows) if detail == "auto" else [detail]
    all_leaves = detail == "auto" and graph.derived(is_small)

    def at(level: str) -> Fusion:
        own_rows = rows if level in ("rows", "folded") else None
        made, key = graph.derived(_fusions), (level, all_leaves, data)
        if key not in made:
            made[key] = Fusion(graph, level, own_rows, all_leaves, data)
        return made[key]

    *finer, coarsest = levels
    return next((each for each in map(at, finer) if fits(each, room)), None) or at(coarsest)


def _fusions(graph: Graph) -> dict[tuple[str, bool, frozenset[Value]], Fusion]:
    """Kept on the graph, since a picture may try it in several rooms."""
    return {}


def _check(graph: Graph, detail: str) -> None:
    if detail not in DETAILS:
        raise ValueError(f"detail must be one of {', '.join(DETAILS)}, not {detail!r}")
    if detail in ("full", "rows") and graph.size > MOST_OPERATIONS:
        raise ValueError(
            f"detail={detail!r} shows at most {MOST_OPERATIONS} operations, and this graph has "
            f"{graph.size:,}: leave detail out"
        )


def _levels(graph: Graph, rows: Rows | None) -> list[str]:
    """Those that suit the graph, the finest first."""
    small = graph.derived(is_small)
    if rows and (not small or graph.size > _PLAINEST_ROW * rows.size):
        if rows.size > MOST_LANES:
            return ["folded"]
        return ["rows"] if small else ["rows", "folded"]
    # With a box for each operation, a softmax would be mostly its shift.
    return ["top"] if any(map(is_shift, graph.inner)) else ["full", "top"]
