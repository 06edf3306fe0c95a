"""`lesson`: one HTML page that steps through training. Every number on it is computed here."""

from __future__ import annotations

import html
import json
import re

import numpy as np

from neuron import style
from neuron.data import Data, require_count
from neuron.draw.boxes import box_picture, texts_of
from neuron.draw.graph_picture import ROOM
from neuron.draw.markup import diagram_of
from neuron.draw.measure import width_of
from neuron.draw.options import Options
from neuron.draw.picture import Ink
from neuron.draw.render import Diagram
from neuron.draw.sheet import Sheet
from neuron.explain.outline import Outline
from neuron.files import FilePath, suffix_of, write_file
from neuron.fit.history import History
from neuron.fit.optimizers import checked_rate
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.page.charts import Charts
from neuron.page.frames import Frame, Json
from neuron.page.parts import inline, read
from neuron.plot.rates import run_at, three_rates
from neuron.plot.study import Study
from neuron.text import number, printable

MOST_STEPS, MOST_PARAMETERS = 10_000, 1000
_MOST_FRAMES = 25  # for each rate; a longer run is shown at its start and then at intervals
_MOST_FRAME_BYTES = 700_000  # which keeps the page under 1 MB
_GROWTH = 1.3  # later frames are larger than the first, since their numbers are longer
_ABOUT_RIGHT = 1  # the middle one of the three rates


def lesson(
    model: Module,
    X: Data,
    y: Data,
    path: FilePath,
    *,
    lr: float | None = None,
    steps: int = 10,
    loss: Loss | None = None,
    title: str = "Gradient descent, step by step",
    summary: str = "",
) -> None:
    """Write a page that steps through descent from the model's parameters, at three rates.

    One rate is `lr`, and the others are chosen from the data. The model is left as it is.
    """
    suffix_of(path, ("html", "htm"))
    study = Study(model, X, y, loss).before_training()
    study.require_one_output()
    if require_count("steps", steps) > MOST_STEPS or len(study.start) > MOST_PARAMETERS:
        limits = f"{MOST_STEPS:,} steps and {MOST_PARAMETERS:,} parameters"
        raise ValueError(f"a lesson has at most {limits}")
    lr = None if lr is None else checked_rate(lr)
    rates = three_rates(study, lr)
    histories = [run_at(study.cost, study.start, rate, steps) for rate in rates.values()]
    charts = Charts(study, histories)
    runs = _runs(study, charts, rates, histories)
    picture = _diagram(Frame(study, histories[0], 0).outline, runs)
    chosen = _ABOUT_RIGHT if lr is None else list(rates.values()).index(lr)

    slots = {name.lower(): colour for name, colour in vars(style).items() if name.isupper()}
    slots |= {
        "title": html.escape(printable(title)),
        "summary": html.escape(summary),
        "data": _as_json({"runs": runs, "chosen": chosen}),
        "diagram": inline(picture.pipe("svg", encoding="utf-8")),
        "fit": charts.fit.svg,
        "cost": charts.cost.svg,
    }
    write_file(path, re.sub(r"\$(\w+)\$", lambda slot: slots[slot[1]], read("page.html")))


def _runs(
    study: Study, charts: Charts, rates: dict[str, float], histories: list[History]
) -> list[Json]:
    def frame(history: History, rate: float, shown: list[int]) -> Json:
        content = Frame(study, history, shown[-1]).content(rate)
        return content | {"paths": charts.paths(history, shown)}

    size = _GROWTH * len(_as_json(frame(histories[_ABOUT_RIGHT], 1.0, [0])).encode())
    most = int(np.clip(_MOST_FRAME_BYTES / len(rates) / size, 2, _MOST_FRAMES))
    runs = []
    for (name, rate), history in zip(rates.items(), histories):
        shown = _steps_to_show(len(history.costs) - 1, most)
        frames = [frame(history, rate, shown[: index + 1]) for index in range(len(shown))]
        runs.append({"name": f"{name}: {number(rate)}", "frames": frames})
    return runs


def _steps_to_show(last: int, most: int) -> list[int]:
    early = min(most // 2, last)
    later = np.linspace(last, early, most - early).astype(int)
    return sorted({*range(early), *later.tolist()})


def _diagram(outline: Outline, runs: list[Json]) -> Diagram:
    """One picture serves all the frames, with room for the widest text that each place holds."""
    options, frames = Options(), [frame["texts"] for run in runs for frame in run["frames"]]
    widest = texts_of(outline, options)
    for id, lines in widest.items():
        for index, versions in enumerate(zip(*[texts[id] for texts in frames])):
            candidates = [lines[index]._replace(words=words) for words in versions]
            lines[index] = max(candidates, key=lambda line: width_of([line]))
    picture = box_picture(outline, options, ROOM, stagger=False, texts=widest)
    picture.notes = [note for note in picture.notes if note.ink is not Ink.GRADIENT]  # they change
    return diagram_of(Sheet(picture, options).view(), options)


def _as_json(content: Json) -> str:
    """With no "<" in it, a user's text cannot end the script element."""
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
