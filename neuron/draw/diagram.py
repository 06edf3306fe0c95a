"""`draw`: the right picture for a Value or a model."""

from itertools import chain

from neuron.data import Data
from neuron.draw.graphs import graph_picture
from neuron.draw.markup import diagram_of
from neuron.draw.models.network import network_pictures
from neuron.draw.models.neuron import neuron_pictures
from neuron.draw.models.run import ModelRun
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line, Picture
from neuron.draw.render import FORMATS, Diagram
from neuron.draw.sheet import Sheet, first_readable
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.naming import NamedGraph
from neuron.explain.outline import Leaves
from neuron.files import FilePath, suffix_of
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.nn.rows import features_of, outputs_of


def draw(
    thing: Value | Module,
    path: FilePath | None = None,
    *,
    x: Data = None,
    y: Data = None,
    loss: Loss | None = None,
    gradients: bool | str = True,
    detail: str = "auto",
    wrt: Leaves = None,
    digits: int | None = None,
    theme: str = "light",
    transparent: bool = False,
    title: str = "",
    legend: bool = True,
    blanks: bool = False,
) -> Diagram:
    """Draw a Value's graph, or a model at work on one row `x`, and with `y` on to its cost.

    With a path, write that file: .svg, .png, .pdf, .pptx or .dot. `detail` is "auto", "full" (a
    box for every operation), "named" (one for every labelled step), "circuit" (round gates),
    "rows" (one lane a row), "folded" (one row for all) or "top" (near the output). `wrt` lists the
    leaves that are learnt, and the others are then data. `blanks` makes a worksheet, and
    `gradients="stored"` shows the `.grad` fields as they are.
    """
    if path is not None:
        suffix_of(path, FORMATS)
    options = Options(gradients, detail, wrt, digits, theme, transparent, title, legend, blanks)
    diagram = diagram_of(Sheet(picture_of(thing, x, y, loss, options), options).view())
    if path is not None:
        diagram.write(path)
    return diagram


def picture_of(
    thing: Value | Module, x: Data, y: Data, loss: Loss | None, options: Options
) -> Picture:
    if not isinstance(thing, Module):
        if any(each is not None for each in (x, y, loss)):
            raise TypeError("x, y and loss go with a model: a Value has its numbers already")
        return graph_picture(NamedGraph(Graph(thing)), options)
    is_built_in = bool(thing.neurons_by_layer())
    if x is None and not (is_built_in and y is None and options.detail == "auto"):
        raise ValueError("pass x=, one row of features, to run the model on")
    if not is_built_in:
        (row,) = features_of(thing, [x]).tolist()
        root = _only(outputs_of(thing, row)) if y is None else thing.cost([x], [y], loss)
        return graph_picture(NamedGraph(Graph(root)), options)
    run = ModelRun(thing, x, y, loss, options)
    if options.detail != "auto":
        return graph_picture(
            run.named(_only(run.outputs) if run.cost is None else run.cost), options
        )
    picture = first_readable(
        chain(() if run.units[1:] else neuron_pictures(run), network_pictures(run)), options
    )
    if options.is_stored:
        picture.legend.append(Line("gradients: as stored in .grad", Ink.GRADIENT))
    return picture


def _only(outputs: list[Value]) -> Value:
    if len(outputs) > 1:
        raise ValueError("this model has several outputs: pass y= to draw their cost")
    return outputs[0]
