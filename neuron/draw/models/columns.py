"""What the picture of a network says: its columns of boxes, not yet placed, and its weights."""

from __future__ import annotations

from dataclasses import dataclass, field

from neuron.draw.models.draft import box, text
from neuron.draw.models.names import clipped
from neuron.draw.models.plans import Plan
from neuron.draw.models.run import Unit
from neuron.draw.models.texts import Texts
from neuron.draw.models.working import Workings, activation_name
from neuron.draw.picture import Ink, Line, Look, Node
from neuron.engine import Value

_CLEARANCE = "\N{EN SPACE}"  # an edge that touched a number would read as a minus sign


@dataclass
class Column:
    boxes: dict[int, Node]  # by each one's index in its layer
    size: int  # of the whole layer
    title: Node
    units: list[Unit] = field(default_factory=list)  # none, unless its boxes are neurons
    labels: dict[tuple[int, int], list[Line]] = field(default_factory=dict)  # by (neuron, input)

    @property
    def width(self) -> float:
        return max(node.width for node in self.boxes.values())


def columns_of(texts: Texts, plan: Plan) -> list[Column]:
    """The features, the layers with one box for any that are left out, and the cost."""
    run = texts.run
    size = len(run.features)
    boxes = {i: box(f"x{i}", texts.feature(run.features[i]), Look.STEP) for i in plan.shown(size)}
    features = Column(boxes, size, _title("features", "Features", len(boxes), size))
    *columns, last = [features, *(_layer(texts, plan, depth) for depth in plan.depths)]
    if count := len(run.layers) - len(plan.depths):
        words = [f"{count:,} more", "layers" if count > 1 else "layer"]
        left_out = box("left_out", [Line(each, Ink.MUTED) for each in words], Look.FAINT)
        columns.append(Column({0: left_out}, 1, text("title_left_out", [])))
    columns.append(last)
    if run.cost is not None:
        formula = Line(Workings(texts).cost_formula())
        cost = box("cost", [formula, *texts.answer(run.cost.data, texts.names.cost)], Look.RESULT)
        columns.append(Column({0: cost}, 1, _title("cost", "Cost", 1, 1)))
    return columns


def _title(id: str, words: str, shown: int, size: int) -> Node:
    count = [Line(f"{shown} of {size:,} shown", Ink.MUTED)] if shown < size else []
    return text(f"title_{id}", [Line(words), *count])


def _layer(texts: Texts, plan: Plan, depth: int) -> Column:
    run, units = texts.run, texts.run.layers[depth]
    look = Look.STEP if texts.options.has_captions else Look.RESULT  # so that a lit one stands out
    boxes = {
        index: box(f"n{depth}_{index}", _neuron(texts, plan, depth, index), look)
        for index in plan.shown(len(units))
    }
    kind, *others = {activation_name(unit) for unit in units}
    if run.columns[depth].softmax:
        kind = "softmax"
    elif others:
        kind = "mixed"
    title = _title(f"layer{depth}", f"Layer {depth + 1}: {kind}", len(boxes), len(units))
    column = Column(boxes, len(units), title, units)
    if depth >= len(run.layers) - plan.numbered:
        for index, unit in enumerate(units):
            for source, weight in enumerate(unit.neuron.w):
                column.labels[index, source] = _weight(texts, weight)
    return column


def _weight(texts: Texts, weight: Value) -> list[Line]:
    """Its edge says where it is, so it needs no name that says the same."""
    words, name = texts.number(weight.data), "w"
    if weight not in texts.names.by_place:
        name = texts.names[weight]
        words = f"{name} = {words}"
    return [Line(_CLEARANCE + words + _CLEARANCE), *texts.gradient(weight, name)]


def _neuron(texts: Texts, plan: Plan, depth: int, index: int) -> list[Line]:
    """In the order in which they are worked out: the bias, the results, and their gradients."""
    run, names, unit = texts.run, texts.names, texts.run.layers[depth][index]
    is_last = depth == len(run.layers) - 1
    biases = {b: "b" if b in names.by_place else names[b] for b in unit.biases}
    results = [*dict.fromkeys([unit.z, unit.a])]

    lines = _class_name(texts, index) if is_last else []
    lines += [Line(f"{name} = {texts.number(b.data)}") for b, name in biases.items()]
    values = [line for each in results for line in texts.result(each)] or [Line(names[unit.a])]
    gradients = [line for each in reversed(results) for line in texts.gradient(each)]
    lines += values if plan.shows_sums else values[-1:]
    if is_last and run.targets:
        lines.append(texts.target(index)._replace(ink=Ink.PLAIN))
    lines += gradients if plan.shows_sums else gradients[:1]
    return lines + [line for b, name in biases.items() for line in texts.gradient(b, name)]


def _class_name(texts: Texts, index: int) -> list[Line]:
    classes = texts.run.model.classes
    if classes is None or not texts.run.columns[-1].softmax:
        return []
    return [Line(f"class {clipped(str(classes[index]))}", Ink.MUTED)]
