"""`neuron demo`: the two worked examples, computed and drawn."""

import sys
from argparse import Namespace
from pathlib import Path

from neuron.draw.diagram import draw
from neuron.draw.render import RenderError
from neuron.nn.models import Neuron
from neuron.text import number


def demo(options: Namespace) -> None:
    folder = Path(options.out)
    folder.mkdir(parents=True, exist_ok=True)

    eggs = Neuron(1, w=10)
    print("Three eggs at 10 rupees each")
    print(f"  f(x) = w·x + b = 10 × 3 + 0 = {number(eggs(3).data)}\n")

    xs, ys = [1, 2, 3, 4], [2, 4, 6, 8]
    line = Neuron(1, w=0.1)
    cost = line.cost(xs, ys)
    cost.backward()
    print(f"Four rows, x = {xs} and y = {ys}, from w = 0.1 and b = 0")
    print(f"  J = Σ(ŷ − y)² / 2m = {number(cost.data)}")
    for parameter in line.parameters():
        print(f"  ∂J/∂{parameter.label} = {number(parameter.grad)}")

    model = Neuron(1, w=0.1, bias=False)
    print("\nGradient descent on w alone, at a learning rate of 0.1")
    print(model.fit(xs, ys, lr=0.1, steps=3).table())
    model.fit(xs, ys, lr=0.1)
    predictions = ", ".join(map(number, model.predict([6, 7, 8]).tolist()))
    print(f"\nIt settles at w = {number(model.w[0].data)}, and x = 6, 7, 8 predict {predictions}\n")

    problem = None
    for name, diagram in ("neuron", draw(eggs, x=3)), ("cost", draw(cost)):
        try:
            diagram.write(path := folder / f"{name}.svg")
        except RenderError as error:
            problem = error
            diagram.write(path := folder / f"{name}.dot")
        print(f"Wrote {path}")
    if problem:
        print(f"The pictures are DOT text, not SVG: {problem}", file=sys.stderr)
