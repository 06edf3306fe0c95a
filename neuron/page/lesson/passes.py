"""The frames of one run: its first steps worked out in full, the others in leaps, and its end."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from neuron.engine import Value
from neuron.formula.notation import NUMBERS, SYMBOLS
from neuron.page.frames import frames_of
from neuron.page.lesson.charts import Charts
from neuron.page.lesson.graphs import Graphs
from neuron.page.lesson.sheets import Placed
from neuron.page.questions import Json
from neuron.plot.rates import Run
from neuron.text import number, significant

MOST_LISTED = 60  # parameters, in the table
_MOST_IN_A_CAPTION = 2
_LEAPS = 5


def steps_to_show(run: Run, worked: int) -> list[int]:
    """The first `worked` steps, and then ever longer leaps to the last, since descent slows."""
    last = len(run.history.costs) - 1
    worked = min(worked, last)
    leaps = np.geomspace(max(worked, 1), max(last, 1), _LEAPS + 1)
    round_leaps = [min(int(significant(step, 1)), last) for step in leaps]
    return sorted({*range(worked + 1), *round_leaps, last})


class Passes:
    """`placed[step]` is the sheet of the model's graph after that many updates."""

    def __init__(self, run: Run, graphs: Graphs, charts: Charts, placed: dict[int, Placed]) -> None:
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
