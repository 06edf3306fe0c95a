# %% [markdown]
# # 18. From scalars to matrices
#
# PyTorch keeps one node for a whole layer, where we have kept one for each number. The gradients
# are the same, and only the bookkeeping differs.
#
# Put a layer's weights in a **matrix** W, with a row for each neuron and a column for each input.
# Then z = W·x, written `W @ x`, is every neuron's weighted sum at once. Here are two neurons and
# three inputs, still as a graph of Values, with the cost J = Σ(z − y)² / 2.

# %%
import numpy as np

from neuron import Value, check, draw, grad


def values(name, numbers):
    return np.array([Value(number, f"{name}{i}") for i, number in enumerate(numbers, start=1)])


def numbers_in(array):
    return np.vectorize(lambda value: value.data)(array)


W = np.array([values("w1", [1, -2, 3]), values("w2", [4, 0.5, -1])])
x, y = values("x", [2, 4, 5]), np.array([6, 7])
z = W @ x
z[0].label, z[1].label = "z1", "z2"
J = ((z - y) ** 2).sum() / 2
print("Picture: matrices.svg")
draw(J, "matrices.svg", detail="named")

# %% [markdown]
# `grad(J, W)` gives the gradients in the shape of W. Call those of z **δ**, delta. Here they are
# the two errors.

# %%
delta = numbers_in(grad(J, z))
print("delta =", delta)
print("From the graph, dJ/dW =", numbers_in(grad(J, W)), sep="\n")
print("From the graph, dJ/dx =", numbers_in(grad(J, x)))

# %% [markdown]
# Find them in the picture. Each weight gets its neuron's δ times its input, so ∂J/∂W is a times
# table of δ against x, the **outer product**. Each input has a path through every neuron, so it
# gets a sum of δ times weight, down its column of W. The **transpose** Wᵀ makes those columns rows.
#
# > ∂J/∂W = δ·xᵀ and ∂J/∂x = Wᵀ·δ
#
# The first multiplies along a path, and the second also adds where paths meet. A gradient has the
# shape of the thing that it belongs to, which is a good way to catch a missing transpose.

# %%
print("By matrices, dJ/dW =", np.outer(delta, numbers_in(x)), sep="\n")
print("By matrices, dJ/dx =", numbers_in(W).T @ delta)

# %% [markdown]
# Now we need no graph. This is the network of lesson 10 in plain NumPy, with one line for each step
# forward and one for each step back. An activation works on each number alone, so it takes `*` and
# not `@`. A bias is only added, so its gradient is δ itself.

# %%
x, y = np.array([2.0, 3.0]), 2.5
W1, b1 = np.array([[0.4, -0.6], [0.7, 0.3]]), np.array([0.1, -1.2])
W2, b2 = np.array([[1.5, -0.8]]), np.array([0.5])

a = 1 / (1 + np.exp(-(W1 @ x + b1)))
prediction = W2 @ a + b2

delta2 = prediction - y
d_W2, d_b2 = np.outer(delta2, a), delta2
delta1 = (W2.T @ delta2) * a * (1 - a)
d_W1, d_b1 = np.outer(delta1, x), delta1
print("d_W2 =", d_W2.round(3), "and d_b2 =", d_b2.round(3))
print("d_W1 =", d_W1.round(3), sep="\n")
print("d_b1 =", d_b1.round(3))

# %% [markdown]
# Those are the nine gradients that you found one by one. In PyTorch a **tensor** is an array that
# remembers how it was made, as a `Value` is a number that does. The same network reads:
#
# ```python
# import torch
#
# x = torch.tensor([2.0, 3.0])
# W1 = torch.tensor([[0.4, -0.6], [0.7, 0.3]], requires_grad=True)
# b1 = torch.tensor([0.1, -1.2], requires_grad=True)
# W2 = torch.tensor([[1.5, -0.8]], requires_grad=True)
# b2 = torch.tensor([0.5], requires_grad=True)
#
# prediction = W2 @ torch.sigmoid(W1 @ x + b1) + b2
# J = ((prediction - 2.5) ** 2).sum() / 2
# J.backward()  # W1.grad is now our d_W1
# ```
#
# Its `backward()` is the loop that you wrote in lesson 12, and its rule for `@` is the pair above.
# It is quick because each step hands a whole array to compiled code. It adds to `.grad` too, so you
# must still set that to 0 between steps. You know what it does, and that is the end of the course.
#
# ## Exercises
#
# A layer has three neurons and two inputs, x = (3, −2). The rows of W are (1, 2), (−3, 0.5) and
# (4, −1). The rest of the network sends back δ = (2, −1, 5).
#
# **1.** What is in row 3, column 2 of ∂J/∂W? Count from 1.
#
# **2.** What is ∂J/∂x1?
#
# **3.** The layer before made x2 as relu(u·t − 1) − 4, from a weight u = 0.5 and an input t = 6.
# What is ∂J/∂u?

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
u = Value(0.5, "u")
x = np.array([Value(3, "x1"), (u * Value(6, "t") - 1).relu() - 4])
x[1].label = "x2"
W = np.array([values("w1", [1, 2]), values("w2", [-3, 0.5]), values("w3", [4, -1])])
J = np.array([2, -1, 5]) @ (W @ x)  # a cost that gives z just that δ
print("Exercise 1:", check(J, W[2, 1], answer=answer_1))
print("Exercise 2:", check(J, x[0], answer=answer_2))
print("Exercise 3:", check(J, u, answer=answer_3))
