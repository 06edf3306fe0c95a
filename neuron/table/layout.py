"""Work out a file's layout from its first rows: the separator, the header, and what is no data."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from statistics import mode

from neuron.table.cells import is_value, is_word, marks

SPACES = {"  ": re.compile(r"\s{2,}|\t"), " ": re.compile(r"\s+")}
SEPARATORS = ["\t", ";", "|", ",", *SPACES]
ONE_COLUMN = "\x1f"  # a separator that nobody types
UNITS = re.compile(
    r"[(\[].*[)\]]|\W+|°.|\w+/\w+|[kcmµ]?[gmslNVW][²³23]?|sq.? ?ft|USD|EUR|(unit|year|dollar)s?"
)

Row = tuple[int, tuple[str, ...]]  # the line it starts on, and its cells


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
