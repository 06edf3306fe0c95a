"""`neuron fit`: fit a neuron to the user's own data file."""

import json
from argparse import Namespace
from itertools import combinations
from pathlib import Path

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.cli.selection import Selection, select
from neuron.engine.core import mul
from neuron.files import suffix_of
from neuron.fit.history import History
from neuron.formula.notation import SYMBOLS, Piece
from neuron.nn.models import Neuron
from neuron.table.reader import read_table
from neuron.text import number, printable

REPORT_STEPS = 10  # unless --steps says otherwise
MOST_REPORT_STEPS = 1000  # the page holds the numbers of every step


class _NamedColumn(np.ndarray):
    """A column with a name, as a pandas Series has, for the report's axes."""

    name = ""


def fit(options: Namespace) -> None:
    _check_outputs(options)
    table = read_table(options.file)
    note(*table.notes)
    data = select(table, options)

    model = _untrained(data, options)
    history = model.fit(data.X, data.y, lr=options.lr, steps=options.steps)
    score = model.score(data.X, data.y)
    summary = _as_text(model, history, score, data)

    if options.save:
        neuron.save(model, options.save)
        note(f"Wrote {options.save}")
    if options.report:
        _write_report(data, summary, options)
        note(f"Wrote {options.report}")
    print(_as_json(model, history, score, data) if options.json else summary)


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
    return "\n".join([_equation(model, data.target), cost, f"{score_name} = {number(score)}", rows])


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


def _equation(model: Neuron, target: str) -> str:
    pairs = zip(model.w, model.names or [])
    terms = [SYMBOLS.apply(mul, [SYMBOLS.amount(w), Piece(name)]) for w, name in pairs]
    if model.b is not None:
        terms.append(SYMBOLS.amount(model.b))
    line = SYMBOLS.sum(terms).text
    if _is_logistic(model):
        return printable(f"P({target} = 1) = sigmoid({line})")
    return printable(f"{target} = {line}")


def _write_report(data: Selection, summary: str, options: Namespace) -> None:
    y = data.y.view(_NamedColumn)
    y.name = data.target
    neuron.lesson(
        _untrained(data, options),
        data.X,
        y,
        options.report,
        lr=options.lr,
        steps=min(options.steps or REPORT_STEPS, MOST_REPORT_STEPS),
        title=Path(options.file).name,
        summary=f"{summary}\nBelow, plain gradient descent starts on the same data from 0.",
    )
