"""A model's traces, each either known to be what the model does or checked against it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import ONE_AT_A_TIME, require_repeatable, trace
from neuron.data import Array
from neuron.engine import NumericalError, Value
from neuron.engine.graph import Graph, walk_all
from neuron.engine.unknowns import TracingError
from neuron.fit.objective import LossKind, Shape, numbers_of
from neuron.nn.attributes import path_text, values_in
from neuron.nn.losses import Loss, kind_of
from neuron.nn.rows import (
    Output,
    Row,
    loss_of,
    output_kind,
    outputs_of,
    row_loss,
    with_methods_if_needed,
)
from neuron.nn.shapes import shape_of

if TYPE_CHECKING:
    from neuron.nn.module import Module

OnRow = Callable[[Row], Sequence[Value]]
_ROWS_CHECKED = 4
_AGREEMENT, _ROUNDING = 1e-9, 1e-13  # shares of a result, and of each number on the way to it
_REPEATABLE: WeakSet[Replay] = WeakSet()  # traces that came out alike many times over


@lru_cache(maxsize=16)
def _replays_for(shape: Shape, width: int) -> dict[object, Replay]:
    """Models of one shape have the same traces, so these need not be made each time."""
    return {}


class Traced:
    """`model`, on rows like those of `features`."""

    def __init__(self, model: Module, features: Array) -> None:
        self._model, self._features, self._width = model, features, features.shape[1]
        self.parameters = list(model.parameters())
        self.numbers = numbers_of(self.parameters)
        self.shape = shape = shape_of(model, self.parameters)
        self._known: dict[object, Replay] | None = None
        if shape and all(isinstance(activation, str) for activation in shape.activations):
            self._known = _replays_for(shape, self._width)

    @cached_property
    def predictor(self) -> Replay:
        """From the features to the outputs."""
        return self._replay("outputs", lambda row: outputs_of(self._model, row), [self._features])

    @property
    def n_outputs(self) -> int:
        return self.predictor.n_outputs

    @cached_property
    def kind(self) -> Output:
        return output_kind(self.predictor.outputs)

    def loss(self, loss: Loss, targets: Array) -> Replay:
        """From the features and the targets to one row's loss."""

        def on_row(row: Row) -> list[Value]:
            return [row_loss(self._model, row, self._width, loss)]

        key = None if kind_of(loss) is LossKind.OTHER else loss
        return self._replay(key, on_row, [self._features, targets], is_trained=True)

    def judge(self, loss: Loss) -> Replay:
        """From the outputs and the targets to one row's loss."""
        count = self.n_outputs
        key = None if kind_of(loss) is LossKind.OTHER or self._known is None else ("judge", loss)
        if self._known is not None and key in self._known:
            return self._known[key]
        tape = trace(
            lambda row: [loss_of(row[:count], row[count:], loss)], self.parameters, 2 * count
        )
        return self._remember(key, replay_of(tape, len(self.parameters), 2 * count))

    def _remember(self, key: object, replay: Replay) -> Replay:
        if self._known is not None and key is not None:
            self._known[key] = replay
        return replay

    def _replay(
        self, key: object, function: OnRow, tables: list[Array], is_trained: bool = False
    ) -> Replay:
        """With a `key`, the function is built in wherever the model is."""
        if self._known is not None and key in self._known:
            return self._known[key]
        width = sum(table.shape[1] for table in tables)
        is_built_in = self._known is not None and key is not None
        runs = [] if is_built_in else _run_on_some(function, tables)
        if is_trained and len(runs) > 1:
            self._require_trainable(runs[0][1], runs[1][1])
        tape = trace(function, self.parameters, width)
        replay = replay_of(tape, len(self.parameters), width)
        if not is_built_in and replay not in _REPEATABLE:
            require_repeatable(tape, function, self.parameters, width)
            _REPEATABLE.add(replay)
        for row, results in runs:
            self._require_same(replay, row, results)
        return self._remember(key, replay)

    def _require_same(self, replay: Replay, row: list[float], results: Sequence[Value]) -> None:
        direct = [each.data if isinstance(each, Value) else float(each) for each in results]
        inputs = [*self.numbers.tolist(), *row]
        replayed = None
        with suppress(NumericalError):
            replayed = replay.tape.run(inputs)
            if len(replayed) == len(direct):
                if all(math.isclose(a, b, rel_tol=_AGREEMENT) for a, b in zip(direct, replayed)):
                    return
                graphs = replay.tape.run([*map(Value, inputs)])
                if all(map(_is_rounding_of, direct, graphs)):
                    return
        raise TracingError(
            f"this {type(self._model).__name__} gives {direct!s:.80} on the row {row!s:.80}, but "
            f"its trace gives {replayed or 'no value'!s:.80}. One trace stands for all rows, so "
            "forward and the loss must do the same steps on any: no test of a type, no try around "
            "an `if`, no random numbers, and no state that is kept from row to row"
        )

    def _require_trainable(self, first: Sequence[Value], second: Sequence[Value]) -> None:
        """A Value that is in the graphs of two runs was there before them."""
        again = set(walk_all(second))
        lasting = [node for node in walk_all(first) if node in again]
        held = values_in(self._model)
        for node in lasting:
            if node.op is not None and node in held:
                raise ValueError(
                    f"self.{path_text(held[node])} was computed from other Values, so it cannot be "
                    "trained: compute it inside forward, and update a parameter through its .data"
                )
        trained = set(self.parameters)
        for node in lasting:
            if node.op is None and node not in held and node not in trained:
                raise ValueError(
                    f"the cost depends on {node!r}, which is not among the model's parameters, so "
                    "it would not be trained. Keep it as an attribute of the model or of a Module "
                    "in it, or make it a plain number if it is meant to stay as it is"
                )


def _run_on_some(function: OnRow, tables: list[Array]) -> list[tuple[list[float], Sequence[Value]]]:
    """A few real rows, two at least, each with what the engine makes of it."""
    rows, runs = len(tables[0]), []
    count = max(2, min(rows, _ROWS_CHECKED))
    for turn in range(count):
        index = turn * (rows - 1) // (count - 1)
        row = [number for table in tables for number in table[index].tolist()]
        # Whatever is wrong with a row or a model, the trace or its replay says it better.
        failures = suppress(ArithmeticError, ValueError, TypeError, AttributeError)
        with ONE_AT_A_TIME, np.errstate(all="ignore"), failures:
            runs.append((row, with_methods_if_needed(function, row)))
    return runs


def _is_rounding_of(number: float, result: Value | float) -> bool:
    """Whether the two differ by no more than cancellation on the way to `result` can explain."""
    graph = Graph(result if isinstance(result, Value) else Value(result))
    return abs(number - graph.root.data) <= _AGREEMENT * abs(number) + graph.rounding(_ROUNDING)
