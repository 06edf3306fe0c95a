"""A model's slides: the inputs, each step forward, and then each step back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from neuron.draw.models.draft import Draft
from neuron.draw.models.texts import Texts
from neuron.draw.models.working import Working, Workings
from neuron.draw.picture import Step
from neuron.engine import Value

# The numbers of one kind in one layer, by key. Only those that get a caption are worked out.
Group = dict[str, Callable[[], Working]]


def steps_of(draft: Draft, texts: Texts) -> list[Step]:
    return list(_Steps(draft, texts).all())


class _Steps:
    def __init__(self, draft: Draft, texts: Texts) -> None:
        self._draft, self._texts, self._run = draft, texts, texts.run
        self._workings = Workings(texts)
        # A shared parameter's gradient is whole only at the first layer that uses it.
        self._first_use: dict[Value, int] = {}
        for depth, layer in enumerate(self._run.layers):
            for unit in layer:
                for parameter in unit.parameters:
                    self._first_use.setdefault(parameter, depth)

    def all(self) -> Iterator[Step]:
        run = self._run
        given = "the features and the parameters" if run.has_numbers else "the parameters"
        if run.cost is not None:
            given = "the features, the parameters and the target"
        yield Step(f"Given: {given}", f"Given: {given}", lit=frozenset(self._draft.inputs))

        depths = range(len(run.layers))
        if run.has_numbers:
            for depth in depths:
                yield from self._layer(depth, self._forward(depth), is_backward=False)
        if run.cost is not None:
            working = self._workings.cost(run.cost)
            yield self._step("", working, [working.name], is_backward=False)
        if self._texts.gradients:
            for depth in reversed(depths):
                yield from self._layer(depth, self._backward(depth), is_backward=True)

    def _forward(self, depth: int) -> Iterator[Group]:
        names, workings, layer = self._texts.names, self._workings, self._run.layers[depth]
        yield {names[unit.z]: partial(workings.weighted_sum, unit) for unit in layer}
        activated = [unit for unit in layer if unit.a is not unit.z]
        if self._run.columns[depth].softmax:
            yield {names[unit.a]: partial(workings.softmax, unit, layer) for unit in activated}
        else:
            yield {names[unit.a]: partial(workings.activation, unit) for unit in activated}

    def _backward(self, depth: int) -> Iterator[Group]:
        texts, layer = self._texts, self._run.layers[depth]
        for values in (
            [unit.a for unit in layer if unit.a is not unit.z],
            [unit.z for unit in layer],
            [w for unit in layer for w in unit.neuron.w if self._first_use[w] == depth],
            [b for unit in layer for b in unit.biases if self._first_use[b] == depth],
        ):
            known = [value for value in values if value in texts.gradients]
            yield {texts.gradient_key(v): partial(self._workings.gradient, v) for v in known}

    def _layer(self, depth: int, groups: Iterator[Group], is_backward: bool) -> Iterator[Step]:
        left_out = self._draft.layers_left_out
        if left_out and depth == left_out[0]:
            words = f"{'Back' if is_backward else 'On'} through the layers that are not shown"
            yield Step(words, words, lit=frozenset({"left_out"}), is_backward=is_backward)
        for group in groups:
            keys = [key for key in group if key in self._draft.lights]
            if self._draft.goes_by_layer and len(keys) > 1:
                heading = f"Layer {depth + 1}, for example: "
                yield self._step(heading, group[keys[0]](), keys, is_backward)
            else:
                yield from (self._step("", group[key](), [key], is_backward) for key in keys)

    def _step(self, heading: str, working: Working, keys: list[str], is_backward: bool) -> Step:
        lit = frozenset(id for key in keys for id in self._draft.lights[key])
        caption, question = heading + working.answered, heading + working.asked
        return Step(caption, question, frozenset(keys), lit, is_backward)
