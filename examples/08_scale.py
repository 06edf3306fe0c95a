# %% [markdown]
# # 8. Why the scale of a feature matters
#
# A weight's gradient is the error times its feature. So a feature in the thousands gives its weight
# a huge gradient, and a feature near 1 a small one. These six homes are made up.

# %%
import matplotlib.pyplot as plt
import numpy as np

from neuron import DivergenceError, Neuron, Value, check, draw

names = ["area", "rooms", "age"]
X = np.array([[800, 2, 30], [1200, 3, 5], [1500, 3, 40], [2100, 5, 10], [1700, 3, 2], [950, 1, 18]])
y = X @ [0.2, 10, -1] + 25

print("Picture: scale_gradients.svg")
draw(Neuron(3, w=[0.1, 4, -0.5], b=9, names=names), "scale_gradients.svg", x=X[0], y=y[0])

# %% [markdown]
# All the weights share one learning rate. It must be tiny, or the weight for area blows up. At that
# rate the other weights hardly move, and the cost stalls.

# %%
try:
    Neuron(3).fit(X, y, lr=0.1)
except DivergenceError as error:
    tiny = error.stable_rate / 2

raw = Neuron(3).fit(X, y, lr=tiny, steps=100)
print(f"Raw features, lr = {tiny:.1e}: J = {raw.costs[-1]:.1f} after 100 steps")

# %% [markdown]
# Subtract each feature's mean, and divide by its spread. One rate then suits them all.

# %%
scaled = Neuron(3).fit((X - X.mean(axis=0)) / X.std(axis=0), y, lr=0.5, steps=100)
print(f"Scaled features, lr = 0.5: J = {scaled.costs[-1]:.1f} after 100 steps")

figure, ax = plt.subplots()
ax.plot(raw.costs, label="raw features")
ax.plot(scaled.costs, "--", label="scaled features")
ax.set(xlabel="step", ylabel="cost J", yscale="log", title="The same homes, at two scales")
ax.legend()
print("Picture: scale.png")
figure.savefig("scale.png")

# %% [markdown]
# With no `lr`, `fit` scales the features and chooses the steps itself, from the same gradients. It
# gives the weights in your own units.

# %%
model = Neuron(3, names=names)
model.fit(X, y)
print("Weights and bias:", [round(p.data, 6) for p in model.parameters()])

# %% [markdown]
# ## Exercises
#
# A home of 1,500 square feet sold for 320, and a neuron with w = 0.2 predicts 300.
#
# **1.** What is ∂J/∂w?

# %%
answer_1 = ""
w = Value(0.2, "w")
print("Exercise 1:", check((w * 1500 - 320) ** 2 / 2, w, answer=answer_1))

# %% [markdown]
# **2.** Count the area in thousands, so that x = 1.5 and w = 200. The prediction and the cost are
# the same. What is ∂J/∂w now?

# %%
answer_2 = ""
w = Value(200, "w")
print("Exercise 2:", check((w * 1.5 - 320) ** 2 / 2, w, answer=answer_2))
