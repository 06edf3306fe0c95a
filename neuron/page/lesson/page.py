"""`lesson`: one HTML page that steps through training. Every number on it is computed here."""

from __future__ import annotations

import html
from string import Template

import numpy as np

from neuron.data import Data, require_count
from neuron.draw.picture import Ink, Line
from neuron.files import FilePath, suffix_of, write_file
from neuron.fit.optimizers import checked_rate
from neuron.fit.textbook import MOST_STEPS
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.page.lesson.charts import Charts
from neuron.page.lesson.frames import (
    MOST_LISTED,
    RunFrames,
    ending,
    openings,
    parameter_names,
    steps_to_show,
)
from neuron.page.lesson.pictures import LessonGraph, Placed, lay_out
from neuron.page.player import Aside, Deck, as_json, player, read
from neuron.plot.rates import ABOUT_RIGHT, RateRun
from neuron.plot.scaling import Scaling, runs_that_arrive
from neuron.plot.study import Study
from neuron.text import number, printable

MOST_PARAMETERS = 1000
_USUALLY_WORKED, _MOST_WORKED = 10, 25  # steps, for each rate
_BYTES_FOR_WORKED_STEPS = 500_000  # as the first is large. It keeps the page under 1 MB.
_MOST_DATA_IN_A_NOTE = 12


def lesson(
    model: Module,
    X: Data,
    y: Data,
    path: FilePath,
    *,
    lr: float | None = None,
    steps: int | None = None,
    loss: Loss | None = None,
    title: str = "Gradient descent, step by step",
    summary: str = "",
) -> None:
    """Write a page that steps through descent from the model's parameters, at three rates.

    One rate is `lr`, and the others are chosen from the data. With no count of `steps`, descent
    goes on until it arrives. The model is left as it is.
    """
    suffix_of(path, ("html", "htm"))
    study = Study(model, X, y, loss).before_training()
    study.require_one_output()
    count = _USUALLY_WORKED if steps is None else require_count("steps", steps)
    if count > MOST_STEPS or len(study.start) > MOST_PARAMETERS:
        limits = f"{MOST_STEPS:,} steps and {MOST_PARAMETERS:,} parameters"
        raise ValueError(f"a lesson has at most {limits}")
    lr = None if lr is None else checked_rate(lr)
    made = _Lesson(study, *runs_that_arrive(study, steps, lr))
    deck = made.deck(min(count, _MOST_WORKED), lr)
    write_file(path, player(deck, title, aside=made.aside(title, summary)))


class _Lesson:
    def __init__(self, raw: Study, runs: list[RateRun], scaling: Scaling | None) -> None:
        self._raw, self._runs, self._scaling = raw, runs, scaling
        self._graphs = LessonGraph(scaling.study if scaling else raw)
        self._charts = Charts(raw, runs, scaling)

    def deck(self, most_worked: int, lr: float | None) -> Deck:
        _, (trial, *_) = self._passes(self._runs[:1], [[0]])
        size = len(as_json(trial.worked_out(0)).encode()) * len(self._runs)
        worked = int(np.clip(_BYTES_FOR_WORKED_STEPS // size, 1, most_worked))
        shown = [steps_to_show(run, worked) for run in self._runs]
        pictures, passes = self._passes(self._runs, shown)
        first = openings(self._raw, self._scaling, self._graphs.row)
        runs = [
            each.frames(first, worked, ending(self._raw, self._scaling, run, self._graphs.names))
            for each, run in zip(passes, self._runs)
        ]
        is_wanted = [run.rate == lr if lr else run.label == ABOUT_RIGHT for run in self._runs]
        return Deck(pictures, runs, chosen=int(np.argmax(is_wanted)))

    def _passes(
        self, runs: list[RateRun], shown: list[list[int]]
    ) -> tuple[list[str], list[RunFrames]]:
        outlines = [
            {step: self._graphs.outline(run.history.entry(step)[0]) for step in steps}
            for run, steps in zip(runs, shown)
        ]
        pictures, placed = lay_out((o for own in outlines for o in own.values()), self._notes())
        sheets: list[dict[int, Placed]] = [
            {step: placed[outline] for step, outline in own.items()} for own in outlines
        ]
        return pictures, [
            RunFrames(run, self._graphs, self._charts, own) for run, own in zip(runs, sheets)
        ]

    def _notes(self) -> list[Line]:
        if self._graphs.row is None:
            return []
        data = [f"{each.label} = {number(each.data)}" for each in self._graphs.data]
        if len(data) > _MOST_DATA_IN_A_NOTE:
            data[_MOST_DATA_IN_A_NOTE - 2 : -1] = ["…"]
        row = f"Row {self._graphs.row + 1:,} of {self._raw.rows:,}"
        return [Line(f"{row}: {', '.join(data)}", Ink.MUTED)]

    def aside(self, title: str, summary: str) -> Aside:
        rates = [
            f"<button data-run>{run.label}\nlr = {number(run.rate)}</button>" for run in self._runs
        ]
        names = parameter_names(self._raw, self._scaling, self._graphs.names)
        rows = [_table_row(index, name) for index, name in enumerate(names[:MOST_LISTED])]
        if len(names) > MOST_LISTED:
            rest = f"{len(names) - MOST_LISTED:,} more are updated by the same rule."
            rows.append(f'<tr><th colspan="4">{rest}</th></tr>')
        content = Template(read("lesson/aside.html")).substitute(
            title=html.escape(printable(title)),
            summary=html.escape("\n".join(map(printable, summary.splitlines()))),
            rates="".join(rates),
            cost=self._charts.cost.svg,
            fit=self._charts.fit.svg,
            parameters="\n".join(rows),
        )
        return Aside(content, read("lesson/aside.css"))


def _table_row(index: int, name: str) -> str:
    cells = "".join(f'<td id="{column}{index}"></td>' for column in ("now", "slope", "new"))
    return f"<tr><th>{html.escape(printable(name))}</th>{cells}</tr>"
