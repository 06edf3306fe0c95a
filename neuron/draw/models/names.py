"""What each number of a run is called. No name stands for two things."""

from __future__ import annotations

from collections import Counter

from neuron.data import default_names
from neuron.draw.models.run import Run
from neuron.engine import Value

_LONGEST = 24  # letters: a longer name would shrink the whole picture


def clipped(name: str) -> str:
    if len(name) <= _LONGEST:
        return name
    half = _LONGEST // 2
    return f"{name[: half - 1]}…{name[-half:]}"


class Names:
    """The user's names come first. Neurons are counted through the network: z1, a1, z2, a2, …"""

    def __init__(self, run: Run) -> None:
        self._names: dict[Value, str] = {}
        self._taken: set[str] = set()
        self.by_place: set[Value] = set()  # the parameters whose name only says where they are

        for feature, name in zip(run.features, run.model.names or default_names(len(run.features))):
            self._give(feature, name)
        self._name_parameters(run)
        self.cost = self._unused("J")
        self.targets = [self._unused(name) for name in _counted("y", len(run.outputs))]
        for output, name in zip(run.outputs, _counted("ŷ", len(run.outputs))):
            self._give(output, name)
        for unit, count in zip(run.units, _counted("", len(run.units))):
            self._give(unit.a, f"a{count}")
            self._give(unit.z, f"z{count}")

    def __getitem__(self, value: Value) -> str:
        return self._names[value]

    def _name_parameters(self, run: Run) -> None:
        uses = Counter(parameter.label for parameter in run.parameters)
        for depth, layer in enumerate(run.layers, 1):
            for row, unit in enumerate(layer, 1):
                # As an MLP labels them: w2_1_3 is layer 2, neuron 1, input 3.
                inputs = _counted("_", len(unit.inputs))
                usual = [f"w{depth}_{row}{each}".removesuffix("_") for each in inputs]
                for parameter, by_place in zip(unit.parameters, [*usual, f"b{depth}_{row}"]):
                    is_distinct = parameter.label and uses[parameter.label] == 1
                    name = str(parameter.label) if is_distinct else by_place
                    self._give(parameter, name)
                    if name == by_place and parameter not in run.shared:
                        self.by_place.add(parameter)

    def _give(self, value: Value, name: str) -> None:
        if value not in self._names:
            self._names[value] = self._unused(clipped(name))

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "′"
        self._taken.add(name)
        return name


def _counted(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(1, count + 1)] if count > 1 else [stem]
