import json
import os
import re
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import graphviz
import matplotlib
import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfReader
from pytest import approx
from support import ROOT, eggs, four_rows, svg_texts

from neuron import Neuron, draw
from neuron.draw import programs
from neuron.draw.programs import RenderError

STARTS = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph"}


@pytest.fixture
def diagram():
    return draw(eggs()[0], title="a   b")


@pytest.fixture
def no_dot(monkeypatch):
    monkeypatch.setenv("PATH", "")


def png_of(diagram):
    return Image.open(BytesIO(diagram.pipe("png"))).convert("RGBA")


def size_of(svg):
    return [float(each) for each in ElementTree.fromstring(svg).get("viewBox").split()[2:]]


def anchors_of(svg):
    """The id, the anchor and the x of each line of text."""
    return [
        (group.get("id"), text.get("text-anchor"), float(text.get("x")))
        for group in ElementTree.fromstring(svg).findall(".//{*}g")
        for text in group.findall("{*}text")
    ]


@pytest.mark.parametrize("suffix", STARTS)
def test_it_writes_that_one_file(suffix, each_graphviz, capfd):
    for thing in four_rows()[0], Neuron():
        assert isinstance(draw(thing, f"g.{suffix}"), graphviz.Digraph)
        assert os.listdir() == [f"g.{suffix}"]
        assert Path(f"g.{suffix}").read_bytes().startswith(STARTS[suffix])
    assert capfd.readouterr() == ("", "")


def test_it_shows_in_a_notebook_with_no_dot(no_dot):
    assert "13.5375" in draw(four_rows()[0])._repr_mimebundle_()["image/svg+xml"]


def test_render_names_its_files_as_graphviz_does(diagram, no_dot):
    assert diagram.copy().render("g", format="png", cleanup=True) == "g.png"
    assert diagram.copy().render(outfile="h.pdf") == "h.pdf"
    assert diagram.copy().render("i.gv", directory="new") == os.path.join("new", "i.gv.svg")
    assert sorted(os.listdir()) == ["g.png", "h.gv", "h.pdf", "new"]
    assert sorted(os.listdir("new")) == ["i.gv", "i.gv.svg"]
    assert Path("g.png").read_bytes().startswith(STARTS["png"])
    with pytest.raises(FileExistsError):
        diagram.render("g", format="png", raise_if_result_exists=True)


def test_view_opens_the_picture(diagram, no_dot, monkeypatch):
    opened = []
    monkeypatch.setattr(diagram, "_view", lambda path, **_: opened.append(path))
    assert [diagram.view("g", cleanup=True)] == opened == os.listdir() == ["g.svg"]


def test_an_engine_replaces_the_pinned_layout(diagram, each_graphviz):
    pinned, by_dot = diagram.pipe(), diagram.pipe(engine="dot")
    assert diagram.engine is None
    assert Path(diagram.render("g", engine="dot")).read_bytes() == by_dot
    diagram.engine = "neato"
    assert len({tuple(size_of(svg)) for svg in (pinned, by_dot, diagram.copy().pipe())}) == 3
    assert {anchor for _, anchor, _ in anchors_of(by_dot)} == {"start"}


def test_an_unknown_name_gets_the_right_ones(diagram):
    for method in diagram.pipe, diagram.render:
        with pytest.raises(ValueError, match=r"unknown engine.*neato"):
            method(engine="neat")
        with pytest.raises(ValueError, match=r"unknown format.*png"):
            method(format="pgn")
    assert os.listdir() == []


def test_a_png_fills_a_slide_unless_dpi_is_set(diagram, each_graphviz):
    width, height = png_of(diagram).size
    assert max(width / 1920, height / 1080) > 0.99
    size = size_of(diagram.pipe("svg"))
    diagram.graph_attr["dpi"] = "36"
    assert png_of(diagram).width == approx(size[0] / 2, abs=2)
    diagram.attr(dpi="144")
    assert png_of(diagram).width == approx(size[0] * 2, abs=2)
    assert size_of(diagram.pipe("svg")) == size


@pytest.mark.parametrize("transparent", [False, True])
def test_the_paper(transparent, each_graphviz):
    diagram = draw(eggs()[0], theme="dark", transparent=transparent)
    svg = diagram.pipe("svg", encoding="utf-8")
    first_fill = re.search(r'class="graph".*?(<polygon fill="#|class="node")', svg, re.S)[1]
    assert first_fill == ('class="node"' if transparent else '<polygon fill="#')
    assert "transparent" not in svg
    assert png_of(diagram).getpixel((1, 1))[3] == (0 if transparent else 255)
    (page,) = PdfReader(BytesIO(diagram.pipe("pdf"))).pages
    assert [page.mediabox.width, page.mediabox.height] == approx(size_of(svg), abs=2)
    boxes = [numbers for numbers, name in page.get_contents().operations if name == b"re"]
    assert any(width > 0.99 * page.mediabox.width for _, _, width, _ in boxes) != transparent


def test_text_is_centred_and_keeps_its_spaces(diagram, each_graphviz):
    svg = diagram.copy().pipe("svg")
    assert svg.count(b'<text xml:space="preserve"') == svg.count(b"<text") > 0
    for id, anchor, x in anchors_of(svg):
        assert (anchor, x) == ("middle", approx(diagram.centres[id], abs=0.1))
    assert "a   b" in svg_texts(diagram)


def test_text_stays_with_boxes_that_the_user_has_shifted(diagram, each_graphviz):
    diagram.node("mine", "", pos="-200,0")
    assert {anchor for _, anchor, _ in anchors_of(diagram.pipe())} == {"start"}


@pytest.mark.parametrize(
    ("line", "format", "cause"),
    [
        ("a -> -> b\n", "svg", "syntax error in line"),
        ("mine\n", "svg", "mine .*has no position"),
        ("layout=neat\n", "svg", "neat.* not recognized"),
        ("", "psd", "psd.* not recognized"),
    ],
)
def test_a_failure_names_its_cause(diagram, line, format, cause, each_graphviz):
    diagram.body.append(line)
    with pytest.raises(RenderError, match=cause) as caught:
        diagram.pipe(format)
    assert not re.search("Install|Traceback", str(caught.value))


def test_a_time_out_says_so(diagram, monkeypatch):
    monkeypatch.setattr(programs, "_MOST_SECONDS", 0)
    with pytest.raises(RenderError, match="took over"):
        diagram.pipe()


def test_a_missing_library_says_what_to_install(diagram, no_dot, no_pygraphviz):
    with pytest.raises(RenderError, match=r"libX11\.so\.6.*apt install graphviz"):
        diagram.pipe()


@pytest.mark.skipif(os.name == "nt", reason="the broken dot is a shell script")
def test_a_dot_that_lacks_a_plug_in_is_passed_over(diagram, tmp_path, monkeypatch):
    Path("dot").write_text("#!/bin/sh\nexit 1\n")
    Path("dot").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert diagram.pipe().startswith(STARTS["svg"])


@pytest.mark.parametrize(("kind", "name"), [("regular", "DejaVuSans"), ("bold", "DejaVuSans-Bold")])
def test_the_table_of_widths_is_that_of_the_font(kind, name):
    font = TTFont(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"))
    glyphs, scale = font.getBestCmap(), 1000 / font["head"].unitsPerEm
    table = json.loads((ROOT / "neuron/draw/widths.json").read_text("utf-8"))[kind]
    assert {*"w∂ŷ₁−σЖ"} <= {*"".join(table.values())}
    for width, letters in table.items():
        assert {round(font["hmtx"][glyphs[ord(each)]][0] * scale) for each in letters} == {
            int(width)
        }
