import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from support import values

from neuron import ConvergenceWarning, Layer, Neuron, mean_and_grad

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
