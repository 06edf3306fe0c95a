import csv
import json
from pathlib import Path

import pytest

from neuron import Neuron, save
from neuron.cli.main import main


class Refused(Exception):
    """The command exited with 2, and this was its message."""


class DataFile:
    """A file, as the commands read it. `notes` has what the last of them said beside its result."""

    Refused = Refused

    def __init__(self, capsys, content, options, saved_as):
        self._capsys, self._options, self.notes = capsys, options, ""
        data = content.read_bytes() if isinstance(content, Path) else content
        self._data = data if isinstance(data, bytes) else data.encode(saved_as)

    def _run(self, *words, options=()):
        Path("d.csv").write_bytes(self._data)
        status = main([*words, "d.csv", *self._options, *options])
        out, self.notes = self._capsys.readouterr()
        if status == 2:
            raise Refused(self.notes)
        assert status == 0
        return out

    def fit(self, *options):
        return json.loads(self._run("fit", "--json", options=options))

    def column(self, name):
        """Its numbers, as a model that predicts its own input prints them. None is a gap."""
        model = Neuron(1, bias=False, names=[name])
        model.w[0].data = 1.0
        save(model, "identity.json")
        _, *rows = csv.reader(self._run("predict", "identity.json").splitlines())
        return [float(cell) if cell else None for (cell,) in rows]

    def rows(self, *names):
        return [list(row) for row in zip(*map(self.column, names))]

    def refusal(self, *options):
        with pytest.raises(Refused) as error:
            self.fit(*options)
        return str(error.value)


@pytest.fixture
def read(capsys):
    return lambda content, *options, saved_as="utf-8": DataFile(capsys, content, options, saved_as)
