"""Turn the text of cells into numbers, however a spreadsheet has dressed them up."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

MISSING = re.compile(r"|#?n/?a|<na>|n\.a\.|[-+]?nan|null|none|missing|\.|\?+|\*+|[-–—]+", re.I)
TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
UNIT = re.compile(r"(%|(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|kr|zł|Kč)")
SPACERS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
THOUSANDS = {".": "," + SPACERS, ",": "." + SPACERS}  # for each decimal mark
ALL_ONES = bytes.maketrans(b"23456789", b"11111111")


@lru_cache
def grammar(mark: str) -> re.Pattern[str]:
    """The numbers that can be written with this decimal mark. Accountants write -5 as (5)."""
    whole = rf"\d+|(?!0)\d{{1,3}}(?P<gap>[{THOUSANDS[mark]}])\d{{3}}((?P=gap)\d{{3}})*"
    point_only = r"|\d+\.|\d\d?(,\d\d)+,\d{3}(\.\d+)?"  # "760." and India's "12,34,567"
    size = rf"(({whole})([{mark}]\d+)?|[{mark}]\d+{point_only if mark == '.' else ''})"
    return re.compile(rf"([-+−–]|(?P<open>\())?{size}([eE][-+−]?\d+)?(?(open)\))")


@lru_cache(maxsize=10_000)
def marks(cell: str) -> str:
    """The decimal marks under which `cell` is a number: ".", ",", both, or "" for no number."""
    if re.fullmatch(r"-?[$£]\d{1,3},\d{3}", cell):  # dollars and pounds have no third decimal
        return "."
    before, *rest = UNIT.split(cell, maxsplit=1)
    if rest and not (re.search(r"\d", before) and re.search(r"\d", rest[1])):
        cell = before.strip(SPACERS) + rest[1].strip(SPACERS)
    return "".join(mark for mark in ".," if grammar(mark).fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether `cell` is a number, or says outright that one is missing."""
    return bool(marks(cell) or (cell and MISSING.fullmatch(cell)))


def is_word(cell: str) -> bool:
    """Whether `cell` is text, and more than a mistyped number such as 1O.5."""
    mistyped = re.match(r"\W*\d", cell) and not re.search(r"[^\W\d]{2}", cell)
    return bool(cell) and not is_value(cell) and not mistyped


class CellError(ValueError):
    """Its arguments are the row of a cell that cannot be read, and what is wrong with it."""


class Column:
    """The cells of one column, and what they say about their decimal mark."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.text = "\0".join(cells)
        # 12.5 and 47.3 have the same shape, 11.1. A million cells have few shapes, so judge those.
        # Only a leading zero matters: 0.125 cannot be a count of thousands.
        ones = self.text.encode().translate(ALL_ONES).decode().replace("10", "11")
        self.shapes = list(map(sys.intern, ones.replace("10", "11").split("\0")))
        counts = Counter(self.shapes)
        self.missing = {shape for shape in counts if MISSING.fullmatch(shape)}
        self.filled = {shape: marks(shape) for shape in counts if shape not in self.missing}
        self.unclear = {s for s, m in self.filled.items() if m == ".," and re.search("[.,]", s)}
        votes: Counter[str] = Counter()
        for shape, possible in self.filled.items():
            votes["unclear" if shape in self.unclear else possible] += counts[shape]
        self.mark = max(".,", key=votes.__getitem__) if votes["."] or votes[","] else ""
        self.sure = votes[self.mark or "."] >= votes["unclear"]
        # Typos do not make a column text. It takes more than twice as much text as numbers.
        self.numeric = bool(self.filled) and 3 * votes[""] <= 2 * votes.total()
        self.truths = bool(self.filled) and all(shape.lower() in TRUTH for shape in self.filled)

    def refuse(self, shapes: set[str], why: str) -> None:
        """Raise for the first cell that has one of these shapes."""
        if shapes:
            row = next(row for row, shape in enumerate(self.shapes) if shape in shapes)
            raise CellError(row, f"{self.cells[row][:60]!r} {why}")

    def numbers(self, file_mark: str) -> np.ndarray:
        """The values, NaN where one is missing. `file_mark` is "" if the file settles none."""
        if self.truths:
            return np.array([TRUTH.get(cell.lower(), "nan") for cell in self.cells], float)
        words = {shape for shape, possible in self.filled.items() if not possible}
        self.refuse(words, "is not a number. Correct it, empty the cell or leave the column out.")
        mark = (self.mark or ".") if self.sure else file_mark
        if not mark:
            fix = "Save the file without thousands separators, or add a 0 to the decimals."
            self.refuse(self.unclear, f"may have decimals or thousands. {fix}")
        others = {shape for shape, possible in self.filled.items() if mark not in possible}
        self.refuse(others, f"does not have the decimal mark {mark!r} like the rest. Change it.")
        units = {shape: "".join(UNIT.findall(shape)) for shape in self.filled}
        unit = next(filter(None, units.values()), "")
        allowed = {unit} if unit == "%" else {unit, ""}  # beside 5%, a bare 0.5 could be 50%
        others = {shape for shape in units if units[shape] not in allowed}
        self.refuse(others, f"is not in {unit} like other cells. Use one unit in the column.")

        text = self.text
        for decoration in (unit, ")", *THOUSANDS[mark]):
            text = text.replace(decoration, "")
        for minus in "(−–":
            text = text.replace(minus, "-")
        pairs = zip(text.replace(mark, ".").split("\0"), self.shapes)
        values = np.array([np.nan if shape in self.missing else float(n) for n, shape in pairs])
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise CellError(row, f"{self.cells[row][:60]!r} is too large. Use a larger unit.")
        return values


def file_mark(columns: Sequence[Column], usual: str) -> str:
    """The decimal mark that the columns of numbers agree on, or else the `usual` one, or ""."""
    found = {column.mark for column in columns if column.numeric and column.mark}
    if len(found) == 1:
        return found.pop()
    commas = any("," in shape for column in columns for shape in column.unclear)
    return "" if commas else usual
