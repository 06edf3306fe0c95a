import os
import runpy

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

EXPECTED = {
    "01_eggs": ["cost 30.0", "b = 0: J = 0.0", "J = 0.5, dJ/dw = 3.0, dJ/db = 1.0"],
    "02_backpropagation": ["Right: ∂J/∂w = 3", "inner derivative", "(w·x + b − y)·x", "4 of 4"],
    "03_four_rows": [
        "108.3 / 8 = 13.5375",
        "= 1.88125",
        "0.9375",
        "[13.53, 0.93, 0.03]",
        "14. 16.",
    ],
    "04_house_prices": [
        "J = 11.484375, tangent -13.125, so raise",
        "lower the slope",
        "slope is 2",
    ],
    "05_learning_rates": ["0.26667", "0.23951"],
    "06_scale": ["J = 0.0 after", "[0.2, 10.0, -1.0, 25.0]"],
    "07_xor": ["[0.5 0.5 0.5 0.5]", "[0. 1. 1. 0.]"],
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_example(path, capsys):
    runpy.run_path(str(path))
    out = capsys.readouterr().out
    assert [text for text in EXPECTED[path.stem] if text not in out] == []
    assert os.listdir()


def test_the_notebook_shows_its_pictures_and_mathematics():
    notebook = NotebookClient(nbformat.read(ROOT / "examples" / "08_tour.ipynb", 4)).execute()
    shown = [out.data for c in notebook.cells for out in c.get("outputs", []) if "data" in out]
    kinds = [kind for data in shown for kind in data if kind != "text/plain"]
    assert kinds == ["image/svg+xml", "image/svg+xml", "text/latex", "image/png"]
