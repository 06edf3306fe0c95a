"""Saving a model as JSON, and loading it without running any code."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from neuron.engine.core import Value
from neuron.files import FilePath, write_file
from neuron.fit.objective import Shape
from neuron.nn.attributes import parts_of as contents
from neuron.nn.attributes import path_text, values_in
from neuron.nn.models import MLP, Layer, Neuron, _checked
from neuron.nn.module import Module

FORMAT, VERSION = "neuron-model", 1


def save(model: Module, path: FilePath) -> None:
    """Write the model's layout, feature names and exact parameters to `path`."""
    if not isinstance(model, Module):
        raise TypeError(f"write save(model, path), with a model and not {model!r:.60}")
    shape = model._shape()
    parameters = {
        key: {"data": Value(parameter.data).data, "label": str(parameter.label)}
        for key, parameter in _by_key(model).items()
    }
    content = {
        "format": FORMAT,
        "version": VERSION,
        "class": type(model).__name__,
        "layout": shape and {"inputs": model.n_inputs, **shape._asdict()},
        "names": model.names,
        "parameters": parameters,
        "settings": {} if shape else _settings(model),
    }
    write_file(path, json.dumps(content, indent=1) + "\n")


def load(path: FilePath, into: Module | None = None) -> Any:
    """Read a saved model. A Module of your own must be made first and passed as `into`."""
    if not isinstance(path, (str, os.PathLike)) or not isinstance(into, Module | None):
        raise TypeError("write load(path), or load(path, into=MyModel()) for a Module of your own")
    try:
        content = json.loads(Path(path).read_bytes())
        version = content["version"]
        if content["format"] != FORMAT or type(version) is not int or version < 1:
            raise ValueError("unknown format")
        if version <= VERSION:
            built, saved, settings = _read(content)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"{path} is damaged, or is not a saved neuron model ({cause})") from None
    if version > VERSION:
        raise ValueError(f"{path} has format version {version}, from a newer neuron: upgrade it")

    model, kind = built if into is None else into, content["class"]
    if model is None:
        raise ValueError(f"{path} holds a {kind}: make one, and call load(path, into=model)")
    parameters, parts = _by_key(model), dict(contents(model))
    odd = sorted((parameters.keys() ^ saved.keys()) | (settings.keys() - parts.keys()))
    if odd or (built and _activations(built) != _activations(model)):
        difference = ", ".join(odd[:5]) or "their activations"
        raise ValueError(f"the {kind} in {path} does not match this model: see {difference}")
    for key, parameter in parameters.items():
        parameter.data, parameter.label = saved[key].data, saved[key].label
    for key, attributes in settings.items():
        vars(parts[key]).update(attributes)
    model.names = content["names"]
    return model


def _read(content: Any) -> tuple[Module | None, dict[str, Value], dict[str, Any]]:
    """The built-in model that a file lays out, if any, its parameters, and its settings."""
    layout, names, kind = content["layout"], content["names"], content["class"]
    saved = {key: Value(p["data"], p["label"] + "") for key, p in content["parameters"].items()}
    settings = {
        path: {name: _decode(each) for name, each in attributes.items()}
        for path, attributes in content["settings"].items()
    }
    if names is not None and [name + "" for name in names] != names:
        raise ValueError("the names are not a list")
    if layout is None:
        return None, saved, settings
    inputs, sizes = layout["inputs"], layout["sizes"]
    if sum(abs(a * b) for a, b in zip([inputs, *sizes], sizes)) > len(saved):
        raise ValueError("parameters are missing")
    built = build(kind, inputs, Shape(sizes, layout["bias"], layout["activations"]))
    if _by_key(built).keys() != saved.keys() or (names and len(names) != inputs):
        raise ValueError("the parameters or the names do not match the layout")
    return built, saved, {}


def build(kind, n_inputs, shape):
    model = {
        "Neuron": lambda: Neuron(n_inputs),
        "Layer": lambda: Layer(n_inputs, shape.sizes[0]),
        "MLP": lambda: MLP(n_inputs, shape.sizes),
    }[kind]()
    for column, activation in zip(model.neurons_by_layer(), shape.activations, strict=True):
        for neuron in column.neurons:
            neuron.activation, neuron.b = _checked(activation), neuron.b if shape.bias else None
    return model


def _by_key(model: Module) -> dict[str, Value]:
    """Every leaf that the model holds, whether or not it is trained."""
    paths = {value: path_text(path) for value, path in values_in(model).items() if value.op is None}
    paths = {p: f"#{index}" for index, p in enumerate(model.parameters())} | paths
    by_key = {path: value for value, path in paths.items()}
    if len(by_key) < len(paths):
        raise ValueError("two parameters are under keys that read the same, such as 1 and '1'")
    return by_key


def _activations(model: Module) -> list[str]:
    return [part.activation for _, part in contents(model) if hasattr(part, "activation")]


def _settings(model: Module) -> dict[str, Any]:
    """The plain attributes of each Module, such as a mean that it subtracts."""
    modules = ((path, part) for path, part in contents(model) if isinstance(part, Module))
    return {
        path: {name: _encode(each) for name, each in vars(part).items() if _is_plain(each)}
        for path, part in modules
    }


def _is_plain(thing: Any) -> bool:
    if isinstance(thing, (list, tuple)):
        return all(map(_is_plain, thing))
    if isinstance(thing, dict):
        return all(isinstance(key, str) and _is_plain(each) for key, each in thing.items())
    if isinstance(thing, (np.ndarray, np.generic)):
        return thing.dtype.kind in "biuf" and thing.dtype.itemsize <= 8
    return thing is None or type(thing) in (bool, int, float, str)


def _encode(thing: Any) -> Any:
    """JSON has only lists, so each container is tagged with what it was."""
    if isinstance(thing, (np.ndarray, np.generic)):
        return {"array": thing.tolist()} if thing.ndim else thing.item()
    if isinstance(thing, dict):
        return {"dict": {key: _encode(each) for key, each in thing.items()}}
    if isinstance(thing, (list, tuple)):
        return {"list" if isinstance(thing, list) else "tuple": [*map(_encode, thing)]}
    return thing


def _decode(thing: Any) -> Any:
    if not isinstance(thing, dict):
        return thing
    ((kind, items),) = thing.items()
    if kind == "dict":
        return {key: _decode(each) for key, each in items.items()}
    if kind == "array":
        return np.array(items)
    return {"list": list, "tuple": tuple}[kind](map(_decode, items))
