"""The picture of a built-in model: the one that says most, of those that can be read on a slide."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from neuron.data import Data
from neuron.draw.choosing import first_readable
from neuron.draw.models.draft import Draft
from neuron.draw.models.network import network_draft
from neuron.draw.models.one_neuron import neuron_draft
from neuron.draw.models.plans import plans_for
from neuron.draw.models.run import Run
from neuron.draw.models.steps import steps_of
from neuron.draw.models.texts import Texts
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line, Picture
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.text import DIGITS

_NETWORK_DIGITS = 3
_MOST_FEATURES = 5, 4, 3, 2  # of one neuron


def model_picture(model: Module, x: Data, y: Data, loss: Loss | None, options: Options) -> Picture:
    run = Run(model, x, y, loss)
    texts = Texts(run, options, DIGITS if len(run.units) == 1 else _NETWORK_DIGITS)
    return first_readable((_finished(draft, texts) for draft in _drafts(texts)), options)


def _drafts(texts: Texts) -> Iterator[Draft]:
    if len(texts.run.units) == 1:
        yield from (neuron_draft(texts, most) for most in _MOST_FEATURES)
    yield from (network_draft(texts, plan) for plan in plans_for(texts.run))


def _finished(draft: Draft, texts: Texts) -> Picture:
    draft.picture.write_steps = partial(steps_of, draft, texts)
    if texts.options.is_stored:
        draft.picture.legend.append(Line("gradients: as stored in .grad", Ink.GRADIENT))
    return draft.picture
