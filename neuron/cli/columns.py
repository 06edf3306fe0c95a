"""Which columns of a table `neuron fit` takes as its features and its target."""

import re
from argparse import Namespace
from collections import Counter
from itertools import islice

import numpy as np

from neuron.table.column import Kind
from neuron.table.table import MOST_CATEGORIES, Table, is_index

_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_])|^(index|row|#)$)|[a-z]I[dD]$|\b[Nn][or]\.?$")
_NAME_OF_A_COUNT = re.compile(r"\W*(col1|idx|case|obs(ervation)?|subject|patient)\W*", re.I)
# Such as > 50, ca. 30, RM500 or 25:30
_NEARLY_A_NUMBER = re.compile(r"(\W*|\w+\. |[^\W\d]{2,3} ?)\d")
_DURATION = re.compile(r"\d+:\d\d")
_LONG_RUN = 20  # rows
_TYPOS = 0.02  # as a share of the rows


def choose_columns(table: Table, options: Namespace) -> tuple[list[str], str]:
    words = options.features or []
    if len(words) == 1 and words[0].casefold() not in map(str.casefold, table.names):
        words = words[0].split(",")  # `--features a,b` means two columns
    features = [*map(table.find, words)]
    others = _without(table.names, features)
    target = table.find(options.target) if options.target else ""
    if not target and options.logistic:
        target = _last_with_classes(table, others)
    numeric = _without(table.named(Kind.NUMBERS), features)
    usable = [
        name for name in numeric if not (_NAME_OF_AN_ID.search(name) and is_index(table[name]))
    ]
    if usable[2:] and _numbers_the_rows(usable[0], table[usable[0]].roughly):
        del usable[0]
    target = target or _last_with_numbers(table, usable, others)
    features = features or _without(usable, [target])
    for name, count in Counter(map(table.find, [*features, target])).items():
        if count > 1:
            raise ValueError(f"{name!r} is named twice among the features and the target.")
    table.notes += [f"Target: {target}. Features: {', '.join(features)}."] if features else []
    _note_left_out(table, _without(others, [target, *features]), usable)
    if not features:
        raise ValueError(
            f"There is no column of numbers to predict {target!r} from. Give --features."
        )
    return features, target


def _numbers_the_rows(name: str, values: np.ndarray) -> bool:
    """Whether it is a long run of 1, 2, 3..., with no name or one such as subject."""
    is_run = len(values) >= _LONG_RUN and np.array_equal(values, np.arange(len(values)) + 1)
    return is_run and bool(_NAME_OF_A_COUNT.fullmatch(name))


def _without(names: list[str], unwanted: list[str]) -> list[str]:
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def _last_with_numbers(table: Table, usable: list[str], others: list[str]) -> str:
    if not usable:
        raise ValueError(
            f"No column of numbers is left to predict. Choose among {', '.join(table.names)} "
            "with --target."
        )
    # To pass over a column that was meant as numbers would make another the target.
    for name, column in [*zip(table.names, table.columns)][table.names.index(usable[-1]) + 1 :]:
        cells = [*islice(filter(None, column.cells), MOST_CATEGORIES)]
        pattern = _NEARLY_A_NUMBER if column.kind is Kind.TEXT else _DURATION
        if name in others and sum(map(bool, map(pattern.match, cells))) > len(cells) / 2:
            raise ValueError(
                f"Column {name!r} has cells such as {min(column.words or cells)!r}, which are not "
                "plain numbers. If it is the target, correct them. If not, give --target."
            )
    return usable[-1]


def _last_with_classes(table: Table, names: list[str]) -> str:
    """The last that has two values or, with none, the last of text whose labels repeat."""
    of_text = []
    for name in reversed(names):
        labels = table.labels(name)
        counts = labels.counts
        if len(counts) == 2:
            return name
        is_text = table[name].kind is Kind.TEXT
        commonest = np.argsort(-counts, kind="stable")
        is_yes_or_no = is_text or {labels.names[code] for code in commonest[:2]} == {"0", "1"}
        strays = counts[commonest[2:]].sum()
        if is_yes_or_no and 0 < strays <= max(1, _TYPOS * counts.sum()) < counts[commonest[1]]:
            row = int((labels.codes == commonest[2]).argmax())
            raise table.fault(row, name, "is a third value. Correct it, or give --target")
        if is_text and 2 < len(counts) <= counts.sum() / 2:
            of_text.append(name)
    return of_text[0] if of_text else ""


def _note_left_out(table: Table, names: list[str], usable: list[str]) -> None:
    why = dict.fromkeys(table.named(Kind.NUMBERS), " (an ID)") | dict.fromkeys(usable, "")
    unasked = _without(names, usable + table.named(Kind.DATES))
    dates = " (dates or times: to use them, add a column that counts the days or seconds)"
    why |= dict.fromkeys(table.named(Kind.DATES), dates)
    if names:
        table.notes.append(
            f"Left out: {', '.join(name + why.get(name, ' (text)') for name in names)}."
        )
    if unasked:
        table.notes.append(f"To use {unasked[-1]}, name it with --target, or among the --features.")
