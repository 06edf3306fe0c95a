"""`lesson`: one HTML page that steps through training. Every number on it is computed here."""

from __future__ import annotations

import html
import json
import re
from importlib.resources import files
from itertools import accumulate
from typing import Any

import numpy as np

from neuron import style
from neuron.data import Array
from neuron.draw.graph_picture import graph_picture, texts_of
from neuron.engine.core import Value
from neuron.engine.graph import Graph
from neuron.explain.explanation import Explanation
from neuron.explain.outline import MOST_LANES, Outline
from neuron.explain.rows import Rows
from neuron.files import FilePath, suffix_of, write_file
from neuron.fit.history import History
from neuron.fit.optimizers import SGD
from neuron.formula.notation import NUMBERS
from neuron.nn.module import Module, require_count
from neuron.page.charts import Charts, inline
from neuron.plot.study import Study
from neuron.text import number, printable

MOST_STEPS, MOST_PARAMETERS = 10_000, 1000
_MOST_FRAMES = 25  # for each rate; a longer run is shown at its start and then at intervals
_MOST_FRAME_BYTES = 700_000  # which keeps the page under 1 MB
Frame = dict[str, Any]


def lesson(
    model: Module,
    X: Any,
    y: Any,
    path: FilePath,
    *,
    lr: float | None = None,
    steps: int = 10,
    loss: Any = None,
    title: str = "Gradient descent, step by step",
    summary: str = "",
) -> None:
    """Write a page that steps through descent from the model's parameters, at three rates.

    One rate is `lr`, and the others are chosen from the data. The model is left as it is.
    """
    suffix_of(path, ("html", "htm"))
    study = Study(model, X, y, loss).before_training()
    if require_count("steps", steps) > MOST_STEPS or len(study.start) > MOST_PARAMETERS:
        limits = f"{MOST_STEPS:,} steps and {MOST_PARAMETERS:,} parameters"
        raise ValueError(f"a lesson has at most {limits}")
    lr = None if lr is None else SGD(model.parameters(), lr).lr  # which checks it
    rates = study.rates(lr)
    histories = [study.descend(rate, steps) for rate in rates.values()]
    charts = Charts(study, histories)

    def frame(history: History, rate: float, shown: list[int]) -> Frame:
        step, last = shown[-1], len(history.costs) - 1
        outline = _outline(model, study, loss, history, step)
        update = [_update(study, outline, history, step, rate)] if step < last else []
        return {
            "status": f"Step {step} of {last}: J = {number(history.costs[step])}",
            "texts": texts_of(outline),
            "lines": _lines(outline) + update,
            "paths": charts.paths(history, shown),
        }

    size = 1.3 * len(_as_json(frame(histories[1], 1.0, [0])).encode())  # later numbers are longer
    most = int(np.clip(_MOST_FRAME_BYTES / 3 / size, 2, _MOST_FRAMES))
    runs: list[dict[str, Any]] = []
    for (name, rate), history in zip(rates.items(), histories):
        last = len(history.costs) - 1
        early = min(most // 2, last)
        shown = sorted(
            {*range(early), *np.linspace(last, early, most - early).astype(int).tolist()}
        )
        frames = [frame(history, rate, shown[: index + 1]) for index in range(len(shown))]
        runs.append({"name": f"{name}: {number(rate)}", "frames": frames})

    # One picture serves all the frames, with room for the longest text that each place holds.
    texts = [each["texts"] for run in runs for each in run["frames"]]
    widest = {key: [max(t, key=len) for t in zip(*(e[key] for e in texts))] for key in texts[0]}
    picture = graph_picture(_outline(model, study, loss, histories[0], 0), widest)
    slots = {name.lower(): colour for name, colour in vars(style).items() if name.isupper()}
    slots |= {
        "title": html.escape(printable(title)),
        "summary": html.escape(summary),
        "data": _as_json({"runs": runs, "chosen": list(rates.values()).index(lr) if lr else 1}),
        "diagram": inline(picture.pipe("svg", encoding="utf-8")),
        "fit": charts.fit.svg,
        "cost": charts.cost.svg,
    }
    template = files("neuron.page").joinpath("page.html").read_text(encoding="utf-8")
    write_file(path, re.sub(r"\$(\w+)\$", lambda slot: slots[slot[1]], template))


def _as_json(content: Any) -> str:
    """With no "<" in it, a user's text cannot end the script element."""
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _outline(model: Module, study: Study, loss: Any, history: History, step: int) -> Outline:
    """The cost's graph at one step. Past a few rows, one term stands for all the others."""
    objective, rows = study.objective, study.rows
    few: Array = study.table[:, :MOST_LANES].T
    try:
        objective.store(np.array(history.parameters[step]))
        terms = model._row_losses(few[:, :-1], few[:, -1:], loss)
        if rows > MOST_LANES:
            shown = Graph(sum(terms[1:], terms[0]))
            rest: Any = rows * history.costs[step] - shown.root.data
            for p, slope in zip(objective.parameters, history.gradients[step]):
                rest += (p - p.data) * (rows * slope - shown.gradients.get(p, 0.0))
            terms.append(rest)
        if rows == 1:
            return Outline(terms[0])
        sums = list(accumulate(terms))[:0:-1]
        return Outline(sums[0] / rows, rows=Rows(sums, terms, 1.0, [], rows))
    finally:
        objective.store(objective.start)


def _lines(outline: Outline) -> list[dict[str, Any]]:
    lines = []
    for step in Explanation(outline).steps:
        line: dict[str, Any] = {"phase": step.phase, "nodes": [f"n{step.box}"], "text": str(step)}
        line["total"] = step.is_total
        is_output = outline.boxes[step.box] is outline.output
        if step.phase == "backward" and step.is_total and not is_output:
            line |= {"ask": step.parts[0], "answer": step.result}
        lines.append(line)
    return lines


def _update(study: Study, outline: Outline, history: History, step: int, rate: float) -> Frame:
    positions = {p: position for position, p in enumerate(study.objective.parameters)}
    nodes, texts = [], []
    for index, box in enumerate(outline.boxes):
        if box.node in positions:
            new = Value(box.value) - rate * Value(history.gradients[step][positions[box.node]])
            rule = f"{box.name} ← {box.name} − lr·∂{outline.output.name}/∂{box.name}"
            texts.append(f"{rule} = {NUMBERS.write(new, NUMBERS.amount).text} = {number(new.data)}")
            nodes.append(f"n{index}")
    return {"phase": "update", "nodes": nodes, "text": "\n".join(texts)}
