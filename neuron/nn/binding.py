"""Binding a model to data and a loss, as the objective that a fit lowers."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

from neuron.data import Array, Data, column_names, require_same_rows
from neuron.fit.objective import Objective, table_of
from neuron.nn.attributes import parts_of
from neuron.nn.features import features_like
from neuron.nn.losses import Loss, cross_entropy, kind_of, label_loss, log_loss, softmax_loss
from neuron.nn.rows import USUAL_LOSS, Output
from neuron.nn.targets import Label, are_labels, targets_of
from neuron.nn.traced import Traced

if TYPE_CHECKING:
    from neuron.nn.module import Module


class Bound(NamedTuple):
    objective: Objective
    classes: list[Label] | None


def bind(model: Module, X: Data, y: Data, loss: Loss | None, may_learn: bool = False) -> Bound:
    """Columns of other names than the model has replace those. With `may_learn`, classes can."""
    given = column_names(X)
    is_renamed = given is not None and sorted(given) != sorted(model.names or [])
    names = given if is_renamed else model.names
    features = features_like(X, "X", names, model.n_inputs, model)
    return _bind(model, features, (X, y), ("X", "y"), names, model.classes, loss, may_learn)


def bind_validation(model: Module, pair: object, loss: Loss | None, training: Bound) -> Objective:
    if not isinstance(pair, (tuple, list)) or len(pair) != 2:
        raise TypeError("validation must be a pair of features and targets: (X_test, y_test)")
    words, objective = ("the validation X", "the validation y"), training.objective
    features = features_like(pair[0], words[0], objective.names, objective.width, model)
    data = pair[0], pair[1]
    return _bind(model, features, data, words, objective.names, training.classes, loss).objective


def require_paired(X: Data, y: Data, rows: tuple[int, int], words: tuple[str, str]) -> None:
    if rows[0] != rows[1]:
        raise ValueError(f"{words[0]} has {rows[0]} rows but {words[1]} has {rows[1]}")
    require_same_rows(dict(zip(words, (X, y))))


def _bind(
    model: Module,
    features: Array,
    data: tuple[Data, Data],
    words: tuple[str, str],
    names: list[str] | None,
    classes: object,
    loss: Loss | None,
    may_learn: bool = False,
) -> Bound:
    traced = Traced(model, features)
    targets = targets_of(
        data[1], words[1], traced.kind, traced.predictor.n_outputs, classes, may_learn
    )
    require_paired(*data, (len(features), len(targets.table)), words)
    table = table_of(features, targets.table, names, words)
    chosen = _choose_loss(traced, loss)
    replay = traced.loss(
        _quickest_form(chosen, traced.kind, targets.table, words[1]), targets.table
    )
    if may_learn:
        traced.require_trainable()
    if not replay.degree:
        raise ValueError("no parameter affects the cost: keep Values and layers as attributes")
    objective = Objective(
        parameters=traced.parameters,
        start=traced.numbers,
        table=table,
        width=features.shape[1],
        names=names,
        replay=replay,
        predictor=traced.predictor,
        judge=cache(lambda: traced.judge(chosen)),
        loss=kind_of(chosen),
        shape=traced.shape,
        is_softmax=traced.kind is Output.SOFTMAX,
        has_hidden_units=len(traced.shape.sizes) > 1 if traced.shape else _has_layers(model),
        is_untouched=traced.shape is not None and model.has_its_random_weights(),
    )
    return Bound(objective, targets.classes)


def _choose_loss(traced: Traced, loss: Loss | None) -> Loss:
    chosen = USUAL_LOSS[traced.kind] if loss is None else loss
    if traced.shape and traced.kind is Output.NUMBERS and chosen in (log_loss, cross_entropy):
        wanted = "sigmoid" if chosen is log_loss else "softmax"
        raise ValueError(
            f"{chosen.__name__} needs probabilities: make the last activation {wanted!r}"
        )
    if chosen is cross_entropy and traced.kind is Output.SIGMOID:
        raise ValueError("cross_entropy is for a softmax output: for a sigmoid, use log_loss")
    return chosen


def _quickest_form(loss: Loss, kind: Output, targets: Array, name: str) -> Loss:
    if loss is log_loss and are_labels(targets, name):
        return label_loss
    return softmax_loss if loss is cross_entropy and kind is Output.SOFTMAX else loss


def _has_layers(model: Module) -> bool:
    """Whether a user's model is built of several neurons."""
    parts = [cast("Module", part) for _, part in parts_of(model)]
    columns = [column for part in parts for column in part.neurons_by_layer()]
    return len({id(neuron) for column in columns for neuron in column.neurons}) > 1
