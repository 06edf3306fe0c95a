"""Read the columns of numbers in a file as people save it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from os import PathLike

import numpy as np
from charset_normalizer import from_bytes

from neuron.progress import progress
from neuron.table.cells import MISSING, CellError, Column, file_mark, is_value
from neuron.table.layout import (
    SPACES,
    Row,
    find_header,
    find_separator,
    has_row_labels,
    is_remark,
    split,
    trim,
    usual_width,
)

MAX_MEGABYTES = 250
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NO_DATA = "The file has no rows of data. Put them below the column names."
SAMPLE = 200  # the layout is judged from this many rows
BLOCK = 50_000  # rows between two moves of the progress bar
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|median) ?:?", re.I)


@dataclass
class Table:
    """The columns of a file. A bad cell raises only when its column is asked for."""

    has_header: bool
    notes: list[str]
    lines: Sequence[int] = ()
    blank_rows: int = 0  # data rows with no cell filled, kept so that results line up with the file
    names: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    columns: dict[str, np.ndarray | CellError] = field(default_factory=dict)

    def add(self, position: int, name: str, values: np.ndarray | CellError, numeric: bool) -> None:
        """Take in a column, unless it is the index that pandas and R write with no name."""
        fractions = isinstance(values, np.ndarray) and (values > np.floor(values)).any()
        counts = isinstance(values, np.ndarray) and len(values) > 2 and (np.diff(values) == 1).all()
        if self.has_header and not name and not fractions and (position == 0 or counts):
            self.notes.append(f"Left out column {position + 1}, an index with no name.")
            return
        name = name or f"col{position + 1}"
        self.names.append(name)
        self.columns[name] = values
        if numeric:
            self.numeric.append(name)

    def find(self, name: str) -> str:
        """The column called `name`, in another letter case if need be."""
        near = (known for known in self.names if tidy(known).casefold() == tidy(name).casefold())
        found = [name] * self.names.count(name) or list(near)
        if len(found) != 1:
            problem = "More than one column is" if found else "No column is"
            listing = ", ".join(map(repr, self.names))
            raise ValueError(f"{problem} called {name!r}. The columns are {listing}.")
        return found[0]

    def numeric_names(self) -> list[str]:
        """The columns that hold numbers, typos or not."""
        return list(self.numeric)

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        """One row for each data row and one column for each name; NaN marks a missing value."""
        result = np.empty((len(self.lines), len(names)))
        for position, name in enumerate(map(self.find, names)):
            column = self.columns[name]
            if isinstance(column, CellError):
                row, problem = column.args
                raise ValueError(f"Line {self.line(row)}, column {name!r}: {problem}")
            result[:, position] = column
        return result

    def line(self, row: int) -> int:
        """The line of the file, counted from 1, on which a data row starts."""
        return self.lines[row]


def read_table(path: str | PathLike[str]) -> Table:
    """Read a file of separated values, or raise a ValueError that says what to change."""
    lines = read_lines(path)
    longest = max(map(len, lines[:SAMPLE]), default=0)
    size = SAMPLE if longest < 1000 else SAMPLE // 10  # a wide table says enough in fewer rows
    separator = find_separator(list(islice(dropwhile(lambda line: not line, lines), size)))
    sample = list(islice((row for row in split(lines, separator) if any(row[1])), size))
    if not sample:
        raise ValueError(f"{path} is empty.")
    notes: list[str] = []
    header, start = find_header(sample, notes)
    body = [cells for line, cells in sample if line >= start and cells != header]
    if not body:
        raise ValueError(NO_DATA)
    names = [re.sub(r"^Unnamed: \d+$", "", tidy(name)) for name in header]
    if header and has_row_labels(body, len(header), separator, lines[start - 1]):
        names.insert(0, "")
    names = names or [""] * usual_width(body)
    table = Table(bool(header), notes)

    # Semicolons and tabs are what spreadsheets write in countries where 1.234 means 1234.
    usual_mark = "" if separator in ";\t" else "."
    lines = lines[start - 1 :]
    points = file_mark([Column(cells) for cells in zip(*body)], usual_mark) == "."
    plain = points or not any("." in line for line in lines)
    if plain and (grid := read_plain(lines, separator, len(names))) is not None:
        table.lines = range(start, start + len(grid))
        for position, (name, values) in enumerate(zip(names, grid.T)):
            table.add(position, name, values, numeric=True)
    else:
        rows = split(progress(lines, "Reading", " lines", len(lines)), separator, start)
        read_columns(table, data_rows(list(rows), header, names, notes), names, usual_mark)
    if not table.lines:
        raise ValueError(NO_DATA)
    note_sums(table)
    return table


def tidy(name: str) -> str:
    """A name without stray spaces or line breaks, and with its accents stored one way."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def read_lines(path: str | PathLike[str]) -> list[str]:
    """The lines of a text file, less the blank ones at its end."""
    with open(path, "rb") as file:
        data = file.read(MAX_MEGABYTES * 10**6 + 1)
    if len(data) > MAX_MEGABYTES * 10**6:
        raise ValueError(f"{path} is over {MAX_MEGABYTES} MB. Keep fewer rows or columns.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a workbook or an archive. Open it and save the table as CSV.")
    # Its test of how messy a text looks is meant for prose and trips on € and −, so switch it off.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(f"{path} is not plain text. Save the table as CSV (UTF-8).")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    while lines and not lines[-1].strip(" \x1a"):
        lines.pop()
    return lines


