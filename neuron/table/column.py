"""One column of a table. Its cells are read as numbers or as categories when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from neuron.table.cells import MISSING, decimal_marks, split_unit
from neuron.table.kinds import Kind, kind_of
from neuron.table.numerals import Numerals, Reading, as_python_writes
from neuron.table.options import Options

TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
IS_A_DATE = "is a date or a time. Make it a number, such as a count of days, or leave it out."


class Column:
    def __init__(self, cells: Sequence[str], options: Options) -> None:
        self.cells = cells
        self.options = options
        self.kind = kind_of(cells, options.missing)
        self.file_mark = ""  # set once all the columns have had their say

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.unmarked_cells())

    def unmarked_cells(self) -> list[str]:
        """The cells, with the user's markers for a missing value left empty."""
        markers = self.options.missing
        if not markers:
            return list(self.cells)
        return ["" if cell in markers else cell for cell in self.cells]

    @cached_property
    def reading(self) -> Reading:
        if self.kind is Kind.DATES:
            codes, _ = self.categories
            return Reading(np.full(len(codes), np.nan), codes >= 0, IS_A_DATE)
        reading = self.numerals.read(self.file_mark, is_given=self.options.decimal is not None)
        reading.values[self.is_marked_missing(reading.values)] = np.nan
        return reading

    def is_marked_missing(self, values: np.ndarray) -> np.ndarray:
        """Markers that are numbers match by value, so that -200 stands for -200.0 too."""
        markers = []
        for marker in self.options.missing:
            digits, _ = split_unit(marker)
            if marks := decimal_marks(digits):
                mark = self.file_mark if self.file_mark and self.file_mark in marks else marks[0]
                markers.append(float(as_python_writes(digits, mark)))
        return np.isin(values, markers)

    def truth_values(self) -> np.ndarray | None:
        """1 for yes and 0 for no, if the column holds nothing else."""
        codes, labels = self.categories
        if not labels or not all(label.lower() in TRUTH for label in labels):
            return None
        values = [TRUTH[label.lower()] for label in labels]
        return np.array([*values, np.nan]).take(codes)  # the code -1 picks the last

    @cached_property
    def categories(self) -> tuple[np.ndarray, list[str]]:
        """Each row's index into the distinct cells, or -1 if it is missing, and those cells."""
        cells = self.unmarked_cells()
        if self.kind is Kind.NUMBERS:  # here the reading knows best what is missing
            is_filled = self.reading.is_bad | ~np.isnan(self.reading.values)
            cells = [cell if filled else "" for cell, filled in zip(cells, is_filled.tolist())]
            labels = [cell for cell in dict.fromkeys(cells) if cell]
        else:
            labels = _labels_among(list(dict.fromkeys(cells)))
        codes = {label: code for code, label in enumerate(labels)}
        return np.fromiter(map(codes.get, cells, repeat(-1)), int), labels

    def cleared(self, rows: Sequence[int], length: int) -> "Column":
        """This column with `rows` emptied and cut to `length`, judged anew without them."""
        cells = list(self.cells)
        for row in rows:
            cells[row] = ""
        column = Column(cells[:length], self.options)
        column.file_mark = self.file_mark
        return column


def _labels_among(texts: list[str]) -> list[str]:
    """None is a gap among Python's True and False, but a category among kinds of garage."""
    labels = [text for text in texts if not MISSING.fullmatch(text)]
    if all(label.lower() in TRUTH for label in labels):
        return labels
    return labels + [text for text in texts if text.lower() == "none"]


def agreed_mark(columns: Sequence[Column], usual: str) -> str:
    """The decimal mark that the columns of numbers agree on, or else the `usual` one, or ""."""
    numeric = [column.numerals for column in columns if column.kind is Kind.NUMBERS]
    marks = {column.mark for column in numeric if column.mark and column.are_surely_numbers()}
    if len(marks) == 1:
        return marks.pop()
    has_unclear_comma = any("," in shape for column in numeric for shape in column.unclear)
    return "" if has_unclear_comma else usual
