"""Cut lines into rows of cells, and tell what kind of row each is."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode

from neuron.table.cells import DASH, is_number, is_value, is_word

Cells = tuple[str, ...]
Row = tuple[int, Cells]  # the line that it starts on, and its cells

SAMPLE_ROWS = 200  # a file's layout is judged from this many
# Two separators stand for a run of white space: a wide one, so that "New York" is one cell, or any.
SPACES = {"  ": re.compile(r"\s{2,}|\t"), " ": re.compile(r"\s+")}
NUMBERED_ID = re.compile(r"#[\w-]*\d[\w-]*")
UNIT_NAME = re.compile(
    r"[(\[].*[)\]]"  # anything in brackets
    r"|\W+|°.|\w+/\w+"  # %, °C, m/s
    r"|[kcmµ]?[gmslNVW][²³23]?"  # kg, cm²
    r"|sq.? ?ft|USD|EUR|(unit|year|dollar)s?"
)


def split_rows(lines: Iterable[str], separator: str, start: int = 1) -> Iterator[Row]:
    """Cut lines, numbered from `start`, into rows. Quotes protect separators and line breaks."""
    if separator in SPACES:  # the csv module needs a separator of one character
        spaces = SPACES[separator]
        lines = (spaces.sub("\t", line.strip()) for line in lines)
        separator = "\t"
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    line = start
    try:
        for cells in reader:
            next_line = start + reader.line_num
            if next_line > line + 1 and swallows_rows(cells, separator):
                raise open_quote_error(line)
            yield line, tuple(map(str.strip, cells))
            line = next_line
    except csv.Error:  # a cell outgrew the csv module's limit
        raise open_quote_error(line) from None


def open_quote_error(line: int) -> ValueError:
    return ValueError(f"Line {line} has a cell that runs on. Close its quote.")


def swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds rows of data, as after a quote that was left open."""
    for cell in cells:
        for line in cell.split("\n")[1:]:
            pieces = line.split(separator)
            if len(pieces) >= len(cells) and any(is_number(piece.strip()) for piece in pieces):
                return True
    return False


def has_value(cells: Sequence[str]) -> bool:
    return any(is_value(cell) for cell in cells)


def count_filled(cells: Sequence[str]) -> int:
    return sum(cell != "" for cell in cells)


def trim(cells: Sequence[str]) -> Sequence[str]:
    """A row without the empty cells at its end."""
    end = len(cells)
    while end > 0 and not cells[end - 1]:
        end -= 1
    return cells[:end]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells, going by the rows that look like data if any do."""
    data = [cells for cells in rows if has_value(cells)]
    return mode(len(cells) for cells in data or rows)


def is_units(cells: Cells) -> bool:
    """Whether a row reads like "(kg), m/s, %": no numbers, and at least half of it units."""
    if any(is_number(cell) for cell in cells):
        return False
    units = [cell for cell in cells if UNIT_NAME.fullmatch(cell) and not is_value(cell)]
    dashes = [cell for cell in cells if DASH.fullmatch(cell)]  # for the columns with no unit
    return len(units) >= (count_filled(cells) - len(dashes)) / 2


def is_remark(cells: Cells, first_column_is_numeric: bool) -> bool:
    """Whether a row is a title, a footnote or a comment."""
    first = cells[0]
    is_data = is_value(first) or NUMBERED_ID.fullmatch(first)  # Excel's #N/A, or order #1001
    if first.startswith("#") and not is_data:
        return True
    is_lone_word = len(trim(cells)) == 1 and is_word(first)
    could_be_a_label = len(cells) > 1 and not first_column_is_numeric  # as in "Ann,,"
    return is_lone_word and not could_be_a_label
