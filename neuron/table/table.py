"""A data file as named columns, from which numbers or labels are asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.engine.records import Function
from neuron.files import FilePath
from neuron.table.cells import MISSING
from neuron.table.column import Column, Kind, plain
from neuron.table.layout import arrange
from neuron.table.source import ReadOptions, read_rows
from neuron.text import listed, number

MOST_CATEGORIES = 100
NO_LABEL = -1
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Labels(NamedTuple):
    """`codes` has each row's place among the sorted `names`, or NO_LABEL."""

    codes: Array
    names: list[str]

    def among(self, rows: Array) -> Labels:
        """Only those rows, and only the names that they have."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Labels(codes, [self.names[code] for code in used])

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes != NO_LABEL], minlength=len(self.names))

    def indicators(self, column: str) -> dict[str, Array]:
        """For each category its feature, such as [sex=male]: 1, 0, or NaN for an empty cell."""
        gaps = np.where(self.codes == NO_LABEL, np.nan, 0.0)
        names = [indicator_name(column, name) for name in self.names]
        return {name: gaps + (self.codes == code) for code, name in enumerate(names)}


class Table:
    """`notes` grows with all that the user should know of how it was read."""

    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        self.options, self.notes = options, list[str]()
        rows, self._separator = read_rows(path, options, self.notes)
        names, self.lines, cells = arrange(rows, self._separator, options, self.notes)
        self.has_header = any(names)
        self.names, self.columns = list[str](), list[Column]()
        markers = {plain(marker) for marker in options.missing}
        for place, name in enumerate(map(tidy, names)):
            column = Column(cells[place :: len(names)], markers)
            is_unnamed = not name or name.startswith("Unnamed: ")
            may_be_index = is_unnamed and self.has_header and is_index(column)
            if may_be_index and (not self.names or _counts_up(column)):
                self.notes.append(f"Left out column {place + 1}, an index with no name.")
            elif name or any(column.cells):
                self.names.append(name or f"col{place + 1}")
                self.columns.append(column)
        self._places = dict[str, list[int]]()  # by name, in any letter case
        for place, name in enumerate(self.names):
            self._places.setdefault(_key(name), []).append(place)

    def _place(self, name: str) -> int:
        found = self._places.get(_key(name), [])
        found = [place for place in found if self.names[place] == name] or found
        if len(found) > 1:
            raise ValueError(
                f"More than one column is called {name!r}. Rename one, or give --header."
            )
        if not found:
            raise ValueError(f"No column is called {name!r}. There are {listed(self.names, 40)}.")
        return found[0]

    def find(self, name: str) -> str:
        """The table's own spelling of a name, which may be given in any letter case."""
        return self.names[self._place(name)]

    def __getitem__(self, name: str) -> Column:
        return self.columns[self._place(name)]

    def named(self, kind: Kind) -> list[str]:
        return [name for name, column in zip(self.names, self.columns) if column.kind is kind]

    def clear(self, rows: Sequence[int]) -> None:
        """Empty those rows. They keep their places, so that predictions line up with the file."""
        for place, column in enumerate(self.columns):
            for row in rows:
                column.cells[row] = ""
            self.columns[place] = Column(column.cells, ())

    def is_blank(self, row: int) -> bool:
        return not any(column.cells[row] for column in self.columns)

    def fault(self, row: int, name: str, problem: str) -> ValueError:
        cell = self[name].cells[row]
        return ValueError(f"Line {self.lines[row]}, column {name!r}: {cell!r:.60} {problem}.")

    @cached_property
    def _marks(self) -> set[str]:
        numeric = [column for column in self.columns if column.kind is Kind.NUMBERS]
        return {column.mark for column in numeric if column.mark and not column.has_codes}

    def mark_of(self, column: Column) -> str:
        """The user's decimal mark, the column's own, one that the others agree on, or a point."""
        if known := self.options.decimal or column.mark:
            return known
        if self._marks:
            return column.borrowed(min(self._marks)) if len(self._marks) == 1 else ""
        is_doubted = self._separator in ("\t", ";") or "," in "".join(column.unclear)
        return "" if is_doubted else column.borrowed(".")

    def numbers(self, name: str) -> Array:
        """NaN where a value is missing. Any other cell that is no number is refused."""
        column = self[name]
        if column.kind is Kind.DATES:
            row = next(row for row, cell in enumerate(column.cells) if cell)
            raise self.fault(
                row, name, "is a date or a time. Add a column that counts the days or seconds"
            )
        if self.has_truth_values(name):
            self.notes.append(f"In {name}, yes and TRUE are 1, and no and FALSE are 0.")
            return np.array([_TRUTH.get(cell.casefold(), np.nan) for cell in column.cells])
        mark = self.mark_of(column)
        if fault := column.first_fault(mark):
            row, problem = fault
            option = "--skip" if row or self.has_header else "--header"
            raise self.fault(row, name, f"{problem}, or give {option} {self.lines[row]}")
        values = (
            column.roughly if (mark or ".") == (column.mark or ".") else column.values(mark or ".")
        )
        if np.isinf(values).any():
            raise self.fault(
                int(np.isinf(values).argmax()), name, "is too large. Use a larger unit"
            )
        if mark == "," and (column.mark or column.unclear):
            self.notes.append("The decimal mark is a comma: 1,5 is read as 1.5.")
        elif column.unclear and not (column.mark or self.options.decimal):
            self.notes.append(
                f"In {name}, the decimal mark is taken to be a point. If not, give --decimal."
            )
        if column.unit and not column.is_money:
            unit = "percent" if column.unit == "%" else column.unit
            self.notes.append(f"Column {name!r} is in {unit}: 5 {column.unit} is read as 5.")
        return values

    def has_truth_values(self, name: str) -> bool:
        column = self[name]
        return (
            column.kind is Kind.TEXT
            and all(
                cell.casefold() in _TRUTH or MISSING.fullmatch(cell) for cell in set(column.cells)
            )
            and any(cell.casefold() in _TRUTH for cell in column.cells)
        )

    def labels(self, name: str, known: list[str] | None = None) -> Labels:
        """Labels that differ only in letter case are one. With `known`, any other is refused."""
        column = self[name]
        texts = {
            cell: tidy(cell)
            for cell in set(column.cells)
            if cell.lower() == "none" or not MISSING.fullmatch(cell)
        }
        order: Function = _key
        if column.kind is Kind.NUMBERS:
            values = Column([*texts], ()).values(self.mark_of(column) or ".")
            texts = {
                cell: number(v, exact=True).replace("−", "-")
                for cell, v in zip(texts, values.tolist())
                if v == v
            }
            order = float
        counts, spellings = Counter(column.cells), dict[str, list[str]]()
        for cell in sorted(texts, key=lambda cell: (-counts[cell], cell)):
            spellings.setdefault(_key(texts[cell]), []).append(texts[cell])
        names = known or sorted((each[0] for each in spellings.values()), key=order)
        if mixed := [text for each in spellings.values() if len({*each}) > 1 for text in each]:
            self.notes.append(f"In {name}, letter case does not tell {listed(mixed)} apart.")
        places = {_key(each): place for place, each in enumerate(names)}
        for cell in counts:
            if cell in texts and _key(texts[cell]) not in places:
                raise self.fault(
                    column.cells.index(cell), name, f"is new to the model. It knows {listed(names)}"
                )
        codes = {cell: places[_key(text)] for cell, text in texts.items()}
        return Labels(np.array([codes.get(cell, NO_LABEL) for cell in column.cells]), names)


def is_index(column: Column) -> bool:
    """Whether it holds whole numbers, each once."""
    values = column.roughly[~np.isnan(column.roughly)]
    is_whole = column.kind is Kind.NUMBERS and not (values % 1).any()
    return is_whole and len(np.unique(values)) == len(values)


def _counts_up(column: Column) -> bool:
    return bool((np.diff(column.roughly) == 1).all())


def tidy(text: str) -> str:
    return " ".join(text.split())


def _key(text: str) -> str:
    return tidy(text).casefold()


def indicator_name(column: str, category: str) -> str:
    return f"[{column}={category}]"
