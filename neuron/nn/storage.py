"""Saving a model as JSON, and loading it without running any code from the file."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from neuron.engine import Value
from neuron.engine.reals import finite
from neuron.files import FilePath, write_file
from neuron.nn.base import parts_of, path_text, shape_of, values_in
from neuron.nn.models import MLP, Layer, Neuron
from neuron.nn.module import Module
from neuron.nn.settings import (
    Sample,
    decode,
    encode,
    first_difference,
    merged,
    samples_of,
    settings_of,
)

FORMAT, VERSION = "neuron-model", 3
_DAMAGE = ValueError, TypeError, LookupError, AttributeError, RecursionError
_MOST_LISTED = 5


def save(model: Module, path: FilePath) -> None:
    """Write all that the model's predictions depend on to `path`."""
    if not isinstance(model, Module):
        raise TypeError(f"write save(model, path), with a model and not {model!r:.60}")
    layout = _layout_of(model)
    parameters = {
        key: {"data": finite(parameter.data), "label": str(parameter.label)}
        for key, parameter in _by_key(model).items()
    }
    content = {
        "format": FORMAT,
        "version": VERSION,
        "class": type(model).__name__,
        "layout": layout,
        "names": model.names,
        "targets": model.target_names,
        "classes": encode(model.classes) if layout else None,  # or it is among the settings
        "categories": model.categories if layout else None,
        "units": model.feature_units if layout else None,
        "parameters": parameters,
        "settings": {} if layout else settings_of(model),
        "samples": [] if layout else samples_of(model),
    }
    write_file(path, json.dumps(content, indent=1) + "\n")


def _layout_of(model: Module) -> dict[str, Any] | None:
    """All that it takes to build the model again, which for a subclass its code would not be."""
    shape = shape_of(model, model.parameters()) if type(model) in (Neuron, Layer, MLP) else None
    if shape is None or not all(isinstance(activation, str) for activation in shape.activations):
        return None
    return {"inputs": model.n_inputs, **shape._asdict()}


class _Saved(NamedTuple):
    kind: str
    built: Module | None  # the built-in model that the file lays out, with no parameters set yet
    parameters: dict[str, Value]
    settings: dict[str, dict[str, object]]
    samples: list[Sample]


def load(path: FilePath, into: Module | None = None) -> Any:  # noqa: ANN401 - the file decides
    """Read a saved model. A Module of your own must be made first and passed as `into`."""
    if not isinstance(path, (str, os.PathLike)) or not isinstance(into, Module | None):
        raise TypeError("write load(path), or load(path, into=MyModel()) for a Module of your own")
    saved = _read(path)
    model = saved.built if into is None else into
    if model is None:
        raise ValueError(
            f"{path} holds a {saved.kind} with code of your own, such as an activation, which a "
            "file cannot hold: in Python, make it again and call load(path, into=model)"
        )
    difference = _other_structure(model, saved) or _fill(model, saved)
    if difference:
        raise ValueError(f"the {saved.kind} in {path} does not match this model: {difference}")
    return model


def _read(path: FilePath) -> _Saved:
    try:
        content = json.loads(Path(path).read_bytes())
        version = content["version"]
        if content["format"] != FORMAT or type(version) is not int or version < 1:
            raise ValueError("unknown format")
        if version <= VERSION:
            return _understand(_migrated(content))
    except _DAMAGE as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"{path} is damaged, or is not a saved neuron model ({cause})") from None
    raise ValueError(f"{path} has format version {version}, from a newer neuron: upgrade it")


def _migrated(content: dict[str, Any]) -> dict[str, Any]:
    if content["version"] < 2:
        content |= {"classes": None, "samples": []}
    if content["version"] < 3:
        content |= {"categories": None, "units": None}
    return content


