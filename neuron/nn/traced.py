"""A model's traces, each either known to be what the model does or checked against it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import ONE_AT_A_TIME, require_repeatable, trace
from neuron.data import Array
from neuron.engine import NumericalError, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph, values_among
from neuron.engine.tracing import TracingError, unknowns
from neuron.fit.objective import LossKind, Shape, numbers_of
from neuron.nn.attributes import path_text, values_in
from neuron.nn.losses import Loss, kind_of
from neuron.nn.rows import (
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
Run = tuple[list[float], Sequence[Value]]  # a real row, and what the engine made of it
_ROWS_CHECKED = 3
_AGREEMENT, _ROUNDING = 1e-9, 1e-13  # shares of a result, and of each number on the way to it
_REPEATABLE: WeakSet[Replay] = WeakSet()  # traces that came out alike many times over


@lru_cache(maxsize=16)
def _predictors_for(shape: Shape, width: int) -> list[Replay]:
    """Models of one shape have the same trace, so the first one's is kept here for the others."""
    return []


@lru_cache(maxsize=32)
def _built_in_loss(predictor: Replay, loss: Loss) -> Replay:
    """A loss of ours does the same every time, so it can be put on top of a trace."""
    n_parameters, width = predictor.sizes
    parameters = unknowns(n_parameters)

    def on_row(row: Row) -> list[Value]:
        return [loss_of(predictor.tape.run([*parameters, *row[:width]]), row[width:], loss)]

    columns = width + predictor.n_outputs
    return replay_of(trace(on_row, parameters, columns), n_parameters, columns)


def _judge(loss: Loss, parameters: list[Value], count: int) -> Replay:
    tape = trace(lambda row: [loss_of(row[:count], row[count:], loss)], parameters, 2 * count)
    return replay_of(tape, len(parameters), 2 * count)


@lru_cache(maxsize=32)
def _built_in_judge(loss: Loss, n_parameters: int, count: int) -> Replay:
    return _judge(loss, unknowns(n_parameters), count)


class Traced:
    """`model`, on rows like those of `features`."""

    def __init__(self, model: Module, features: Array) -> None:
        self._model, self._features, self._width = model, features, features.shape[1]
        self._runs: list[Run] = []  # of the function that was checked last
        if not model.neurons_by_layer():
            _run_on_some(partial(outputs_of, model), [features], count=1)  # it may make layers now
        self.parameters = list(model.parameters())
        self.numbers = numbers_of(self.parameters)
        self.shape = shape_of(model, self.parameters)
        self.predictor = self._predictor()  # from the features to the outputs
        self.kind = output_kind(self.predictor.outputs)

    def _predictor(self) -> Replay:
        on_row, shape = partial(outputs_of, self._model), self.shape
        if shape is None or not all(isinstance(each, str) for each in shape.activations):
            return self._checked(on_row, [self._features])
        known = _predictors_for(shape, self._width)
        if not known:
            tape = trace(on_row, self.parameters, self._width)
            known.append(replay_of(tape, len(self.parameters), self._width))
        return known[0]

    def loss(self, loss: Loss, targets: Array) -> Replay:
        """From the features and the targets to one row's loss."""
        if kind_of(loss) is LossKind.OTHER:
            one_loss = partial(row_loss, self._model, width=self._width, loss=loss)
            return self._checked(lambda row: [one_loss(row)], [self._features, targets])
        return _built_in_loss(self.predictor, loss)

    def judge(self, loss: Loss) -> Replay:
        """From the outputs and the targets to one row's loss."""
        if kind_of(loss) is LossKind.OTHER:
            return _judge(loss, self.parameters, self.predictor.n_outputs)
        return _built_in_judge(loss, len(self.parameters), self.predictor.n_outputs)

    def _checked(self, function: OnRow, tables: list[Array]) -> Replay:
        width = sum(table.shape[1] for table in tables)
        tape = trace(function, self.parameters, width)
        replay = replay_of(tape, len(self.parameters), width)
        if replay not in _REPEATABLE:
            require_repeatable(tape, function, self.parameters, width)
            _REPEATABLE.add(replay)
        self._runs = _run_on_some(function, tables)
        for row, results in self._runs:
            self._require_same(replay, row, results)
        return replay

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

    def require_trainable(self) -> None:
        """A Value that is in the graphs of two runs was there before them."""
        if len(self._runs) < 2:
            return
        (_, first), (_, second), *_ = self._runs
        again = set(walk(*values_among(second)))
        lasting = [node for node in walk(*values_among(first)) if node in again]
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


def _run_on_some(function: OnRow, tables: list[Array], count: int = _ROWS_CHECKED) -> list[Run]:
    """That many rows, spread over the table. In a short one, some are run twice."""
    runs, last = [], len(tables[0]) - 1
    for turn in range(count):
        index = last * turn // max(count - 1, 1)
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
