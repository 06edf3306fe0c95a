"""A sheet's steps as the player's frames. Each holds only what changes at that step.

A frame has a `caption`, a `phase`, the ids that are `lit`, and the `texts` that change, by their
place among the sheet's lines. It may have a `question`, and `parts` of the page around the picture,
by id. The first frame of a pass names its `picture`, and sets all the texts.
"""

from __future__ import annotations

from collections.abc import Iterable

from neuron.draw.sheet import Sheet
from neuron.page.questions import Json, Questions
from neuron.text import printable


def frames_of(sheet: Sheet, indices: Iterable[int], picture: int = 0) -> list[Json]:
    outline, lines = sheet.picture.outline, sheet.lines
    questions = Questions(outline) if outline and not sheet.options.blanks else None
    frames, before = [], dict[int, str]()
    for index in indices:
        step, now = sheet.picture.steps[index], dict(enumerate(map(sheet.reader(index), lines)))
        frame: Json = {
            "caption": printable(sheet.caption(index)),
            "phase": "backward" if step.is_backward else "forward",
            "lit": sorted(step.lit),
            "texts": {n: printable(words) for n, words in now.items() if words != before.get(n)},
        }
        if questions and step.working and (question := questions.about(step.working)):
            frame["question"] = question
        frames.append(frame)
        before = now
    frames[0]["picture"] = picture
    return frames
