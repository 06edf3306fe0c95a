"""`lesson`: one HTML page that steps through training. Every number on it is computed here."""

from __future__ import annotations

import html
import json
import re
from importlib.resources import files
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from neuron.data import Array
from neuron.engine import Value
from neuron.files import FilePath, suffix_of, write_file
from neuron.learn.history import History
from neuron.learn.module import Module, require_count
from neuron.learn.optimizers import SGD
from neuron.show import plots, style
from neuron.show.explanation import Explanation
from neuron.show.graph_picture import graph_picture, texts_of
from neuron.show.notation import Notation
from neuron.show.outline import MOST_LANES, Outline
from neuron.show.rows import Rows
from neuron.show.study import Study
from neuron.symbolic import gradients
from neuron.text import number, printable

MOST_STEPS, MOST_PARAMETERS = 10_000, 1000
MOST_BYTES = 1_000_000
_MOST_FRAMES = 25  # for each rate; a longer run is shown at its start and then at intervals
_NUMBERS = Notation(" × ")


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
        raise ValueError(
            f"a lesson has at most {MOST_STEPS:,} steps and {MOST_PARAMETERS:,} parameters"
        )
    rates = study.rates(lr if lr is None else SGD(model.parameters(), lr).lr)
    runs = [study.descend(rate, steps) for rate in rates.values()]
    scene = _Scene(model, study, runs, loss)
    chosen = list(rates.values()).index(lr) if lr else 1
    for most in _MOST_FRAMES, 12, 6, 3:  # fewer frames, if a large model would not fit
        content = [
            {"name": f"{name}: {number(rate)}", "frames": scene.frames(run, rate, most)}
            for (name, rate), run in zip(rates.items(), runs)
        ]
        data = json.dumps(
            {"runs": content, "chosen": chosen}, ensure_ascii=False, separators=(",", ":")
        )
        parts = {name.lower(): colour for name, colour in vars(style).items() if name.isupper()}
        parts |= {"title": html.escape(printable(title)), "summary": html.escape(summary)}
        parts |= {"data": data.replace("<", "\\u003c"), "diagram": scene.diagram(content)}
        parts |= {"fit": scene.fit.svg, "cost": scene.cost.svg}
        template = files("neuron.show").joinpath("page.html").read_text(encoding="utf-8")
        page = re.sub(r"\$(\w+)\$", lambda slot, parts=parts: parts[slot[1]], template)  # type: ignore[misc]
        if len(page.encode()) < MOST_BYTES:
            break
    write_file(path, page)


class _Chart:
    """A finished plot as SVG, with two empty paths on top that the page moves."""

    def __init__(self, axes: Axes, name: str) -> None:
        axes.figure.figure.set_size_inches(5, 3.4)
        source = plots.as_bytes(axes.figure.figure, "svg").decode()
        (left, bottom), (right, top) = axes.get_position().get_points() * [360, -244.8] + [0, 244.8]
        self._data = np.array([axes.get_xlim(), axes.get_ylim()]).T
        self._corners = np.array([[left, bottom], [right, top]])
        box = f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
        moving = (
            f'<clipPath id="{name}-frame"><rect {box}/></clipPath><g clip-path="url(#{name}-frame)">'
            f'<path id="{name}-line"/><path id="{name}-dots"/></g></svg>'
        )
        self.svg = _inline(source).replace("</svg>", moving)

    def path(self, xs: Any, ys: Any, dots: bool = False) -> str:
        share = (np.column_stack([xs, ys]) - self._data[0]) / (self._data[1] - self._data[0])
        points = self._corners[0] + np.clip(share, -1e3, 1e3) * (
            self._corners[1] - self._corners[0]
        )
        places = [f"{x:.1f} {y:.1f}" for x, y in points]
        return "".join(f"M{place}h0" for place in places) if dots else "M" + "L".join(places)


def _inline(svg: str) -> str:
    svg = re.sub(
        r"<(metadata|title|style)\b.*?</\1>|<!--.*?-->", "", svg[svg.index("<svg") :], flags=re.S
    )
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg)


