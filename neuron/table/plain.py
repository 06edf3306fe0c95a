"""Read a whole column of plain numbers, such as -12.5 or 12,5, one character at a time."""

from contextlib import suppress

import numpy as np

from neuron.table.spans import Spans

BLOCK_ROWS = 30_000  # small enough for the processor's cache
EXACT_DIGITS = 15  # a float holds any such whole number, so one division rounds it correctly
LONGEST = 31  # characters
POWERS_OF_TEN = np.array([float(10**power) for power in range(LONGEST + 1)])
ZERO, POINT, COMMA, MINUS = b"0.,-"
IS_IN_A_FLOAT = np.isin(np.arange(256), list(b"0123456789.+-eE\0"))


def read_plain(cells: Spans) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, with NaN for any other cell, and a code for the way that each is written.

    A point or a comma counts as a decimal mark. Whether it is one is for the caller to check.
    """
    data = np.frombuffer(cells.data, np.uint8)
    values, styles = np.empty(len(cells)), np.empty(len(cells), np.uint16)
    for low in range(0, len(cells), BLOCK_ROWS):
        rows = slice(low, low + BLOCK_ROWS)
        starts = cells.starts[rows].astype(np.intp)
        values[rows], styles[rows] = read_block(data, starts, cells.ends[rows] - starts)
    return values, styles


def read_block(data: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, ...]:
    is_negative = (data.take(starts) == MINUS) & (sizes > 0)
    starts = starts + is_negative
    sizes = np.minimum(sizes - is_negative, LONGEST).astype(np.uint8)

    whole = np.zeros(len(starts))  # all the digits, as if there were no mark
    digits, decimals, points, commas = np.zeros((4, len(starts)), np.uint8)
    for place in range(sizes.max()):
        character = data[place:].take(starts, mode="clip") * (place < sizes)
        digit = character - ZERO  # a byte wraps round, so what is below "0" comes out large
        is_digit = digit < 10
        whole *= is_digit * np.uint8(9) + 1  # by 10 at a digit, and by 1 elsewhere
        whole += digit * is_digit
        digits += is_digit
        decimals += is_digit & (points + commas > 0)
        points += character == POINT
        commas += character == COMMA

    values = whole / POWERS_OF_TEN.take(decimals)
    marks = points + commas
    is_simple = (digits + marks == sizes) & (marks <= 1) & (digits > 0)
    is_exact = is_simple & (digits <= EXACT_DIGITS)
    if not is_exact.all():
        values[~is_exact] = np.nan
        rest = ~is_exact & (digits > 0) & (sizes < LONGEST)
        values[rest] = read_long(data, starts[rest], sizes[rest])
    values *= 1.0 - 2.0 * is_negative

    # All that the rules for the decimal mark look at, packed into one small number.
    styles = sizes.astype(np.uint16) * (LONGEST + 1) + decimals
    for fact in (points > 0, commas > 0, is_simple, data.take(starts) == ZERO):
        styles = styles * 2 + fact
    return values, styles


def read_long(data: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Numbers with many digits or an exponent, by numpy's own conversion. NaN if any is not one."""
    places = np.arange(sizes.max(initial=1), dtype=np.uint8)
    characters = data.take(starts[:, None] + places, mode="clip") * (places < sizes[:, None])
    characters[characters == COMMA] = POINT
    has_second_sign = np.isin(characters[:, 0], list(b"+-")) & (data.take(starts - 1) == MINUS)
    if IS_IN_A_FLOAT.take(characters).all() and not has_second_sign.any():
        with suppress(ValueError), np.errstate(over="ignore"):
            return np.array(characters.view(f"S{len(places)}").ravel(), float)
    return np.full(len(starts), np.nan)
