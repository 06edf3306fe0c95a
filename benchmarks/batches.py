"""Batch gradients and training steps against PyTorch and jitted JAX."""

import gc
import os
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from timing import race, report

import neuron
from neuron.batch.replay import replay_of

jax.config.update("jax_enable_x64", True)
if "JAX_CPU_ENABLE_ASYNC_DISPATCH" not in os.environ:  # off is JAX's best case for small calls
    jax.config.update("jax_cpu_enable_async_dispatch", False)
random = np.random.default_rng(0)
JAX = SimpleNamespace(exp=jnp.exp, tanh=jnp.tanh, softplus=jax.nn.softplus)
TORCH = SimpleNamespace(exp=torch.exp, tanh=torch.tanh, softplus=torch.nn.functional.softplus)
OURS = SimpleNamespace(exp=np.exp, tanh=np.tanh, softplus=neuron.Value.softplus)


def formulas(library: Any) -> dict[str, tuple[int, Callable[..., Any]]]:
    """Each with its number of parameters. The arguments after those are columns."""
    exp, tanh, softplus = library.exp, library.tanh, library.softplus
    return {
        "line": (2, lambda w, b, x, y: (w * x + b - y) ** 2 / 2),
        "3 features": (4, lambda a, c, d, b, x, u, v, y: (a * x + c * u + d * v + b - y) ** 2),
        "decay": (3, lambda a, k, c, x, y: (a * exp(-k * x) + c - y) ** 2),
        "logistic": (2, lambda w, b, x, y: softplus(-y * (w * x + b))),
        "tanh unit": (3, lambda v, w, b, x, y: (v * tanh(w * x + b) - y) ** 2),
    }


def arguments(name: str, rows: int) -> tuple[np.ndarray, list[np.ndarray]]:
    count, function = formulas(OURS)[name]
    columns = [random.normal(size=rows) for _ in range(function.__code__.co_argcount - count)]
    return random.uniform(0.2, 1, count), columns


def jit_gradient(function: Callable[..., Any]) -> Callable[..., Any]:
    return jax.jit(jax.value_and_grad(lambda p, *data: function(*p, *data).mean()))


def gradient(name: str, rows: int) -> None:
    ours, in_jax, in_torch = (formulas(each)[name][1] for each in (OURS, JAX, TORCH))
    numbers, columns = arguments(name, rows)
    mine = partial(neuron.mean_and_grad(ours), *numbers.tolist(), *columns)
    jitted = jit_gradient(in_jax)
    arrays = [jnp.asarray(each) for each in (numbers, *columns)]
    leaves = [torch.tensor(each, requires_grad=True) for each in numbers]
    tensors = [torch.tensor(each) for each in columns]

    def with_jax() -> Any:
        return jitted(*arrays)[1].block_until_ready()

    def with_torch() -> Any:
        return torch.autograd.grad(in_torch(*leaves, *tensors).mean(), leaves)

    for peer in with_jax, with_torch:
        np.testing.assert_allclose(mine()[1], np.array(peer()), rtol=1e-7)
    time, *others = race(mine, with_jax, with_torch, pause=0.02)
    peer_name = "JAX" if others[0] < others[1] else "PyTorch"
    report(f"`mean_and_grad`, {name}, {rows:,} rows", peer_name, time, min(others))


def first_answer(name: str, rows: int) -> None:
    """Both sides trace and compile a function that is new to them. Both libraries are warm."""
    ours, in_jax = (formulas(each)[name][1] for each in (OURS, JAX))
    numbers, columns = arguments(name, rows)
    arrays = [jnp.asarray(each) for each in (numbers, *columns)]

    def mine() -> Any:
        replay_of.cache_clear()
        return neuron.mean_and_grad(ours)(*numbers.tolist(), *columns)[1]

    def with_jax() -> Any:
        return jit_gradient(in_jax)(*arrays)[1].block_until_ready()

    np.testing.assert_allclose(mine(), np.array(with_jax()), rtol=1e-7)
    times = race(mine, with_jax, pause=0.02)
    report(f"First answer, {name}, {rows:,} rows", "JAX", *times)


def textbook_steps(width: int) -> None:
    X = random.normal(size=(1_000_000, width))
    y = X.sum(axis=1) + 1 + random.normal(size=len(X))

    def ours() -> list[float]:
        model = neuron.Neuron(width)
        model.fit(X, y, lr=0.001, steps=1000)
        return [p.data for p in model.parameters()]

    @jax.jit
    def loop(columns: list[Any], y: Any) -> Any:
        def cost(p: Any) -> Any:
            return ((sum(w * x for w, x in zip(p, columns)) + p[-1] - y) ** 2).mean() / 2

        start = jnp.zeros(width + 1)
        return jax.lax.fori_loop(0, 1000, lambda _, p: p - 0.001 * jax.grad(cost)(p), start)

    arrays = [jnp.asarray(column) for column in X.T], jnp.asarray(y)
    np.testing.assert_allclose(ours(), loop(*arrays), rtol=1e-9)
    times = race(ours, lambda: loop(*arrays).block_until_ready(), rounds=3, pause=0.02)
    report(f"1,000 textbook steps, 1,000,000 × {width}", "JAX loop", *times)


def network_steps(sizes: list[int], rows: int, steps: int = 500) -> None:
    X, y = random.normal(size=(rows, sizes[0])), random.normal(size=rows)
    features, targets = torch.tensor(X), torch.tensor(y)[:, None]

    def ours() -> float:
        model = neuron.MLP(sizes[0], sizes[1:], seed=0)
        return model.fit(X, y, optimizer=neuron.Adam(model.parameters()), steps=steps).costs[-1]

    layers = neuron.MLP(sizes[0], sizes[1:], seed=0).layers
    weights = [np.array([[w.data for w in unit.w] for unit in each.neurons]) for each in layers]

    def theirs() -> float:
        matrices = [torch.tensor(each, requires_grad=True) for each in weights]
        biases = [
            torch.zeros(len(each), dtype=torch.float64, requires_grad=True) for each in weights
        ]
        adam = torch.optim.Adam(matrices + biases, fused=True)
        for _ in range(steps + 1):
            adam.zero_grad()
            h = torch.nn.functional.linear(features, matrices[0], biases[0])
            for matrix, bias in zip(matrices[1:], biases[1:]):
                h = torch.nn.functional.linear(h.tanh(), matrix, bias)
            cost = torch.nn.functional.mse_loss(h, targets) / 2
            cost.backward()
            adam.step()
        return cost.item()

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-6)
    mine, other = (time / steps for time in race(ours, theirs, rounds=5, pause=0.02))
    name = f"Adam step, {'-'.join(map(str, sizes))}, {rows} rows"
    report(name, "PyTorch, fused", mine, other)


def run() -> None:
    gc.freeze()  # or each collection between two turns goes through all of PyTorch's objects
    for name in formulas(OURS):
        for rows in 100, 10_000, 1_000_000:
            gradient(name, rows)
    for name in formulas(OURS):
        first_answer(name, 10_000)
    for width in 1, 3:
        textbook_steps(width)
    network_steps([2, 16, 16, 1], 100)
    network_steps([5, 32, 1], 200)