class _Scene:
    def __init__(self, model: Module, study: Study, runs: list[History], loss: Any) -> None:
        self.model, self.study, self.loss = model, study, loss
        (axes,) = plots._axes(None)
        self.features, self.target = plots.draw_data(axes, study, 150)
        if study.width == 1:
            axes.plot(*study.line(study.best), "--", color=style.THIRD, lw=1, label="best fit")
        axes.update_datalim(
            [
                (self.features[0, 0] if study.width == 1 else self.target[0], v)
                for v in study.predict(study.start, self.features)
            ]
        )
        axes.autoscale_view()
        axes.legend()
        self.fit = _Chart(axes, "fit")
        (axes,) = plots._axes(None)
        if len(study.start) <= 2:  # the run that blows up may leave the window
            plots.draw_landscape(
                axes,
                study,
                np.vstack([study.path_of(run) for run in runs[:2]] + [study.path_of(runs[2])[:3]]),
            )
        else:
            axes.set(
                xlim=(-0.3, max(len(run.costs) for run in runs)),
                ylim=(0, 2 * runs[0].costs[0] or 1),
            )
            plots._label_steps(axes)
        self.cost = _Chart(axes, "cost")

    def frames(self, run: History, rate: float, most: int) -> list[dict[str, Any]]:
        last = len(run.costs) - 1
        later = np.linspace(min(most // 2, last), last, most - most // 2).astype(int)
        shown = np.unique(np.r_[0 : min(most // 2, last), later]).tolist()
        path = self.study.path_of(run)
        count = len(self.study.start)
        trail = np.column_stack([path if count <= 2 else np.arange(len(path)), run.costs])[:, :2]
        frames = []
        for index, step in enumerate(shown):
            theta = path[step]
            self.outline = outline = self._outline(theta, run.costs[step], run.gradients[step])
            lines = [
                {"phase": s.phase, "nodes": [f"n{s.box}"], "text": str(s), "total": s.is_total}
                | (
                    {"ask": s.parts[0], "answer": s.result}
                    if s.phase == "backward"
                    and s.is_total
                    and outline.boxes[s.box] is not outline.output
                    else {}
                )
                for s in Explanation(outline).steps
            ]
            if step < last:
                lines.append(self._update(rate, run, step))
            if self.study.width == 1:
                fit = {"fit-line": self.fit.path(*self.study.line(theta))}
            else:
                fit = {
                    "fit-dots": self.fit.path(
                        self.target, self.study.predict(theta, self.features), dots=True
                    )
                }
            moving = fit | {"cost-line": self.cost.path(*trail[shown[: index + 1]].T)}
            moving["cost-dots"] = self.cost.path(*trail[[step]].T, dots=True)
            status = f"Step {step} of {last}: J = {number(run.costs[step])}"
            frames.append(
                {"status": status, "texts": texts_of(outline), "lines": lines, "paths": moving}
            )
        return frames

    def _outline(self, theta: Array, cost: float, gradient: list[float]) -> Outline:
        """The cost's graph at `theta`. Past a few rows, one term stands for all the others."""
        objective, rows = self.study.objective, self.study.rows
        few = self.study.table[:, :MOST_LANES]
        try:
            objective.store(theta)
            terms = self.model._row_losses(few[:-1].T, few[-1:].T, self.loss)
            if rows > MOST_LANES:
                shown = sum(terms[1:], terms[0])
                rest, slopes = rows * cost - shown.data, gradients(shown)
                for p, slope in zip(objective.parameters, gradient):
                    rest += (p - p.data) * (rows * slope - slopes.get(p, 0.0))
                terms.append(rest)
            total, *earlier = reversed(list(accumulate(terms)))
            layout = Rows([total, *earlier[:-1]], terms, 1.0, [], rows) if earlier else None
            return Outline(total / rows if earlier else total, rows=layout)
        finally:
            objective.store(objective.start)

    def _update(self, rate: float, run: History, step: int) -> dict[str, Any]:
        parameters, nodes, texts = self.study.objective.parameters, [], []
        for index, box in enumerate(self.outline.boxes):
            for position in (i for i, p in enumerate(parameters) if p is box.node):
                old, new = (run.parameters[k][position] for k in (step, step + 1))
                rule = Value(old) - rate * Value(run.gradients[step][position])
                filled = _NUMBERS.write(rule, _NUMBERS.amount).text
                texts.append(
                    f"{box.name} ← {box.name} − lr·∂J/∂{box.name} = {filled} = {number(new)}"
                )
                nodes.append(f"n{index}")
        return {"phase": "update", "nodes": nodes, "text": "\n".join(texts)}

    def diagram(self, runs: list[dict[str, Any]]) -> str:
        """One picture for all the frames, with room for the longest text that each place holds."""
        frames = [frame["texts"] for run in runs for frame in run["frames"]]
        widest = {
            name: [max(line, key=len) for line in zip(*(texts[name] for texts in frames))]
            for name in frames[0]
        }
        return _inline(graph_picture(self.outline, widest).pipe("svg", encoding="utf-8"))
