"""`neuron fit`: fit a neuron to the user's own data file."""

import json
from argparse import Namespace
from itertools import combinations
from pathlib import Path

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.cli.selection import Selection, select
from neuron.files import suffix_of
from neuron.fit.history import DivergenceError, History
from neuron.fit.textbook import MOST_STEPS
from neuron.formula.equation import equation
from neuron.nn.models import Neuron
from neuron.table.reader import read_table
from neuron.text import number


class _NamedColumn(np.ndarray):
    """A column with a name, as a pandas Series has, for the report's axes."""

    name = ""


def fit(options: Namespace) -> None:
    _check_outputs(options)
    table = read_table(options.file)
    note(*table.notes)
    data = select(table, options)

    model = _untrained(data, options)
    try:
        history = model.fit(data.X, data.y, lr=options.lr, steps=options.steps)
    except DivergenceError as error:
        if options.report:
            _write_report(data, options, [f"The fit failed: {error}"], options.steps)
        raise
    score = model.score(data.X, data.y)
    summary = _as_text(model, history, score, data)
    # This comes first, so that a file that cannot be written does not cost the result.
    print(_as_json(model, history, score, data) if options.json else summary)

    if options.save:
        neuron.save(model, options.save)
        note(f"Wrote {options.save}")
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


def _untrained(data: Selection, options: Namespace) -> Neuron:
    return Neuron(
        len(data.features),
        bias=not options.no_bias,
        activation="sigmoid" if options.logistic else "linear",
        names=data.features,
    )


def _is_logistic(model: Neuron) -> bool:
    return model.activation == "sigmoid"


def _as_text(model: Neuron, history: History, score: float, data: Selection) -> str:
    cost = f"cost J = {number(history.costs[-1])}"
    if not history.converged:
        cost += " (not at its minimum)"
    score_name = "accuracy" if _is_logistic(model) else "R²"
    rows = f"{len(data.y):,} rows used"
    if data.dropped_rows:
        rows += f", {data.dropped_rows:,} dropped for a missing value"
    line = equation(model, data.features, data.target, {p: p.data for p in model.parameters()})
    return "\n".join([line, cost, f"{score_name} = {number(score)}", rows])


def _as_json(model: Neuron, history: History, score: float, data: Selection) -> str:
    score_name = "accuracy" if _is_logistic(model) else "r2"
    result = {
        "target": data.target,
        "weights": {name: w.data for name, w in zip(data.features, model.w)},
        "bias": 0.0 if model.b is None else model.b.data,
        "rows": len(data.y),
        "dropped_rows": data.dropped_rows,
        "cost": history.costs[-1],
        score_name: score,
        "steps": len(history.costs) - 1,  # the first cost is from before any step
        "converged": history.converged,
    }
    return json.dumps(result)


def _write_report(data: Selection, options: Namespace, lines: list[str], steps: int | None) -> None:
    """With a rate, the page shows the very run that was made. With none, one that arrives."""
    y = data.y.view(_NamedColumn)
    y.name = data.target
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
