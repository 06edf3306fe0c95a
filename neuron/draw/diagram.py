"""`draw`: the right picture for a Value or a model."""

from functools import partial

from neuron.data import Data
from neuron.draw.graph_picture import graph_picture
from neuron.draw.model_pass import Pass
from neuron.draw.network_picture import network_picture
from neuron.draw.neuron_picture import neuron_picture
from neuron.draw.render import FORMATS, Diagram
from neuron.engine.core import Value
from neuron.explain.outline import Outline
from neuron.files import FilePath, suffix_of
from neuron.nn.features import features_of
from neuron.nn.losses import Loss
from neuron.nn.models import Neuron
from neuron.nn.module import Module
from neuron.nn.rows import outputs_of, with_methods_if_needed


def draw(
    thing: Value | Module,
    path: FilePath | None = None,
    *,
    x: Data = None,
    y: Data = None,
    loss: Loss | None = None,
    gradients: bool = True,
    detail: str = "auto",
) -> Diagram:
    """Draw a Value's graph, or a model at work on one row `x`, and with `y` on to its cost.

    With a path, write that file: .svg, .png, .pdf or .dot. `detail` is "auto", "full" (every
    operation), "rows" (one lane a row), "folded" (one row for all) or "top" (near the output).
    """
    if path is not None:
        suffix_of(path, FORMATS)
    if not isinstance(thing, Module):
        if any(each is not None for each in (x, y, loss)):
            raise TypeError("x, y and loss go with a model: a Value has its numbers already")
        diagram = graph_picture(Outline(thing, detail, gradients))
    elif thing.neurons_by_layer() and detail == "auto" and (x is not None or y is None):
        run = Pass(thing, x, y, loss, gradients)
        diagram = neuron_picture(run, loss) if isinstance(thing, Neuron) else network_picture(run)
    elif x is None:
        raise ValueError("pass x=, one row of features, to run the model on")
    else:
        root = _output_of(thing, x) if y is None else thing.cost([x], [y], loss)
        diagram = graph_picture(Outline(root, detail, gradients))
    if path is not None:
        diagram.write(path)
    return diagram


def _output_of(model: Module, x: Data) -> Value:
    (row,) = features_of(model, [x]).tolist()
    output, *others = with_methods_if_needed(partial(outputs_of, model), row)
    if others:
        raise ValueError("this model has several outputs: pass y= to draw their cost")
    return output
