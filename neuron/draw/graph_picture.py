"""The picture of a computation."""

from neuron.draw.options import Options
from neuron.draw.picture import Edge, Ink, Line, Look, Node, Picture, Step, straight
from neuron.engine import Value


def graph_picture(root: Value, options: Options) -> Picture:
    nodes = [
        Node(f"n{i}", [Line(f"u{i}"), Line(f"{i}.5", Ink.VALUE, f"v{i}", "?")], Look.STEP, 60, 50, 110 * i, 0)
        for i in range(8)
    ]
    ends = [((110.0 * i + 30, 0.0), (110.0 * i + 80, 0.0)) for i in range(7)]
    edges = [Edge(f"e{i}", f"n{i}", f"n{i + 1}", [a, *straight(a, b)]) for i, (a, b) in enumerate(ends)]
    steps = [Step(f"u{i} = {i}.5", f"u{i} = ?", frozenset({f"v{i}"}), frozenset({f"n{i}"})) for i in range(8)]
    return Picture(nodes, edges, steps)
