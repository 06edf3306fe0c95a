"""What people bring along from other libraries, and from the shell."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from threading import Thread

import nbformat
import numpy as np
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient
from packaging.requirements import Requirement
from support import ROOT, XS, YS

import neuron
from neuron import SGD, Neuron, Value, draw, plot_fit, plot_history, slides
from neuron.cli.main import main
from neuron.draw.programs import RenderError
from neuron.files import write_file

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs pipes and /dev")


def command(*words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | options.pop("env", {})
    return subprocess.run([sys.executable, "-m", "neuron", *words], env=environment, **options)


def test_a_plot_is_pyplots_current_figure_unless_it_has_a_file():
    figure = plot_fit(Neuron(w=2), XS, YS)
    plot_fit(Neuron(w=1), XS, YS, path="other.png")
    assert pyplot.gcf() is figure
    assert len(pyplot.get_fignums()) == 1
    pyplot.savefig("fit.png")
    assert pyplot.imread("fit.png").std() > 0.05


def test_a_notebook_shows_each_plot_once_and_in_order(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    start = "from neuron import *; model, data = Neuron(), ([1, 2], [2, 5])\n"
    cells = [start + "first = plot_fit(model, *data)\nplot_rates(model, *data)", "first"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    both, again = (cell.outputs for cell in NotebookClient(notebook).execute().cells)
    assert [out.data["text/plain"].split()[-2] for out in both] == ["1", "3"]  # "with 3 Axes>"
    assert all("image/png" in out.data for out in both + again)
    assert len(again) == 1


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"neuron {neuron.__version__}\n"
    assert f"## {neuron.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_round_and_a_gradient_of_none():
    w, unused = Value(1.26), Value(5)
    assert (round(w), round(w, 1)) == (1, 1.3)
    w.grad = unused.grad = None
    (3 * w).backward()
    SGD([w, unused], lr=1).step()
    assert (w.grad, w.data, unused.data) == (3, 1.26 - 3, 5)
    w.grad = None
    (w * 0).sqrt().backward()  # which takes the plain path
    assert w.grad == 0


def test_numpys_seed_is_followed():
    def weights():
        np.random.seed(3)
        return [p.data for p in neuron.MLP(2, [3, 1]).parameters()]

    assert weights() == weights()


def test_a_read_only_file_is_kept():
    Path("kept.txt").write_text("old")
    Path("kept.txt").chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only: 'kept\.txt'"):
        write_file("kept.txt", "new")
    assert (Path("kept.txt").read_text(), os.listdir()) == ("old", ["kept.txt"])


@on_posix
def test_a_named_pipe_is_written_to():
    os.mkfifo("pipe")
    heard = []
    reader = Thread(target=lambda: heard.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    write_file("pipe", "hello")
    reader.join(20)
    assert (heard, Path("pipe").is_fifo()) == (["hello"], True)


@on_posix
def test_files_are_kept_apart_on_a_drive_where_each_has_inode_0(monkeypatch, capfd):
    def without_identity(real):
        def stat(*arguments, **options):
            mode, _, _, *rest = real(*arguments, **options)
            return os.stat_result([mode, 0, 0, *rest])

        return stat

    Path("line.csv").write_text("x,y\n1,3\n2,5\n3,7\n")
    Path("model.json").write_text("old")
    for name in "stat", "fstat":
        monkeypatch.setattr(os, name, without_identity(getattr(os, name)))
    assert main(["fit", "line.csv", "--save", "model.json"]) == 0
    assert main(["fit", "line.csv", "--save", "line.csv"]) == 2
    assert neuron.load("model.json").predict([10]) == pytest.approx([21])
    assert "parameters" not in capfd.readouterr().out


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_ends_a_command_quietly(code):
    script = (
        "import builtins, sys; from neuron.cli.main import main\n"
        f"def closed(*_, **__): raise OSError({code}, 'closed')\n"
        "builtins.print = closed; sys.exit(main(['explain', 'x*x', 'x=2']))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_log_is_added_to(stream):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        command("explain", "x^2", "x=3", "-o", f"/dev/{stream}", **{stream: log})
    text = Path("log").read_text("utf-8")
    assert text.startswith("earlier\nForward pass")
    assert text.endswith("= 6\n")


@pytest.mark.parametrize(
    ("setting", "format"),
    [({"LC_ALL": "C", "PYTHONUTF8": "0"}, "text"), ({"PYTHONIOENCODING": "cp1252"}, "html")],
)
def test_redirected_output_is_utf8(setting, format):
    result = command("explain", "x^2", "x=3", "--format", format, env=setting, capture_output=True)
    assert "∂J/∂x" in result.stdout.decode("utf-8")


@pytest.mark.parametrize(
    ("platform", "machine", "is_wanted"),
    [
        ("linux", "x86_64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("emscripten", "wasm32", False),
        ("linux", "armv7l", False),
    ],
)
def test_pygraphviz_is_asked_for_only_where_it_has_wheels(platform, machine, is_wanted):
    lines = (ROOT / "pyproject.toml").read_text().splitlines()
    (line,) = (each.strip(' ",') for each in lines if '"pygraphviz>' in each)
    place = {"sys_platform": platform, "platform_machine": machine}
    assert Requirement(line).marker.evaluate(place) == is_wanted


def test_all_but_rendering_works_where_no_program_can_start(monkeypatch):
    def refuse(*_, **__):
        raise OSError("emscripten does not support processes")

    monkeypatch.setattr(subprocess, "run", refuse)
    J = Value(2, "w") ** 2
    draw(J, "g.dot")
    slides(J, "g.html")
    plot_history(Neuron().fit(XS, YS), path="g.png")
    with pytest.raises(RenderError, match="apk add graphviz"):
        draw(J, "g.svg")
    assert sorted(os.listdir()) == ["g.dot", "g.html", "g.png"]


def test_a_method_as_an_activation_goes_by_its_name():
    assert "softplus" in draw(Neuron(activation=Value.softplus), x=1).source


def test_a_title_has_room_below_the_legend():
    figure = plot_fit(Neuron(w=2), XS, YS)
    title = pyplot.title("Mine")
    figure.canvas.draw()
    assert not title.get_window_extent().overlaps(figure.axes[0].get_legend().get_window_extent())


def test_a_stored_gradient_of_none_is_0():
    v = Value(3, "v")
    v.grad = None
    assert "v.grad = 0" in draw(v * v, gradients="stored").source
    assert "backward pass been run" in str(neuron.check(v * v, gradients="stored"))
