"""Turn a column of cells into numbers, with one decimal mark and one unit for all of them."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

import numpy as np

from neuron.table.cells import MISSING, THOUSANDS, UNIT, decimal_marks

TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
QUOTED_LETTERS = 60  # a message shows this much of a cell
CELL_BREAK = "\0"  # no text file holds it
DIGITS_TO_ONES = bytes.maketrans(b"23456789", b"11111111")


class CellError(ValueError):
    """A cell that cannot be read. The message says what is wrong with it."""

    def __init__(self, row: int, cell: str, problem: str) -> None:
        super().__init__(f"{cell[:QUOTED_LETTERS]!r} {problem}")
        self.row = row


def shapes_of(text: str) -> list[str]:
    """The shape of each cell in a column's text: 12.5 and 47.3 both have the shape 11.1.

    A leading zero stays, because 0.125 cannot be a count of thousands and 1.125 can.
    """
    ones = text.encode().translate(DIGITS_TO_ONES).decode()
    ones = ones.replace("10", "11").replace("10", "11")  # twice, for the two zeros of 100
    return list(map(sys.intern, ones.split(CELL_BREAK)))  # equal shapes share their memory


class Column:
    """The cells of one column, and what they say about their decimal mark.

    A million cells have only a few shapes, so it judges each shape instead of each cell.
    """

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.text = CELL_BREAK.join(cells)  # one replace() on this does the whole column
        self.shapes = shapes_of(self.text)
        self.missing: set[str] = set()
        self.filled: dict[str, str] = {}  # every other shape, and the decimal marks that suit it
        self.unclear: set[str] = set()  # such as 1.234, which is 1234 in Germany

        votes: Counter[str] = Counter()
        for shape, count in Counter(self.shapes).items():
            if MISSING.fullmatch(shape):
                self.missing.add(shape)
                continue
            marks = decimal_marks(shape)
            self.filled[shape] = marks
            if marks == ".," and re.search("[.,]", shape):
                self.unclear.add(shape)
                votes["unclear"] += count
            else:
                votes[marks or "text"] += count

        points, commas = votes["."], votes[","]
        self.mark = ""
        if points or commas:
            self.mark = "." if points >= commas else ","
        self.is_sure_of_mark = max(points, commas) >= votes["unclear"]
        # Typos do not make a column text. It takes more than twice as much text as numbers.
        numbers = votes.total() - votes["text"]
        self.is_numeric = numbers > 0 and votes["text"] <= 2 * numbers

    def numbers(self, file_mark: str) -> np.ndarray:
        """The values, NaN where one is missing. `file_mark` is "" if the file settles none."""
        if self.filled and all(shape.lower() in TRUTH for shape in self.filled):
            return np.array([TRUTH.get(cell.lower(), "nan") for cell in self.cells], float)
        words = {shape for shape, marks in self.filled.items() if not marks}
        self._refuse(words, "is not a number. Correct it, empty the cell or leave the column out.")
        values = self._convert(self._common_mark(file_mark), self._common_unit())
        infinite = np.isinf(values)
        if infinite.any():
            row = int(infinite.argmax())
            raise CellError(row, self.cells[row], "is too large. Use a larger unit.")
        return values

    def _common_mark(self, file_mark: str) -> str:
        """The decimal mark, which has to suit every cell."""
        own_mark = self.mark or "."  # whole numbers read the same with either
        mark = own_mark if self.is_sure_of_mark else file_mark
        if not mark:
            fix = "Save the file without thousands separators, or add a 0 to the decimals."
            self._refuse(self.unclear, f"may have decimals or thousands. {fix}")
        others = {shape for shape, marks in self.filled.items() if mark not in marks}
        self._refuse(others, f"does not have the decimal mark {mark!r} like the rest. Change it.")
        return mark

    def _common_unit(self) -> str:
        """The first unit in the column, or "". No cell may have another."""
        units = {shape: "".join(UNIT.findall(shape)) for shape in self.filled}
        unit = next((found for found in units.values() if found), "")
        allowed = {unit} if unit == "%" else {unit, ""}  # beside 5%, a bare 0.5 could be 50%
        others = {shape for shape in units if units[shape] not in allowed}
        self._refuse(others, f"is not in {unit} like other cells. Use one unit in the column.")
        return unit

    def _convert(self, mark: str, unit: str) -> np.ndarray:
        """Rewrite the cells the way that Python writes numbers, and read them."""
        text = self.text
        for decoration in (unit, ")", *THOUSANDS[mark]):
            text = text.replace(decoration, "")
        for minus in "(−–":
            text = text.replace(minus, "-")
        cells = text.replace(mark, ".").split(CELL_BREAK)
        pairs = zip(cells, self.shapes)
        return np.array([np.nan if shape in self.missing else float(cell) for cell, shape in pairs])

    def _refuse(self, shapes: set[str], problem: str) -> None:
        """Raise for the first cell that has one of these shapes, if there are any."""
        if shapes:
            row = next(row for row, shape in enumerate(self.shapes) if shape in shapes)
            raise CellError(row, self.cells[row], problem)


def agreed_mark(columns: Sequence[Column], usual: str) -> str:
    """The decimal mark that the columns of numbers agree on, or else the `usual` one, or ""."""
    marks = {column.mark for column in columns if column.is_numeric and column.mark}
    if len(marks) == 1:
        return marks.pop()
    has_unclear_comma = any("," in shape for column in columns for shape in column.unclear)
    return "" if has_unclear_comma else usual
