import json
import logging
import math
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, values

from neuron import MLP, Layer, Module, Neuron, Value, load, maximum, save

VERSION_1 = ROOT / "tests" / "fixtures" / "model-v1.json"


class Pair(Module):
    def __init__(self, **numbers):
        vars(self).update({name: Value(number) for name, number in numbers.items()})


@pytest.mark.parametrize(
    "model",
    [
        Neuron(2, w=[0.1 + 0.2, 5e-324], bias=False, activation="tanh", names=["größe", '"q"']),
        Layer(2, 3, activation="relu"),
        MLP(2, [3, 4], output="softmax"),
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
    Path("new.json").write_text(json.dumps({"format": "neuron-model", "version": 4}))
    with pytest.raises(ValueError, match="version 4, from a newer"):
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


def test_a_version_1_module_of_a_users_own_opens():
    model = load(ROOT / "tests" / "fixtures" / "module-v1.json", into=Centred(np.zeros(2)))
    assert (model.n_inputs, model.options) == (2, {"scale": (2.0, [None])})
    assert model.predict([[3, 5]]) == pytest.approx([2 * (0.5 * (3 - 1) - 0.25 * (5 - 2)) + 1])


def test_a_version_2_file_opens():
    model = load(ROOT / "tests" / "fixtures" / "model-v2.json")
    assert (model.classes, model.classify([-9, 0, 9]).tolist()) == (list("abc"), list("abc"))
    assert model.predict([1])[0] == pytest.approx(np.exp([-1, 1, 1]) / np.exp([-1, 1, 1]).sum())


class Centred(Module):
    def __init__(self, mean):
        self.mean, self.options = mean, {"scale": (2.0, [None])}
        self.line, self.unread = Neuron(2, w=[0.5, -0.25], b=0.5), np.random.default_rng()

    def centred(self, x):
        return [each - mean for each, mean in zip(x, self.mean)]

    def forward(self, x):
        return self.options["scale"][0] * self.line(self.centred(x))


@pytest.mark.parametrize("kind", [pd.Series, set, lambda pair: [Value(0), pd.Series(pair)]])
def test_state_that_cannot_be_saved_is_named(kind):
    with pytest.raises(ValueError, match=r"depend on self\.mean"):
        save(Centred(kind([1.0, 2.0])), "model.json")
    assert os.listdir() == []


def test_numbers_among_values_come_back():
    def make(number):
        model = Centred([Value(number), number])
        model.options = {"scale": (number, Value(number)), "log": logging.getLogger()}
        model.data = model.name = pd.DataFrame()  # which nothing reads
        return model

    save(make(3.0), "model.json")
    model = load("model.json", into=make(0.0))
    assert model.predict([[1, 1]]) == make(3.0).predict([[1, 1]])
    assert model.mean[0] is model.parameters()[0]


def test_any_plain_state_comes_back():
    model = Centred({1.5: "a", 2: np.array(["b"])})
    save(model, "model.json")
    assert load("model.json", into=Centred({})).predict([[1, 1]]) == model.predict([[1, 1]])


def test_what_a_file_cannot_hold_is_checked_on_loading():
    def make(slope, seed):
        return MLP(2, [3, 1], activation=lambda v: maximum(v, slope * v), seed=seed)

    model = make(0.1, seed=0)
    save(model, "model.json")
    assert values(load("model.json", into=make(0.1, seed=1))) == values(model)
    for other in make(0.2, seed=1), MLP(2, [3, 1], seed=1):
        before = values(other)
        with pytest.raises(ValueError, match=r"does not match.*same activations"):
            load("model.json", into=other)
        assert values(other) == before


def test_a_version_3_file_opens():
    model = load(ROOT / "tests" / "fixtures" / "model-v3.json")
    assert (model.categories, model.classes) == ({"sex": ["f", "m"]}, ["no", "yes"])
    assert model.names == ["[sex=m]"]
    assert model.predict([0, 1]) == pytest.approx([1 / 3, 3 / 4])


def test_a_load_that_is_refused_leaves_the_settings_as_they_were():
    class Scaled(Module):
        n_inputs = 1

        def __init__(self, scale, curve):
            self.w, self.scale, self.curve = Value(scale), scale, curve

        def forward(self, x):
            return self.curve(self.w * self.scale * x[0])

    save(Scaled(2.0, Value.tanh), "m.json")
    other = Scaled(5.0, Value.sin)
    with pytest.raises(ValueError, match="does not match"):
        load("m.json", into=other)
    assert (other.scale, other.w.data) == (5.0, 5.0)
