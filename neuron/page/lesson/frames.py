"""The frames of one run: its opening, its first steps in full, the others in leaps, and its end."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from neuron.engine import Value
from neuron.formula.notation import NUMBERS, SYMBOLS
from neuron.nn.models import Neuron
from neuron.page.equation import equation
from neuron.page.lesson.charts import Charts
from neuron.page.lesson.pictures import LessonGraph, Placed
from neuron.page.player import frames_of
from neuron.page.questions import Json
from neuron.plot.rates import RateRun
from neuron.plot.scaling import Scaling
from neuron.plot.study import Study
from neuron.text import number, printable, significant

MOST_LISTED = 60  # parameters, in the table
_MOST_IN_A_CAPTION = 2
_LEAPS = 5
_NOISE = 1e-13  # as a share of the largest number on the way
_MOST_NAMED = 6


def steps_to_show(run: RateRun, worked: int) -> list[int]:
    """The first `worked` steps, and then ever longer leaps to the last, since descent slows."""
    last = len(run.history.costs) - 1
    worked = min(worked, last)
    leaps = np.geomspace(max(worked, 1), max(last, 1), _LEAPS + 1)
    round_leaps = [min(int(significant(step, 1)), last) for step in leaps]
    return sorted({*range(worked + 1), *round_leaps, last})


class RunFrames:
    """`placed[step]` is the sheet of the model's graph after that many updates."""

    def __init__(
        self, run: RateRun, graphs: LessonGraph, charts: Charts, placed: dict[int, Placed]
    ) -> None:
        self._run, self._graphs, self._charts, self._placed = run, graphs, charts, placed
        self._history, self._last = run.history, len(run.history.costs) - 1

    def frames(self, openings: list[str], worked: int, ending: str) -> list[Json]:
        """`openings` are the captions before the first step, and `ending` follows the last."""
        frames = [self._still(0, caption, "opening") for caption in openings]
        for step, reached in pairwise(steps_to_show(self._run, worked)):
            frames += self.worked_out(step) if step < worked else [self._leap(step, reached)]
        return [*frames, self._still(self._last, f"{self._run.conclusion}\n{ending}", "end")]

    def worked_out(self, step: int) -> list[Json]:
        sheet, picture = self._placed[step]
        frames = frames_of(sheet, range(len(sheet.picture.steps)), picture)
        frames[0]["parts"] = self._parts(step)
        names, slopes = self._graphs.names, self._history.gradients[step]
        said = [f"{SYMBOLS.partial('J', n).text} = {number(s)}" for n, s in zip(names, slopes)]
        column = _column("slope", slopes)
        if self._graphs.row is None:
            frames[-1]["parts"] = column
        else:
            caption = (
                f"That was row {self._graphs.row + 1:,}. Every row is worked out in the same way, "
                f"and the gradient of J is the mean of theirs: {_few(said, ', ')}"
            )
            frames.append({"caption": caption, "phase": "mean", "lit": [], "parts": column})
        return [*frames, self._update(step, inputs=frames[0]["lit"])]

    def _update(self, step: int, inputs: list[str]) -> Json:
        before, after = self._history.parameters[step : step + 2]
        lines = []
        for name, old, slope, new in zip(
            self._graphs.names, before, self._history.gradients[step], after
        ):
            working = NUMBERS.write(Value(old) - self._run.rate * Value(slope), NUMBERS.amount).text
            rule = f"{name} ← {name} − lr·{SYMBOLS.partial('J', name).text}"
            lines.append(f"{rule} = {working} = {number(new)}")
        parts = _column("new", after) | self._charts.paths(self._history, step + 1)
        return {"caption": _few(lines, "\n"), "phase": "update", "lit": inputs, "parts": parts}

    def _leap(self, start: int, end: int) -> Json:
        steps = f"Step {end:,} goes" if end == start + 1 else f"Steps {start + 1:,} to {end:,} go"
        costs = [number(self._history.costs[step]) for step in (start, end)]
        caption = f"{steps} the same way, unseen. J goes from {costs[0]} to {costs[1]}."
        return self._still(end, caption, "leap")

    def _still(self, step: int, caption: str, phase: str) -> Json:
        """A pass of one frame. It has the values at that step, but no gradient."""
        sheet, picture = self._placed[step]
        forward = [index for index, each in enumerate(sheet.picture.steps) if not each.is_backward]
        (frame,) = frames_of(sheet, [forward[-1] if step else 0], picture)
        return frame | {"caption": caption, "phase": phase, "lit": [], "parts": self._parts(step)}

    def _parts(self, step: int) -> Json:
        theta, cost = self._history.parameters[step], self._history.costs[step]
        status = f"After {step:,} of {self._last:,} steps: J = {number(cost)}"
        parts = {"status": status, "reason": self._run.reason} | _column("now", theta)
        for column in "slope", "new":
            parts |= dict.fromkeys(_column(column, theta), "")
        return parts | self._charts.paths(self._history, step)


