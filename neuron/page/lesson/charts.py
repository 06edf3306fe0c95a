"""The two plots of the lesson page: drawn once, with paths on top that the page moves."""

from __future__ import annotations

import re
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from neuron import style
from neuron.data import Array
from neuron.fit.history import History
from neuron.plot.figures import as_bytes, figure_of, label_steps, legend_above, new_axes
from neuron.plot.landscape import MOST_PARAMETERS, draw_landscape
from neuron.plot.predictions import draw_data
from neuron.plot.rates import TOO_LARGE, RateRun
from neuron.plot.scaling import Scaling
from neuron.plot.study import Study

_WIDTH, _HEIGHT = 320, 260  # points, the unit of matplotlib's SVG
_POINTS_PER_INCH = 72
_SIZE_IN_INCHES = (_WIDTH / _POINTS_PER_INCH, _HEIGHT / _POINTS_PER_INCH)
_FONT_SIZE = 12.5  # on a phone a point is about a pixel
# Text stays text, so that the browser finds a font for any script.
_SETTINGS: dict[Any, object] = {
    "axes.formatter.limits": (-3, 4),
    "svg.fonttype": "none",
    "font.size": _FONT_SIZE,
    "svg.hashsalt": "neuron",
}
_MOST_POINTS = 150
_POINTS_OF_A_TRAIL = 40
_MOST_TICKS = 4
_LONG_RUN = 50  # steps: past that, they go on a log scale
_FARTHEST = 1e4  # in widths of the plot: a run that blows up would give enormous coordinates
_STEPS_OF_BLOW_UP = 3  # how many steps of the too large rate stay in the window
_LEFT_OF_STEP_0, _RIGHT_OF_THE_END = -0.3, 1.15  # so that no dot is cut in half
_HEADROOM, _FOOTROOM = 0.6, 0.08  # as shares of the fall from the first cost to the lowest
_NOT_FOR_A_PAGE = re.compile(
    r'^.*?(?=<svg)|<metadata\b.*?</metadata>|<style\b.*?</style>|<!--.*?-->| xmlns(:\w+)?="[^"]*"',
    re.DOTALL,
)


class Chart:
    """A finished plot as `svg`, with two empty paths on top: NAME-line and NAME-dots."""

    def __init__(self, axes: Axes, name: str) -> None:
        for text in axes.findobj(Text):
            text.set_fontsize(max(float(text.get_fontsize()), _FONT_SIZE))
        # Saving settles the layout, so the axes are measured after it.
        plot = _NOT_FOR_A_PAGE.sub("", as_bytes(figure_of(axes), "svg").decode())
        self._to_shares = (axes.transScale + axes.transLimits).transform

        frame = axes.get_position()  # in shares of the figure, with y upward; SVG's runs downward
        self._left = frame.x0 * _WIDTH
        self._top = (1 - frame.y1) * _HEIGHT
        self._width = frame.width * _WIDTH
        self._height = frame.height * _HEIGHT
        self.svg = plot.replace("</svg>", self._empty_paths(name) + "</svg>")

    def _empty_paths(self, name: str) -> str:
        corner = f'x="{self._left:.1f}" y="{self._top:.1f}"'
        size = f'width="{self._width:.1f}" height="{self._height:.1f}"'
        return (
            f'<clipPath id="{name}-clip"><rect {corner} {size}/></clipPath>'
            f'<g clip-path="url(#{name}-clip)"><path id="{name}-line"/><path id="{name}-dots"/></g>'
        )

    def _place(self, point: Array) -> str:
        """Where a point of the data lies in the SVG."""
        shares = self._to_shares(point)
        distance = np.abs(shares).max()
        if distance > _FARTHEST:
            shares *= _FARTHEST / distance  # nearer, in the same direction
        across, upward = shares
        x = self._left + across * self._width
        y = self._top + (1 - upward) * self._height
        return f"{x:.1f} {y:.1f}"

    def line(self, points: Array) -> str:
        """An SVG path: Move to the first point, then a Line to each of the others."""
        return "M" + "L".join(self._place(point) for point in points)

    def dots(self, points: Array) -> str:
        """An SVG path of lines with no length, whose round ends show as dots."""
        return "".join(f"M{self._place(point)}h0" for point in points)


