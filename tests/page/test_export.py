"""The playground as a static site, with Python running in the browser."""

import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from pages import picture, press
from playwright.sync_api import expect
from support import ROOT

from neuron.cli.main import main
from neuron.page.playground.export import PYODIDE_VERSION

LOADING = 60_000  # milliseconds, on a busy machine


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its folder and its address, which is not the root of its host."""
    runtime = ROOT / "node_modules" / "pyodide"
    if not runtime.is_dir():
        hint = f"needs Pyodide: npm install --no-save pyodide@{PYODIDE_VERSION}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(hint)
    host = tmp_path_factory.mktemp("host")
    assert main(["play", "--export", str(host / "course"), "--pyodide", str(runtime)]) == 0
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=host)) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield host / "course", f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


def test_it_draws_asks_and_marks_with_no_server(visit, site):
    page = visit(site[1] + "#formula=(w*x)^2&w=2&x=3&quiz=on")
    expect(page.locator("#loading")).to_be_visible()
    expect(page.locator("#caption")).to_have_text("Inputs: w = 2, x = 3", timeout=LOADING)
    expect(page.locator("#loading")).to_be_hidden()
    assert press(page, "End").startswith("∂J/∂u₁ = ?")
    page.fill("[name=w]", "5")
    expect(page.locator("#stage")).to_contain_text("225")
    page.fill("#derivative", "2wx^2")
    page.press("#derivative", "Enter")
    expect(page.locator("#verdict")).to_contain_text("Right")
    page.fill("#formula", "1/2x")
    expect(page.locator("#error")).to_contain_text("two ways")
    page.click("[data-level=hard]")
    expect(page.locator("#error")).to_be_empty()
    assert "225" not in picture(page)


def test_it_says_when_python_cannot_be_loaded(visit, site):
    folder, address = site
    left_out = shutil.ignore_patterns("pyodide", "broken")
    shutil.copytree(folder, folder / "broken", ignore=left_out, dirs_exist_ok=True)
    page = visit(address + "broken/")
    expect(page.locator("#error")).to_contain_text("could not be loaded")
    expect(page.locator("#loading")).to_be_hidden()


def test_our_own_files_are_small_and_name_the_pinned_runtime():
    assert main(["play", "--export", "new/site"]) == 0
    assert sum(path.stat().st_size for path in Path("new/site").iterdir()) < 1_000_000
    assert f"/v{PYODIDE_VERSION}/" in Path("new/site/index.html").read_text("utf-8")
    assert main(["play", "--export", "new/site", "--pyodide", 'https://a.invalid/"p']) == 0
    assert '"https://a.invalid/&quot;p/"' in Path("new/site/index.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["index.html", "worker.js", "neuron-export.json"])
@pytest.mark.parametrize("was_exported", [False, True])
def test_it_replaces_no_file_that_it_did_not_write(name, was_exported, capsys):
    Path("site").mkdir()
    if was_exported:
        main(["play", "--export", "site"])
    Path("site", name).write_text("mine")
    before = {path: path.read_bytes() for path in Path("site").iterdir()}
    assert main(["play", "--export", "site", "--pyodide", "https://a.invalid"]) == 2
    assert name in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("site").iterdir()} == before


def test_a_folder_that_is_not_pyodide_is_refused(capsys):
    assert main(["play", "--export", "site", "--pyodide", "."]) == 2
    assert "pyodide.mjs" in capsys.readouterr().err
    assert os.listdir() == []


def test_the_playground_needs_only_the_standard_library():
    code = """
import sys
before = set(sys.modules)
from neuron.page.playground import replies
request = dict(formula="z = tanh(w*x); z^2", numbers={}, name="w", answer="x", level="hard")
for reply in replies.REPLIES.values():
    reply(request)
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split() == [b"neuron"]
