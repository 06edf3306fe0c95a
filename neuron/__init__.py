"""A tiny scalar autograd framework that draws and explains its gradients."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from neuron.batch.mean import mean_and_grad
from neuron.engine import NumericalError, Value, maximum, minimum
from neuron.learn.history import ConvergenceWarning, DivergenceError, History
from neuron.learn.losses import half_mse, huber, log_loss, mse
from neuron.learn.models import MLP, Layer, Neuron
from neuron.learn.module import Module
from neuron.learn.optimizers import SGD, Adam
from neuron.learn.storage import load, save
from neuron.symbolic import grad
