"""Names for the boxes that have no label."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, count

from neuron.engine.core import sub
from neuron.explain.fusing import ADDITIONS, Box
from neuron.explain.rows import SHARED, Rows
from neuron.text import SUBSCRIPTS

_FOR_THE_OUTPUT, _FOR_LEAVES, _FOR_STEPS_OF_A_ROW = "JLf", "abcdfghkmnpqrst", "uvqrthk"


def name_boxes(
    boxes: Sequence[Box], taken: set[str], rows: Rows | None, number_the_rows: bool
) -> None:
    """Give each box its label, or else a name that is not `taken`. The last box is the output."""
    for box in boxes:
        names = _names(box, boxes, rows)
        if rows and number_the_rows and box.lane != SHARED:
            row = str(box.lane + 1).translate(SUBSCRIPTS)
            names = (name + row for name in names)
        box.name = str(box.node.label or next(name for name in names if name not in taken))
        taken.add(box.name)


def _names(box: Box, boxes: Sequence[Box], rows: Rows | None) -> Iterable[str]:
    """The best first."""
    numbered = (f"u{index}".translate(SUBSCRIPTS) for index in count(1))
    if box is boxes[-1]:
        return chain(_FOR_THE_OUTPUT, numbered)
    if rows and box.lane != SHARED:
        return chain(_role(box, boxes, rows), _FOR_STEPS_OF_A_ROW, numbered)
    return numbered if box.node.op else chain(_FOR_LEAVES, numbered)


def _role(box: Box, boxes: Sequence[Box], rows: Rows) -> str:
    """The usual letter for a row's loss, prediction, weighted sum or error."""
    node = box.node
    if node is rows.terms[box.lane]:
        return "ℓ"
    if any(user.node.op is sub and user.node.inputs[0] is node for user in boxes):
        return "ŷ"
    if node.op in ADDITIONS:
        return "z"
    return "e" if node.op is sub else ""
