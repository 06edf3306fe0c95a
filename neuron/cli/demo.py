"""`neuron demo`: the two worked examples, computed and drawn."""

import sys
from argparse import Namespace
from pathlib import Path

from neuron.draw.diagram import draw
from neuron.draw.programs import RenderError
from neuron.draw.render import Diagram
from neuron.nn.models import Neuron
from neuron.text import number

XS = [1, 2, 3, 4]
YS = [2, 4, 6, 8]


def demo(options: Namespace) -> None:
    folder = Path(options.out)
    folder.mkdir(parents=True, exist_ok=True)
    neuron_picture = _show_one_neuron()
    cost_picture = _show_cost()
    _show_descent()
    _write_pictures({"neuron": neuron_picture, "cost": cost_picture}, folder)


def _show_one_neuron() -> Diagram:
    eggs = Neuron(1, w=10)
    print("Three eggs at 10 rupees each")
    print(f"  f(x) = w·x + b = 10 × 3 + 0 = {number(eggs(3).data)}\n")
    return draw(eggs, x=3)


def _show_cost() -> Diagram:
    line = Neuron(1, w=0.1)
    cost = line.cost(XS, YS)
    cost.backward()
    print(f"Four rows, x = {XS} and y = {YS}, from w = 0.1 and b = 0")
    print(f"  J = Σ(ŷ − y)² / 2m = {number(cost.data)}")
    for parameter in line.parameters():
        print(f"  ∂J/∂{parameter.label} = {number(parameter.grad)}")
    return draw(cost)


def _show_descent() -> None:
    model = Neuron(1, w=0.1, bias=False)
    print("\nGradient descent on w alone, at a learning rate of 0.1")
    print(model.fit(XS, YS, lr=0.1, steps=3).table())
    model.fit(XS, YS, lr=0.1)
    predictions = ", ".join(map(number, model.predict([6, 7, 8]).tolist()))
    print(f"\nIt settles at w = {number(model.w[0].data)}, and x = 6, 7, 8 predict {predictions}\n")


def _write_pictures(pictures: dict[str, Diagram], folder: Path) -> None:
    """Write each as SVG, or as DOT text where Graphviz cannot run."""
    problem = None
    for name, picture in pictures.items():
        path = folder / f"{name}.svg"
        try:
            picture.write(path)
        except RenderError as error:
            problem = error
            path = folder / f"{name}.dot"
            picture.write(path)
        print(f"Wrote {path}")
    if problem:
        print(f"The pictures are DOT text, not SVG: {problem}", file=sys.stderr)
