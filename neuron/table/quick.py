"""The quick way to read a table that has one full row on each line.

numpy cuts the cells and reads the plain numbers. The careful rules then judge one cell of each
style, and read the whole column themselves unless they agree.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuron.table.body import remove_footer
from neuron.table.cells import MISSING
from neuron.table.column import Column
from neuron.table.kinds import Kind
from neuron.table.layout import Layout
from neuron.table.numerals import Numerals, Reading
from neuron.table.options import Options
from neuron.table.plain import read_plain
from neuron.table.rows import is_remark, split_rows
from neuron.table.spans import IrregularError, Spans, cut_columns
from neuron.table.table import Table


class SpanColumn(Column):
    """A column whose cells are still places in the file."""

    cells: Spans

    def cleared(self, rows: Sequence[int], length: int) -> Column:
        column = as_column(self.cells.cleared(rows, length), self.options)
        column.file_mark = self.file_mark
        return column


class PlainColumn(SpanColumn):
    """A column that numpy has read. The rows in `examples` show every way that it is written."""

    def __init__(self, cells: Spans, options: Options) -> None:
        super().__init__(cells, options)
        self.values, styles = read_plain(cells)
        if options.missing:  # a marker must not stand for the numbers that look like it
            styles = styles * 2 + self.is_marked_missing(self.values)
        row_of_style = np.full(int(styles.max()) + 1, -1, np.int32)
        row_of_style[styles] = np.arange(len(cells), dtype=np.int32)
        self.examples = row_of_style[row_of_style >= 0]
        others = cells[np.flatnonzero(~np.isfinite(self.values))]
        self.gaps = set(others) - options.missing
        self.judge = Column([*cells[self.examples], *self.gaps], options)

    def is_plain(self) -> bool:
        """Whether numpy has read all but the gaps, and has met only one decimal mark."""
        text = "".join(self.judge.cells)
        return all(map(MISSING.fullmatch, self.gaps)) and not ("." in text and "," in text)

    @cached_property
    def numerals(self) -> Numerals:
        return self.judge.numerals

    @cached_property
    def reading(self) -> Reading:
        if self.options.missing:
            self.values[self.is_marked_missing(self.values)] = np.nan
        self.judge.kind, self.judge.file_mark = self.kind, self.file_mark
        verdict = self.judge.reading
        judged = verdict.values[: len(self.examples)]
        agrees = np.array_equal(judged, self.values[self.examples], equal_nan=True)
        if agrees and not verdict.is_bad.any():
            return Reading(self.values, np.zeros(len(self.values), bool))
        careful = Column(self.cells, self.options)
        careful.file_mark = self.file_mark
        return careful.reading


def read_quickly(table: Table, text: str, layout: Layout, options: Options) -> list[Column] | None:
    """The columns of a file's text, or None if its rows need a closer look.

    `table` is told where the rows stand.
    """
    text, footer = split_footer(text, layout)
    data = text.encode()
    try:
        cells = cut_columns(data, layout.start, layout.separator, len(layout.names))
    except IrregularError:
        return None
    if not holds_only_data(cells, layout):
        return None
    columns = [as_column(column, options) for column in cells]
    # A wide separator was cut at single spaces too, which is right only between numbers.
    if layout.separator == "  " and not all(isinstance(column, PlainColumn) for column in columns):
        return None
    table.lines = range(layout.start, layout.start + len(cells[0]))
    table.blanks = set(rows_with(cells, [""] * len(cells)))
    footer_rows = split_rows(footer, layout.separator, table.lines[-1] + 1)
    remove_footer(list(footer_rows), len(cells), table.notes)
    return columns


def split_footer(text: str, layout: Layout) -> tuple[str, list[str]]:
    """`text` without the lines at its end that are empty or a lone remark, and those lines."""
    if len(layout.names) == 1:
        return text, []
    end = len(text)
    while end > 0:
        start = text.rfind("\n", 0, end - 1) + 1
        line = text[start:end].strip(" \n")
        is_one_cell = layout.separator not in line and '"' not in line and "\t" not in line
        if line and not (is_one_cell and is_remark((line,), first_column_is_numeric=True)):
            break
        end = start
    return text[:end], text[end:].split("\n")[:-1]


def as_column(cells: Spans, options: Options) -> Column:
    column = SpanColumn(cells, options)
    if column.kind is Kind.NUMBERS and (plain := PlainColumn(cells, options)).is_plain():
        return plain
    return column


def holds_only_data(columns: list[Spans], layout: Layout) -> bool:
    """False if the header is repeated, or the last row is blank or may be a remark."""
    last = tuple(column[-1] for column in columns)
    if not any(last) or is_remark(last, first_column_is_numeric=True):
        return False
    return len(layout.header) != len(columns) or not rows_with(columns, layout.header)


def rows_with(columns: list[Spans], wanted: Sequence[str]) -> list[int]:
    """The rows that have these cells. The first byte of each cell rules out most rows."""
    rows = np.flatnonzero(may_be(columns[0], slice(None), wanted[0]))
    for column, cell in zip(columns[1:], wanted[1:]):
        rows = rows[may_be(column, rows, cell)]
    candidates = zip(*(column[rows] for column in columns))
    return [int(row) for row, cells in zip(rows, candidates) if cells == tuple(wanted)]


def may_be(column: Spans, rows: slice | np.ndarray, cell: str) -> np.ndarray:
    """For each of `rows`, False if its first byte shows that it is not `cell`."""
    starts = column.starts[rows]
    first_bytes = np.frombuffer(column.data, np.uint8)[starts]
    may_be_space = (first_bytes <= ord(" ")) | (first_bytes > ord("~"))
    matches = first_bytes == cell.encode()[0] if cell else starts == column.ends[rows]
    return np.asarray(matches | may_be_space)
