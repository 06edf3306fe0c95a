"""Tracing a model, checking the trace against the model, and binding it to data and a loss."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from neuron.batch.program import ONE_AT_A_TIME, require_repeatable, trace
from neuron.batch.replay import Replay, replay_of
from neuron.data import Array, Data, column_names, require_same_rows
from neuron.engine import NumericalError, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph, values_among
from neuron.engine.tracing import TracingError, UnknownDatum
from neuron.fit.objective import LossKind, Objective, numbers_of, table_of
from neuron.nn.base import Label, Model, parts_of, path_text, shape_of, values_in
from neuron.nn.losses import Loss, cross_entropy, log_loss
from neuron.nn.rows import (
    USUAL_LOSS,
    Output,
    features_like,
    loss_kind,
    loss_of,
    output_kind,
    outputs_of,
)
from neuron.nn.targets import require_probabilities, targets_of

RowFunction = Callable[[list[Value]], Sequence[Value]]
_AGREEMENT, _ROUNDING = 1e-9, 1e-13  # shares of a result, and of each number on the way to it
_REPEATABLE: WeakSet[Replay] = WeakSet()  # traces that came out alike many times over


class Traced:
    """`replay` is what `function`, which runs `model`, does to a row like those of `features`."""

    def __init__(self, model: Model, features: Array, function: RowFunction) -> None:
        self._model, self._function, self._width = model, function, features.shape[1]
        if not model.neurons_by_layer():  # it may make its layers on first use
            _run(lambda row: outputs_of(model, row), features[0].tolist())
        self.parameters = list(model.parameters())
        self.numbers = numbers_of(self.parameters)
        self.shape = shape_of(model, self.parameters)
        tape = trace(function, self.parameters, self._width)
        self.replay = replay_of(tape, len(self.parameters))

    @property
    def is_built_in(self) -> bool:
        return self.shape is not None and all(isinstance(a, str) for a in self.shape.activations)

    def check(self, *tables: Array) -> list[Sequence[Value]]:
        """Compare it with the function itself on three rows, and return the graphs of those."""
        if self.replay not in _REPEATABLE:
            require_repeatable(self.replay.tape, self._function, self.parameters, self._width)
            _REPEATABLE.add(self.replay)
        graphs = []
        for index in 0, len(tables[0]) // 2, -1:
            row = [number for table in tables for number in table[index].tolist()]
            if results := _run(self._function, row):
                self._require_same(row, results)
                graphs.append(results)
        return graphs

    def _require_same(self, row: list[float], results: Sequence[Value]) -> None:
        direct = [each.data if isinstance(each, Value) else float(each) for each in results]
        replayed = []
        with suppress(NumericalError):
            replayed = self.replay.tape.run([*map(Value, [*self.numbers.tolist(), *row])])
        if len(replayed) != len(direct) or not all(map(_agree, direct, replayed)):
            raise TracingError(
                f"this {type(self._model).__name__} gives {direct!s:.80} on the row {row!s:.80}, "
                f"but its trace gives {replayed or 'no value'!s:.80}. One trace stands for all "
                "rows, so forward and the loss must do the same steps on any: no test of a type, "
                "no try around an `if`, no random numbers, and no state kept from row to row"
            )


def _run(function: RowFunction, row: list[Value]) -> Sequence[Value]:
    """Whatever is wrong with a row or a model, the trace or its replay says it better."""
    failures = suppress(ArithmeticError, ValueError, TypeError, AttributeError)
    with ONE_AT_A_TIME, np.errstate(all="ignore"), failures:
        return function(row)
    return []


def _agree(number: float, result: Value | float) -> bool:
    """Whether the two differ by no more than cancellation on the way to `result` can explain."""
    root = result if isinstance(result, Value) else Value(result)
    is_close = math.isclose(number, root.data, rel_tol=_AGREEMENT)
    return is_close or abs(number - root.data) <= Graph(root).rounding(_ROUNDING)


class Bound(NamedTuple):
    objective: Objective
    classes: list[Label] | None
    target_names: list[str] | None
    validation: Objective | None


def bind(
    model: Model,
    X: Data,
    y: Data,
    loss: Loss | None,
    may_learn: bool = False,
    validation: tuple[Data, Data] | None = None,
) -> Bound:
    """Columns of other names than the model has replace those. With `may_learn`, classes can."""
    names, target_names = _names(X, model.names), _names(y, model.target_names)
    features = features_like(X, "X", names, model.n_inputs, model)
    width = features.shape[1]

    def on_row(row: list[Value]) -> list[Value]:
        outputs = outputs_of(model, row[:width])
        _require_suited(model, loss, output_kind(outputs))
        if len(row) == width:  # only now is it known how many targets there are
            row += [UnknownDatum() for _ in outputs]
        return [*outputs, loss_of(outputs, row[width:], loss)]

    traced = Traced(model, features, on_row)
    *outputs, row_loss = traced.replay.program.outputs
    predictor, replay = traced.replay.of(outputs, width), traced.replay.of([row_loss])
    kind, count = output_kind(outputs), len(outputs)
    chosen = USUAL_LOSS[kind] if loss is None else loss

    def tabled(
        X: Data, y: Data, features: Array, classes: object, role: str
    ) -> tuple[Array, list[Label] | None]:
        words = role + "X", role + "y"
        targets = targets_of(
            y, words[1], kind, count, classes, target_names, may_learn and not role
        )
        require_paired(X, y, (len(features), len(targets.table)), words)
        table = table_of(features, targets.table, names, words)
        if chosen is log_loss:
            require_probabilities(targets.table, words[1])
        return table, targets.classes

    table, classes = tabled(X, y, features, model.classes, "")
    if not traced.is_built_in or loss_kind(chosen) is LossKind.OTHER:
        graphs = traced.check(table.T)
        if may_learn and len(graphs) > 1:
            _require_trainable(model, traced.parameters, *graphs[:2])
    if not replay.degree:
        raise ValueError("no parameter affects the cost: keep Values and layers as attributes")

    @cache
    def loss_alone() -> Replay:
        tape = trace(
            lambda row: [loss_of(row[:count], row[count:], chosen)], traced.parameters, 2 * count
        )
        return replay_of(tape, len(traced.parameters))

    objective = Objective(
        parameters=traced.parameters,
        start=traced.numbers,
        table=table,
        width=width,
        names=names,
        replay=replay,
        predictor=predictor,
        loss_alone=loss_alone,
        loss=loss_kind(chosen),
        shape=traced.shape,
        is_softmax=kind is Output.SOFTMAX,
        has_hidden_units=len(traced.shape.sizes) > 1 if traced.shape else _has_layers(model),
        is_untouched=traced.shape is not None and model.has_its_random_weights(),
    )
    held_out = None
    if validation is not None:
        others = features_like(validation[0], "the validation X", names, width, model)
        table, _ = tabled(*validation, others, classes, "the validation ")
        held_out = replace(objective, table=table)
    is_named = count > 1 and kind is not Output.SOFTMAX  # whose columns are its classes
    return Bound(objective, classes, target_names if is_named else None, held_out)


def _names(data: Data, known: list[str] | None) -> list[str] | None:
    given = column_names(data)
    return given if given is not None and sorted(given) != sorted(known or []) else known


def require_paired(X: Data, y: Data, rows: tuple[int, int], words: tuple[str, str]) -> None:
    if rows[0] != rows[1]:
        raise ValueError(f"{words[0]} has {rows[0]} rows but {words[1]} has {rows[1]}")
    require_same_rows(dict(zip(words, (X, y))))


def _require_suited(model: Model, loss: Loss | None, kind: Output) -> None:
    if loss in (log_loss, cross_entropy) and kind is Output.NUMBERS and model.neurons_by_layer():
        wanted = "sigmoid" if loss is log_loss else "softmax"
        raise ValueError(
            f"{loss.__name__} needs probabilities: make the last activation {wanted!r}"
        )
    if loss is cross_entropy and kind is Output.SIGMOID:
        raise ValueError("cross_entropy is for a softmax output: for a sigmoid, use log_loss")


def _require_trainable(
    model: Model, parameters: list[Value], first: Sequence[Value], second: Sequence[Value]
) -> None:
    """A Value that is in the graphs of two rows was there before them."""
    lasting = set(walk(*values_among(first))).intersection(walk(*values_among(second)))
    held = values_in(model)
    for node in lasting.difference(parameters):
        if node.op is not None and node in held:
            raise ValueError(
                f"self.{path_text(held[node])} was computed from other Values, so it cannot be "
                "trained: compute it inside forward, and update a parameter through its .data"
            )
    for node in lasting.difference(parameters, held):
        if node.op is None:
            raise ValueError(
                f"the cost depends on {node!r}, which is not among the model's parameters, so "
                "it would not be trained. Keep it as an attribute of the model or of a Module "
                "in it, or make it a plain number if it is meant to stay as it is"
            )


def _has_layers(model: Model) -> bool:
    """Whether a user's model is built of several neurons."""
    columns = [column for part in parts_of(model).values() for column in part.neurons_by_layer()]
    return len({id(neuron) for column in columns for neuron in column.neurons}) > 1
