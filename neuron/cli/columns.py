"""Which columns of a table `neuron fit` takes as its features and its target."""

import re
from argparse import Namespace

import numpy as np

from neuron.cli.console import note
from neuron.table.categories import MISSING, MOST_CATEGORIES, labels_of
from neuron.table.table import Kind, Table

DATE_ADVICE = "dates or times: to use them, add a column that counts the days or seconds"
_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_])|^(index|row|#)$)|[a-z]I[dD]$|\b[Nn][or]\.?$")
_NEARLY_A_NUMBER = re.compile(r"(\W*|\w+\. |[^\W\d]{2,3} ?)\d")  # > 50, ca. 30, RM500
_DURATION = re.compile(r"\d+:\d\d")
_LONGEST_COUNT_BY_CHANCE = 12  # rows: x = 1, 2, 3 … is typed by hand, and there are 12 months
_FIRST_YEAR, _LAST_YEAR = 1800, 2200
_TYPOS = 0.02  # as a share of the rows


def choose_columns(table: Table, options: Namespace) -> tuple[list[str], str]:
    features = _find_features(table, options.features or [])
    target = table.find(options.target) if options.target else ""
    if not target and options.logistic:
        target = _last_with_classes(table, [name for name in table.names if name not in features])
    usable = _without_ids(table, taken=[*features, target] if target else features)
    target = target or _last_with_numbers(table, usable, features)
    features = features or [name for name in usable if name != target]
    left_out = [name for name in table.names if name != target and name not in features]
    if not features:
        _note_left_out(table, left_out, usable)
        raise ValueError(f"There is no column of numbers to predict {target!r} from.")
    if target in features or len(set(features)) < len(features):
        raise ValueError("A column is named twice among the features and the target.")
    note(f"Target: {target}. Features: {', '.join(features)}.")
    _note_left_out(table, left_out, usable)
    return features, target


def _find_features(table: Table, words: list[str]) -> list[str]:
    """`--features a,b` means two columns, unless one is called "a,b"."""
    known = [name.casefold() for name in table.names]
    if len(words) == 1 and words[0].casefold() not in known:
        words = words[0].split(",")
    return [table.find(word) for word in words]


def _without_ids(table: Table, taken: list[str]) -> list[str]:
    """The other columns of numbers. One that only counts the rows stays if the fit needs it."""
    names = [name for name in table.numeric_names() if name not in taken]
    names = [name for name in names if not _is_named_id(name, table.readable(name))]
    needed = 1 if taken else 2
    for name in list(names):
        if len(names) > needed and _counts_the_rows(table.readable(name)):
            names.remove(name)
    return names


def _is_named_id(name: str, values: np.ndarray) -> bool:
    if not _NAME_OF_AN_ID.search(name):
        return False
    values = values[~np.isnan(values)]
    return not (values % 1).any() and len(np.unique(values)) == len(values)


def _counts_the_rows(values: np.ndarray) -> bool:
    values = values[~np.isnan(values)]
    if len(values) <= _LONGEST_COUNT_BY_CHANCE or values[0] % 1 or values[1] != values[0] + 1:
        return False
    are_years = values[0] >= _FIRST_YEAR and values[-1] <= _LAST_YEAR
    is_a_sweep = values[0] not in (0, 1, 101) and values[0] < 1000  # as of 15 to 30 degrees
    return not are_years and not is_a_sweep and bool((np.diff(values) == 1).all())


def _last_with_numbers(table: Table, usable: list[str], features: list[str]) -> str:
    if not usable:
        raise ValueError(
            f"No column of numbers is left to predict. Choose among {', '.join(table.names)} "
            "with --target."
        )
    for name in table.names[table.names.index(usable[-1]) + 1 :]:
        if table.kind(name) is not Kind.NUMBERS and name not in features:
            _refuse_if_meant_as_numbers(table, name)
    return usable[-1]


def _refuse_if_meant_as_numbers(table: Table, name: str) -> None:
    """To pass over it would make another column the target."""
    codes, texts = table.categories(name)
    cells = [texts[code] for code in codes[codes != MISSING][:MOST_CATEGORIES]]
    pattern = _NEARLY_A_NUMBER if table.kind(name) is Kind.TEXT else _DURATION
    if sum(bool(pattern.match(cell)) for cell in cells) > len(cells) / 2:
        raise ValueError(
            f"Column {name!r} has cells such as {cells[0]!r}, which are not plain numbers. If it "
            "is the target, correct them. If not, name the target with --target."
        )


def _last_with_classes(table: Table, names: list[str]) -> str:
    """The last that has two values or, with none, the last of text whose labels repeat."""
    of_text = []
    for name in reversed(names):
        labels = labels_of(table, name)
        counts = labels.counts
        if len(counts) == 2:
            return name
        is_text = table.kind(name) is Kind.TEXT
        commonest = np.argsort(-counts, kind="stable")
        is_yes_or_no = is_text or {labels.names[code] for code in commonest[:2]} == {"0", "1"}
        strays = counts[commonest[2:]].sum()
        if is_yes_or_no and 0 < strays <= max(1, _TYPOS * counts.sum()) < counts[commonest[1]]:
            row = int((labels.codes == commonest[2]).argmax())
            raise ValueError(
                f"Line {table.line(row)}, column {name!r}: {labels.names[commonest[2]]!r} is a "
                "third value. Correct it, or name the target with --target."
            )
        if is_text and 2 < len(counts) <= counts.sum() / 2:
            of_text.append(name)
    return of_text[0] if of_text else ""


def _note_left_out(table: Table, names: list[str], usable: list[str]) -> None:
    if not names:
        return
    kinds = {Kind.TEXT: " (text)", Kind.DATES: f" ({DATE_ADVICE})", Kind.NUMBERS: " (an ID)"}
    said = [name if name in usable else name + kinds[table.kind(name)] for name in names]
    note(f"Left out: {', '.join(said)}.")
    if unasked := [n for n in names if n not in usable and table.kind(n) is not Kind.DATES]:
        note(f"To use {unasked[-1]}, name it with --target, or among the --features.")
