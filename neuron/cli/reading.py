"""Reading the data file of `neuron fit` or `neuron predict`, as its options say."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from neuron.cli.console import note
from neuron.table.options import Options
from neuron.table.table import Table
from neuron.table.totals import remove_totals


@contextmanager
def reading(options: Namespace) -> Iterator[Table]:
    """The table. Its notes are printed at the end of the block, also before an error."""
    table = Table(
        options.file, Options(**{f.name: getattr(options, f.name) for f in fields(Options)})
    )
    try:
        # A total that slips through spoils a whole fit, but only its own prediction.
        remove_totals(table, may_ask=options.command == "fit")
        yield table
    finally:
        note(*dict.fromkeys(table.notes))