def read_plain(lines: list[str], separator: str, width: int) -> np.ndarray | None:
    """The quick way, for lines of plain numbers and plain gaps. None if they are anything else."""
    if not all(map(str.strip, lines)):
        return None
    delimiter = None if separator in SPACES else separator
    inside = f"[^{re.escape(separator)}\n]"
    gap = re.compile(rf"(?<!{inside})(?:NA|\?|)(?!{inside})" if delimiter else r"(?<!\S)NA(?!\S)")

    def load(block: list[str]) -> np.ndarray:
        with suppress(ValueError):
            return np.loadtxt(block, comments=None, delimiter=delimiter, ndmin=2)
        block = gap.sub("nan", "\n".join(block)).split("\n")
        return np.loadtxt(block, comments=None, delimiter=delimiter, ndmin=2)

    starts = range(0, len(lines), BLOCK)
    try:
        grid = np.vstack(
            [
                load(lines[n : n + BLOCK])
                for n in progress(starts, "Reading", " blocks", len(starts))
            ]
        )
    except ValueError:
        return None
    gaps = np.isnan(grid)
    has_blanks = gaps.any() and (gaps.all(axis=0).any() or gaps.all(axis=1).any())
    return None if grid.shape[1] != width or has_blanks or np.isinf(grid).any() else grid


def data_rows(
    rows: list[Row], header: Sequence[str], names: list[str], notes: list[str]
) -> list[Row]:
    """The rows that hold data, each with one cell for each name."""
    width, named = len(names), len(trim(names)) or len(names)
    numbers_first = any(cells and is_value(cells[0]) for _, cells in rows[:SAMPLE])
    while rows:
        line, cells = rows[-1]
        label = next(filter(None, cells), "")
        # "Average" is a category, not a summary, if other rows have it too.
        summary = SUMMARY.fullmatch(label) and sum(label in other for _, other in rows) == 1
        if summary or (label and width > 1 and is_remark(cells, numbers_first)):
            notes.append(f"Skipped line {line}, below the table: {label[:60]!r}.")
        elif label or (width == 1 and cells):
            break
        rows.pop()

    kept = []
    for row in rows:
        line, cells = row
        if cells == header:
            notes.append(f"Skipped line {line}, which repeats the header.")
        elif len(cells) == width:
            kept.append(row)
        elif len(cells) < 2 and not any(cells) and width > 1:
            continue
        elif (len(cells) >= named and not any(cells[width:])) or all(map(MISSING.fullmatch, cells)):
            kept.append((line, (cells + ("",) * width)[:width]))
        else:
            last = min(len(cells), width - 1)
            where = "nothing for" if len(cells) < width else f"{cells[width]!r} after"
            raise ValueError(
                f"Line {line} should have {width} cells but has {len(cells)}: {where} column "
                f"{names[last] or f'col{last + 1}'!r}. Give each column a name and one cell in "
                "each row, and put quotes around a cell that holds the separator."
            )
    return kept


def read_columns(table: Table, rows: list[Row], names: list[str], usual_mark: str) -> None:
    """The careful way: judge each column, settle the decimal mark, and then convert."""
    table.lines = [line for line, _ in rows]
    table.blank_rows = sum(not any(cells) for _, cells in rows)
    positions = progress(range(len(names)), "Checking", " columns", len(names))
    columns = [Column([cells[n] for _, cells in rows]) for n in positions]
    rows.clear()  # the columns now hold every cell
    mark = file_mark(columns, usual_mark)
    if mark == ",":
        table.notes.append("The decimal mark is a comma: 1,5 is read as 1.5.")
    for position, column in enumerate(progress(columns, "Converting", " columns", len(columns))):
        name = names[position]
        if column.numeric and "%" in column.text:
            table.notes.append(f"Column {name or position + 1!r} is in percent: 5% is read as 5.")
        try:
            if name or any(column.cells):
                table.add(position, name, column.numbers(mark), column.numeric)
        except CellError as error:
            table.add(position, name, error, column.numeric)


def note_sums(table: Table) -> None:
    """Point out a last row that looks like totals but has no label to say so."""
    columns = [c for name in table.numeric if isinstance(c := table.columns[name], np.ndarray)]
    with np.errstate(all="ignore"):
        sums = [c[-1] != 0 and math.isclose(c[-1], np.nansum(c[:-1])) for c in columns]
    if len(table.lines) > 4 and sum(sums) > 1:
        table.notes.append(f"Line {table.line(-1)} is the sum of the rest. Delete it if a total.")
