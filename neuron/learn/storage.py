"""Saving a model as JSON, and loading it without running any code."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from neuron.engine import Value
from neuron.files import FilePath, write_file
from neuron.learn.models import BUILT_IN, MLP, BuiltIn, Layer, Neuron
from neuron.learn.module import Module

FORMAT, VERSION = "neuron-model", 1


def save(model: Module, path: FilePath) -> None:
    """Write the model's layout, feature names and exact parameters to `path`."""
    if not isinstance(model, Module):
        raise TypeError(f"save takes a model and then a path, not a {type(model).__name__}")
    parameters = {
        key: {"data": Value(parameter.data).data, "label": str(parameter.label)}
        for key, parameter in _by_key(model).items()
    }
    content = {"format": FORMAT, "version": VERSION, "class": type(model).__name__}
    content |= {"layout": _layout(model), "names": model.names, "parameters": parameters}
    write_file(path, json.dumps(content, indent=1) + "\n")


def load(path: FilePath, into: Module | None = None) -> Any:
    """Read a saved model. A Module of your own must be made first and passed as `into`."""
    damaged = f"{path} is damaged, or is not a saved neuron model"
    try:
        content = json.loads(Path(path).read_bytes())
        version = content["version"]
        if content["format"] != FORMAT or type(version) is not int or version < 1:
            raise ValueError("unknown format")
        if version <= VERSION:
            layout, names, kind = content["layout"], content["names"], content["class"]
            saved = {k: Value(p["data"], p["label"] + "") for k, p in content["parameters"].items()}
            if names is not None and [name + "" for name in names] != names:
                raise ValueError("the names are not a list")
            built = layout and _build(kind, layout, names, len(saved))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"{damaged} ({type(error).__name__}: {error})") from None
    if version > VERSION:
        raise ValueError(f"{path} has format version {version}, from a newer neuron: upgrade it")
    model = built if into is None else into
    if not model:
        raise ValueError(f"{path} holds a {kind}: make one, and call load(path, into=model)")
    parameters = _by_key(model)
    if parameters.keys() != saved.keys() or _layout(model) not in (layout, None):
        odd = ", ".join(sorted(parameters.keys() ^ saved.keys())[:5]) or "their layouts"
        what = damaged if into is None else f"the {kind} in {path} does not match this model"
        raise ValueError(f"{what} ({len(saved)} parameters against {len(parameters)}; see {odd})")
    for key, parameter in parameters.items():
        parameter.data, parameter.label = saved[key].data, saved[key].label
    if names or model.names:
        model.names = names
    return model


def _by_key(model: Module) -> dict[str, Value]:
    paths = model._paths()
    return {paths.get(p, str(index)): p for index, p in enumerate(model.parameters())}


def _layout(model: Module) -> dict[str, Any] | None:
    if not isinstance(model, BUILT_IN) or type(model) not in BUILT_IN:
        return None
    columns = model._columns()
    activations = [[neuron.activation for neuron in column] for column in columns]
    return {"inputs": model.n_inputs, "bias": columns[0][0].b is not None, "layers": activations}


def _build(kind: str, layout: dict[str, Any], names: list[str] | None, count: int) -> Module:
    inputs, layers = layout["inputs"], layout["layers"]
    sizes = [len(layer) for layer in layers]
    if sum(a * b for a, b in zip([inputs, *sizes], sizes)) > count:
        raise ValueError("parameters are missing")
    if names and len(names) != inputs:
        raise ValueError("the names do not match the inputs")
    makers: dict[str, Callable[[], BuiltIn]] = {
        "Neuron": lambda: Neuron(inputs, bias=layout["bias"]),
        "Layer": lambda: Layer(inputs, sizes[0]),
        "MLP": lambda: MLP(inputs, sizes),
    }
    model = makers[kind]()
    for column, activations in zip(model._columns(), layers):
        for neuron, activation in zip(column, activations):
            neuron.activation = Neuron(activation=activation).activation
    return model
