"""Work out a file's layout from its first rows: separator, column names and decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, islice, starmap

from neuron.table.cells import is_word, split_unit
from neuron.table.header import find_header
from neuron.table.options import Options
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


def take_sample(lines: list[str], options: Options) -> tuple[str, list[Row]]:
    """The separator, and the first rows that have something in them."""
    has_long_lines = any(len(line) >= LONG_LINE for line in lines[:SAMPLE_ROWS])
    size = SAMPLE_ROWS_IF_LONG if has_long_lines else SAMPLE_ROWS
    from_first_text = dropwhile(lambda line: line == "", lines)
    separator = find_separator(list(islice(from_first_text, size)), options.decimal)
    filled = ((line, cells) for line, cells in split_rows(lines, separator) if any(cells))
    return separator, list(islice(filled, size))


def find_layout(
    sample: list[Row], separator: str, lines: list[str], options: Options, notes: list[str]
) -> Layout:
    """`lines` are those of a text file. A workbook has none."""
    header, start = find_header(with_plain_values(sample, options), notes)
    body = [cells for line, cells in sample if line >= start and cells != header]
    if not body:
        raise ValueError(NO_DATA)
    if header:
        names = [column_name(cell) for cell in header]
        if lines and has_row_labels(body, header, separator, first_line=lines[start - 1]):
            names.insert(0, "")
    else:
        names = [""] * usual_width(body)
    # Semicolons and tabs are what spreadsheets write in countries where 1.234 means 1234.
    usual_mark = "" if separator in (";", "\t") else "."
    return Layout(separator, header, names, start, usual_mark)


def with_plain_values(sample: list[Row], options: Options) -> list[Row]:
    """The sample with "n.d." as NA and "32 kg" as 32, so that neither is taken for a name.

    A name such as "2024 sales" stays, because the cells below it have no unit.
    """
    with_unit = Counter(
        position
        for _, cells in sample
        for position, cell in enumerate(cells)
        if split_unit(cell)[1]
    )

    def plain(position: int, cell: str) -> str:
        if cell in options.missing:
            return "NA"
        has_units = with_unit[position] > max(1, len(sample) / 2)
        return split_unit(cell)[0] if has_units else cell

    return [(line, tuple(starmap(plain, enumerate(cells)))) for line, cells in sample]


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
