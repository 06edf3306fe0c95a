"""Tell whether a column holds numbers, dates or text."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum

from neuron.table.cells import DATE, MISSING, SIGN, is_quantity, split_unit

JUDGED_CELLS = 500  # of a longer column, spread from top to bottom
FEWEST_JUDGED = 20  # filled cells
TEXT_PER_NUMBER = 2  # typos and labels do not make a column text, unless there are more than this
MOST_UNITS = 8  # with more endings than this, cells such as 12ab are codes and not a mix of units
CELLS_TO_SEE_DATES = 3  # fewer numbers may look like dates by chance
YEAR, MONTH, DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
DATE_LIKE_A_NUMBER = re.compile(rf"{YEAR}{MONTH}{DAY}|({MONTH}|[1-9])\.{YEAR}")  # 20240131, 01.2024
PART_OF_A_LABEL = re.compile(r"\d[A-Z]$| [A-Z][a-z]{2}")  # seat 12A, 5 High Street


class Kind(Enum):
    NUMBERS = "numbers"
    TEXT = "text"
    DATES = "dates"  # or times


def spread(items: Sequence[str]) -> Sequence[str]:
    """Enough of `items` to judge them by, evenly spaced."""
    return items[:: max(1, len(items) // JUDGED_CELLS)]


def filled_among(cells: Iterable[str], markers: frozenset[str]) -> list[str]:
    return [cell for cell in cells if cell not in markers and not MISSING.fullmatch(cell)]


def kind_of(cells: Sequence[str], markers: frozenset[str]) -> Kind:
    """`markers` are the user's own ways to write a missing value."""
    filled = filled_among(spread(cells), markers)
    if len(filled) < FEWEST_JUDGED:  # a column that is nearly empty, or a short one
        filled = list(spread(filled_among(filter(None, cells), markers)))
    if are_dates(filled):
        return Kind.DATES
    numbers = [cell for cell in filled if is_quantity(cell)]
    text = len(filled) - len(numbers)
    if not numbers or text > TEXT_PER_NUMBER * len(numbers) or are_labels(numbers):
        return Kind.TEXT
    return Kind.NUMBERS


def are_dates(cells: list[str]) -> bool:
    """Whether most cells are plainly dates, or all that have a digit can be read as dates."""
    with_digits = [cell for cell in cells if re.search(r"\d", cell)]
    if len(with_digits) <= len(cells) / 2:
        return False
    if all(DATE_LIKE_A_NUMBER.fullmatch(cell) for cell in with_digits):
        has_leading_zero = any(cell.startswith("0") for cell in with_digits)
        return has_leading_zero or len(with_digits) >= CELLS_TO_SEE_DATES
    return sum(DATE.fullmatch(cell) is not None for cell in with_digits) > len(cells) / 2


def are_labels(quantities: list[str]) -> bool:
    """Whether what follows the numbers varies too much for units, or is written as names are."""
    endings = {split_unit(cell)[1] for cell in quantities}
    if sum(not SIGN.fullmatch(ending) for ending in endings) > MOST_UNITS:
        return True
    return len(endings) > 1 and all(PART_OF_A_LABEL.search(cell) for cell in quantities)
