"""Rows that sum up others. One is skipped where a word and its numbers agree: if not, ask."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from neuron.data import Array
from neuron.engine.records import Function
from neuron.table.table import Table

_TOTAL = (
    r"(sub|grand)?-?total(s|e|es|i)?|sum(me|ma|a)?|(ins)?gesamt|(gesamt|zwischen)summe|ergebnis"
    r"|totaal|somme|razem|ogółem|celkem|yhteensä|toplam|итого|всего|[合总総小]?[计計]|합계"
)
_MEAN = r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|média|среднее|平均"
_WORDS: dict[str, Function] = {
    _TOTAL: np.nansum,
    _MEAN: np.nanmean,
    "median": np.nanmedian,
    r"s\.?d|std?\.? ?dev|std|standard deviation": lambda x, axis: np.nanstd(x, axis, ddof=1),
    "min(imum)?": np.nanmin,
    "max(imum)?": np.nanmax,
}
_LABEL = re.compile(
    "|".join(
        rf"(?P<_{at}>(\S+ ){{0,2}}({word})\W*|({word})\W*( \S+){{1,2}})"
        for at, word in enumerate(_WORDS)
    ),
    re.I,
)
_NAME = re.compile(r".*\b(Min|Max|SD)\b.*", re.I)  # alone, more likely a person or a state
_FEWEST_ADDED = 3  # rows, for a total with no word
_MOST_NAMED = 20  # lines
_MOST_DECIMALS = 6


@np.errstate(over="ignore", invalid="ignore")  # a sum past the largest float agrees with no row
def remove_totals(table: Table, may_ask: bool) -> None:
    columns = [each for each in table.columns if not np.isnan(each.roughly).all()]
    if not columns:
        return
    values = np.array(
        [each.values(",") if table.mark_of(each) == "," else each.roughly for each in columns]
    ).T
    precision = np.array([_precision(each) for each in values.T])
    labelled = dict(_labelled_rows(table))
    data = values.copy()
    data[[*labelled]] = np.nan
    sure, doubted = list[int](), list[int]()
    rows = [-1, *sorted(labelled), len(values)]
    plain = np.flatnonzero(~np.isnan(data).all(axis=1))
    for above, row, end in zip(rows, rows[1:], rows[2:]):
        blocks = [data[above + 1 : row], data[row + 1 : end]]
        if len(plain) and not plain[0] < row < plain[-1]:  # at an end, it may sum up them all
            blocks.append(data)
        agrees = any(_agree(values[row], block, labelled[row][1], precision) for block in blocks)
        (sure if agrees else doubted).append(row)
    # A word such as Average that labels several rows wrongly is a category.
    wrong = Counter(labelled[row][0] for row in doubted if labelled[row][1] is not np.nansum)
    doubted += [row for row in sure if wrong[labelled[row][0]]]
    doubted = sorted(row for row in doubted if wrong[labelled[row][0]] < 2)
    sure = [row for row in sure if not wrong[labelled[row][0]]]
    if doubted and may_ask:
        why = f"is labelled {labelled[doubted[0]][0]!r}, but its numbers do not bear that out"
        raise _question(table, doubted, why)
    if sure and may_ask:  # a few more, such as N or SEM, may be statistics that we have no word for
        below = plain[plain > sure[-1]].tolist()
        asked = [row for row in below if table.lines[row] not in table.options.keep]
        if asked and len(below) <= _FEWEST_ADDED and (plain < sure[0]).any():
            raise _question(table, asked, "stands below a summary of the rows")
    if sure:
        table.notes.append(
            f"Skipped line {_lines(table, sure)}: a summary of other rows. To use one, give --keep."
        )
        table.clear(sure)
    if may_ask and not sure:
        _ask_about_unlabelled(table, values, precision)


def _ask_about_unlabelled(table: Table, values: Array, precision: Array) -> None:
    order = np.flatnonzero(~np.isnan(values).all(axis=1))
    for way in order, order[::-1]:  # totals stand below their rows, or else above them
        totals = way[_unlabelled_totals(values[way], precision * (precision < 1))]
        if found := [row for row in totals if table.lines[row] not in table.options.keep]:
            raise _question(table, sorted(found), "is the sum of other rows in every column")


def _labelled_rows(table: Table) -> Iterator[tuple[int, tuple[str, Function]]]:
    """Each row with a label such as Total, with the statistic that it names."""
    statistics = [*_WORDS.values()]
    for column in table.columns:
        found = {word: _LABEL.fullmatch(word) for word in column.words}
        named = {word: statistics[int(str(m.lastgroup)[1:])] for word, m in found.items() if m}
        if len(named) == 1 and _NAME.fullmatch(min(named)):
            continue
        for row, cell in enumerate(column.cells if named else ()):
            if cell in named and table.lines[row] not in table.options.keep:
                yield row, (cell, named[cell])


def _precision(values: Array) -> float:
    """What the last digit of a column is worth."""
    some = np.nan_to_num(np.r_[values[:1000], values[-1000:]], posinf=0, neginf=0)
    decimals = (d for d in range(_MOST_DECIMALS) if (some.round(d) == some).all())
    return 10.0 ** -next(decimals, _MOST_DECIMALS)


def _agree(row: Array, block: Array, statistic: Function, precision: Array) -> bool:
    """Whether each number in `row` is that statistic of its column in `block`, to rounding."""
    counts = (~np.isnan(block)).sum(axis=0)
    is_filled = ~np.isnan(row)
    if not is_filled.any() or counts[is_filled].min() < (1 if statistic is np.nansum else 2):
        return False
    slack = precision * (np.sqrt(counts) if statistic is np.nansum else 1.01) / 2
    return bool(
        np.isclose(
            statistic(block[:, is_filled], axis=0), row[is_filled], 1e-9, slack[is_filled]
        ).all()
    )


def _unlabelled_totals(values: Array, precision: Array) -> list[int]:
    """Rows that are each the sum of those since the last, if they account for the whole table."""
    totals, start, reach = list[int](), 0, len(values)
    while start < len(values):
        block = values[start : start + reach]
        filled = np.nan_to_num(block)
        hits = np.flatnonzero(filled.any(axis=1))
        hits = hits[hits >= _FEWEST_ADDED]
        for place, column in enumerate(filled.T):  # the first leaves few rows for the others
            sums = column[: hits.max(initial=0)].cumsum()[hits - 1]
            slack = precision[place] * np.sqrt(hits) / 2 + 1e-9 * abs(sums)
            hits = hits[~(abs(block[hits, place] - sums) > slack)]
        if not len(hits):
            if len(block) > 1 or not totals:
                return []
            data = np.delete(values[:-1], totals, axis=0)  # the last row may sum them all up
            sums_up = any(
                _agree(block[0], data, each, precision) for each in (np.nansum, np.nanmean)
            )
            return [*totals, start] if sums_up else []
        totals.append(start + hits[0])
        start, reach = totals[-1] + 1, 1000 + 100 * totals[0]
    return totals


def _lines(table: Table, rows: list[int]) -> str:
    more = " …" if len(rows) > _MOST_NAMED else ""
    return " ".join(str(table.lines[row]) for row in rows[:_MOST_NAMED]) + more


def _question(table: Table, rows: list[int], why: str) -> ValueError:
    lines = " ".join(str(table.lines[row]) for row in rows)
    return ValueError(
        f"Line {table.lines[rows[0]]} may not be data: it {why}. Give --skip {lines} to leave "
        f"such rows out, or --keep {lines} to fit them."
    )
