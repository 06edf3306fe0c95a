"""What `neuron fit` prints: the equation and its scores, as text or as JSON."""

import json

from neuron.cli.selection import Selection
from neuron.fit.history import History
from neuron.nn.models import Layer, Neuron
from neuron.page.equation import equation, weighted_sum
from neuron.table.table import indicator_name
from neuron.text import number, printable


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
        f"z[{label}] = {weighted_sum(neuron, data.features, data.X, numbers)}"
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
