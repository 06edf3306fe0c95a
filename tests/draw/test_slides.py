import inspect
import os
import subprocess
from io import BytesIO
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pptx import Presentation
from pypdf import PdfReader
from support import eggs

from neuron import draw, slides
from neuron.draw.programs import RenderError


@pytest.fixture
def frames():
    return slides(eggs()[0])


def frames_of(gif):
    with Image.open(gif) as image:
        return [np.asarray(each.convert("RGBA")) for each in ImageSequence.Iterator(image)]


def test_it_takes_what_draw_takes():
    defaults = [
        [(name, each.default) for name, each in inspect.signature(function).parameters.items()]
        for function in (draw, slides)
    ]
    assert defaults[0] == defaults[1]


def test_it_is_a_sequence(frames):
    listed = list(frames)
    assert len(listed) == len(frames) == len({frame.source for frame in frames}) > 3
    assert frames[-1] is listed[-1]
    assert list(frames[1::2]) == listed[1::2]
    assert all(frame.caption for frame in frames)
    assert frames[2].copy().caption == frames[2].caption
    with pytest.raises(IndexError):
        frames[len(frames)]
    with pytest.raises(ValueError, match="no slides"):
        frames[:0].write("s.pdf")


def test_numbered_files_come_from_one_process(frames, each_graphviz, monkeypatch):
    run = Mock(wraps=subprocess.run)
    monkeypatch.setattr(subprocess, "run", run)
    frames.write("s{:02d}.svg")
    assert run.call_count == 1
    assert sorted(os.listdir()) == [f"s{index:02d}.svg" for index in range(len(frames))]
    frames[-3:].write("{}.png")
    assert Path("1.png").read_bytes() == frames[-2].pipe("png")
    assert len({Image.open(BytesIO(Path(f"{i}.png").read_bytes())).size for i in range(3)}) == 1


def test_a_folder_may_have_braces(frames):
    Path("{a}").mkdir()
    frames.write(Path("{a}", "{}.dot"))
    assert Path("{a}", "2.dot").read_bytes() == frames[2].source.encode()


def test_a_pdf_has_a_page_of_text_for_each_step(each_graphviz):
    frames = slides(eggs()[0], "s.pdf", title="Eggs")
    pages = PdfReader("s.pdf").pages
    assert len(pages) == len(frames)
    assert len({tuple(page.mediabox) for page in pages}) == 1
    assert all("Eggs" in page.extract_text() and not page.images for page in pages)


def test_a_gif_loops_rests_and_does_not_flicker():
    frames = slides(eggs()[0], "s.gif", title="Eggs")
    with Image.open("s.gif") as gif:
        assert gif.info["loop"] == 0
        *times, last_time = [each.info["duration"] for each in ImageSequence.Iterator(gif)]
    assert len(times) + 1 == len(frames)
    assert last_time > max(times)
    assert os.path.getsize("s.gif") < 500_000
    first, *others = frames_of("s.gif")
    assert first[1, 1].tolist() == [255, 255, 255, 255]
    title_ends = np.flatnonzero((first[1:, 1:-1] != 255).any(axis=(1, 2)))[0] + 10
    assert all(np.array_equal(each[:title_ends], first[:title_ends]) for each in others)


def test_a_clear_gif_keeps_nothing_of_the_frame_before():
    frames = slides(eggs()[0], transparent=True)
    frames[-3:].write("three.gif")
    frames[-1:].write("one.gif")
    after_others, alone = frames_of("three.gif")[-1], frames_of("one.gif")[0]
    assert alone[1, 1, 3] == 0
    assert np.array_equal(after_others[..., 3], alone[..., 3])


@pytest.mark.parametrize(
    ("path", "error", "words"),
    [
        ("s.svg", ValueError, r"s\{\}\.svg"),
        ("s.mp4", ValueError, r"\.pdf, \.gif, \.html, \.svg, \.png, \.dot"),
        ("s{}.gif", ValueError, "take the braces out"),
        ("s{n}.png", ValueError, "no other braces"),
        ("s{}{}.png", ValueError, "no other braces"),
        ("s{.pdf", ValueError, "no other braces"),
        ("missing/s{}.png", FileNotFoundError, "missing"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(path, error, words):
    with pytest.raises(error, match=words):
        slides("not even a Value", path)


@pytest.mark.parametrize("path", ["{}.svg", "0.pdf", "0.gif"])
def test_a_failure_leaves_old_files_as_they_were(frames, path):
    old = Path(path.format(0))
    old.write_text("old")
    frames[1].body.append("a -> -> b\n")
    with pytest.raises(RenderError, match="syntax error"):
        frames[:2].write(path)
    assert (os.listdir(), old.read_text()) == ([old.name], "old")


def test_a_folder_in_the_way_stops_all_the_files(frames):
    Path("2.dot").mkdir()
    with pytest.raises(IsADirectoryError):
        frames.write("{}.dot")
    assert os.listdir() == ["2.dot"]


def test_an_arrow_in_a_deck_has_its_head_at_its_right_end():
    draw(eggs()[0], "one.pptx")
    (slide,) = Presentation("one.pptx").slides
    wires = [shape.element for shape in slide.shapes if shape.element.xpath(".//a:custGeom")]
    assert len(wires) >= 8
    for wire in wires:
        first, *_, last = map(int, wire.xpath(".//a:pt/@x"))
        assert first < last
        assert wire.xpath(".//a:tailEnd")  # DrawingML's name for the end of the path
