"""The four plots: of a fit, of its cost, of three learning rates, and of a history."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuron import style
from neuron.data import Array, Data, require_count
from neuron.files import FilePath
from neuron.fit.history import History
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.plot.figures import caption_below, finish, label_steps, legend_above, panels_for
from neuron.plot.landscape import MOST_PARAMETERS, draw_landscape, draw_steps, draw_tangent
from neuron.plot.predictions import (
    Classifier,
    draw_against_targets,
    draw_confusion,
    draw_line_fit,
    draw_regions,
)
from neuron.plot.rates import ABOUT_RIGHT, TOO_LARGE, TOO_SMALL, three_runs
from neuron.plot.study import Study
from neuron.text import number

_EARLY_STEPS = 50  # of a path: these are all drawn, and at most as many again from the rest
_MOST_MARKERS = 40  # on a history's curve: more would run together
_LOG_SCALE_RATIO = 100  # of the highest cost to the lowest
_HEADROOM = 1.08  # so that the highest cost is not on the edge
_RATE_STYLES = {  # markers tell them apart in grey
    TOO_SMALL: (style.MUTED, "o"),
    ABOUT_RIGHT: (style.VALUE, "s"),
    TOO_LARGE: (style.GRADIENT, "^"),
}
_CAPTION_WIDTH = 48  # characters, which fit under one of three panels


def plot_fit(
    model: Module,
    X: Data,
    y: Data,
    history: History | None = None,
    *,
    path: FilePath | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The points, the model's line, the residuals, and the lines of a history's earlier steps.

    For a classifier of two features, it shows the classes and where each is predicted, and with
    other features and a softmax, which classes are taken for which. For other models of several
    features, it shows each prediction against its target.
    """
    study = Study(model, X, y)
    (axes,) = panels_for(ax, path)
    if study.width == 2 and Classifier.fits(study):
        draw_regions(axes, study)
    elif len(study.objective.targets) > 1 and Classifier.fits(study):
        draw_confusion(axes, study)
        return finish(axes, path)
    elif study.width == 1:
        draw_line_fit(axes, study, history)
    else:
        draw_against_targets(axes, study)
    legend_above(axes)
    return finish(axes, path)


def plot_cost(
    model: Module,
    X: Data,
    y: Data,
    history: History | None = None,
    *,
    loss: Loss | None = None,
    path: FilePath | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The cost against one parameter, with its tangent, or its contours over two.

    A history adds its steps. The tangent is at the history's start, or else where the model is.
    """
    study = Study(model, X, y, loss)
    if len(study.start) > MOST_PARAMETERS:
        raise ValueError(
            f"plot_cost shows one or two parameters, and this model has {len(study.start)}: use "
            "plot_history"
        )
    (axes,) = panels_for(ax, path)
    steps = _thin_out(study.path_of(history)) if history else np.array([study.start])
    draw_landscape(axes, study, steps)
    if len(study.start) == 1:
        draw_tangent(axes, study, steps[0])
    draw_steps(axes, study, steps, label="steps" if history else "the model")
    legend_above(axes)
    return finish(axes, path)


def _thin_out(steps: Array) -> Array:
    """The early steps, some of the later ones, and the last."""
    if len(steps) <= _EARLY_STEPS:
        return steps
    stride = 1 + len(steps) // _EARLY_STEPS
    return np.vstack([steps[:_EARLY_STEPS], steps[_EARLY_STEPS::stride], steps[-1]])


def plot_rates(
    model: Module,
    X: Data,
    y: Data,
    *,
    steps: int = 15,
    loss: Loss | None = None,
    path: FilePath | None = None,
    ax: Sequence[Axes] | Axes | None = None,
) -> Figure:
    """Descent from the model's parameters at three rates: too small, right and too large.

    `ax` is three axes, or one for all three curves.
    """
    study = Study(model, X, y, loss).before_training()
    runs = three_runs(study, require_count("steps", steps))
    panels = panels_for(ax, path, len(runs))
    for run, axes in zip(runs, cycle(panels)):
        title, costs = f"{run.label}: lr = {number(run.rate)}", run.history.costs
        colour, marker = _RATE_STYLES[run.label]
        axes.plot(costs, color=colour, marker=marker, linestyle="-", markersize=5, label=title)
        label_steps(axes)
        if len(panels) < len(runs):
            axes.legend()
        else:
            axes.set_title(title)
            _fit_height(axes, costs)
        if ax is None:  # the user's own axes may have no room for it
            caption_below(axes, textwrap.fill(run.reason, _CAPTION_WIDTH))
    return finish(panels[0], path)


def _fit_height(axes: Axes, costs: list[float]) -> None:
    """Start from 0, so that a cost that hardly falls looks flat."""
    bottom = min(0, min(costs))
    top = _HEADROOM * max(costs)
    if top == 0:
        top = 1  # an axis needs some height
    axes.set_ylim(bottom, top)


def plot_history(
    history: History, *, path: FilePath | None = None, ax: Axes | None = None
) -> Figure:
    """The cost after each step, on a log scale if it spans many orders of magnitude."""
    if not isinstance(history, History):
        raise TypeError(f"plot_history takes what fit returns, not a {type(history).__name__}")
    (axes,) = panels_for(ax, path)
    costs = np.array(history.costs)
    held_out = history.validation_costs
    # A network's fit goes back to its best step. That is no step of its own, and no jump.
    kept = held_out.index(held_out[-1]) if held_out else 0
    has_gone_back = bool(held_out) and kept < len(held_out) - 2 and costs[kept] == costs[-1]
    end = -1 if has_gone_back else None
    line_style = "o-" if len(costs) <= _MOST_MARKERS else "-"
    axes.plot(costs[:end], line_style, color=style.VALUE, linewidth=2, label="training")
    if held_out:
        dashes = line_style + "-"
        axes.plot(held_out[:end], dashes, color=style.GRADIENT, linewidth=2, label="validation")
        if has_gone_back:
            axes.plot(kept, held_out[kept], "*", color=style.THIRD, markersize=14, label="kept")
        legend_above(axes)
    if costs.min() > 0 and costs.max() > _LOG_SCALE_RATIO * costs.min():
        axes.set_yscale("log")
    label_steps(axes)
    return finish(axes, path)
