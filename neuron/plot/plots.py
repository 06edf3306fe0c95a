"""Plots of a fit. They use matplotlib's `Figure` alone, so no backend or setting is touched."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuron import style
from neuron.data import Array
from neuron.files import FilePath, suffix_of, write_file
from neuron.fit.history import History
from neuron.nn.module import Module
from neuron.plot.study import Study
from neuron.text import number, printable

_MOST_POINTS, _MOST_RESIDUALS, _MOST_LINES = 2000, 60, 8


class Plot(Figure):
    """A Figure that shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self, "png")


def plot_fit(
    model: Module,
    X: Any,
    y: Any,
    history: History | None = None,
    *,
    path: FilePath | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The points, the model's line, the residuals, and the lines of a history's earlier steps.

    For a classifier of two features, it shows the classes and where each is predicted. For other
    models of several features, it shows each prediction against its target.
    """
    study = Study(model, X, y)
    (axes,) = new_axes(ax)
    if study.width == 2 and study.objective.classifies:
        _draw_boundary(axes, study)
        return _finish(axes, path)
    features, target = draw_data(axes, study, _MOST_POINTS)
    predicted = study.predict(study.start, features)
    if study.width > 1:
        label = _rows_label(study, len(target))
        axes.plot(target, predicted, ".", color=style.VALUE, alpha=0.6, label=label)
    else:
        earlier = study.path_of(history)[:-1] if history else np.empty(0)
        later = np.geomspace(_MOST_LINES // 2, len(earlier) + 1, _MOST_LINES // 2).astype(int) - 2
        for step in sorted({*range(_MOST_LINES // 2), *later} & {*range(len(earlier))}):
            label = "_" if step else "earlier steps"
            axes.plot(*study.line(earlier[step]), color=style.LINE, lw=1, ls="--", label=label)
        axes.plot(*study.line(study.start), color=style.VALUE, lw=2.5, label="prediction")
        few = slice(None, None, 1 + len(target) // _MOST_RESIDUALS)
        ends = features[0, few], target[few], predicted[few]
        axes.vlines(*ends, color=style.GRADIENT, lw=1.2, ls=":", label="residuals")
    _legend(axes)
    return _finish(axes, path)


def _draw_boundary(axes: Axes, study: Study) -> None:
    features, target = study.some_rows(_MOST_POINTS)
    for label, marker, colour in (0, "o", style.VALUE), (1, "^", style.GRADIENT):
        points, name = features[:, (target > 0.5) == label], f"class {label}"
        axes.plot(*points, marker, color=colour, ms=8 if len(target) < 50 else 4, label=name)
    grid = np.meshgrid(np.linspace(*axes.get_xlim(), 150), np.linspace(*axes.get_ylim(), 150))
    chance = study.predict(study.start, np.reshape(grid, (2, -1))).reshape(150, 150)
    axes.contourf(*grid, chance, [-1, 0.5, 2], colors=[style.VALUE, style.GRADIENT], alpha=0.12)
    _label(axes, *study.feature_names)
    _legend(axes)


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)


def draw_data(axes: Axes, study: Study, most: int) -> tuple[Array, Array]:
    """Draw the part of a fit's plot that the parameters do not change. Return the rows used."""
    features, target = study.some_rows(most)
    if study.width == 1:
        size, alpha = (7, 1) if len(target) < 100 else (3, 0.5)
        label = _rows_label(study, len(target))
        axes.plot(features[0], target, "o", color=style.INK, ms=size, alpha=alpha, label=label)
        _label(axes, study.feature_names[0], study.target_name)
    else:
        ends = [target.min(), target.max()]
        axes.plot(ends, ends, color=style.LINE, ls="--", label="a perfect fit")
        _label(axes, study.target_name, f"predicted {study.target_name}")
    return features, target


def _rows_label(study: Study, shown: int) -> str:
    return "data" if shown == study.rows else f"{shown:,} of {study.rows:,} rows"


def plot_cost(
    model: Module,
    X: Any,
    y: Any,
    history: History | None = None,
    *,
    loss: Any = None,
    path: FilePath | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The cost against one parameter, with its tangent, or its contours over two.

    A history adds its steps. The tangent is at the history's start, or else where the model is.
    """
    study = Study(model, X, y, loss)
    if len(study.start) > 2:
        raise ValueError(
            f"plot_cost shows one or two parameters, and this model has {len(study.start)}: use "
            "plot_history"
        )
    (axes,) = new_axes(ax)
    steps = study.path_of(history) if history else study.start[None]
    steps = np.vstack([steps[:50], steps[50 :: 1 + len(steps) // 50], steps[50:][-1:]])
    draw_landscape(axes, study, steps)
    if len(study.start) == 1:
        cost, slope = study.cost(steps[0])
        reach = np.array([-1, 1]) * np.ptp(axes.get_xlim()) / 6
        label = f"tangent at {number(steps[0, 0])}: slope {number(slope)}"
        axes.plot(steps[0] + reach, cost + slope * reach, "--", color=style.THIRD, label=label)
        steps = np.column_stack([steps, [study.cost(step)[0] for step in steps]])
    label = "steps" if history else "the model"
    axes.plot(*steps.T, "o-", color=style.GRADIENT, lw=1.2, ms=5, label=label)
    _legend(axes)
    return _finish(axes, path)


def draw_landscape(axes: Axes, study: Study, steps: Array) -> None:
    """The cost over a window that holds the steps and the minimum."""
    best = study.best
    low, high = np.minimum(steps.min(axis=0), best), np.maximum(steps.max(axis=0), best)
    reach = np.maximum(high - best, best - low)
    reach = np.where(reach > 1e-6 * abs(best), reach, np.where(best, abs(best) / 2, 1.0))
    if len(best) == 1:
        grid = np.linspace(best - 1.2 * reach, best + 1.2 * reach, 101)
        axes.plot(grid, study.costs_over(grid), color=style.VALUE, lw=2.5)
        _label(axes, study.labels[0], "cost J")
        return
    low, high = np.minimum(low, best - reach / 2), np.maximum(high, best + reach / 2)
    first, second = np.meshgrid(*np.linspace(low - reach / 4, high + reach / 4, 61).T)
    grid = np.column_stack([first.ravel(), second.ravel()])
    costs = study.costs_over(grid).reshape(first.shape)
    lowest, highest = np.nanmin(costs), np.nanmax(costs)
    if highest > lowest:
        levels = lowest + (highest - lowest) * np.linspace(0.06, 0.9, 8) ** 2
        contours = axes.contour(first, second, costs, levels, colors=style.VALUE, linewidths=1)
        names = {level: "J = " + number(float(f"{level:.3g}")) for level in levels}
        for text in axes.clabel(contours, levels[1::2], fmt=names, fontsize=9, zorder=3):
            text.set_bbox({"color": "white", "pad": 1})  # the path may run under it
    axes.plot(*best, "*", color=style.THIRD, ms=14, label="lowest cost")
    _label(axes, *study.labels)


def plot_rates(
    model: Module,
    X: Any,
    y: Any,
    *,
    steps: int = 15,
    loss: Any = None,
    path: FilePath | None = None,
    ax: Sequence[Axes] | Axes | None = None,
) -> Figure:
    """Descent from the model's parameters at three rates: too small, right and too large.

    `ax` is three axes, or one for all three curves.
    """
    study = Study(model, X, y, loss).before_training()
    panels = new_axes(ax, 3)
    colours = style.MUTED, style.VALUE, style.GRADIENT
    for index, ((name, rate), colour) in enumerate(zip(study.rates().items(), colours)):
        axes, title = panels[index % len(panels)], f"{name}: lr = {number(rate)}"
        costs = study.descend(rate, steps).costs
        axes.plot(costs, "os^"[index] + "-", color=colour, ms=5, label=title)
        label_steps(axes)
        if len(panels) > 1:
            axes.set_title(title)
            axes.set_ylim(min(0, *costs), 1.08 * max(costs) or 1)
        else:
            axes.legend()
    return _finish(panels[0], path)


def plot_history(
    history: History, *, path: FilePath | None = None, ax: Axes | None = None
) -> Figure:
    """The cost after each step, on a log scale if it spans many orders of magnitude."""
    if not isinstance(history, History):
        raise TypeError(f"plot_history takes what fit returns, not a {type(history).__name__}")
    (axes,) = new_axes(ax)
    costs = np.array(history.costs)
    axes.plot(costs, "o-" if len(costs) <= 40 else "-", color=style.VALUE, lw=2)
    if 0 < 1000 * costs.min() < costs.max():
        axes.set_yscale("log")
    label_steps(axes)
    return _finish(axes, path)


def new_axes(given: Any, count: int = 1) -> list[Axes]:
    if given is not None:
        return list(np.ravel(given))
    figure = Plot((7, 4.4) if count == 1 else (11, 3.8), layout="constrained")
    return list(np.ravel(figure.subplots(1, count)))


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set_xlabel(printable(x), fontsize=13, parse_math=False)
    axes.set_ylabel(printable(y), fontsize=13, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def label_steps(axes: Axes) -> None:
    _label(axes, "step", "cost J")
    axes.locator_params("x", integer=True)


def as_bytes(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format=format, dpi=150, metadata={"Date": None} if format == "svg" else None
    )
    return buffer.getvalue()


def _finish(axes: Axes, path: FilePath | None) -> Figure:
    figure = axes.figure.figure
    if path is not None:
        write_file(path, as_bytes(figure, suffix_of(path, ("png", "svg", "pdf"))))
    return figure
