"""Read the columns of numbers in a file as people save it. `read_table` takes each step in turn."""

import math

import numpy as np

from neuron.files import FilePath
from neuron.progress import progress
from neuron.table.body import data_rows
from neuron.table.column import CellError, Column, agreed_mark
from neuron.table.decoding import read_lines
from neuron.table.layout import NO_DATA, Layout, find_layout, take_sample
from neuron.table.plain import read_plain
from neuron.table.rows import split_rows
from neuron.table.table import Table

# In fewer rows or columns than these, the last row may be the sum of the rest by chance.
ROWS_TO_SEE_TOTALS = 5
COLUMNS_TO_SEE_TOTALS = 2


def read_table(path: FilePath) -> Table:
    """Read a file of separated values, or raise a ValueError that says what to change."""
    lines = read_lines(path)
    separator, sample = take_sample(lines)
    if not sample:
        raise ValueError(f"{path} is empty.")
    notes: list[str] = []
    layout = find_layout(lines, separator, sample, notes)
    lines = lines[layout.start - 1 :]

    table = Table(has_header=bool(layout.header), notes=notes)
    grid = read_plain(lines, layout)
    if grid is None:
        read_carefully(table, lines, layout)
    else:
        table.lines = range(layout.start, layout.start + len(grid))
        for position, name in enumerate(layout.names):
            table.add(position, name, grid[:, position], numeric=True)

    if not table.lines:
        raise ValueError(NO_DATA)
    if ends_in_totals(table):
        table.notes.append(f"Line {table.line(-1)} is the sum of the rest. Delete it if a total.")
    return table


def read_carefully(table: Table, lines: list[str], layout: Layout) -> None:
    """Fill `table` the slow way: judge each column, settle the decimal mark, and then convert."""
    with_bar = progress(lines, "Reading", " lines", len(lines))
    rows = list(split_rows(with_bar, layout.separator, layout.start))
    rows = data_rows(rows, layout, table.notes)
    table.lines = [line for line, _ in rows]
    table.blank_rows = sum(not any(cells) for _, cells in rows)

    width = len(layout.names)
    columns = []
    for position in progress(range(width), "Checking", " columns", width):
        columns.append(Column([cells[position] for _, cells in rows]))
    rows.clear()  # frees memory: the columns now hold every cell

    mark = agreed_mark(columns, layout.usual_mark)
    if mark == ",":
        table.notes.append("The decimal mark is a comma: 1,5 is read as 1.5.")
    for position in progress(range(width), "Converting", " columns", width):
        add_column(table, position, layout.names[position], columns[position], mark)


def add_column(table: Table, position: int, name: str, column: Column, mark: str) -> None:
    if not name and not any(column.cells):  # left by a separator at the end of each line
        return
    if column.is_numeric and "%" in column.text:
        table.notes.append(f"Column {name or position + 1!r} is in percent: 5% is read as 5.")
    try:
        table.add(position, name, column.numbers(mark), column.is_numeric)
    except CellError as error:
        table.add(position, name, error, column.is_numeric)


def ends_in_totals(table: Table) -> bool:
    """Whether the last row looks like totals, though it has no label to say so."""
    if len(table.lines) < ROWS_TO_SEE_TOTALS:
        return False
    totals = 0
    for name in table.numeric:
        values = table.columns[name]
        if isinstance(values, CellError):
            continue
        with np.errstate(all="ignore"):  # a sum that overflows is simply no match
            if values[-1] != 0 and math.isclose(values[-1], np.nansum(values[:-1])):
                totals += 1
    return totals >= COLUMNS_TO_SEE_TOTALS
