"""`neuron predict`: a saved model's prediction for each row of a data file."""

from argparse import Namespace

import numpy as np

import neuron
from neuron.cli.console import note
from neuron.nn.module import Module
from neuron.table.reader import read_table
from neuron.table.table import Table


def predict(options: Namespace) -> None:
    model = neuron.load(options.model)
    table = read_table(options.file)
    note(*table.notes)
    data = table.numbers(_input_columns(model, table))
    complete = ~np.isnan(data).any(axis=1)
    outputs = len(model.neurons_by_layer()[-1].neurons)
    predictions = np.full((len(data), outputs), np.nan)
    if complete.any():
        predictions[complete] = model.predict(data[complete]).reshape(-1, outputs)
    if not complete.all():
        note(f"{np.sum(~complete):,} row(s) with a missing value get an empty prediction.")
    _print_csv(predictions)


def _input_columns(model: Module, table: Table) -> list[str]:
    """The columns to feed the model: by name where both have names, and otherwise in order."""
    # A file with no header has names too, col1 and so on, and the model may have learned those.
    if model.names and (table.has_header or set(model.names) <= set(table.names)):
        return model.names
    numeric = table.numeric_names()
    if len(numeric) != model.n_inputs:
        raise ValueError(
            f"The model takes {model.n_inputs} column(s) of numbers and the file has "
            f"{len(numeric)}, with no names to match them by."
        )
    note(f"With no names to match, the columns are taken in order: {', '.join(numeric)}")
    return numeric


def _print_csv(predictions: np.ndarray) -> None:
    outputs = predictions.shape[1]
    if outputs == 1:
        print("prediction")
    else:
        print(",".join(f"prediction{i + 1}" for i in range(outputs)))
    # Going by columns is quicker than making a list for each of a million rows.
    columns = [map(repr, column) for column in predictions.T.tolist()]
    text = "\n".join(map(",".join, zip(*columns)))
    # An empty cell is quoted, since most readers skip a blank line and would shift the rest.
    print(text.replace("nan", '""'))
