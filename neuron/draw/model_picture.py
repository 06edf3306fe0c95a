"""The picture of a built-in model at work on one row."""

from neuron.data import Data
from neuron.draw.options import Options
from neuron.draw.picture import Picture
from neuron.nn.losses import Loss
from neuron.nn.module import Module


def model_picture(model: Module, x: Data, y: Data, loss: Loss | None, options: Options) -> Picture:
    raise NotImplementedError
