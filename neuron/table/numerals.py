"""Turn a column of cells into numbers, with one decimal mark and one unit for all of them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from neuron.table.cells import (
    CURRENCY,
    DASH,
    MISSING,
    SIGN,
    THOUSANDS,
    decimal_marks,
    is_accounting_zero,
    split_unit,
    with_raised_powers,
)

CELL_BREAK = "\0"  # no text file holds it
DIGITS_TO_ONES = bytes.maketrans(b"23456789", b"11111111")
NOT_A_NUMBER = "is not a number. Correct it, empty the cell or leave the column out."
UNCLEAR_MARK = "may have decimals or thousands. Give the mark: --decimal '.' or --decimal ','."
UNCLEAR_DASH = "may be zero or missing among sums of money. Write 0, or give --missing={}."


@dataclass
class Reading:
    """The numbers in a column, and the cells that gave none."""

    values: np.ndarray  # NaN where a cell is missing or bad
    is_bad: np.ndarray
    problem: str = ""  # what is wrong with the first bad cell
    notes: list[str] = field(default_factory=list)  # each goes on from "Column 'x'"


def shapes_of(text: str) -> list[str]:
    """The shape of each cell in a column's text: 12.5 and 47.3 both have the shape 11.1.

    A leading zero stays, because 0.125 cannot be a count of thousands and 1.125 can.
    """
    ones = text.encode().translate(DIGITS_TO_ONES).decode()
    ones = ones.replace("10", "11").replace("10", "11")  # twice, for the two zeros of 100
    return ones.split(CELL_BREAK)


def as_python_writes(text: str, mark: str) -> str:
    """Numbers with no unit, rewritten for `float`."""
    for decoration in (")", *THOUSANDS[mark]):
        text = text.replace(decoration, "")
    for minus in "(−–":
        text = text.replace(minus, "-")
    return text.replace(mark, ".")


class Numerals:
    """The cells of one column, and what they say about their unit and decimal mark.

    A million cells have only a few shapes, so it judges each shape instead of each cell.
    """

    def __init__(self, cells: Sequence[str]) -> None:
        # One replace() on this text does the whole column.
        self.text = with_raised_powers(CELL_BREAK.join(cells))
        self.shapes = shapes_of(self.text)
        self.counts = Counter(self.shapes)
        self.words: set[str] = set()
        self.zeros: set[str] = set()  # written as "$ -"
        self.digits: dict[str, str] = {}  # each shape that is a number, without its unit
        self.units: dict[str, str] = {}
        for shape in self.counts:
            digits, unit = split_unit(shape)
            if decimal_marks(digits):
                self.digits[shape], self.units[shape] = digits, unit
            elif is_accounting_zero(shape):
                self.zeros.add(shape)
            elif not MISSING.fullmatch(shape):
                self.words.add(shape)

        self.unit = self._commonest_unit()
        self.is_money = CURRENCY.fullmatch(self.unit) is not None
        self.marks = {shape: self._marks_that_suit(shape) for shape in self.digits}
        self.unclear = {  # such as 1.234, which is 1234 in Germany
            shape
            for shape, marks in self.marks.items()
            if marks == ".," and re.search("[.,]", self.digits[shape])
        }
        self.mark = self._commonest_mark()

    def _commonest_unit(self) -> str:
        votes: Counter[str] = Counter()
        for shape, unit in self.units.items():
            votes[unit] += self.counts[shape]
        if any(CURRENCY.fullmatch(unit) for unit in votes):  # often on the first row alone
            del votes[""]
        return max(votes, key=lambda unit: (votes[unit], bool(unit)), default="")

    def _marks_that_suit(self, shape: str) -> str:
        return decimal_marks(shape) or decimal_marks(self.digits[shape])

    def _commonest_mark(self) -> str:
        """Going by the cells that can be read in only one way. "" if there are none."""
        votes: Counter[str] = Counter()
        for shape, marks in self.marks.items():
            votes[marks] += self.counts[shape]
        if not votes["."] and not votes[","]:
            return ""
        return "." if votes["."] >= votes[","] else ","

    def are_surely_numbers(self) -> bool:
        """False if they may be codes or versions, as 01.5 is, or 1.2 beside 1.2.3."""
        is_padded = any(re.match(r"0\d", digits) for digits in self.digits.values())
        return not is_padded and not any(re.search(r"\d[.,]\d", word) for word in self.words)

    def read(self, file_mark: str, is_given: bool) -> Reading:
        """`file_mark` is the user's if it `is_given`, or else the other columns', or ""."""
        mark = file_mark if is_given else self.mark or self._borrowed_mark(file_mark)
        problems = self._problems(mark)
        good = self.digits.keys() - problems.keys()
        values = self._convert(good, mark or ".")
        values[self._has_shape(self.zeros)] = 0
        is_bad = self._has_shape(problems) | np.isinf(values)
        values[is_bad] = np.nan
        reading = Reading(values, is_bad)
        if is_bad.any():
            first = self.shapes[int(is_bad.argmax())]
            reading.problem = problems.get(first, "is too large. Use a larger unit.")
        if self.unit == "%":
            reading.notes.append("is in percent: 5% is read as 5.")
        elif self.unit and not self.is_money and not is_bad.all():
            reading.notes.append(f"is in {self.unit}: 5 {self.unit} is read as 5.")
        return reading

    def borrows_point(self) -> bool:
        """Whether 1.200 is read as 1.2 only because the file's decimal mark is a point."""
        has_unclear_point = any("." in self.digits[shape] for shape in self.unclear)
        return has_unclear_point and not self.mark and self._borrowed_mark(".") == "."

    def _borrowed_mark(self, file_mark: str) -> str:
        """The file's mark, unless it makes 1.2 of a 1.200 that stands beside 950 or a €."""
        gives_decimals = any(file_mark in self.digits[shape] for shape in self.unclear)
        has_whole = any(re.fullmatch(r"\W?[1-9]\d*\)?", digits) for digits in self.digits.values())
        return "" if gives_decimals and (has_whole or self.is_money) else file_mark

    def _problems(self, mark: str) -> dict[str, str]:
        """What is wrong with each shape that cannot be read."""
        problems = dict.fromkeys(self.words, NOT_A_NUMBER)
        for shape, unit in self.units.items():
            if unit and not self.unit:
                problems[shape] = "is not a bare number like other cells. Correct it."
            elif unit != self.unit and (unit or not self.is_money):
                problems[shape] = f"is not in {self.unit} like other cells. Use one unit for all."
            elif not mark and shape in self.unclear:
                problems[shape] = UNCLEAR_MARK
            elif mark not in self.marks[shape]:
                problems[shape] = f"does not have the decimal mark {mark!r}. Change it."
        # A spreadsheet's accounting format writes 0 as a dash, and -5 as (5).
        if self.is_money or any("(" in digits for digits in self.digits.values()):
            for shape in filter(DASH.fullmatch, self.counts):
                problems[shape] = UNCLEAR_DASH.format(shape)
        return problems

    def _convert(self, good: Collection[str], mark: str) -> np.ndarray:
        """The value of each cell that has a `good` shape, and NaN for the others."""
        is_good = self._has_shape(good)
        if SIGN.fullmatch(self.unit):
            text = self.text.replace(self.unit, "")
        else:  # only at the end of a cell, for the unit may be the e of 1e5
            text = (self.text + CELL_BREAK).replace(self.unit + CELL_BREAK, CELL_BREAK)
        text = as_python_writes(text, mark)
        cells = compress(text.split(CELL_BREAK), is_good.tolist())
        values = np.full(len(self.shapes), np.nan)
        values[is_good] = np.fromiter(map(float, cells), float)
        return values

    def _has_shape(self, wanted: Collection[str]) -> np.ndarray:
        if len(wanted) in (0, len(self.counts)):  # none or all, which needs no look at each cell
            return np.full(len(self.shapes), bool(wanted))
        return np.fromiter(map(wanted.__contains__, self.shapes), bool)
