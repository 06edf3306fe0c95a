import ast
import graphlib
import subprocess
import sys

import pytest
from support import ROOT

import neuron

LAYERS = [
    "engine",
    "data files progress style text",
    "batch",
    "fit",
    "nn",
    "table",
    "formula",
    "explain",
    "plot draw check",
    "page",
    "cli",
    "__main__",
]


def test_imports_point_down_only():
    level = {name: index for index, names in enumerate(LAYERS) for name in names.split()}
    package = ROOT / "neuron"
    for path in {*package.rglob("*.py")} - {package / "__init__.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                continue
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for first, *rest in ((prefix + alias.name).split(".") for alias in node.names):
                if first == "neuron":
                    other = rest[0] if rest else "page"  # the public names reach that far up
                    assert other == own or level[other] < level[own], (path, other)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", sorted(e.parent.name for e in ROOT.glob("neuron/*/__init__.py")))
def test_no_files_import_each_other_in_a_circle(folder):
    paths = {*(ROOT / "neuron" / folder).rglob("*.py")}
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    graph = {name: names.keys() & imports_of(path) for name, path in names.items()}
    assert len([*graphlib.TopologicalSorter(graph).static_order()]) == len(paths)


def test_the_engine_needs_only_the_standard_library():
    code = """
import sys
before = set(sys.modules)
from neuron import Value, dot, grad, softmax
w = Value(2)
J = softmax([dot([w], [3]).tanh(), 0])[0].log()
J.backward()
grad(J, [w])
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split() == [b"neuron"]


def test_training_loads_nothing_heavy():
    code = "import neuron, sys; neuron.Neuron().fit([1, 2], [1, 2]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"graphviz", "scipy", "matplotlib", "tabulate", "tqdm", "neuron.explain"} & {*loaded}


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in neuron.__all__:
        assert getattr(neuron, name).__doc__
        assert f"`{name}" in manual


def test_the_core_stays_short():
    assert len((ROOT / "neuron" / "engine" / "core.py").read_bytes().splitlines()) <= 150


def test_a_folder_does_not_hide_the_function_of_its_name():
    code = "import neuron.draw.render, neuron.check.slips, neuron.formula.parser, neuron"
    code += (
        "; print(all(map(callable, [neuron.draw, neuron.check, neuron.formula, neuron.explain])))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"True"
