"""Which columns and rows of a table `neuron fit` learns from."""

from argparse import Namespace
from dataclasses import dataclass

import numpy as np

from neuron.cli.console import note
from neuron.table.table import Table

ROWS_TO_SUGGEST_LOGISTIC = 10  # fewer targets may all be 0 or 1 by chance


@dataclass
class Selection:
    features: list[str]
    target: str
    X: np.ndarray
    y: np.ndarray
    dropped_rows: int  # for a missing value


def select(table: Table, options: Namespace) -> Selection:
    """The columns that the options ask for, in the rows that have all of them."""
    features, target = _choose_columns(table, options)
    _note_columns(table, features, target)
    data = table.numbers([*features, target])
    complete = ~np.isnan(data).any(axis=1)

    targets = data[:, -1]
    rows_not_0_or_1 = np.flatnonzero(complete & (targets != 0) & (targets != 1))
    is_binary = len(rows_not_0_or_1) == 0
    if options.logistic and not is_binary:
        row = rows_not_0_or_1[0]
        where = f"Line {table.line(row)}, column {target!r}"
        raise ValueError(f"{where}: --logistic needs 0 or 1, not {targets[row]:g}.")
    if is_binary and not options.logistic and len(data) >= ROWS_TO_SUGGEST_LOGISTIC:
        note(f"{target} is always 0 or 1: add --logistic to predict a probability.")

    if not complete.any():
        raise ValueError("Every row has a missing value. Choose fewer columns with --features.")
    kept = data if complete.all() else data[complete]  # spares a copy of a large table
    dropped_rows = len(data) - len(kept) - table.blank_rows
    return Selection(features, target, kept[:, :-1], kept[:, -1], dropped_rows)


def _choose_columns(table: Table, options: Namespace) -> tuple[list[str], str]:
    numeric = table.numeric_names()
    features = _find_features(table, options.features or [])
    unused = [name for name in numeric if name not in features]
    if options.target:
        target = table.find(options.target)
    elif unused:
        target = unused[-1]
    else:
        raise ValueError(f"No column of numbers is left to predict. The columns are {table.names}.")
    if not features:
        features = [name for name in numeric if name != target]
    if not features:
        raise ValueError(f"{target!r} is the only column of numbers, and a fit needs two or more.")
    if target in features or len(set(features)) < len(features):
        raise ValueError("A column is named twice among the features and the target.")
    return features, target


def _find_features(table: Table, words: list[str]) -> list[str]:
    """`--features a,b` means two columns, unless one is called "a,b"."""
    known = [name.casefold() for name in table.names]
    if len(words) == 1 and words[0].casefold() not in known:
        words = words[0].split(",")
    return [table.find(word) for word in words]


def _note_columns(table: Table, features: list[str], target: str) -> None:
    note(f"Target: {target}. Features: {', '.join(features)}.")
    numeric = table.numeric_names()
    left_out = []
    for name in table.names:
        if name != target and name not in features:
            left_out.append(name if name in numeric else f"{name} (not numbers)")
    if left_out:
        note(f"Left out: {', '.join(left_out)}.")
