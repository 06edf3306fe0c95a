# %% [markdown]
# # 10. A hidden layer, with every number shown
#
# Feed two neurons into a third, and you have a network. The first two are **hidden**: the data
# says what the last neuron should give, but not what they should. How can they learn? The gradient
# that comes back to each one takes the place of its error.
#
# First the forward pass, in plain numbers. The row is x = (2, 3), and its target is y = 2.5.

# %%
import math

from neuron import MLP, Value, check, draw, slides

x1, x2, y = 2, 3, 2.5
w11, w12, b1 = 0.4, -0.6, 0.1  # hidden neuron 1
w21, w22, b2 = 0.7, 0.3, -1.2  # hidden neuron 2
v1, v2, c = 1.5, -0.8, 0.5  # the output neuron, which has no activation

z1 = w11 * x1 + w12 * x2 + b1
z2 = w21 * x1 + w22 * x2 + b2
a1 = 1 / (1 + math.exp(-z1))
a2 = 1 / (1 + math.exp(-z2))
prediction = v1 * a1 + v2 * a2 + c
print(f"z1 = {z1:.3f}, a1 = {a1:.3f}")
print(f"z2 = {z2:.3f}, a2 = {a2:.3f}")
print(f"prediction = {prediction:.3f}, J = {(prediction - y) ** 2 / 2:.3f}")

# %% [markdown]
# Now go back. Write `d_v1` for ∂J/∂v1, and so on. The output neuron is the one that priced the
# eggs, with a1 and a2 as its features: each weight gets the error times its input.

# %%
error = prediction - y
d_v1, d_v2, d_c = error * a1, error * a2, error
print(f"error = {error:.3f}, d_v1 = {d_v1:.3f}, d_v2 = {d_v2:.3f}, d_c = {d_c:.3f}")

# %% [markdown]
# Here is the new step. The product v1·a1 has two inputs, so a1 gets a gradient too: the error times
# v1. The error goes back along the same weights that brought the values forward. Then it passes
# through each sigmoid.

# %%
d_a1, d_a2 = error * v1, error * v2
d_z1, d_z2 = d_a1 * a1 * (1 - a1), d_a2 * a2 * (1 - a2)
print(f"d_a1 = {d_a1:.3f}, times {a1 * (1 - a1):.3f} gives d_z1 = {d_z1:.3f}")
print(f"d_a2 = {d_a2:.3f}, times {a2 * (1 - a2):.3f} gives d_z2 = {d_z2:.3f}")

# %% [markdown]
# The signs differ. The prediction is too low, so neuron 1 should give more, but neuron 2, whose
# weight is negative, should give less. Each now treats its `d_z` as its error, and does what the
# output neuron did. A deeper network only repeats these steps.

# %%
d_w11, d_w12, d_b1 = d_z1 * x1, d_z1 * x2, d_z1
d_w21, d_w22, d_b2 = d_z2 * x1, d_z2 * x2, d_z2
print(f"d_w11 = {d_w11:.3f}, d_w12 = {d_w12:.3f}, d_b1 = {d_b1:.3f}")
print(f"d_w21 = {d_w21:.3f}, d_w22 = {d_w22:.3f}, d_b2 = {d_b2:.3f}")

# %% [markdown]
# `MLP(2, [2, 1])` is this network: 2 features, then layers of 2 neurons and of 1. Give it the same
# weights, and compare all nine gradients with ours.


# %%
def network_with(weights, activation):
    network = MLP(2, [2, 1], activation=activation)
    for parameter, weight in zip(network.parameters(), weights):
        parameter.data = weight
    return network


network = network_with([w11, w12, b1, w21, w22, b2, v1, v2, c], "sigmoid")
network.cost([[x1, x2]], [y]).backward()
ours = [d_w11, d_w12, d_b1, d_w21, d_w22, d_b2, d_v1, d_v2, d_c]
print("All nine agree:", all(math.isclose(p.grad, d) for p, d in zip(network.parameters(), ours)))
slides(network, "hidden_layer.html", x=[x1, x2], y=y)
print("Open in a browser, to go step by step: hidden_layer.html")
print("Picture: hidden_layer.svg")
draw(network, "hidden_layer.svg", x=[x1, x2], y=y)

# %% [markdown]
# One step against all nine gradients lowers the cost.

# %%
for parameter in network.parameters():
    parameter.data -= 0.1 * parameter.grad
print(f"After one step, J = {network.cost([[x1, x2]], [y]):.3f}")

# %% [markdown]
# ## Exercises
#
# This network uses relu, so you need no calculator. Its row is x = (2, 5), with y = 41. The weights
# of hidden neuron 1 are 3 and −1, and those of neuron 2 are −2 and 1.5.

# %%
network = network_with([3, -1, 6, -2, 1.5, 0.5, 8, -3, 4.5], "relu")
(hidden_1, hidden_2), (output,) = (layer.neurons for layer in network.layers)
row = [Value(2, "x1"), Value(5, "x2")]
J = (network(row) - 41) ** 2 / 2
print("Picture: hidden_layer_worksheet.svg")
draw(network, "hidden_layer_worksheet.svg", x=[2, 5], y=41, blanks=True)

# %% [markdown]
# **1.** What is the gradient of the weight from hidden neuron 1 to the output?
#
# **2.** What is the gradient of the weight from x1 to hidden neuron 2?
#
# **3.** If x1 came from an earlier layer, that layer would need ∂J/∂x1. What is it?

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
print("Exercise 1:", check(J, output.w[0], answer=answer_1))
print("Exercise 2:", check(J, hidden_2.w[0], answer=answer_2))
print("Exercise 3:", check(J, row[0], answer=answer_3))
