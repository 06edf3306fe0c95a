"""`formula`: a whole graph as text that can be read back."""

from itertools import count

from neuron.engine import Op, Value
from neuron.engine.graph import Graph, fold
from neuron.formula.latex import Latex
from neuron.formula.names import distinct_labels, spelling
from neuron.formula.notation import Notation, Piece

_LONGEST_PART = 160  # letters: a longer part is easier to read under a name


def formula(value: Value, format: str = "text") -> str:
    """`value` as a formula in its leaves' labels, as "text" or "latex".

    A leaf with no label is its number. A part that is used twice comes first, under a name, as
    in "t1 = w·x + b; t1·tanh(t1)". Leaves that share a label are numbered: w₁, w₂.
    """
    graph = Graph(value)
    if format not in ("text", "latex"):
        raise ValueError(f"format must be 'text' or 'latex', not {format!r}")
    notation = Latex(exact=True) if format == "latex" else Notation(exact=True)
    labels = distinct_labels(graph, graph.nodes) | distinct_labels(graph, graph.leaves)
    taken = {spelling(name) for name in labels.values()}
    unused_names = (f"t{index}" for index in count(1) if f"t{index}" not in taken)
    statements = []

    def write(node: Value, op: Op, inputs: list[Piece | float]) -> Piece:
        piece = notation.step(node, op, inputs)
        if node is value or (graph.uses[node] == 1 and len(piece.text) <= _LONGEST_PART):
            return piece
        has_own_name = node.label and labels[node] == node.label
        name = notation.name(node.label if has_own_name else next(unused_names))
        statements.append(f"{name.text} = {piece.text}")
        return name

    pieces = {
        leaf: notation.name(labels[leaf]) if leaf.label else notation.number(graph.numbers[leaf])
        for leaf in graph.leaves
    }
    whole = fold(graph.nodes, pieces, write)[value]
    return (r";\quad " if format == "latex" else "; ").join([*statements, whole.text])
