"""A table that has been read: its columns by name, and the line that each row came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from neuron.table.column import CellError

ROWS_TO_SEE_COUNTING = 3  # two numbers may differ by 1 by chance


@dataclass
class Table:
    """The columns of a file. A bad cell raises only when its column is asked for."""

    has_header: bool
    notes: list[str]  # what the reader skipped or assumed, to tell the user
    lines: Sequence[int] = ()
    blank_rows: int = 0  # data rows with no cell filled, kept so that results line up with the file
    names: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    columns: dict[str, np.ndarray | CellError] = field(default_factory=dict)

    def add(self, position: int, name: str, values: np.ndarray | CellError, numeric: bool) -> None:
        """Take in a column, unless it is the index that pandas and R write with no name."""
        if self.has_header and not name and looks_like_index(position, values):
            self.notes.append(f"Left out column {position + 1}, an index with no name.")
            return
        name = name or default_name(position)
        self.names.append(name)
        self.columns[name] = values
        if numeric:
            self.numeric.append(name)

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
        return list(self.numeric)

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        """One row for each data row and one column for each name; NaN marks a missing value."""
        result = np.empty((len(self.lines), len(names)))
        for position, wanted in enumerate(names):
            name = self.find(wanted)
            column = self.columns[name]
            if isinstance(column, CellError):
                raise ValueError(f"Line {self.line(column.row)}, column {name!r}: {column}")
            result[:, position] = column
        return result

    def line(self, row: int) -> int:
        """The line of the file, counted from 1, on which a data row starts."""
        return self.lines[row]


def looks_like_index(position: int, values: np.ndarray | CellError) -> bool:
    """Whether a column has no fractions, and either comes first or counts up by one."""
    if isinstance(values, CellError):  # labels, such as the names of towns
        return position == 0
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
