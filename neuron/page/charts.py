"""The two plots of the lesson page: drawn once, with paths on top that the page moves."""

import re

import numpy as np
from matplotlib.axes import Axes

from neuron import style
from neuron.data import Array
from neuron.fit.history import History
from neuron.plot import plots
from neuron.plot.study import Study

_SIZE = np.array([360, 245])  # points


def inline(svg: str) -> str:
    """An SVG file as an element of a page. Its own style sheet would reach the whole page."""
    extras = r'<(metadata|title|style)\b.*?</\1>|<!--.*?-->| xmlns(:\w+)?="[^"]*"'
    return re.sub(extras, "", svg[svg.index("<svg") :], flags=re.S)


class Chart:
    def __init__(self, axes: Axes, name: str) -> None:
        figure = axes.figure.figure
        source = plots.as_bytes(figure, "svg").decode()
        self._limits = np.array([axes.get_xlim(), axes.get_ylim()]).T
        self._corners = (axes.get_position().get_points() * [1, -1] + [0, 1]) * _SIZE
        (left, bottom), (right, top) = self._corners
        box = f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
        moving = (
            f'<clipPath id="{name}-clip"><rect {box}/></clipPath><g clip-path="url(#{name}-clip)">'
            f'<path id="{name}-line"/><path id="{name}-dots"/></g></svg>'
        )
        self.svg = inline(source).replace("</svg>", moving)

    def _places(self, points: Array) -> list[str]:
        share = (points - self._limits[0]) / np.diff(self._limits, axis=0)
        share /= np.abs(share).max(axis=1, keepdims=True).clip(1e4) / 1e4  # far off, same way
        places = self._corners[0] + share * np.diff(self._corners, axis=0)
        return [f"{x:.1f} {y:.1f}" for x, y in places]

    def line(self, points: Array) -> str:
        return "M" + "L".join(self._places(points))

    def dots(self, points: Array) -> str:
        return "".join(f"M{place}h0" for place in self._places(points))


class Charts:
    """`histories` are the runs at three rates, from the smallest."""

    def __init__(self, study: Study, histories: list[History]) -> None:
        self._study = study
        (axes,) = plots.new_axes(None)
        axes.figure.figure.set_size_inches(*_SIZE / 72)
        self._features, self._target = plots.draw_data(axes, study, 150)
        if study.width == 1:
            axes.plot(*study.line(study.best), "--", color=style.THIRD, lw=1, label="best fit")
        axes.update_datalim(self._fit_points(study.start))
        axes.autoscale_view()
        axes.plot([], [], "-" if study.width == 1 else ".", color=style.VALUE, label="the model")
        axes.legend()
        self.fit = Chart(axes, "fit")

        (axes,) = plots.new_axes(None)
        axes.figure.figure.set_size_inches(*_SIZE / 72)
        small, right, large = map(study.path_of, histories)
        if len(study.start) <= 2:  # the run that blows up may leave the window
            plots.draw_landscape(axes, study, np.vstack([small, right, large[:3]]))
            if len(study.start) == 2:
                axes.legend()
        else:
            axes.set(xlim=(-0.3, len(small)), ylim=(0, 2 * histories[0].costs[0] or 1))
            plots.label_steps(axes)
        self.cost = Chart(axes, "cost")

    def _fit_points(self, theta: Array) -> Array:
        if self._study.width == 1:
            return np.column_stack(self._study.line(theta))
        return np.column_stack([self._target, self._study.predict(theta, self._features)])

    def paths(self, history: History, steps: list[int]) -> dict[str, str]:
        """What moves, once the page has shown these `steps`."""
        thetas = np.array([history.parameters[step] for step in steps])
        costs = [history.costs[step] for step in steps]
        trail = np.column_stack([thetas if thetas.shape[1] <= 2 else steps, costs])[:, :2]
        paths = {"cost-line": self.cost.line(trail), "cost-dots": self.cost.dots(trail[-1:])}
        if self._study.width == 1:
            return paths | {"fit-line": self.fit.line(self._fit_points(thetas[-1]))}
        return paths | {"fit-dots": self.fit.dots(self._fit_points(thetas[-1]))}
