"""`neuron fit` and `neuron predict`: a neuron and the user's own data file."""

import json
import sys
from argparse import Namespace
from itertools import combinations
from pathlib import Path

import numpy as np

import neuron
from neuron.engine.core import mul
from neuron.files import suffix_of
from neuron.formula.notation import SYMBOLS, Piece
from neuron.nn.models import Neuron
from neuron.table.reader import read_table
from neuron.table.table import Table
from neuron.text import number, printable


class _Named(np.ndarray):
    """A column with a name, as a pandas Series has, for the report's axes."""

    name = ""


def fit(options: Namespace) -> None:
    _check_outputs(options)
    table = _read(options.file)
    features, target = _choose_columns(table, options)
    data = table.numbers([*features, target])
    complete = ~np.isnan(data).any(axis=1)
    if options.logistic:
        for row in np.flatnonzero(complete & (data[:, -1] != 0) & (data[:, -1] != 1))[:1]:
            where = f"Line {table.line(row)}, column {target!r}"
            raise ValueError(f"{where}: --logistic needs 0 or 1, not {data[row, -1]:g}.")
    elif len(data) > 9 and np.isin(data[complete, -1], (0, 1)).all():
        _note(f"{target} is always 0 or 1: add --logistic to predict a probability.")
    if not complete.any():
        raise ValueError("Every row has a missing value. Choose fewer columns with --features.")
    data = data if complete.all() else data[complete]
    X, y, dropped = data[:, :-1], data[:, -1], len(complete) - len(data) - table.blank_rows

    def untrained() -> Neuron:
        activation = "sigmoid" if options.logistic else "linear"
        return Neuron(
            len(features), bias=not options.no_bias, activation=activation, names=features
        )

    model = untrained()
    history = model.fit(X, y, lr=options.lr, steps=options.steps)
    cost, score = history.costs[-1], model.score(X, y)
    lines = [
        _equation(model, target),
        f"cost J = {number(cost)}" + ("" if history.converged else " (not at its minimum)"),
        f"{'accuracy' if options.logistic else 'R²'} = {number(score)}",
        f"{len(data):,} rows used" + f", {dropped:,} dropped for a missing value" * bool(dropped),
    ]
    result = {
        "target": target,
        "weights": {name: w.data for name, w in zip(features, model.w)},
        "bias": 0.0 if model.b is None else model.b.data,
        "rows": len(data),
        "dropped_rows": dropped,
        "cost": cost,
        "accuracy" if options.logistic else "r2": score,
        "steps": len(history.costs) - 1,
        "converged": history.converged,
    }
    if options.save:
        neuron.save(model, options.save)
        _note(f"Wrote {options.save}")
    if options.report:
        named = y.view(_Named)
        named.name = target
        summary = "\n".join(
            [*lines, "Below, plain gradient descent starts on the same data from 0."]
        )
        steps = min(options.steps or 10, 1000)
        title = Path(options.file).name
        neuron.lesson(
            untrained(),
            X,
            named,
            options.report,
            lr=options.lr,
            steps=steps,
            title=title,
            summary=summary,
        )
        _note(f"Wrote {options.report}")
    print(json.dumps(result) if options.json else "\n".join(lines))


def predict(options: Namespace) -> None:
    model, table = neuron.load(options.model), _read(options.file)
    names, numeric = model.names, table.numeric_names()
    by_position = not names or (not table.has_header and not set(names) <= set(table.names))
    if by_position:
        if len(numeric) != model.n_inputs:
            raise ValueError(
                f"The model takes {model.n_inputs} column(s) of numbers and the file has "
                f"{len(numeric)}, with no names to match them by."
            )
        _note(f"With no names to match, the columns are taken in order: {', '.join(numeric)}")
    data = table.numbers(numeric if by_position else names)
    complete = ~np.isnan(data).any(axis=1)
    outputs = len(model._columns()[-1])
    results = np.full((len(data), outputs), np.nan)
    if complete.any():
        results[complete] = model.predict(data[complete]).reshape(-1, outputs)
    if not complete.all():
        _note(f"{np.sum(~complete):,} row(s) with a missing value get an empty prediction.")
    print(",".join(f"prediction{i + 1 if outputs > 1 else ''}" for i in range(outputs)))
    # An empty cell is quoted, since most readers skip a blank line and would shift the rest.
    rows = map(",".join, zip(*[map(repr, column) for column in results.T.tolist()]))
    print("\n".join(rows).replace("nan", '""'))


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _read(path: str) -> Table:
    table = read_table(path)
    for note in table.notes:
        _note(note)
    return table


def _check_outputs(options: Namespace) -> None:
    paths = [Path(path) for path in (options.file, options.save, options.report) if path]
    for first, second in combinations(paths, 2):
        if first.resolve() == second.resolve() or (
            first.exists() and second.exists() and first.samefile(second)
        ):
            raise ValueError(f"writing {second} would overwrite {first}: choose another name")
    if options.report:
        suffix_of(options.report, ("html", "htm"))


def _choose_columns(table: Table, options: Namespace) -> tuple[list[str], str]:
    numeric = table.numeric_names()
    words = options.features or []
    listed = len(words) == 1 and words[0].casefold() not in map(str.casefold, table.names)
    features = [table.find(name) for name in (words[0].split(",") if listed else words)]
    free = [name for name in numeric if name not in features]
    if not (options.target or free):
        raise ValueError(f"No column of numbers is left to predict. The columns are {table.names}.")
    target = table.find(options.target) if options.target else free[-1]
    features = features or [name for name in numeric if name != target]
    if not features:
        raise ValueError(f"{target!r} is the only column of numbers, and a fit needs two or more.")
    if len({*features, target}) <= len(features):
        raise ValueError("A column is named twice among the features and the target.")
    _note(f"Target: {target}. Features: {', '.join(features)}.")
    if left_out := [name for name in table.names if name not in (*features, target)]:
        reasons = (name + " (not numbers)" * (name not in numeric) for name in left_out)
        _note(f"Left out: {', '.join(reasons)}.")
    return features, target


def _equation(model: Neuron, target: str) -> str:
    pairs = zip(model.w, model.names or [])
    terms = [SYMBOLS.apply(mul, [SYMBOLS.amount(w), Piece(name)]) for w, name in pairs]
    line = SYMBOLS.sum(terms if model.b is None else [*terms, SYMBOLS.amount(model.b)]).text
    logistic = model.activation == "sigmoid"
    return printable(f"P({target} = 1) = sigmoid({line})" if logistic else f"{target} = {line}")
