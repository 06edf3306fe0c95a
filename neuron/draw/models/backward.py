"""The gradients in a model's picture, and the local derivatives that explain them."""

from __future__ import annotations

from collections import defaultdict

from neuron.draw.models.run import Run
from neuron.engine import Value
from neuron.engine.graph import Graph, sources


class Backward:
    """The engine's backward pass, with only the stops that a picture names.

    `users[v]` has each stop that uses v, with the local derivative ∂stop/∂v.
    """

    def __init__(self, run: Run, cost: Value) -> None:
        self._graph = Graph(cost)
        self._order = {node: place for place, node in enumerate(self._graph.nodes)}
        results = [each for unit in run.units for each in (unit.z, unit.a)]
        self._stops = dict.fromkeys([*run.parameters, *results])

        self.gradients = {stop: self._graph.gradients.get(stop, 0.0) for stop in self._stops}
        self.users: dict[Value, dict[Value, float]] = defaultdict(dict)
        for user in [*self._stops, cost]:
            if user in self._graph.gradients:
                for source, slope in self._slopes(user).items():
                    self.users[source][user] = slope

    def _slopes(self, result: Value) -> dict[Value, float]:
        """A backward pass from `result` that goes no further than the nearest stops."""
        if result.op is None:
            return {}
        slopes = {result: 1.0}
        for node in reversed(self._between(result)):
            if node in slopes:  # or else a 0 has cut it off
                upstream = slopes.pop(node)
                for source, local in self._graph.arrows(node):
                    slopes[source] = slopes.get(source, 0.0) + upstream * local
        return slopes

    def _between(self, result: Value) -> list[Value]:
        """`result` and the nodes between it and the nearest stops, in forward order."""
        found, waiting = {result}, [result]
        while waiting:
            for source in sources(waiting.pop()):
                if source not in found and source not in self._stops:
                    found.add(source)
                    waiting.append(source)
        return sorted(found, key=self._order.__getitem__)
