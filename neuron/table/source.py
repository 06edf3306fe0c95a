"""Turn a file into rows of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from charset_normalizer import from_bytes

from neuron.files import FilePath
from neuron.table.cells import MISSING, is_word, quantity
from neuron.table.workbook import WORKBOOK_STARTS, read_sheet

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

MAX_MEGABYTES = 250
SAMPLE_ROWS = 200  # rows, from which the layout is read
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ALIGNED, _NO_SEPARATOR = "  ", "\x01"  # two or more spaces; a character that no file holds
_SEPARATORS = "\t", ";", "|", ",", _NO_SEPARATOR, " ", _ALIGNED  # the likeliest first


@dataclass(frozen=True)
class ReadOptions:
    """Lines count from 1, as in the messages."""

    decimal: str | None = None
    encoding: str | None = None
    missing: Collection[str] = ()  # cells that mark a missing value, beside the usual ones
    header: int | None = None  # its line, or 0 for none
    separator: str | None = None
    skip: Collection[int] = ()
    keep: Collection[int] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        try:
            "".encode(self.encoding or "ascii")
        except LookupError:
            raise ValueError(
                f"--encoding {self.encoding!r} is not one that Python knows."
            ) from None
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"--separator is one character or 'tab', not {self.separator!r}.")
        if min([1, *self.skip, *self.keep, self.header or 1]) < 1:
            raise ValueError("Lines count from 1, for --header, --skip and --keep.")
        if both := {*self.skip} & {*self.keep, self.header}:
            raise ValueError(f"Line {min(both)} is given to --skip and to --keep or --header.")


def read_rows(path: FilePath, options: ReadOptions, notes: list[str]) -> tuple[Iterator[Row], str]:
    """The rows, and what separates their cells. In a workbook, nothing does."""
    with open(path, "rb") as file:
        data = file.read(MAX_MEGABYTES * 10**6 + 1)
    if len(data) > MAX_MEGABYTES * 10**6:
        raise ValueError(f"{path} is over {MAX_MEGABYTES} MB. Keep fewer rows or columns.")
    if data.startswith(WORKBOOK_STARTS):
        return iter(read_sheet(data, path, notes)), ""
    text = _decode(data, path, options.encoding, notes)
    # "\r\r\n" comes from a program that wrote "\r\n" in text mode, and \x1a ends a file of DOS.
    text = text.replace("\r\r\n", "\n").replace("．", ".").rstrip(" \r\n\x1a")
    count = 1 + max(text.count("\n"), text.count("\r"))
    if count < max([0, *options.skip, *options.keep, options.header or 0]):
        raise ValueError(f"{path} has only {count:,} lines: see --header, --skip and --keep.")
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    top = [*islice(lines, SAMPLE_ROWS + (options.header or 0))]
    said = re.fullmatch(r'"?sep=(.)"?\s*', "".join(top[:1]))
    if said:
        top[0] = "\n"
    if not options.separator and (count := _names_as_r_prints(top)):
        rows = ("\t".join(line.rsplit(maxsplit=count)) + "\n" for line in chain(top, lines))
        return _split(rows, "\t"), " "
    separator = options.separator or (said[1] if said else _separator(top, options))
    return _split(chain(top, lines), separator), separator


def _decode(data: bytes, path: FilePath, encoding: str | None, notes: list[str]) -> str:
    # These numbers switch off its test of how messy a text looks, which trips on € and −.
    tried = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else _ENCODINGS
    match = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=tried).best()
    if match is None or "\0" in str(match):
        raise ValueError(
            f"{path} is not plain text in {encoding or 'a usual encoding'}. Name its encoding, "
            "as in --encoding cp1251 or --encoding shift_jis, or save the table as CSV (UTF-8)."
        )
    if match.encoding == "cp1252" and not (encoding or data.isascii()):  # most others pass for it
        notes.append("Read as Windows-1252. If any letters look wrong, give --encoding.")
    return str(match).removeprefix("\N{BYTE ORDER MARK}")


def _names_as_r_prints(top: list[str]) -> int:
    """How many an indented header has, if each row has a name in front, which may hold spaces."""
    header, *rows = top or [""]
    names = header.split()
    is_header = re.fullmatch(r"  [^\t,;|]*", header) and all(map(is_word, names))
    have_names = all(row[0].isalpha() and len(row.split()) > len(names) for row in rows)
    return len(names) if is_header and have_names else 0


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator.isspace() and separator != "\t":
        gap = re.compile(r"[ \t]+" if separator == " " else r"[ \t]{2,}|\t")
        lines, separator = (gap.sub("\t", line.strip(" \t\n")) + "\n" for line in lines), "\t"
    # After the last line comes one more, which only a quote that is still open would take in.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    start, cells = 1, [""]
    try:
        for cells in reader:
            if reader.line_num > start and any(e[:1] + e[-1:] == separator + "\n" for e in cells):
                raise ValueError(f'Line {start} has a lone " as a cell. Write out what it repeats.')
            yield start, cells
            first, start = start, reader.line_num + 1
    except csv.Error:
        first = start
    if cells:
        raise ValueError(f"Line {first} opens a quote that is never closed. Close it.")


def _separator(lines: list[str], options: ReadOptions) -> str:
    """The one that splits the most lines alike."""
    start = max((options.header or 1) - 1, 0)
    sample = [
        line
        for number, line in enumerate(lines[start : start + SAMPLE_ROWS], start + 1)
        if number not in options.skip
    ]

    def merit(separator: str) -> tuple[int, bool, bool, int]:
        rows: list[list[str]] = []
        with suppress(ValueError):
            rows += (cells for _, cells in _split(sample, separator))
        rows = [[cell.strip() for cell in cells] for cells in rows]
        numbers = sum(bool(quantity(cell)) for cells in rows for cell in islice(cells, SAMPLE_ROWS))
        if separator == _NO_SEPARATOR:  # a lone column: its values, and a name straight above them
            cells = ["".join(each) for each in rows] + ["", ""]
            has_name = is_word(cells[0]) and bool(cells[1]) and not re.search("[\t;|,]", cells[0])
            gaps = sum(bool(cell and MISSING.fullmatch(cell)) for cell in cells)
            alike = max(numbers + gaps + has_name + (options.decimal == ","), 1)
            return alike, False, False, numbers
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        are_all_numbers = numbers == sum(map(len, rows))
        return max(widths.values(), default=0), are_all_numbers, separator in "\t;|,", numbers

    return max(_SEPARATORS, key=merit)
