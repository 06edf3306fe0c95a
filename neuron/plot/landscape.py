"""Drawing the cost over one or two parameters."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from neuron import style
from neuron.data import Array
from neuron.plot.figures import label_axes
from neuron.plot.study import Study
from neuron.text import number, significant

MOST_PARAMETERS = 2

_CURVE_POINTS = 101
_GRID_SIZE = 61  # points along each side of a contour plot
_NEGLIGIBLE = 1e-6  # a distance from the minimum, as a share of the parameter's size
_ROUNDING = 1e-14  # as a share of the longest way that any parameter goes
_CURVE_ZOOM_OUT = 1.2  # so that the farthest step is not on the edge
_CONTOUR_MARGIN = 0.25  # the same, as a share of the reach
_ABOVE_THE_MEDIAN = 10  # times: a corner where the cost explodes must not get all the contours
_TANGENT_SHARE = 1 / 3  # of the plot's width
# Shares of the way from the lowest cost to the highest. Near a minimum the cost grows as the
# square of the distance, so squares give evenly spaced rings.
_CONTOUR_HEIGHTS = np.linspace(0.06, 0.9, 8) ** 2


def draw_landscape(axes: Axes, study: Study, steps: Array) -> None:
    """The cost over a window that holds the steps and the minimum."""
    if len(study.best) == 1:
        _draw_curve(axes, study, steps)
    else:
        _draw_contours(axes, study, steps)
    _mark_lowest(axes, study)


def _mark_lowest(axes: Axes, study: Study) -> None:
    place = [study.best[0], study.lowest] if len(study.best) == 1 else study.best
    axes.plot(*place, "*", color=style.THIRD, markersize=14, label=study.lowest_in_words)


def _reach(steps: Array, best: Array) -> Array:
    """How far the steps get from the minimum, in each parameter."""
    farthest = np.abs(steps - best).max(axis=0)
    # Steps that stay at the minimum, but for rounding, would leave a window with no width.
    noise = _ROUNDING * farthest.max()
    fallback = np.where(np.abs(best) <= noise, 1.0, np.abs(best) / 2)
    return np.where(farthest > _NEGLIGIBLE * np.abs(best) + noise, farthest, fallback)


def _draw_curve(axes: Axes, study: Study, steps: Array) -> None:
    half_width = _CURVE_ZOOM_OUT * _reach(steps, study.best)
    grid = np.linspace(study.best - half_width, study.best + half_width, _CURVE_POINTS)
    axes.plot(grid, study.costs_over(grid), color=style.VALUE, linewidth=2.5)
    label_axes(axes, study.labels[0], "cost J")


def _draw_contours(axes: Axes, study: Study, steps: Array) -> None:
    xs, ys = _contour_grid(steps, study.best)
    points = np.column_stack([xs.ravel(), ys.ravel()])
    costs = study.costs_over(points).reshape(xs.shape)
    lowest = np.nanmin(costs)
    highest = min(np.nanmax(costs), lowest + _ABOVE_THE_MEDIAN * (np.nanmedian(costs) - lowest))
    if highest > lowest:  # a flat cost has no contours
        levels = lowest + (highest - lowest) * _CONTOUR_HEIGHTS
        contours = axes.contour(xs, ys, costs, levels, colors=style.VALUE, linewidths=1)
        every_other = levels[1::2]
        labels = axes.clabel(contours, every_other, fmt=_contour_label, fontsize="small", zorder=3)
        for text in labels:
            text.set_bbox({"color": "white", "pad": 1})  # the path may run under it
    label_axes(axes, *study.labels)


def _contour_grid(steps: Array, best: Array) -> tuple[Array, Array]:
    """It holds the steps, and also some of the far side of the minimum."""
    reach = _reach(steps, best)
    margin = _CONTOUR_MARGIN * reach
    low = np.minimum(steps.min(axis=0), best - reach / 2) - margin
    high = np.maximum(steps.max(axis=0), best + reach / 2) + margin
    across = np.linspace(low[0], high[0], _GRID_SIZE)
    upward = np.linspace(low[1], high[1], _GRID_SIZE)
    xs, ys = np.meshgrid(across, upward)
    return xs, ys


def _contour_label(cost: float) -> str:
    return f"J = {number(significant(cost, 3))}"


def draw_tangent(axes: Axes, study: Study, theta: Array) -> None:
    """The line that touches the cost of one parameter at `theta`."""
    cost, slope = study.cost(theta)
    left, right = axes.get_xlim()
    width = _TANGENT_SHARE * abs(right - left)
    offsets = np.array([-width / 2, width / 2])
    label = f"tangent at {number(theta[0])}: slope {number(slope)}"
    axes.plot(theta + offsets, cost + slope * offsets, "--", color=style.THIRD, label=label)


def draw_steps(axes: Axes, study: Study, steps: Array, label: str) -> None:
    """The path of descent: along the curve for one parameter, across the contours for two."""
    xs = steps[:, 0]
    has_one_parameter = len(study.start) == 1
    ys = [study.cost(step)[0] for step in steps] if has_one_parameter else steps[:, 1]
    axes.plot(xs, ys, "o-", color=style.GRADIENT, linewidth=1.2, markersize=5, label=label)
