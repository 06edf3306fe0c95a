"""One column's cells as numbers, with one decimal mark and one unit, or else as labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import chain, compress

import numpy as np

from neuron.data import Array
from neuron.table.cells import CURRENCY, DATE, DATE_LIKE_A_NUMBER, MISSING, THOUSANDS, quantity

_BREAK = "\0"  # between the cells of a column that is joined up
_TO_ONES = str.maketrans("23456789", "11111111")
_CHUNK = 2000  # cells, whose shapes fit in the processor's cache
_SAMPLED_CELLS = 500  # for dates, spread from top to bottom
_SEVERAL, _TYPOS = 3, 0.1  # different words; a share of the cells


class Kind(Enum):
    NUMBERS = "numbers"
    TEXT = "text"
    DATES = "dates"  # or times


class Column:
    """A million numbers have only a few shapes, such as 11.1 for 47.5. Each is parsed once."""

    def __init__(self, cells: Sequence[str], markers: Collection[str]) -> None:
        self.cells = [*map(str.strip, cells)]
        if markers:
            self.cells = ["" if plain(cell) in markers else cell for cell in self.cells]
        self._counts = Counter(self._shapes())
        self._numbers = {shape: found for shape in self._counts if (found := quantity(shape))}
        self._words = {s for s in self._counts.keys() - self._numbers if not MISSING.fullmatch(s)}

        units, marks = Counter[str](), Counter[str]()
        for shape, found in self._numbers.items():
            units[found.unit] += self._counts[shape]
            marks[found.marks] += self._counts[shape]
        self.is_money = any(re.fullmatch(CURRENCY, unit) for unit in units)
        if self.is_money:  # whose sign is often on the first row alone
            del units[""]
        self.unit = max(units, key=lambda unit: (units[unit], bool(unit)), default="")
        self.mark = max(".,", key=marks.__getitem__) if marks["."] or marks[","] else ""
        # Such as 1.234, which is 1234 in Germany
        self.unclear = {
            shape
            for shape, found in self._numbers.items()
            if found.marks == ".," and re.search("[.,]", found.digits)
        }

    def _shapes(self) -> Iterator[str]:
        starts = range(0, len(self.cells), _CHUNK)
        return chain.from_iterable(_shapes_of(self.cells[at : at + _CHUNK]) for at in starts)

    @cached_property
    def kind(self) -> Kind:
        some = self.cells[:: 1 + len(self.cells) // _SAMPLED_CELLS]
        filled = [cell for cell in some if not MISSING.fullmatch(cell)]
        with_digits = [cell for cell in filled if re.search(r"\d", cell)]
        are_many = len(with_digits) >= _SEVERAL or any(cell[0] == "0" for cell in with_digits)
        pattern = (
            DATE_LIKE_A_NUMBER
            if are_many and all(map(DATE_LIKE_A_NUMBER.fullmatch, with_digits))
            else DATE
        )
        if sum(map(bool, map(pattern.fullmatch, with_digits))) > len(filled) / 2:
            return Kind.DATES
        # A typo or two leave it a column of numbers. Many different words make it one of codes.
        numbers, words = self._count(self._numbers), self._count(self._words)
        odd = {shape: shape for shape in self._words if re.search(r"[^\W\d]", shape)}
        odd |= {s: found.unit for s, found in self._numbers.items() if found.unit != self.unit}
        is_often_odd = self._count(odd) > _TYPOS * (numbers + words)
        are_codes = is_often_odd and len({*odd.values(), self.unit} - {""}) >= _SEVERAL
        is_text = are_codes or words > numbers - (len(self._words) > 1) or not numbers
        return Kind.TEXT if is_text else Kind.NUMBERS

    @cached_property
    def words(self) -> set[str]:
        """The cells that are neither numbers nor missing."""
        return {*compress(self.cells, self._have(self._words))}

    def _have(self, shapes: Collection[str]) -> bytes:
        """For each cell, 1 if it has one of those shapes, and otherwise 0."""
        if len(shapes) in (0, len(self._counts)):
            return bytes([bool(shapes)]) * len(self.cells)
        return bytes(map(shapes.__contains__, self._shapes()))

    @cached_property
    def has_codes(self) -> bool:
        """Whether its numbers may be codes or versions, as 01.5 is, or 1.2 beside 1.2.3."""
        is_padded = any(re.match(r"0\d", found.digits) for found in self._numbers.values())
        return is_padded or any(re.search(r"\d[.,]\d", word) for word in self._words)

    def _count(self, shapes: Collection[str]) -> int:
        return sum(self._counts[shape] for shape in shapes)

    def borrowed(self, mark: str) -> str:
        """The file's mark, unless it makes 1.2 of a 1.200 that stands beside 950 or a €."""
        has_whole = any(re.fullmatch(r"[1-9]\d*", found.digits) for found in self._numbers.values())
        gives_decimals = any(mark in shape for shape in self.unclear)
        return "" if gives_decimals and (has_whole or self.is_money) else mark

    def first_fault(self, mark: str) -> tuple[int, str] | None:
        """The first row that gives no number under that decimal mark, and why."""
        faults = dict.fromkeys(self._words, "is not a number. Correct it, or give it to --missing")
        for shape, (_, unit, marks) in self._numbers.items():
            if unit != self.unit and (unit or not self.is_money):
                faults[shape] = (
                    f"is not in {self.unit or 'bare numbers'} like other cells. Use one unit"
                )
            elif not mark and shape in self.unclear:
                faults[shape] = (
                    "may have decimals or thousands. Give --decimal '.' or --decimal ','"
                )
            elif mark not in marks:
                faults[shape] = (
                    f"does not have the decimal mark {mark!r}. Change it, or give --decimal"
                )
        # A spreadsheet's accounting format writes 0 as a dash, and -5 as (5).
        if self.is_money or any("(" in shape for shape in self._numbers):
            for dash in self._counts.keys() & set("-–—"):
                faults[dash] = (
                    f"may be zero or missing among sums of money. Write 0, or give --missing={dash}"
                )
        rows = ((row, faults[shape]) for row, shape in enumerate(self._shapes()) if shape in faults)
        return next(rows) if faults else None

    def values(self, mark: str) -> Array:
        """NaN for each cell that is no number under that decimal mark."""
        good = {shape for shape, found in self._numbers.items() if mark in found.marks}
        is_good = self._have(good)
        cells: Iterable[str] = compress(self.cells, is_good)
        if any(found.unit for found in self._numbers.values()):
            cells = map(_without_unit, cells)
        changes = str.maketrans(f"(−–{mark}", "---.", ")" + THOUSANDS[mark])
        if any(shape != shape.translate(changes) for shape in good):
            cells = _BREAK.join(cells).translate(changes).split(_BREAK)
        values = np.full(len(self.cells), np.nan)
        values[np.frombuffer(is_good, bool)] = np.fromiter(map(float, cells), float)
        return values

    @cached_property
    def roughly(self) -> Array:
        """By its own decimal mark, or else a point."""
        return self.values(self.mark or ".")


def _shapes_of(cells: list[str]) -> list[str]:
    text = _BREAK.join(cells).replace("m2", "m²").replace("m3", "m³").replace("s2", "s²")
    # A leading 0 stays, because 0.125 cannot be a count of thousands and 1.125 can.
    return text.translate(_TO_ONES).replace("10", "11").replace("10", "11").split(_BREAK)


def _without_unit(cell: str) -> str:
    found = quantity(cell)
    assert found is not None
    return "-" * bool(re.match(r"[^\d]*[-−–(]", cell)) + (found.digits or "0")


def plain(cell: str) -> str:
    """-200.0 and -200,0 as -200."""
    return re.sub(r"(?<=\d)[.,]0*$", "", cell)
