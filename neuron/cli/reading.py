"""Reading the data file of `neuron fit` or `neuron predict`, as its options say."""

from argparse import Namespace

from neuron.cli.console import note
from neuron.table.reader import read_table
from neuron.table.summaries.removal import remove_summaries
from neuron.table.table import Table


def read_data(options: Namespace) -> Table:
    table = read_table(
        options.file, decimal=options.decimal, encoding=options.encoding, missing=options.missing
    )
    # A total that slips through spoils a whole fit, but only its own prediction.
    remove_summaries(table, may_refuse=options.command == "fit")
    note(*table.notes)
    return table
