"""Work out a file's layout from its first rows: separator, column names and decimal mark."""

import re
from dataclasses import dataclass
from itertools import dropwhile, islice

from neuron.table.cells import is_word
from neuron.table.column import Column, agreed_mark
from neuron.table.header import find_header
from neuron.table.rows import SAMPLE_ROWS, Cells, Row, split_rows, trim, usual_width
from neuron.table.separator import find_separator
from neuron.table.table import tidy

NO_DATA = "The file has no rows of data. Put them below the column names."
LONG_LINE = 1000  # characters
SAMPLE_ROWS_IF_LONG = 20  # a wide table says enough in fewer rows
PANDAS_NO_NAME = re.compile(r"Unnamed: \d+")


@dataclass
class Layout:
    separator: str
    header: Cells  # as it is written, or empty if there is none
    names: list[str]  # one for each column, and "" for a column with no name
    start: int  # the line where the data starts, counted from 1
    usual_mark: str  # the decimal mark to assume if the cells do not say, or "" if none is safe
    sample_mark: str  # the decimal mark going by the first rows


def take_sample(lines: list[str]) -> tuple[str, list[Row]]:
    """The separator, and the first rows that have something in them."""
    has_long_lines = any(len(line) >= LONG_LINE for line in lines[:SAMPLE_ROWS])
    size = SAMPLE_ROWS_IF_LONG if has_long_lines else SAMPLE_ROWS
    from_first_text = dropwhile(lambda line: line == "", lines)
    separator = find_separator(list(islice(from_first_text, size)))
    filled = ((line, cells) for line, cells in split_rows(lines, separator) if any(cells))
    return separator, list(islice(filled, size))


def find_layout(lines: list[str], separator: str, sample: list[Row], notes: list[str]) -> Layout:
    header, start = find_header(sample, notes)
    body = [cells for line, cells in sample if line >= start and cells != header]
    if not body:
        raise ValueError(NO_DATA)
    if header:
        names = [column_name(cell) for cell in header]
        if has_row_labels(body, header, separator, first_line=lines[start - 1]):
            names.insert(0, "")
    else:
        names = [""] * usual_width(body)
    # Semicolons and tabs are what spreadsheets write in countries where 1.234 means 1234.
    usual_mark = "" if separator in (";", "\t") else "."
    sample_mark = agreed_mark([Column(cells) for cells in zip(*body)], usual_mark)
    return Layout(separator, header, names, start, usual_mark, sample_mark)


def column_name(cell: str) -> str:
    name = tidy(cell)
    return "" if PANDAS_NO_NAME.fullmatch(name) else name


def has_row_labels(body: list[Cells], header: Cells, separator: str, first_line: str) -> bool:
    """Whether each row starts with a label that the header leaves out, as R writes it."""
    if usual_width([trim(cells) for cells in body]) != len(header) + 1:
        return False
    if first_line.startswith('"'):  # R puts its labels in quotes
        return True
    if separator == ",":  # the extra cell may come from a decimal comma
        return False
    labels = [cells[0] for cells in body]
    first_number = 1 if labels[0] == "1" else 0
    numbered = enumerate(labels, first_number)
    return all(is_word(label) or label == str(number) for number, label in numbered)
