"""`neuron predict`: a saved model's prediction for each row of a data file."""

import csv
import io
import re
from argparse import Namespace

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.cli.selection import reading
from neuron.nn.module import Module
from neuron.table.column import Kind
from neuron.table.table import Table
from neuron.text import printable

EMPTY = '""'  # in quotes, since most readers skip a blank line and would shift the rest
_STARTS_A_FORMULA = re.compile(r"\s*[-+=@](?![\d.]+$)")


def predict(options: Namespace) -> None:
    model = neuron.load(options.model)
    with reading(options) as table:
        data = _inputs(model, table)
    complete = ~np.isnan(data).any(axis=1)
    if not complete.all():
        note(f"{np.sum(~complete):,} row(s) with a missing value get an empty prediction.")
    names = _output_names(model)
    lines = np.full(len(data), ",".join([EMPTY] * len(names)), object)
    if complete.any():
        lines[complete] = _lines(model, data[complete])
    print(",".join(map(_as_cell, names)))
    print("\n".join(lines))


def _inputs(model: Module, table: Table) -> np.ndarray:
    """By name where both have names, and otherwise in order."""
    coded: dict[str, np.ndarray] = {}
    for column, known in (model.categories or {}).items():
        coded |= table.labels(column, known).indicators(column)
    plain = [name for name in model.names or [] if name not in coded]
    # A file with no header has names too, col1 and so on, and the model may have learned those.
    if model.names and (table.has_header or coded or set(plain) <= set(table.names)):
        _check_units(model, table)
        columns = coded | {name: table.numbers(name) for name in plain}
        return np.array([columns[name] for name in model.names]).T
    numeric = table.named(Kind.NUMBERS)
    if len(numeric) != model.n_inputs:
        raise ValueError(
            f"The model takes {model.n_inputs} column(s) of numbers and the file has "
            f"{len(numeric)}, with no names to match them by."
        )
    note(f"With no names to match, the columns are taken in order: {', '.join(numeric)}")
    return np.array([*map(table.numbers, numeric)]).T


def _check_units(model: Module, table: Table) -> None:
    for name, unit in (model.feature_units or {}).items():
        found = table[name].unit
        if found and found != unit:
            raise ValueError(f"Column {name!r} is in {found}, but the model takes it in {unit}.")
        if not found:
            note(f"Column {name!r} has no unit, so it is taken to be in {unit}.")


def _has_labels(model: Module) -> bool:
    return bool(model.classes) and (model.classes != [0, 1] or model.neurons_by_layer()[-1].softmax)


def _output_names(model: Module) -> list[str]:
    count = len(model.neurons_by_layer()[-1].neurons)
    if not _has_labels(model):
        return ["prediction"] if count == 1 else [f"prediction{i + 1}" for i in range(count)]
    probabilities = ["prediction"] if count == 1 else [f"P({e})" for e in model.classes or []]
    return [*probabilities, "label"]


def _lines(model: Module, data: np.ndarray) -> list[str]:
    predictions = model.predict(data).reshape(len(data), -1)
    # Going by columns is quicker than making a list for each of a million rows.
    columns = [map(repr, column) for column in predictions.T.tolist()]
    if _has_labels(model):
        cells = {label: _as_cell(str(label)) for label in model.classes or []}
        columns.append(map(cells.__getitem__, model.classify(data).tolist()))
    return list(map(",".join, zip(*columns)))


def _as_cell(text: str) -> str:
    """A ' in front keeps a spreadsheet from running it."""
    cell = io.StringIO()
    shown = "'" + text if _STARTS_A_FORMULA.match(text) else text
    csv.writer(cell, lineterminator="").writerow([printable(shown)])
    return cell.getvalue()
