"""A graph written down as a list of steps, which can be compared, and run on other inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from neuron.engine.core import Op, Value
from neuron.engine.folding import fold
from neuron.engine.graph import walk_all
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.unknowns import TracingError, Unknown

# A plain number, or an operation and the places of its inputs. The tape's own inputs have the
# first places, and each step's result has the next.
Step = float | tuple[Op, tuple[int, ...]]
ON_FLOATS, ON_COLUMNS = attrgetter("forward"), attrgetter("array")


class Tape(NamedTuple):
    """Repeated work is shared, and equal graphs give equal tapes."""

    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    def run(
        self, inputs: Sequence[object], form: Callable[[Op], Function] | None = None
    ) -> list[Any]:
        """Do the steps, by the operations themselves or by a `form` of each."""
        results: list[Any] = list(inputs)
        for step in self.steps:
            if isinstance(step, float):
                results.append(step)
            else:
                op, places = step
                function = form(op) if form else op
                results.append(function(*[results[place] for place in places]))
        return [results[place] for place in self.outputs]


def record(outputs: Sequence[Value | float], inputs: Sequence[Value]) -> Tape:
    """How `outputs` come from `inputs`. Whatever comes from none of those is a plain number."""
    steps: dict[Step, int] = {}

    def place_of(step: Step | int) -> int:
        if isinstance(step, int):
            return step
        return steps.setdefault(step, len(inputs) + len(steps))

    def add_step(node: Value, op: Op, sources: list[int | float]) -> int | float:
        if all(isinstance(source, float) for source in sources):
            return finite(node._data)
        _require_current(node)
        return place_of((op, tuple(map(place_of, sources))))

    results = [each if isinstance(each, Value) else Value(each) for each in outputs]
    nodes = walk_all(results)
    known: dict[Value, int | float] = {each: place for place, each in enumerate(inputs)}
    for node in nodes:
        if node.op is None and node not in known:
            if isinstance(node, Unknown):
                raise TracingError("a Value from an earlier trace was kept and used again")
            known[node] = finite(node._data)
    fold(nodes, known, add_step)
    places = tuple(place_of(known[result]) for result in results)
    return Tape(tuple(steps), places)


def _require_current(node: Value) -> None:
    """A node that was made long ago holds a number that its steps would no longer give."""
    for source, number in zip(node.inputs, node.numbers):
        if isinstance(source, (float, Unknown)):
            continue
        if source._data != number:
            raise ValueError(
                f"a Value was computed when {source.label or 'a parameter'} was {number}, which "
                f"is now {source._data}: compute it anew each time, inside forward or the loss"
            )
