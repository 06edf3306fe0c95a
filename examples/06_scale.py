"""Several features, and why their scale matters. The data is made up."""

import numpy as np

from neuron import DivergenceError, Neuron, draw, plot_history

names = ["area", "rooms", "age"]
X = np.array([[800, 2, 30], [1200, 3, 5], [1500, 3, 40], [2100, 5, 10], [1700, 3, 2], [950, 1, 18]])
y = X @ [0.2, 10, -1] + 25

# Areas are in the thousands, so the cost is steep along their weight, and the rate must be tiny.
try:
    Neuron(3).fit(X, y, lr=0.1)
except DivergenceError as error:
    tiny = error.stable_rate / 2

# At that rate the other weights hardly move.
raw = Neuron(3).fit(X, y, lr=tiny, steps=1000)
print(f"Raw features, lr = {tiny:.1e}: J = {raw.costs[-1]:.1f} after 1000 steps")

# With every feature at mean 0 and spread 1, one rate suits them all.
scaled = Neuron(3).fit((X - X.mean(axis=0)) / X.std(axis=0), y, lr=0.5, steps=1000)
print(f"Scaled features, lr = 0.5: J = {scaled.costs[-1]:.1f} after 1000 steps")
plot_history(scaled, path="scaled.png")

# With no lr, `fit` does the scaling itself, and gives the weights in your own units.
model = Neuron(3, names=names)
model.fit(X, y)
print("Weights and bias:", [round(p.data, 6) for p in model.parameters()])
draw(model, "features.svg", x=X[0])