def _column(name: str, numbers: list[float]) -> dict[str, str]:
    return {f"{name}{row}": number(each) for row, each in enumerate(numbers[:MOST_LISTED])}


def _few(texts: list[str], separator: str) -> str:
    """One for each parameter, or for the first few and a count of the others."""
    if len(texts) <= _MOST_IN_A_CAPTION + 1:
        return separator.join(texts)
    rest = f"and so on for all {len(texts):,} parameters, in the table below."
    return separator.join([*texts[:_MOST_IN_A_CAPTION], rest])


def openings(study: Study, scaling: Scaling | None, row: int | None) -> list[str]:
    captions = [
        "Each step of descent goes forward to the cost J, back to its gradient, and then moves "
        "every parameter against that gradient."
    ]
    if row is not None:
        captions[0] += f" J is the mean of the rows' losses ℓ. The picture follows row {row + 1:,}."
    if number(study.cost(study.start)[0]) == number(study.cost(study.best)[0]):
        captions.append("J is already at its lowest here. To see it fall, use an untrained model.")
    if scaling:
        formulas = ", ".join(_scaling_formulas(study, scaling))
        captions += scaling.reason, f"So first scale the features to one size: {formulas}"
    return [printable(caption) for caption in captions]


def _scaling_formulas(study: Study, scaling: Scaling) -> list[str]:
    formulas = []
    for raw, scaled, mean, spread in zip(
        study.feature_names, scaling.study.feature_names, scaling.means, scaling.spreads
    ):
        feature = Value(0.0, raw)
        centred = feature + -mean if mean else feature  # which prints as x − 3, and not x − (−3)
        formulas.append(f"{scaled} = {SYMBOLS.write(centred / spread, SYMBOLS.symbol).text}")
    return formulas


def ending(study: Study, scaling: Scaling | None, run: RateRun, names: list[str]) -> str:
    """The model that the run ends on, in the data's own units."""
    path = np.array(run.history.parameters)
    theta = np.where(abs(path[-1]) < _NOISE * abs(path).max(), 0.0, path[-1])
    if run.has_arrived:  # as the fit prints it
        theta = study.best
    elif scaling:
        theta = scaling.raw(theta)
    if neuron := _lone_neuron(study):
        start = "With the scaling undone, it" if scaling else "It"
        left = _event(study) if neuron.activation == "sigmoid" else study.target_name
        numbers = dict(zip(study.parameters, theta))
        line = equation(left, neuron, study.feature_names, study.objective.features.T, numbers)
        return f"{start} ends on {line}"
    if len(names) > _MOST_NAMED:
        return "The table below has the parameters that it ends on."
    pairs = [f"{name} = {number(each)}" for name, each in zip(names, theta)]
    return printable(f"It ends on {', '.join(pairs)}")


def _event(study: Study) -> str:
    """P(result = pass). The command has coded such a target as a column called [result=pass]."""
    coded = re.fullmatch(r"\[(.*?)=(.*)\]", study.target_name)
    name, label = coded.groups() if coded else (study.target_name, (study.classes or [1])[-1])
    return f"P({name} = {label})"


def parameter_names(study: Study, scaling: Scaling | None, names: list[str]) -> list[str]:
    """A neuron's weights are listed with their columns."""
    neuron, features = _lone_neuron(study), (scaling.study if scaling else study).feature_names
    columns = dict(zip(neuron.w, features)) if neuron else {}
    return [
        f"{name} ({columns[parameter]})" if parameter in columns else name
        for name, parameter in zip(names, study.parameters)
    ]


def _lone_neuron(study: Study) -> Neuron | None:
    model = study.model
    return model if isinstance(model, Neuron) and study.is_one_neuron else None
