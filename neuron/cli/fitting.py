"""`neuron fit`: fit a neuron to the user's own data file."""

from argparse import Namespace
from itertools import combinations
from pathlib import Path

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.cli.reading import reading
from neuron.cli.results import as_json, as_text
from neuron.cli.selection import Selection, select
from neuron.files import suffix_of
from neuron.fit.history import DivergenceError
from neuron.fit.textbook import MOST_STEPS
from neuron.nn.models import Layer, Neuron
from neuron.table.table import indicator_name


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
    if first.resolve() == second.resolve():
        return True
    return first.exists() and second.exists() and first.samefile(second)  # as with a hard link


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
