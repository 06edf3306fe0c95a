"""Find what separates the cells of a file, by trying each separator on its first lines."""

import re
from contextlib import suppress
from typing import NamedTuple

from neuron.table.cells import is_quantity, is_value
from neuron.table.rows import SPACES, Cells, split_rows, usual_width

SEPARATORS = ["\t", ";", "|", ",", *SPACES]  # the earlier one wins a tie
ONE_COLUMN = "\x1f"  # a separator that nobody types
EXCEL_HINT = re.compile(r'"?sep=([,;|\t])', re.I)
SEPARATOR_BESIDE_DIGIT = re.compile(r"\d[,;|]|[,;|]\d")


class Score(NamedTuple):
    """How well a separator cuts a file. Each field breaks a tie in the one before it."""

    clean_rows: int  # rows of data with no other separator left in them
    digits: int  # in the cells that are numbers
    rows: int  # of the usual width


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that cuts the most rows cleanly into numbers."""
    filled = [line.strip(" ") for line in lines if line.strip()]
    if not filled:
        return ONE_COLUMN
    if hint := EXCEL_HINT.match(lines[0]):
        return hint[1]
    scores = {separator: score(filled, separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=lambda separator: scores[separator])

    if decimal == "," and all(map(is_datum, filled)):
        return ONE_COLUMN
    # Under a lone name, "1,5" is one number and not two cells. But a lone line with an empty
    # line below it is a title, if all the rest are cut alike.
    if is_list_of_values(filled[1:]) and not is_value(filled[0]):
        _, names = next(split_rows(filled, best))
        is_title = not lines[1].strip() and scores[best].rows == len(filled) - 1
        if len(names) == 1 and (decimal == "," or best != "," or not is_title):
            return ONE_COLUMN
    rows_needed = 2 if best in SPACES else 1  # "floor area" alone is one name, not a table
    if scores[best].digits == 0 and scores[best].rows < rows_needed:
        return ONE_COLUMN
    return best


def score(lines: list[str], separator: str) -> Score:
    rows = rows_of_usual_width(lines, separator)
    clean_rows = digits = 0
    for cells in rows:
        if not any(map(is_datum, cells)):
            continue
        numbers = "".join(cell for cell in cells if is_quantity(cell))
        digits += sum(character.isdigit() for character in numbers)
        # The wrong separator leaves the right one beside a number, as in "5;2".
        text = " ".join(cell for cell in cells if not is_quantity(cell))
        if not SEPARATOR_BESIDE_DIGIT.search(text):
            clean_rows += 1
    return Score(clean_rows, digits, len(rows))


def rows_of_usual_width(lines: list[str], separator: str) -> list[Cells]:
    """Of the rows that `separator` does cut, those with the commonest number of cells."""
    rows = []
    with suppress(ValueError):  # an open quote is reported once the separator is known
        for _, cells in split_rows(lines, separator):
            if len(cells) > 1:
                rows.append(cells)
    if not rows:
        return []
    width = usual_width(rows)
    return [cells for cells in rows if len(cells) == width]


def is_datum(cell: str) -> bool:
    return is_value(cell) or is_quantity(cell)


def is_list_of_values(lines: list[str]) -> bool:
    """Whether the first line, and most lines, are each a single value."""
    if not lines or not is_datum(lines[0].strip()):
        return False
    return sum(is_datum(line.strip()) for line in lines) > len(lines) / 2
