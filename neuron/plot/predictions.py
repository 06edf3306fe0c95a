"""Drawing the data, and what a model predicts for it."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from neuron import style
from neuron.data import Array
from neuron.fit.history import History
from neuron.plot.figures import label_axes
from neuron.plot.study import Study

_MOST_POINTS = 2000
_MOST_RESIDUALS = 60
_CROWDED_DATA = 100  # from this many points on, they are drawn small
_FIRST_LINES, _LATER_LINES = 4, 4  # how many of a history's steps get a line


def draw_data(axes: Axes, study: Study, most_points: int) -> tuple[Array, Array]:
    """Draw the part of a fit's plot that the parameters do not change. Return the rows used."""
    features, targets = study.some_rows(most_points)
    if study.width == 1:
        is_crowded = len(targets) >= _CROWDED_DATA
        axes.plot(
            features[0],
            targets,
            "o",
            color=style.INK,
            markersize=3 if is_crowded else 7,
            alpha=0.5 if is_crowded else 1,
            label=_rows_label(study, len(targets)),
        )
        label_axes(axes, study.feature_names[0], study.target_name)
    else:
        ends = [targets.min(), targets.max()]
        axes.plot(ends, ends, "--", color=style.LINE, label="a perfect fit")
        label_axes(axes, study.target_name, f"predicted {study.target_name}")
    return features, targets


def _rows_label(study: Study, shown: int) -> str:
    return "data" if shown == study.rows else f"{shown:,} of {study.rows:,} rows"


def draw_line_fit(axes: Axes, study: Study, history: History | None) -> None:
    """For one feature: the points, the model's line, and the residuals between them."""
    features, targets = draw_data(axes, study, _MOST_POINTS)
    predictions = study.predict(study.start, features)
    if history:
        _draw_earlier_lines(axes, study, history)
    axes.plot(*study.line(study.start), color=style.VALUE, linewidth=2.5, label="prediction")

    stride = 1 + len(targets) // _MOST_RESIDUALS
    axes.vlines(
        features[0, ::stride],
        targets[::stride],
        predictions[::stride],
        color=style.GRADIENT,
        linewidth=1.2,
        linestyle=":",
        label="residuals",
    )


def _draw_earlier_lines(axes: Axes, study: Study, history: History) -> None:
    earlier = study.path_of(history)[:-1]  # the last step is the model's own line
    for step in _steps_to_show(len(earlier)):
        label = "earlier steps" if step == 0 else "_nolegend_"
        axes.plot(*study.line(earlier[step]), "--", color=style.LINE, linewidth=1, label=label)


def _steps_to_show(count: int) -> list[int]:
    """The first few, and then ever fewer up to the last, since descent slows down."""
    steps = set(range(_FIRST_LINES))
    spread = np.geomspace(_FIRST_LINES, count + 1, _LATER_LINES).astype(int)
    steps.update(spread - 2)  # shifted to end on the last step, count − 1
    return sorted(step for step in steps if 0 <= step < count)


def draw_against_targets(axes: Axes, study: Study) -> None:
    """For several features: each prediction against its target."""
    features, targets = draw_data(axes, study, _MOST_POINTS)
    predictions = study.predict(study.start, features)
    label = _rows_label(study, len(targets))
    axes.plot(targets, predictions, ".", color=style.VALUE, alpha=0.6, label=label)
