import shutil
from pathlib import Path

import matplotlib
import pytest
from support import program


@pytest.fixture
def no_pygraphviz(tmp_path_factory, monkeypatch):
    """As on a machine that lacks a library which the bundled Graphviz needs."""
    folder = tmp_path_factory.mktemp("broken")
    (folder / "pygraphviz.py").write_text("raise ImportError('libX11.so.6')")
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.fixture(params=["bundled", "installed"])
def each_graphviz(request, monkeypatch):
    """Run a test with only the Graphviz inside pygraphviz, and again with only `dot`."""
    if request.param == "installed":
        program("dot", install="install graphviz")
        request.getfixturevalue("no_pygraphviz")
    else:
        monkeypatch.setenv("PATH", "")


@pytest.fixture
def only_dejavu_sans(tmp_path_factory, monkeypatch):
    """Hide the machine's fonts behind the wide one that a bare Linux falls back on."""
    folder = tmp_path_factory.mktemp("fonts")
    for name in "DejaVuSans.ttf", "DejaVuSans-Bold.ttf":
        shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), folder)
    settings = folder / "fonts.conf"
    settings.write_text(
        f"<fontconfig><dir>{folder}</dir><cachedir>{folder}/cache</cachedir></fontconfig>",
        encoding="utf-8",
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(settings))
