"""`neuron fit`: fit a neuron to the user's own data file, and print its equation and scores."""

import json
from argparse import Namespace
from itertools import combinations
from pathlib import Path

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.cli.selection import Selection, reading, select
from neuron.files import suffix_of
from neuron.fit.history import DivergenceError, History
from neuron.fit.textbook import MOST_STEPS
from neuron.nn.models import Layer, Neuron
from neuron.page.equation import equation, sum_as_text
from neuron.table.table import indicator_name
from neuron.text import number, printable


class _NamedColumn(np.ndarray):
    """A column with a name, as a pandas Series has, for the report's axes."""

    name = ""


def fit(options: Namespace) -> None:
    _check_outputs(options)
    with reading(options) as table:
        data = select(table, options)

    model = _untrained(data, options)
    try:
        history = model.fit(data.X, data.y, lr=options.lr, steps=options.steps)
    except DivergenceError as error:
        if options.report:
            _write_report(data, options, [f"The fit failed: {error}"], options.steps)
        raise
    score = model.score(data.X, data.y)
    summary = as_text(model, history, score, data)
    # This comes first, so that a file that cannot be written does not cost the result.
    print(as_json(model, history, score, data) if options.json else summary)

    if options.save:
        _save(model, data, options.save)
    if options.report:
        warnings = [f"Warning: {message}" for message in history.warnings]
        _write_report(data, options, [summary, *warnings], len(history.costs) - 1)


def _check_outputs(options: Namespace) -> None:
    """Refuse a bad file name before the fit, which may take long."""
    paths = [Path(path) for path in (options.file, options.save, options.report) if path]
    for first, second in combinations(paths, 2):
        if _is_same_file(first, second):
            raise ValueError(f"writing {second} would overwrite {first}: choose another name")
    if options.report:
        suffix_of(options.report, ("html", "htm"))  # raises for any other


def _is_same_file(first: Path, second: Path) -> bool:
    """Two names may differ in letter case, or by a link. Some drives give every file inode 0."""
    if first.exists() and second.exists() and first.stat().st_ino:
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _untrained(data: Selection, options: Namespace) -> Neuron | Layer:
    width, count = len(data.features), len(data.classes or [])
    if count <= 2:
        activation = "sigmoid" if data.classes else "linear"
        return Neuron(width, bias=not options.no_bias, activation=activation, names=data.features)
    if options.no_bias or options.report:
        option = "--no-bias" if options.no_bias else "--report"
        raise ValueError(f"{option} is for at most two classes, and {data.target} has {count}.")
    layer = Layer(width, count, activation="softmax", seed=0)
    layer.names = data.features
    for parameter in layer.parameters():
        parameter.data = 0.0
    return layer


def _save(model: Neuron | Layer, data: Selection, path: str) -> None:
    model.categories = data.categories or None
    model.feature_units = data.units or None
    if data.labels:
        model.classes = [*data.labels]
    neuron.save(model, path)
    note(f"Wrote {path}")


def _write_report(data: Selection, options: Namespace, lines: list[str], steps: int | None) -> None:
    """With a rate, the page shows the very run that was made. With none, one that arrives."""
    y = data.y.view(_NamedColumn)
    y.name = indicator_name(data.target, data.labels[1]) if data.labels else data.target
    neuron.lesson(
        _untrained(data, options),
        data.X,
        y,
        options.report,
        lr=options.lr,
        steps=None if options.lr is None or steps is None else min(steps, MOST_STEPS),
        title=Path(options.file).name,
        summary="\n".join(lines),
    )
    note(f"Wrote {options.report}")


def as_text(model: Neuron | Layer, history: History, score: float, data: Selection) -> str:
    cost = f"cost J = {number(history.costs[-1])}"
    if not history.converged:
        cost += " (not at its minimum)"
    rows = f"{len(data.y):,} rows used"
    if data.dropped_rows:
        rows += f", {data.dropped_rows:,} dropped for a missing value"
    scored = f"{'accuracy' if data.classes else 'R²'} = {number(score)}"
    lines = [*_equations(model, data), *_codings(data), cost, scored, rows]
    return "\n".join(map(printable, lines))


def _equations(model: Neuron | Layer, data: Selection) -> list[str]:
    numbers = {parameter: parameter.data for parameter in model.parameters()}
    if isinstance(model, Neuron):
        left = f"P({data.target} = {data.classes[1]})" if data.classes else data.target
        return [equation(left, model, data.features, data.X, numbers)]
    sums = [
        f"z[{label}] = {sum_as_text(neuron, data.features, data.X, numbers)}"
        for label, neuron in zip(data.classes or [], model.neurons)
    ]
    return [f"P({data.target} = k) = exp(z[k]) / Σ exp(z)", *sums]


def _codings(data: Selection) -> list[str]:
    lines = []
    for column, (first, second, *_) in data.categories.items():
        line = f"{indicator_name(column, second)} is 1 where {column} is {second}, and otherwise 0."
        if indicator_name(column, first) not in data.features:
            line += f" The baseline is {first}."
        lines.append(line)
    return lines


def as_json(model: Neuron | Layer, history: History, score: float, data: Selection) -> str:
    def weights(neuron: Neuron) -> dict[str, float]:
        return {name: w.data for name, w in zip(data.features, neuron.w)}

    def bias(neuron: Neuron) -> float:
        return 0.0 if neuron.b is None else neuron.b.data

    result: dict[str, object] = {"target": data.target}
    for key, part in ("weights", weights), ("bias", bias):
        if isinstance(model, Neuron):
            result[key] = part(model)
        else:
            result[key] = dict(zip(data.classes or [], map(part, model.neurons)))
    result |= {
        "rows": len(data.y),
        "dropped_rows": data.dropped_rows,
        "cost": history.costs[-1],
        "accuracy" if data.classes else "r2": score,
        "steps": len(history.costs) - 1,  # the first cost is from before any step
        "converged": history.converged,
    }
    coding = {"classes": data.classes, "categories": data.categories}
    return json.dumps(result | {key: value for key, value in coding.items() if value})