class Charts:
    """The fit is shown in the data's own units, and the cost in those that the runs are made in."""

    def __init__(self, study: Study, runs: list[RateRun], scaling: Scaling | None) -> None:
        self._study, self._scaling = study, scaling
        with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # it is the browser that draws it
            fit_axes = new_axes(_SIZE_IN_INCHES)
            self._features, self._targets = draw_data(fit_axes, study, _MOST_POINTS)
            self.fit = self._fit_chart(fit_axes)
            self.cost = _cost_chart(scaling.study if scaling else study, runs)

    def _fit_chart(self, axes: Axes) -> Chart:
        study = self._study
        if study.width == 1:
            best_line = study.line(study.best)
            axes.plot(*best_line, "--", color=style.THIRD, linewidth=1, label="best fit")
        # The page draws the model. Here it only gets room, and an entry in the legend.
        axes.update_datalim(self._fit_points(study.start))
        axes.autoscale_view()
        line_style = "-" if study.width == 1 else "."
        axes.plot([], [], line_style, color=style.VALUE, label="the model")
        legend_above(axes, columns=2)
        return Chart(axes, "fit")

    def _fit_points(self, theta: Array) -> Array:
        if self._study.width == 1:
            return np.column_stack(self._study.line(theta))
        return np.column_stack([self._targets, self._study.predict(theta, self._features)])

    def paths(self, history: History, step: int) -> dict[str, str]:
        """What moves, as it stands after that many steps."""
        trail = _trail(history, step)
        paths = {"cost-line": self.cost.line(trail), "cost-dots": self.cost.dots(trail[-1:])}
        theta, _ = history.entry(step)
        fit_points = self._fit_points(self._scaling.raw(theta) if self._scaling else theta)
        if self._study.width == 1:
            paths["fit-line"] = self.fit.line(fit_points)
        else:
            paths["fit-dots"] = self.fit.dots(fit_points)
        return paths


def _cost_chart(study: Study, runs: list[RateRun]) -> Chart:
    """The cost over the parameters or, if there are too many, over the steps."""
    axes = new_axes(_SIZE_IN_INCHES)
    if len(study.start) <= MOST_PARAMETERS:
        ends = [_STEPS_OF_BLOW_UP if run.label == TOO_LARGE else None for run in runs]
        in_view = [study.path_of(run.history)[:end] for run, end in zip(runs, ends)]
        draw_landscape(axes, study, np.vstack(in_view))
        axes.locator_params("x", nbins=_MOST_TICKS)
    else:
        _draw_steps_axes(axes, study, runs)
    legend_above(axes)
    return Chart(axes, "cost")


def _draw_steps_axes(axes: Axes, study: Study, runs: list[RateRun]) -> None:
    first, lowest = runs[0].history.costs[0], study.lowest
    axes.axhline(lowest, linestyle="--", color=style.THIRD, label=study.lowest_in_words)
    label_steps(axes)
    count = max(len(run.history.costs) for run in runs)
    if count > _LONG_RUN:
        axes.set_xscale("symlog", linthresh=1, linscale=0.5)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    fall = (first - lowest) or 1.0
    axes.set_xlim(_LEFT_OF_STEP_0, count * _RIGHT_OF_THE_END)
    axes.set_ylim(lowest - _FOOTROOM * fall, first + _HEADROOM * fall)


def _trail(history: History, last: int) -> Array:
    """Where the steps up to `last` lie on the cost's chart: all the first, and ever fewer."""
    steps = np.unique(np.geomspace(1, last + 1, _POINTS_OF_A_TRAIL).round().astype(int) - 1)
    thetas = np.array([history.entry(step)[0] for step in steps])
    costs = np.array([history.costs[step] for step in steps])
    if thetas.shape[1] == 1:
        return np.column_stack([thetas, costs])
    return thetas if thetas.shape[1] == MOST_PARAMETERS else np.column_stack([steps, costs])
