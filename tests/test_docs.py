"""Every sample in the manual runs, and prints what the manual says."""

import os
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ROOT

from neuron.cli.main import main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def printed(function, *arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(out):
        function(*arguments)
    return out.getvalue()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text, names = page.read_text(encoding="utf-8"), {}
    for block in re.finditer(r"```(\w+)\n(.*?)```(?:\n\n```text\n(.*?)```)?", text, re.S):
        kind, content, output = block.groups("")
        if kind == "python":
            assert printed(exec, content, names) == output
        elif kind == "csv":
            Path(re.findall(r"`(\w+\.csv)`", text[: block.start()])[-1]).write_text(content)
        elif kind == "console":
            for command, output in re.findall(r"^\$ neuron (.*)\n((?:[^$].*\n)*)", content, re.M):
                assert printed(main, shlex.split(command)) == output
    for link in re.findall(r"\]\((?!https:)([^)#]+)", text):
        assert (page.parent / link).exists()
    if page.name == "gallery.md":
        assert_is_the_gallery()


def assert_is_the_gallery():
    gallery = ROOT / "docs" / "gallery"
    assert sorted(os.listdir()) == sorted(os.listdir(gallery))
    for picture in Path().glob("*.svg"):
        assert texts_in(picture) == texts_in(gallery / picture.name), "run docs/make_gallery.py"


def texts_in(svg):
    return [each.text for each in ElementTree.parse(svg).iterfind(".//{*}text")]
