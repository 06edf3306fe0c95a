"""Making, labelling and saving figures. pyplot is used only where there is no file."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from neuron.files import FilePath, suffix_of, write_file
from neuron.plot.fonts import families_for
from neuron.text import printable

_UNNAMED = "_child", "_nolegend_"  # how matplotlib labels what has no label
_FORMATS = ("png", "svg", "pdf")
_ONE_PANEL_SIZE = (7, 4.4)  # inches
_ROW_OF_PANELS_SIZE = (11, 4.4)
_LEGEND_GAP = 1.0  # lines, to clear the 1e9 that may stand above the y axis
_ROOM_FOR_A_TITLE = 2.2  # lines, in a figure that its user may go on with
_CAPTION_GAP = 6  # points


class Plot(Figure):
    """A Figure that shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self, "png")


class _OpenPlot(Plot):
    """One that pyplot knows, and that a notebook therefore shows when its cell ends."""

    def _ipython_display_(self) -> None:
        """Once shown it is closed, or as a cell's last line it would show twice."""
        from IPython.display import display
        from matplotlib import pyplot

        in_order = [self]
        if "inline" in pyplot.get_backend():
            figures = map(pyplot.figure, pyplot.get_fignums())
            still_open = [figure for figure in figures if isinstance(figure, _OpenPlot)]
            if self in still_open:
                in_order = still_open[: still_open.index(self) + 1]
            for figure in in_order:
                pyplot.close(figure)
        for figure in in_order:
            shown = {"image/png": as_bytes(figure, "png"), "text/plain": repr(figure)}
            display(shown, raw=True)  # type: ignore[no-untyped-call]


def new_axes(size: tuple[float, float]) -> Axes:
    return Plot(size, layout="constrained").add_subplot()


def panels_for(
    given: Sequence[Axes] | Axes | None, path: FilePath | None, count: int = 1
) -> list[Axes]:
    """The user's axes as a list, or else a row of `count` new ones."""
    if given is not None:
        return list(np.array(given, dtype=object).flat)
    size = _ONE_PANEL_SIZE if count == 1 else _ROW_OF_PANELS_SIZE
    if path is None:
        from matplotlib import pyplot  # which picks a backend, so a plot to a file goes without

        figure = pyplot.figure(figsize=size, layout="constrained", FigureClass=_OpenPlot)
    else:
        figure = Plot(size, layout="constrained")
    return list(figure.subplots(1, count, squeeze=False).flat)


def figure_of(axes: Axes) -> Figure:
    """The whole figure. `axes.figure` alone may be just a subfigure of it."""
    return axes.figure.figure


def show_as_written(texts: Iterable[Text]) -> None:
    """For users' words: a $ starts no formula, and each character gets a font that has it."""
    for text in texts:
        text.set(parse_math=False, fontfamily=families_for(text.get_text()))


def label_axes(axes: Axes, x_name: str, y_name: str) -> None:
    axes.set_xlabel(printable(x_name), fontsize=13)
    axes.set_ylabel(printable(y_name), fontsize=13)
    show_as_written([axes.xaxis.label, axes.yaxis.label])
    axes.spines[["top", "right"]].set_visible(False)


def label_steps(axes: Axes) -> None:
    label_axes(axes, "step", "cost J")
    axes.locator_params("x", integer=True)


def legend_above(axes: Axes, columns: int = 4) -> None:
    """Outside the axes, it cannot hide any data."""
    drawn = [*axes.lines, *axes.collections]
    named = [each for each in drawn if not str(each.get_label()).startswith(_UNNAMED)]
    blanks = ["?" for _ in named]
    legend = axes.legend(
        named,
        blanks,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        frameon=False,
        borderaxespad=_LEGEND_GAP if type(figure_of(axes)) is Plot else _ROOM_FOR_A_TITLE,
    )
    for text, each in zip(legend.get_texts(), named):  # set late, so that "_a" or "$5" stay text
        text.set_text(each.get_label())
    show_as_written(legend.get_texts())


def caption_below(axes: Axes, text: str) -> None:
    """Under the name of the x axis. The layout makes room for it."""
    axes.annotate(
        text,
        (0.5, 0),
        xycoords=axes.xaxis.label,
        xytext=(0, -_CAPTION_GAP),
        textcoords="offset points",
        ha="center",
        va="top",
        fontsize="small",
    )


def as_bytes(figure: Figure, format: str) -> bytes:
    metadata = {"Date": None} if format == "svg" else None  # a date would differ on every run
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=150, metadata=metadata)
    return buffer.getvalue()


def finish(axes: Axes, path: FilePath | None) -> Figure:
    """Return the figure, after writing it if there is a path."""
    figure = figure_of(axes)
    if path is not None:
        write_file(path, as_bytes(figure, suffix_of(path, _FORMATS)))
    return figure
