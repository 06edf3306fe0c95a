"""A table that has been read: its columns by name, and the line that each row came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from neuron.table.cells import QUOTED_LETTERS
from neuron.table.column import Column
from neuron.table.kinds import Kind

__all__ = ["Kind", "Table", "default_name", "tidy"]

ROWS_TO_SEE_COUNTING = 3  # two numbers may differ by 1 by chance


@dataclass
class Table:
    """The columns of a file. A bad cell raises only when its column is asked for."""

    has_header: bool
    notes: list[str]  # what the reader skipped or assumed, to tell the user
    lines: Sequence[int] = ()
    # Data rows with no cell filled. They are kept so that results line up with the file.
    blanks: set[int] = field(default_factory=set)
    names: list[str] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)

    @property
    def blank_rows(self) -> int:
        return len(self.blanks)

    def add(self, position: int, name: str, column: Column) -> None:
        """Take in a column, unless it is the index that pandas and R write with no name."""
        if self.has_header and not name and looks_like_index(position, column):
            self.notes.append(f"Left out column {position + 1}, an index with no name.")
            return
        name = name or default_name(position)
        self.names.append(name)
        self.columns[name] = column
        if column.kind is Kind.NUMBERS:
            self.notes.extend(f"Column {name!r} {note}" for note in column.reading.notes)

    def find(self, name: str) -> str:
        """The column called `name`, in another letter case if need be."""
        found = [known for known in self.names if known == name]
        if not found:
            wanted = tidy(name).casefold()
            found = [known for known in self.names if tidy(known).casefold() == wanted]
        if len(found) != 1:
            problem = "More than one column is" if found else "No column is"
            listing = ", ".join(map(repr, self.names))
            raise ValueError(f"{problem} called {name!r}. The columns are {listing}.")
        return found[0]

    def numeric_names(self) -> list[str]:
        """The columns that hold numbers, typos or not."""
        return [name for name in self.names if self.columns[name].kind is Kind.NUMBERS]

    def _column(self, name: str) -> Column:
        """Two columns may share a name, as long as no one asks for their `numbers`."""
        return self.columns[name if name in self.columns else self.find(name)]

    def kind(self, name: str) -> Kind:
        return self._column(name).kind

    def unit(self, name: str) -> str:
        """Such as "kg", "%" or "$". It is "" for bare numbers and for text."""
        column = self._column(name)
        return column.numerals.unit if column.kind is Kind.NUMBERS else ""

    def readable(self, name: str) -> np.ndarray:
        """A column's numbers, with NaN for each cell that is missing, bad or text."""
        return self._column(name).reading.values.copy()

    def is_unreadable(self, name: str) -> np.ndarray:
        """For each row, whether its cell is filled and yet gives no number."""
        return self._column(name).reading.is_bad.copy()

    def categories(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each row's index into a column's distinct cells, or -1 if missing, and those cells."""
        return self._column(name).categories

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        """One row for each data row and one column for each name; NaN marks a missing value."""
        result = np.empty((len(self.lines), len(names)))
        for position, name in enumerate(names):
            result[:, position] = self._numbers_of(self.find(name))
        return result

    def _numbers_of(self, name: str) -> np.ndarray:
        column = self.columns[name]
        if column.kind is Kind.TEXT and (truth := column.truth_values()) is not None:
            return truth
        reading = column.reading
        if reading.is_bad.any():
            row = int(reading.is_bad.argmax())
            cell = column.cells[row][:QUOTED_LETTERS]
            raise ValueError(f"Line {self.line(row)}, column {name!r}: {cell!r} {reading.problem}")
        return reading.values

    def clear_rows(self, rows: Sequence[int]) -> None:
        """Make these rows blank, and drop the blank rows that this leaves at the end."""
        if len(rows) == 0:
            return
        length = len(self.lines)
        self.blanks.update(int(row) % length for row in rows)
        while length - 1 in self.blanks:
            length -= 1
            self.blanks.remove(length)
        self.lines = self.lines[:length]
        self.columns = {name: column.cleared(rows, length) for name, column in self.columns.items()}

    def line(self, row: int) -> int:
        """The line of the file, counted from 1, on which a data row starts."""
        return self.lines[row]


def looks_like_index(position: int, column: Column) -> bool:
    """Whether a column has no fractions, and either comes first or counts up by one."""
    if column.reading.is_bad.any():  # labels, such as the names of towns
        return position == 0
    values = column.reading.values
    if (values > np.floor(values)).any():
        return False
    if position == 0:
        return True
    return len(values) >= ROWS_TO_SEE_COUNTING and bool((np.diff(values) == 1).all())


def default_name(position: int) -> str:
    return f"col{position + 1}"


def tidy(name: str) -> str:
    """A name without stray spaces or line breaks, and with its accents stored one way."""
    return unicodedata.normalize("NFC", " ".join(name.split()))
