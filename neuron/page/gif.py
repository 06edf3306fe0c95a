"""Slides as a GIF, with one palette for all frames so that no colour flickers.

Pillow's own matching to a palette is rough: it turns white paper grey.
"""

from collections import Counter
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from neuron.draw.render import Diagram, dpi_to_fill, pipe_all
from neuron.draw.sheet import Sheet
from neuron.draw.themes import THEMES

_GIF_SCREEN = 1200, 675  # pixels: a little over the width of a README
_STEP_TIME, _LAST_STEP_TIME = 1500, 4500  # milliseconds
_FOREVER = 0  # as a GIF's count of loops
_KEEP, _WIPE = 1, 2  # what a GIF does with a frame before it draws the next
_CLEAR = 0  # the place in the palette for pixels that show what is behind them
_NEVER_SEEN = 255, 0, 255  # that place needs a colour too: one that no theme has
_MOST_COLOURS = 255  # a palette has 256 places
_RGB_SHAPE = 256, 256, 256


def as_gif(slides: Sequence[Diagram], sheet: Sheet) -> bytes:
    dpi = dpi_to_fill(_GIF_SCREEN, sheet.size)
    pngs = pipe_all(slides, "png", dpi)
    paper = THEMES[sheet.options.theme].paper
    first, *others = _with_one_palette(pngs, paper, sheet.options.transparent)
    file = BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=[_STEP_TIME] * len(others) + [_LAST_STEP_TIME],
        loop=_FOREVER,
        palette=bytes(first.getpalette() or []),  # or each frame would get its own
        transparency=_CLEAR,
        disposal=_WIPE if sheet.options.transparent else _KEEP,  # old text would show through
    )
    return file.getvalue()


def _with_one_palette(pngs: list[bytes], paper: str, is_transparent: bool) -> list[Image.Image]:
    """The commonest colours stay exact, and each of the others becomes the nearest of them."""
    counts: Counter[int] = Counter()
    for png in pngs:
        codes, uses = np.unique(_codes_of(png, paper), return_counts=True)
        counts.update(dict(zip(codes.tolist(), uses.tolist())))
    by_use = [code for code, _ in counts.most_common()]
    colours = np.column_stack(np.unravel_index(by_use, _RGB_SHAPE))
    palette = np.vstack([_NEVER_SEEN, colours[:_MOST_COLOURS]])

    places = np.zeros(np.prod(_RGB_SHAPE), np.uint8)
    for code, colour in zip(by_use, colours):
        distances = np.square(palette - colour).sum(axis=1, dtype=float)
        distances[_CLEAR] = np.inf
        places[code] = distances.argmin()
    frames = []
    for png in pngs:
        pixels = places[_codes_of(png, paper)]
        if is_transparent:
            pixels[np.asarray(_opened(png).getchannel("A")) == 0] = _CLEAR
        frame = Image.fromarray(pixels)
        frame.putpalette(palette.astype(np.uint8).tobytes())
        frames.append(frame)
    return frames


def _opened(png: bytes) -> Image.Image:
    return Image.open(BytesIO(png)).convert("RGBA")


def _codes_of(png: bytes, paper: str) -> NDArray[np.intp]:
    """A number for each pixel's colour on the paper, since a GIF has no half-clear pixels."""
    picture = _opened(png)
    on_paper = Image.alpha_composite(Image.new("RGBA", picture.size, paper), picture)
    red, green, blue, _ = (np.asarray(band) for band in on_paper.split())
    return np.asarray(np.ravel_multi_index((red, green, blue), _RGB_SHAPE))
