"""Choosing among pictures of the same thing, by how large their text is on a slide."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from neuron.draw.options import Options
from neuron.draw.picture import Picture
from neuron.draw.sheet import READABLE, Sheet


def first_readable(
    pictures: Iterable[Picture],
    options: Options,
    least: float = READABLE,
    is_tidy: Callable[[Picture], bool] = lambda picture: True,
) -> Picture:
    """If none is both readable and tidy, the one with the largest text."""
    without_captions, sizes = replace(options, has_captions=False), []
    for picture in pictures:
        size = Sheet(picture, without_captions).text_on_a_slide
        if options.has_captions and size >= least:  # only then is it worth writing them
            size = Sheet(picture, options).text_on_a_slide
        if size >= least and is_tidy(picture):
            return picture
        sizes.append((size, picture))
    return max(sizes, key=lambda pair: pair[0])[1]
