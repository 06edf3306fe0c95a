import sys

import pytest

from neuron import Neuron


@pytest.mark.parametrize("place", ["terminal", "notebook", "pipe"])
@pytest.mark.parametrize("patience", [0, 1000])
def test_a_bar_shows_only_on_long_work_that_someone_watches(place, patience, capsys, monkeypatch):
    monkeypatch.setattr("neuron.progress.PATIENCE_SECONDS", patience)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert len(Neuron().fit([1, 2], [1, 2], lr=0.1, steps=50).costs) == 51
    out, err = capsys.readouterr()
    assert (out, "/50" in err) == ("", place != "pipe" and not patience)
