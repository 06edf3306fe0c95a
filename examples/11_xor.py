# %% [markdown]
# # 11. What a hidden layer is for: XOR
#
# XOR is 1 when exactly one of its two inputs is 1. One neuron draws one straight boundary, and no
# straight line has (0, 1) and (1, 0) on one side with (0, 0) and (1, 1) on the other. The best that
# it can say is 0.5 everywhere.

# %%
from neuron import MLP, Neuron, Value, check, draw, plot_fit

X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
single = Neuron(2, activation="sigmoid")
single.fit(X, y)
print("One neuron:", single.predict(X).round(2))

# %% [markdown]
# Each hidden neuron draws a line of its own, and the last neuron combines them. The loop that
# trains them is the one that you know: forward, backward, update.


# %%
def train(network):
    for _ in range(500):
        J = network.cost(X, y)
        network.zero_grad()
        J.backward()
        for parameter in network.parameters():
            parameter.data -= 0.8 * parameter.grad


network = MLP(2, [3, 1], activation="tanh", output="sigmoid", seed=1)
train(network)
print("A network:", network.predict(X).round(1))
print("Picture: xor_regions.png")
plot_fit(network, X, y, path="xor_regions.png")

# %% [markdown]
# Nobody told the hidden neurons what to look for. Here is what each one makes of the four rows. No
# column is XOR, but a weighted sum of them is enough to tell the rows apart.

# %%
for row in X:
    print(row, "becomes", [round(a.data, 1) for a in network.layers[0](row)])
print("Picture: xor.svg")
draw(network, "xor.svg", x=[1, 0])

# %% [markdown]
# A network starts from random weights, and it has to. Neurons that start alike get the same
# gradients, so they stay alike, and three of them are no better than one. Even a random start can
# end in the wrong valley of the cost: try `seed=0` above.

# %%
alike = MLP(2, [3, 1], activation="tanh", output="sigmoid")
for parameter in alike.parameters():
    parameter.data = 0.5
train(alike)
for neuron in alike.layers[0].neurons:
    print("Started alike, a hidden neuron ends at", [round(p.data, 2) for p in neuron.parameters()])
print("They predict", alike.predict(X).round(1))

# %% [markdown]
# ## Exercises
#
# Follow one path through a network: a = tanh(w·x), ŷ = v·a and J = (ŷ − y)² / 2.
#
# **1.** Give ∂J/∂w as a formula in a, v, x and y.
#
# **2.** Give ∂J/∂v as a formula. Then put w = v = 0 into both. Would such a network ever learn?

# %%
answer_1 = ""
answer_2 = ""
w, v, x = Value(0.3, "w"), Value(1.4, "v"), Value(2, "x")
a = (w * x).tanh()
a.label = "a"
J = (v * a - Value(5, "y")) ** 2 / 2
print("Exercise 1:", check(J, w, answer=answer_1))
print("Exercise 2:", check(J, v, answer=answer_2))
