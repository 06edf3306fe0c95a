"""`draw`: the right picture for a Value or a model."""

from neuron.data import Data
from neuron.draw.graph_picture import graph_picture
from neuron.draw.markup import diagram_of
from neuron.draw.models.choice import model_picture
from neuron.draw.options import Options
from neuron.draw.render import FORMATS, Diagram
from neuron.draw.sheet import Sheet
from neuron.engine import Value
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
    digits: int | None = None,
    theme: str = "light",
    transparent: bool = False,
    title: str = "",
    legend: bool = True,
    blanks: bool = False,
) -> Diagram:
    """Draw a Value's graph, or a model at work on one row `x`, and with `y` on to its cost.

    With a path, write that file: .svg, .png, .pdf or .dot. `detail` is "auto", "full" (a box for
    every operation), "circuit" (round gates), "rows" (one lane a row), "folded" (one row for all)
    or "top" (near the output). `blanks` makes a worksheet, and `gradients="stored"` shows the
    `.grad` fields as they are.
    """
    if path is not None:
        suffix_of(path, FORMATS)
    options = Options(gradients, detail, digits, theme, transparent, title, legend, blanks)
    diagram = diagram_of(sheet_of(thing, x, y, loss, options).view(), options)
    if path is not None:
        diagram.write(path)
    return diagram


def sheet_of(thing: Value | Module, x: Data, y: Data, loss: Loss | None, options: Options) -> Sheet:
    if not isinstance(thing, Module):
        if any(each is not None for each in (x, y, loss)):
            raise TypeError("x, y and loss go with a model: a Value has its numbers already")
        return Sheet(graph_picture(thing, options), options)
    if thing.neurons_by_layer() and options.detail == "auto" and (x is not None or y is None):
        return Sheet(model_picture(thing, x, y, loss, options), options)
    if x is None:
        raise ValueError("pass x=, one row of features, to run the model on")
    root = _output_of(thing, x) if y is None else thing.cost([x], [y], loss)
    return Sheet(graph_picture(root, options), options)


def _output_of(model: Module, x: Data) -> Value:
    (row,) = features_of(model, [x]).tolist()
    output, *others = outputs_of(model, row)
    if others:
        raise ValueError("this model has several outputs: pass y= to draw their cost")
    return output
