"""The quick way to cut lines into columns: numpy does it, and reads the plain numbers on the way.

The careful rules judge a sample of the rows, to say which columns are plain. Every other column
is handed over as text, and goes through those rules in full.
"""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from neuron.progress import progress
from neuron.table.cells import is_number
from neuron.table.column import Column, PlainColumn, agreed_mark
from neuron.table.kinds import Kind, spread
from neuron.table.layout import Layout
from neuron.table.options import Options
from neuron.table.rows import SPACES, Cells, is_remark, split_rows

SWAP_MARKS = bytes.maketrans(b".,", b",.")
PLAIN = {mark: re.compile(rf"[-+]?\d*[{mark}]?\d+([eE][-+]?\d+)?", re.A) for mark in ".,"}
WHOLE = re.compile(r"[-+]?\d{1,18}", re.A)  # as many digits as numpy's integers hold


def read_quickly(lines: list[str], layout: Layout, options: Options) -> list[Column] | None:
    """The columns, if each line is a row and some column is plain. Otherwise None."""
    try:
        require_usual_quotes(lines, layout.separator)
        sample = cut(spread(lines), layout)
        judges = [Column(cells, options) for cells in sample]
        mark = options.decimal or agreed_mark(judges, layout.usual_mark)
        types = [number_type(cells, judge, mark) for cells, judge in zip(sample, judges)]
        grid = load(lines, layout.separator, types, mark)
        columns = []
        for position, judge in enumerate(judges):
            loaded = grid[f"f{position}"]
            if types[position] is object:
                columns.append(Column(text_cells(loaded, mark), options))
            else:
                columns.append(plain_column(loaded, judge, position, lines, layout))
        require_agreement(columns, mark, layout, options)
        require_only_data(lines, layout)
    except (ValueError, Warning):  # the careful way either copes, or says what is wrong
        return None
    return columns


def require_usual_quotes(lines: list[str], separator: str) -> None:
    """To numpy, a quote after a space is part of the cell."""
    text = "\n" + "\n".join(lines)
    if '"' not in text:
        return
    if separator in SPACES or (' "' in text and re.search(f'[\n{separator}] +"', text)):
        raise ValueError("A quote follows a space.")


def cut(lines: Sequence[str], layout: Layout) -> list[Cells]:
    """The columns of some lines, cut the careful way."""
    rows = [cells for _, cells in split_rows(lines, layout.separator)]
    if len(rows) != len(lines) or any(len(cells) != len(layout.names) for cells in rows):
        raise ValueError("Not every line is one full row.")
    return list(zip(*rows))


def number_type(cells: Cells, judge: Column, mark: str) -> type:
    """What numpy is to read a column as, going by its sample. `object` keeps it as text."""
    if judge.kind is not Kind.NUMBERS:
        return object
    if all(map(WHOLE.fullmatch, cells)):
        return int  # so that a 1.200 further down is not let through
    if mark and all(map(PLAIN[mark].fullmatch, cells)):
        return float
    return object


def load(lines: list[str], separator: str, types: list[type], mark: str) -> np.ndarray:
    """One record for each line, with the fields f0, f1 and so on."""
    # A plain number shows that its row is not blank, and not a title or a footnote.
    if set(types) == {object} or (separator == "  " and object in types):
        raise ValueError("The rows need a closer look.")
    if mark == ",":  # numpy knows only the point
        lines = swap_marks("\n".join(lines)).split("\n")
        separator = swap_marks(separator)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # older numpy only warns as it cuts 1.2 to the integer 1
        grid = np.loadtxt(
            progress(lines, "Reading", " lines", len(lines)),
            dtype=[("", kind) for kind in types],
            delimiter=None if separator in SPACES else separator,  # None is any white space
            comments=None,
            quotechar='"',
            ndmin=1,
        )
    if len(grid) != len(lines):
        raise ValueError("A line is blank, or a cell spans lines.")
    return grid


def swap_marks(text: str) -> str:
    return text.encode().translate(SWAP_MARKS).decode()


def text_cells(loaded: np.ndarray, mark: str) -> list[str]:
    cells: list[str] = loaded.tolist()
    if mark == ",":
        cells = swap_marks("\0".join(cells)).split("\0")
    return list(map(str.strip, cells))


def plain_column(
    loaded: np.ndarray, judge: Column, position: int, lines: list[str], layout: Layout
) -> Column:
    values = loaded.astype(float)
    if np.isinf(values).any():
        raise ValueError("A number is too large.")
    cells = judge.cells
    if loaded.dtype == float and not judge.numerals.mark:
        # One 950 would put every 1.200 in doubt, so the judge sees each whole number as written.
        whole_lines = [lines[row] for row in np.flatnonzero(values == np.floor(values))]
        if whole_lines:
            cells = [*cells, *cut(whole_lines, layout)[position]]
    return PlainColumn(cells, judge.options, values)


def require_agreement(columns: list[Column], mark: str, layout: Layout, options: Options) -> None:
    """The whole file must settle on the sample's decimal mark, and leave no cell in doubt."""
    if options.decimal:
        return
    if agreed_mark(columns, layout.usual_mark) != mark:
        raise ValueError("The rest of the file has another decimal mark.")
    for column in columns:
        if column.kind is Kind.NUMBERS and column.numerals.is_in_doubt(mark):
            raise ValueError("A cell outside the sample may settle the decimal mark.")


def require_only_data(lines: list[str], layout: Layout) -> None:
    _, last_cells = next(split_rows(lines[-1:], layout.separator))
    if is_remark(last_cells, first_column_is_numeric=True):
        raise ValueError("The last line may be a comment.")
    if any(map(is_number, layout.header)):  # in a plain column, any other name stops numpy
        rows = split_rows([line for line in lines if layout.header[-1] in line], layout.separator)
        if any(cells == layout.header for _, cells in rows):
            raise ValueError("The header is repeated.")
