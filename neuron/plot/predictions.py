"""Drawing the data, and what a model predicts for it: a number, or a class."""

from __future__ import annotations

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from neuron import style
from neuron.data import Array
from neuron.fit.history import History
from neuron.fit.objective import LossKind
from neuron.plot.figures import label_axes, show_as_written
from neuron.plot.study import Study
from neuron.text import number, printable

_MOST_POINTS = 2000
_MOST_RESIDUALS = 60
_CROWDED = 100  # from this many points on, they are drawn small
_FIRST_LINES, _LATER_LINES = 4, 4  # how many of a history's steps get a line
_GRID_SIZE = 300  # points along each side, at which the classifier is asked
_MARKERS = "o^sDvPX*"  # they tell the classes apart in grey, and when the colours run out
_MOST_COUNTS_WRITTEN = 12  # classes


def draw_data(axes: Axes, study: Study, most_points: int) -> tuple[Array, Array]:
    """Draw the part of a fit's plot that the parameters do not change. Return the rows used."""
    features, targets = study.some_rows(most_points)
    if study.width == 1:
        is_crowded = len(targets) >= _CROWDED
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
    for step in _spread_steps(len(earlier)):
        label = "earlier steps" if step == 0 else "_nolegend_"
        axes.plot(*study.line(earlier[step]), "--", color=style.LINE, linewidth=1, label=label)


def _spread_steps(count: int) -> list[int]:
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


class Classifier:
    """One output tells two classes apart by a threshold. With several, the largest wins."""

    def __init__(self, study: Study) -> None:
        self._study, targets = study, study.objective.targets
        self._low = -1 if targets.min() < 0 else 0
        codes = [self._low, 1] if len(targets) == 1 else range(len(targets))
        self.names = [_name(each) for each in study.classes or codes]

    @staticmethod
    def fits(study: Study) -> bool:
        """A hinge or a squared loss can classify too, so go by the targets: 0 and 1, or ±1."""
        objective, targets = study.objective, study.objective.targets
        if objective.is_softmax or (objective.loss is LossKind.LOG and len(targets) == 1):
            return True
        are_codes = set(np.unique(targets)) in ({0, 1}, {-1, 1})
        return are_codes and (len(targets) == 1 or ((targets == 1).sum(axis=0) == 1).all())

    def decide(self, outputs: Array) -> Array:
        """The position of each column's class."""
        if len(outputs) > 1:
            return np.asarray(outputs.argmax(axis=0))
        return np.asarray(outputs[0] > (self._low + 1) / 2, int)

    def outputs(self, features: Array) -> Array:
        return self._study.objective.predictor.rows(self._study.start, features)

    def leads(self, features: Array) -> list[Array]:
        """For each class, a smooth measure that is above 0 where that class is predicted."""
        outputs = self.outputs(features)
        if len(outputs) == 1:
            above = outputs[0] - (self._low + 1) / 2
            return [-above, above]
        return [own - np.delete(outputs, k, axis=0).max(axis=0) for k, own in enumerate(outputs)]


def _name(label: object) -> str:
    return f"class {number(label, exact=True)}" if isinstance(label, int) else printable(label)


def draw_regions(axes: Axes, study: Study) -> None:
    """For two features: the points of each class, and where each is predicted."""
    classifier, sample = Classifier(study), study.objective.on_rows(_MOST_POINTS)
    truth = classifier.decide(sample.targets)
    size = 4 if sample.rows >= _CROWDED else 8
    styles = list(zip(classifier.names, cycle(style.CLASSES), cycle(_MARKERS)))
    for position, (name, colour, marker) in enumerate(styles):
        points = sample.features[:, truth == position]
        axes.plot(*points, marker, color=colour, markersize=size, label=name)

    across = np.linspace(*axes.get_xlim(), _GRID_SIZE)
    upward = np.linspace(*axes.get_ylim(), _GRID_SIZE)
    xs, ys = np.meshgrid(across, upward)
    for lead, (_, colour, _) in zip(classifier.leads(np.array([xs.ravel(), ys.ravel()])), styles):
        if lead.max() > 0:
            axes.contourf(xs, ys, lead.reshape(xs.shape), [0, np.inf], colors=[colour], alpha=0.12)
    label_axes(axes, *study.feature_names)


def draw_confusion(axes: Axes, study: Study) -> None:
    """For any other number of features: how many rows of each class are taken for each."""
    classifier, objective = Classifier(study), study.objective
    truth = classifier.decide(objective.targets)
    said = classifier.decide(classifier.outputs(objective.features))
    size = len(classifier.names)
    counts = np.bincount(truth * size + said, minlength=size * size).reshape(size, size)
    axes.imshow(counts, cmap="Blues", vmin=0)
    axes.set_xticks(range(size), classifier.names, rotation=30, ha="right")
    axes.set_yticks(range(size), classifier.names)
    show_as_written([*axes.get_xticklabels(), *axes.get_yticklabels()])
    if size <= _MOST_COUNTS_WRITTEN:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else style.INK
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    label_axes(axes, f"predicted {study.target_name}", study.target_name)
