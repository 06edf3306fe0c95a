import json
import math
import os
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, values

from neuron import MLP, Layer, Module, Neuron, Value, load, save

VERSION_1 = ROOT / "tests" / "fixtures" / "model-v1.json"


class Pair(Module):
    def __init__(self, **numbers):
        vars(self).update({name: Value(number) for name, number in numbers.items()})


@pytest.mark.parametrize(
    "model",
    [
        Neuron(2, w=[0.1 + 0.2, 5e-324], bias=False, activation="tanh", names=["größe", '"q"']),
        Layer(2, 3, activation="relu"),
        MLP(2, [3, 2, 1], activation="relu", output="sigmoid"),
    ],
)
def test_round_trip(model):
    save(model, "model.json")
    loaded = load("model.json")
    assert (repr(loaded), values(loaded), loaded.names) == (repr(model), values(model), model.names)
    assert os.listdir() == ["model.json"]


def test_a_version_1_file_opens():
    model = load(VERSION_1)
    assert model.names == ["area", "rooms"]
    logit = 2 * math.tanh(0.5 * 1 - 0.25 * 2 + 0.1) - math.tanh(1 * 1 + 2 * 2 - 3) + 0.75
    assert model.predict([[1, 2]])[0] == pytest.approx(1 / (1 + math.exp(-logit)))


def test_a_users_module_is_filled_by_name():
    save(Pair(a=1, b=2), "pair.json")
    assert values(load("pair.json", into=Pair(b=0, a=0))) == [2, 1]
    with pytest.raises(ValueError, match="into="):
        load("pair.json")
    other = Pair(a=7, c=8)
    with pytest.raises(ValueError, match="does not match"):
        load("pair.json", into=other)
    assert values(other) == [7, 8]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:100],
        lambda text: "[]",
        lambda text: "[" * 100_000,
        lambda text: text.replace("0.75", "NaN"),
        lambda text: text.replace("0.75", '"0.75"'),
        lambda text: text.replace('"MLP"', '"os.system"'),
        lambda text: text.replace('"tanh"', '"exp"'),
        lambda text: text.replace('"inputs": 2', '"inputs": 2000000000'),
        lambda text: text.replace("layers.1.neurons.0.b", "other"),
    ],
)
def test_a_damaged_file(damage):
    Path("bad.json").write_text(damage(VERSION_1.read_text()))
    with pytest.raises(ValueError, match=r"bad\.json is damaged"):
        load("bad.json")


def test_a_newer_file():
    Path("new.json").write_text(json.dumps({"format": "neuron-model", "version": 3}))
    with pytest.raises(ValueError, match="version 3, from a newer"):
        load("new.json")


def test_a_failed_save_keeps_the_old_file(monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    save(Neuron(w=1), "model.json")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"model\.json"):
        save(Neuron(w=2), "model.json")
    assert (values(load("model.json")), os.listdir()) == ([1, 0], ["model.json"])


def test_a_users_module_comes_back_whole():
    def make(number, activation):
        model = Pair(trained=number, frozen=number)
        model.parameters = lambda: [model.trained]
        model.mean, model.sizes = np.full(2, number), {"a": (number, [None])}
        model.inner = Neuron(activation=activation)
        return model

    save(make(0.1, "tanh"), "whole.json")
    model = load("whole.json", into=make(0.0, "linear"))
    assert (model.frozen.data, model.inner.activation) == (0.1, "tanh")
    assert (model.mean.tolist(), model.sizes) == ([0.1, 0.1], {"a": (0.1, [None])})


def test_a_built_in_model_fits_only_its_like():
    save(Neuron(activation="sigmoid"), "model.json")
    with pytest.raises(ValueError, match="activations"):
        load("model.json", into=Neuron())
    with pytest.raises(TypeError, match=r"MyModel\(\)"):
        load("model.json", into=Neuron)
