import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from support import values

from neuron import ConvergenceWarning, Layer, Neuron, load, mean_and_grad, save

COLUMNS = {"area": [1.0, 2, 3, 5], "rooms": [1, 0, 2, 1]}
PRICES = [11, 20, 32, 51]
each_library = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


@each_library
def test_columns_are_matched_by_name(frame):
    model = Neuron(2)
    model.fit(frame(COLUMNS), frame({"price": PRICES})["price"])
    assert (model.names, values(model)) == (["area", "rooms"], approx([10, 1, 0]))
    shuffled = frame({"town": ["a"], "rooms": [2], "area": [7]})
    assert model.predict(shuffled) == approx([72])
    assert model(shuffled).data == approx(72)
    with pytest.raises(ValueError, match=r"rooms.*baths"):
        model.predict(frame({"area": [1], "baths": [1]}))


@each_library
@pytest.mark.parametrize(
    ("column", "error", "words"),
    [
        ([datetime.date(2020, 1, day) for day in (1, 2, 3, 4)], TypeError, "date"),
        ([datetime.timedelta(day) for day in range(4)], TypeError, "(?i)durations|timedelta"),
        ([1, None, 2, 3], ValueError, "missing value.* row 1.* 'rooms'"),
        (list("abcd"), TypeError, "str 'a'"),
    ],
)
def test_a_column_of_something_else_is_refused(frame, column, error, words):
    with pytest.raises(error, match=words):
        Neuron(2).fit(frame(COLUMNS | {"rooms": column}), PRICES)


@each_library
def test_labels_from_a_frame(frame):
    table = frame({"x": [1, 2, 3, 4] * 2, "kind": list("abababba")})
    model = Layer(1, 2, activation="softmax", seed=0)
    model.fit(table["x"], table["kind"])
    assert model.classes == ["a", "b"]


def test_rows_with_other_labels_are_refused():
    table = pd.DataFrame({"x": [3, 1, 2], "y": [6, 2, 4]})
    X, model = table[["x"]].sort_values("x"), Neuron()
    for use in model.fit, model.cost, model.score:
        with pytest.raises(ValueError, match=r"row labels.*y\.loc\[X\.index\]"):
            use(X, table.y)
    with pytest.raises(ValueError, match="row labels"):
        mean_and_grad(lambda w, x, y: w * x - y)(1.0, X.x, table.y)
    model.fit(X, table.y.loc[X.index])
    assert values(model) == approx([2, 0])


def test_more_features_than_rows():
    X = np.random.default_rng(0).normal(size=(20, 1500))
    model = Neuron(1500)
    with pytest.warns(ConvergenceWarning, match="1,500 features but only 20 rows") as caught:
        model.fit(X, X[:, 0])
    assert len(str(caught[0].message)) < 400
    assert model.predict(X) == approx(X[:, 0])


@each_library
def test_target_columns_are_matched_by_name(frame):
    X, p, q = [1, 2, 3, 4], [3, 5, 7, 9], [8, 6, 4, 2]
    model, swapped = Layer(1, 2, seed=0), frame({"q": q, "p": p})
    history = model.fit(X, frame({"p": p, "q": q}), validation=(X, swapped))
    assert history.validation_costs[-1] == approx(0)
    model.fit(X, swapped)
    save(model, "model.json")
    for each in model, load("model.json"):
        assert (each.score(X, swapped), each.cost(X, swapped).data) == approx((1, 0))
        assert each.predict([0])[0] == approx([1, 10])
        with pytest.raises(ValueError, match=r"'p', 'q'.*'r'"):
            each.score(X, frame({"p": p, "r": q}))


@pytest.mark.parametrize("form", [lambda y: y, pa.chunked_array, lambda y: pa.table({"y": y})])
@pytest.mark.parametrize("labels", [["no", None, "yes"], [0, None, 1]])
def test_a_null_in_a_dictionary_column_is_missing(form, labels):
    y = pa.array(labels).dictionary_encode()
    with pytest.raises(ValueError, match=r"missing.* row 1"):
        Neuron(activation="sigmoid").fit([1, 2, 3], form([y] if form is pa.chunked_array else y))
