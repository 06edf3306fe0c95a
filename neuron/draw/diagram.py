"""`draw`: the right picture for a Value or a model."""

from typing import Any

from neuron.draw.graph_picture import graph_picture
from neuron.draw.model_pass import Pass
from neuron.draw.network_picture import network_picture
from neuron.draw.neuron_picture import neuron_picture
from neuron.draw.render import FORMATS, Diagram
from neuron.engine.core import Value
from neuron.explain.outline import Outline
from neuron.files import FilePath, suffix_of
from neuron.nn.models import BUILT_IN, Neuron
from neuron.nn.module import Module


def draw(
    thing: Value | Module,
    path: FilePath | None = None,
    *,
    x: Any = None,
    y: Any = None,
    loss: Any = None,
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
    elif x is None and (y is not None or type(thing) not in BUILT_IN or detail != "auto"):
        raise ValueError("pass x=, one row of features, to run the model on")
    elif isinstance(thing, BUILT_IN) and type(thing) in BUILT_IN and detail == "auto":
        run = Pass(thing, x, y, loss, gradients)
        diagram = neuron_picture(run, loss) if isinstance(thing, Neuron) else network_picture(run)
    else:
        if y is not None:
            root = thing.cost([x], [y], loss)
        else:
            root, *others = thing._outputs(thing._features([x])[0].tolist())
            if others:
                raise ValueError("this model has several outputs: pass y= to draw their cost")
        diagram = graph_picture(Outline(root, detail, gradients))
    if path is not None:
        diagram.write(path)
    return diagram