def _understand(content: dict[str, Any]) -> _Saved:
    layout, names, kind = content["layout"], content["names"], content["class"]
    labels = [each["label"] for each in content["parameters"].values()]
    targets = content.get("targets")
    if not all(each is None or _are_texts(each) for each in (labels, names, targets)):
        raise ValueError("the names and labels must be text")
    parameters = {key: Value(p["data"], p["label"]) for key, p in content["parameters"].items()}
    settings = {
        path: {name: decode(each) for name, each in attributes.items()}
        for path, attributes in content["settings"].items()
    }
    settings.setdefault("", {}).update(names=names, target_names=targets)
    samples = [
        [[*map(finite, row)], [*map(finite, outputs)]] for row, outputs in content["samples"]
    ]
    if layout is None:
        return _Saved(kind, None, parameters, settings, samples)

    built = _build(kind, layout, len(parameters))
    if _by_key(built).keys() != parameters.keys() or (names and len(names) != built.n_inputs):
        raise ValueError("the parameters or the names do not match the layout")
    classes = decode(content["classes"])
    if classes is not None and len(classes) != max(2, layout["sizes"][-1]):  # type: ignore[arg-type]
        raise ValueError("the classes do not match the layout")
    categories, units = content["categories"], content["units"]
    if not all(map(_are_texts, [*(categories or {}).values(), [*(units or {}).values()]])):
        raise ValueError("the categories and the units must be text")
    own = settings[""] | {"classes": classes, "categories": categories, "feature_units": units}
    return _Saved(kind, built, parameters, {"": own}, samples)


def _are_texts(thing: object) -> bool:
    return isinstance(thing, list) and all(isinstance(each, str) for each in thing)


def _build(kind: str, layout: dict[str, Any], n_parameters: int) -> Module:
    inputs, sizes, activations = layout["inputs"], layout["sizes"], layout["activations"]
    if sum(abs(a * b) for a, b in zip([inputs, *sizes], sizes)) > n_parameters:
        raise ValueError("parameters are missing")  # and building it could take any time
    if kind == "Neuron":
        (activation,) = activations
        return Neuron(inputs, bias=layout["bias"], activation=activation)
    layers = [
        Layer(fan_in, size, activation=activation, seed=0)
        for fan_in, size, activation in zip([inputs, *sizes[:-1]], sizes, activations, strict=True)
    ]
    if not layout["bias"]:
        layers[0].neurons[0].b = None
    network = MLP(inputs, [1], seed=0)
    network.layers = layers
    models: dict[str, Module] = {"Layer": layers[0], "MLP": network}
    return models[kind]


def _other_structure(model: Module, saved: _Saved) -> str:
    parts = parts_of(model)
    odd = (_by_key(model).keys() ^ saved.parameters.keys()) | (saved.settings.keys() - parts.keys())
    if odd:
        return f"see {', '.join(sorted(odd)[:_MOST_LISTED])}"
    if saved.built and _activations(saved.built) != _activations(model):
        return "see their activations"
    return ""


def _activations(model: Module) -> list[object]:
    parts = [part for part in parts_of(model).values() if isinstance(part, (Neuron, Layer))]
    return [part.softmax if isinstance(part, Layer) else part.activation for part in parts]


def _fill(model: Module, saved: _Saved) -> str:
    """Set the parameters and settings. If the model then differs from the saved one, undo it."""
    parameters, parts = _by_key(model), parts_of(model)
    try:
        settings = {
            path: {name: merged(each, vars(parts[path]).get(name)) for name, each in new.items()}
            for path, new in saved.settings.items()
        }
    except (LookupError, TypeError):
        return "see its lists and dicts"
    old_parameters = {key: (p.data, p.label) for key, p in parameters.items()}
    old_settings = {path: dict(vars(parts[path])) for path in saved.settings}
    for key, parameter in parameters.items():
        parameter.data, parameter.label = saved.parameters[key].data, saved.parameters[key].label
    for path, attributes in settings.items():
        vars(parts[path]).update(attributes)

    difference = first_difference(model, saved.samples) if saved.samples else ""
    if difference:
        for key, parameter in parameters.items():
            parameter.data, parameter.label = old_parameters[key]
        for path, attributes in old_settings.items():
            parts[path].__dict__ = attributes
        return f"{difference}. Make it as the saved one was made, with the same activations"
    return ""


def _by_key(model: Module) -> dict[str, Value]:
    """Every leaf that the model holds, whether or not it is trained."""
    paths = {p: f"#{index}" for index, p in enumerate(model.parameters())}
    paths |= {value: path_text(keys) for value, keys in values_in(model).items() if not value.op}
    by_key = {path: value for value, path in paths.items()}
    if len(by_key) < len(paths):
        raise ValueError("two parameters are under keys that read the same, such as 1 and '1'")
    return by_key
