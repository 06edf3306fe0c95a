"""The lines above the picture of a computation: gradients as sums, the legend, a row's title."""

from __future__ import annotations

from neuron import style
from neuron.draw.labels import span
from neuron.explain.fusing import Box
from neuron.explain.outline import Outline
from neuron.explain.rows import SHARED
from neuron.formula.notation import SYMBOLS
from neuron.text import number

_MOST_SUMS = 4
_MOST_TERMS = 8  # in one sum
_MOST_ROW_DATA = 3  # numbers in a row's title
_SUM_SIZE = 18  # points


def gradient_sums(outline: Outline) -> list[str]:
    """How the paths add up to the gradient, for each leaf that has several."""
    if not outline.backward:
        return []
    leaves = [box for box in outline.boxes if box.node.op is None]
    worth_showing = [leaf for leaf in leaves if 1 < len(outline.shares(leaf)) <= _MOST_TERMS]
    return [_gradient_sum(outline, leaf) for leaf in worth_showing[:_MOST_SUMS]]


def _gradient_sum(outline: Outline, leaf: Box) -> str:
    shares = outline.shares(leaf)
    terms = SYMBOLS.total(shares).text
    if leaf.elsewhere is not None:  # then the last term is for all that is not drawn
        if _is_used_once_in_a_row(outline, leaf):
            first_term, other_term = terms.split(" ", maxsplit=1)
            terms = f"{first_term} (this row) {other_term}"
        terms += f" ({outline.rest})"
    name = SYMBOLS.partial(outline.output.name, leaf.name).text
    equation = span(f"{name} = {terms} = {number(leaf.gradient)}", style.GRADIENT)
    return f'<font point-size="{_SUM_SIZE}">{equation}</font>'


def _is_used_once_in_a_row(outline: Outline, leaf: Box) -> bool:
    if outline.left_out:
        return False  # the row may use it again, out of sight
    uses = outline.uses_of(leaf)
    return len(uses) == 1 and uses[0].target.lane != SHARED


def legend(outline: Outline) -> str:
    keys = [span("value", style.VALUE, bold=True)]
    if outline.backward:
        keys.append(span("∂: gradient", style.GRADIENT))
        keys.append(span("×: local derivative of an arrow", style.GRADIENT))
    input_cell = f'<td bgcolor="{style.PARAMETER}">{span(" input ")}</td>'
    other_cells = "".join(f"<td>{key}</td>" for key in keys)
    return f'<table border="0" cellspacing="8"><tr>{input_cell}{other_cells}</tr></table>'


def row_title(outline: Outline) -> list[str]:
    """For a folded picture: how many rows there are, and which one stands for them."""
    data = [f"{name} = {number(value)}" for name, value in outline.row_data.items()]
    if len(data) > _MOST_ROW_DATA:
        data = [*data[:_MOST_ROW_DATA], "…"]
    row_number = outline.lanes[0] + 1
    return [
        span(f"× {outline.row_count:,} rows like this one", bold=True),
        span(", ".join([f"shown: row {row_number}", *data]), style.MUTED),
    ]
