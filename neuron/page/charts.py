"""The two plots of the lesson page: drawn once, with paths on top that the page moves."""

import numpy as np
from matplotlib.axes import Axes

from neuron import style
from neuron.data import Array
from neuron.fit.history import History
from neuron.page.parts import inline
from neuron.plot.figures import as_bytes, figure_of, label_steps, new_axes
from neuron.plot.landscape import MOST_PARAMETERS, draw_landscape
from neuron.plot.predictions import draw_data
from neuron.plot.study import Study

_WIDTH, _HEIGHT = 360, 245  # points, the unit of matplotlib's SVG
_POINTS_PER_INCH = 72
_SIZE_IN_INCHES = (_WIDTH / _POINTS_PER_INCH, _HEIGHT / _POINTS_PER_INCH)
_MOST_POINTS = 150
_FARTHEST = 1e4  # in widths of the plot: a run that blows up would give enormous coordinates
_STEPS_OF_BLOW_UP = 3  # how many steps of the too large rate stay in the window
_LEFT_OF_STEP_0 = -0.3  # so that the first dot is not cut in half


class Chart:
    """A finished plot as `svg`, with two empty paths on top: NAME-line and NAME-dots."""

    def __init__(self, axes: Axes, name: str) -> None:
        # Saving settles the layout, so the axes are measured after it.
        plot = inline(as_bytes(figure_of(axes), "svg").decode())
        x_low, x_high = axes.get_xlim()
        y_low, y_high = axes.get_ylim()
        self._data_origin = np.array([x_low, y_low])
        self._data_size = np.array([x_high - x_low, y_high - y_low])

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
        shares = (point - self._data_origin) / self._data_size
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
    """`histories` are the runs at three rates, from the smallest."""

    def __init__(self, study: Study, histories: list[History]) -> None:
        self._study = study
        fit_axes = new_axes(_SIZE_IN_INCHES)
        self._features, self._targets = draw_data(fit_axes, study, _MOST_POINTS)
        self.fit = self._fit_chart(fit_axes)
        self.cost = self._cost_chart(histories)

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
        axes.legend()
        return Chart(axes, "fit")

    def _cost_chart(self, histories: list[History]) -> Chart:
        """The cost over the parameters or, if there are too many, over the steps."""
        study = self._study
        axes = new_axes(_SIZE_IN_INCHES)
        too_small, about_right, too_large = [study.path_of(history) for history in histories]
        if len(study.start) <= MOST_PARAMETERS:
            in_view = np.vstack([too_small, about_right, too_large[:_STEPS_OF_BLOW_UP]])
            draw_landscape(axes, study, in_view)
            if len(study.start) == 2:  # only contours have something to name: the lowest cost
                axes.legend()
        else:
            first_cost = histories[0].costs[0]
            top = 2 * first_cost if first_cost != 0 else 1  # room to see a cost rise
            axes.set(xlim=(_LEFT_OF_STEP_0, len(too_small)), ylim=(0, top))
            label_steps(axes)
        return Chart(axes, "cost")

    def _fit_points(self, theta: Array) -> Array:
        if self._study.width == 1:
            return np.column_stack(self._study.line(theta))
        return np.column_stack([self._targets, self._study.predict(theta, self._features)])

    def _cost_point(self, history: History, step: int) -> list[float]:
        theta, cost = history.parameters[step], history.costs[step]
        if len(theta) == 1:
            return [theta[0], cost]
        if len(theta) == 2:
            return [theta[0], theta[1]]
        return [step, cost]

    def paths(self, history: History, steps: list[int]) -> dict[str, str]:
        """What moves, once the page has shown these `steps`."""
        trail = np.array([self._cost_point(history, step) for step in steps])
        paths = {"cost-line": self.cost.line(trail), "cost-dots": self.cost.dots(trail[-1:])}
        fit_points = self._fit_points(np.array(history.parameters[steps[-1]]))
        if self._study.width == 1:
            paths["fit-line"] = self.fit.line(fit_points)
        else:
            paths["fit-dots"] = self.fit.dots(fit_points)
        return paths
