"""Find the table in a file as people save it: its separator, its header and its rows."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, islice, takewhile
from os import PathLike
from statistics import mode

import numpy as np
from charset_normalizer import from_bytes

from neuron.cli.cells import MISSING, CellError, Column, file_mark, is_value, is_word, marks
from neuron.progress import progress

MAX_MEGABYTES = 250
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NO_DATA = "The file has no rows of data. Put them below the column names."
SAMPLE = 200  # the layout is judged from this many rows
BLOCK = 50_000  # rows between two moves of the progress bar
SPACES = {"  ": re.compile(r"\s{2,}|\t"), " ": re.compile(r"\s+")}
SEPARATORS = ["\t", ";", "|", ",", *SPACES]
ONE_COLUMN = "\x1f"  # a separator that nobody types
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|median) ?:?", re.I)
UNITS = re.compile(
    r"[(\[].*[)\]]|\W+|°.|\w+/\w+|[kcmµ]?[gmslNVW][²³23]?|sq.? ?ft|USD|EUR|(unit|year|dollar)s?"
)

Row = tuple[int, tuple[str, ...]]  # the line it starts on, and its cells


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
            table.add(position, name, values, numeric=not np.isnan(values).all())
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


def split(lines: Iterable[str], separator: str, start: int = 1) -> Iterator[Row]:
    """Cut lines into rows. A cell in quotes may hold separators and line breaks."""
    if gap := SPACES.get(separator):
        lines, separator = (gap.sub("\t", line.strip()) for line in lines), "\t"
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    line = start
    try:
        for cells in reader:
            end = start + reader.line_num
            if end > line + 1 and swallows_rows(cells, separator):
                raise csv.Error
            yield line, tuple(map(str.strip, cells))
            line = end
    except csv.Error:
        raise ValueError(f"Line {line} has a cell that runs on. Close its quote.") from None


def swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds rows of data, as after a quote that was left open."""
    inner = [line.split(separator) for cell in cells for line in cell.split("\n")[1:]]
    return any(len(row) >= len(cells) and any(marks(c.strip()) for c in row) for row in inner)


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells, going by the rows that look like data."""
    return mode(map(len, [cells for cells in rows if any(map(is_value, cells))] or rows))


def trim(cells: Sequence[str]) -> Sequence[str]:
    """A row without the empty cells at its end."""
    return cells[: max((n for n, cell in enumerate(cells, 1) if cell), default=0)]


def find_separator(lines: list[str]) -> str:
    """The separator that cuts the most rows cleanly into numbers."""
    top = [line.strip(" ") for line in lines if line.strip()]
    if top and (stated := re.match(r'"?sep=([,;|\t])', lines[0], re.I)):  # Excel's own hint
        return stated[1]

    def score(separator: str) -> tuple[int, int, int]:
        rows: list[tuple[str, ...]] = []
        with suppress(ValueError):  # an open quote is reported once the separator is known
            rows.extend(cells for _, cells in split(top, separator) if len(cells) > 1)
        width = usual_width(rows) if rows else 0
        rows = [cells for cells in rows if len(cells) == width]
        data = [cells for cells in rows if any(map(is_value, cells))]
        # The wrong separator leaves the right one beside a number, as in "5;2".
        text = [" ".join(cell for cell in cells if not marks(cell)) for cells in data]
        clean = sum(not re.search(r"\d[,;|]|[,;|]\d", cells) for cells in text)
        digits = sum(map(str.isdigit, "".join(c for cells in data for c in cells if marks(c))))
        return clean, digits, len(rows)

    scores = {separator: score(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    _, digits, rows = scores[best]
    # Under a lone name, "1,5" is one number; a name with spaces alone makes no table either.
    values = [is_value(line.strip()) for line in lines[1:]]
    lone = values[:1] == [True] and 2 * sum(values) > len(values) and not is_value(top[0])
    lone = lone and len(next(split(top, best))[1]) == 1
    return ONE_COLUMN if lone or not (digits or rows > (best in SPACES)) else best


def find_header(sample: list[Row], notes: list[str]) -> tuple[Sequence[str], int]:
    """The column names, none if there is no header, and the line where the data starts."""
    width = usual_width([cells for _, cells in sample])
    data = [row for row in sample if len(row[1]) == width and any(map(is_value, row[1]))]
    numeric = [
        position
        for position, column in enumerate(zip(*(cells for _, cells in data)))
        if sum(map(is_value, column)) >= max(1, sum(map(is_word, column)))
    ]

    def mostly(test: Callable[[str], bool], cells: Sequence[str]) -> bool:
        return 2 * sum(test(cells[n]) for n in numeric if n < len(cells)) > len(numeric)

    def could_be_names(cells: Sequence[str]) -> bool:
        several_words = any(map(is_word, cells[1:])) and not any(map(is_value, cells))
        return several_words or mostly(is_word, cells) or (not data and len(cells) == width)

    def merit(row: Row) -> tuple[int, ...]:
        """Titles and group names leave cells empty, so the fullest row wins; then the lowest."""
        line, cells = row
        if width == 1:  # a word straight below another is a bad value
            return line - 1 not in dict(sample), line
        words, values = sum(map(bool, cells)), sum(map(is_value, cells))
        return len(cells) == width, not is_units(cells), -values, words, line if data else -line

    if len(data) > 1 and numbers_are_names(data):
        first, candidates = data[0][0], data[:1]
    else:
        full = [line for line, cells in data if mostly(is_value, cells)]
        first = (full or [sample[-1][0] + 1])[0]
        candidates = [row for row in sample if row[0] < first and could_be_names(row[1])]
    if candidates:
        top, header = max(candidates, key=merit)
        start = top + 1 + "".join(header).count("\n")
        header = header[1:] if header[0] == "#" and len(header) > width else header
        for line, cells in [row for row in sample if top < row[0] < first][:1]:
            if (
                width > 1
                and is_units(cells)
                and any(map(is_word, cells[min(numeric, default=0) :]))
            ):
                notes.append(f"Skipped line {line}, a row of units.")
                start = line + 1
    else:
        titles = takewhile(lambda row: row[0] < first and is_remark(row[1], 0 in numeric), sample)
        header, top = (), sample[min(len(list(titles)), len(sample) - 1)][0]
        start = top
        notes.append(f"No header: line {top} is read as data, and the columns are col1, col2...")
    if top > sample[0][0]:
        notes.append(f"Skipped the title above line {top}.")
    return header, start


def numbers_are_names(data: list[Row]) -> bool:
    """Whether the first row with numbers names the columns: years, or the 0, 1, 2 of pandas."""
    line, first = data[0]
    below = [[cell for cell, name in zip(cells, first) if marks(name)] for _, cells in data[1:]]
    numbers = [cell for cell in first if marks(cell)]
    if len(numbers) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers):
        alike = any(re.match(r"[12]\D?\d{3}\b", cell) for cells in below for cell in cells)
        if numbers == sorted(set(numbers)) and not alike:
            return True
    if numbers and list(first) in ([*map(str, range(len(first)))], ["", *numbers]):
        if not first[0]:
            return numbers == [*map(str, range(len(numbers)))] and data[1][1][0] == "0"
        if len(numbers) > 1 and len(below) > 2 and not any("".join(c).isdigit() for c in below):
            raise ValueError(f"Line {line} may be names or data. Name the columns with words.")
    return False


def is_units(cells: Sequence[str]) -> bool:
    """Whether a row reads like "(kg), m/s, %"."""
    units = sum(bool(UNITS.fullmatch(cell)) and not is_value(cell) for cell in cells)
    return 2 * units >= sum(map(bool, cells)) and not any(map(marks, cells))


def is_remark(cells: Sequence[str], numbers_first: bool) -> bool:
    """Whether a row is a title or a footnote, rather than a label whose values are missing."""
    alone = len(trim(cells)) == 1 and (numbers_first or len(cells) == 1)
    return (alone and is_word(cells[0])) or (cells[0][:1] == "#" and not is_value(cells[0]))


def has_row_labels(body: list[tuple[str, ...]], named: int, separator: str, line: str) -> bool:
    """Whether each row starts with a label that the header leaves out, as R writes it."""
    origin = int(body[0][0] == "1")
    labels = all(is_word(cells[0]) or cells[0] == str(n) for n, cells in enumerate(body, origin))
    longer = usual_width([trim(cells) for cells in body]) == named + 1
    return longer and (line.startswith('"') or (labels and separator != ","))


def read_plain(lines: list[str], separator: str, width: int) -> np.ndarray | None:
    """The quick way, for lines of nothing but plain numbers. None if they are anything else."""
    if not all(map(str.strip, lines)):
        return None
    delimiter = None if separator in SPACES else separator
    starts = range(0, len(lines), BLOCK)
    try:
        blocks = (lines[n : n + BLOCK] for n in progress(starts, "Reading", " blocks", len(starts)))
        grid = np.vstack(
            [np.loadtxt(b, comments=None, delimiter=delimiter, ndmin=2) for b in blocks]
        )
    except ValueError:
        return None
    return grid if grid.shape[1] == width and not np.isinf(grid).any() else None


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
