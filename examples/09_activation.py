# %% [markdown]
# # 9. Back through an activation
#
# So far a neuron could only draw a straight line. An **activation** bends it: the neuron works out
# z = w·x + b as before, and then gives a = f(z). To backpropagation that is just one more step,
# with one more local slope.
#
# | Activation | Gives | Local slope |
# |---|---|---|
# | sigmoid(z) = 1 / (1 + e⁻ᶻ) | 0 to 1 | a·(1 − a) |
# | tanh(z) | −1 to 1 | 1 − a² |
# | relu(z) = max(z, 0) | 0 or more | 1 if z > 0, and otherwise 0 |

# %%
import matplotlib.pyplot as plt
import numpy as np

from neuron import Neuron, Value, check, draw, plot_fit

activations = {"sigmoid": Value.sigmoid, "tanh": Value.tanh, "relu": Value.relu}
figure, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
for ax, (name, activation) in zip(axes, activations.items()):
    zs = [Value(z) for z in np.linspace(-5, 5, 200)]
    results = [activation(z) for z in zs]
    sum(results).backward()  # each z is in one term, so its gradient is its local slope
    ax.plot([z.data for z in zs], [a.data for a in results], label="value a")
    ax.plot([z.data for z in zs], [z.grad for z in zs], "--", label="local slope")
    ax.set(title=name, xlabel="z")
    ax.legend()
print("Picture: activations.png")
figure.savefig("activations.png")

# %% [markdown]
# Here is a sigmoid neuron that should give 1, with the cost J = (a − 1)². Go back one step at a
# time, and find each number in the picture.

# %%
w, x, b = Value(0.5, "w"), Value(3, "x"), Value(-0.9, "b")
z = w * x + b
a = z.sigmoid()
z.label, a.label = "z", "a"
J = (a - 1) ** 2

dJ_da = 2 * (a.data - 1)
dJ_dz = dJ_da * a.data * (1 - a.data)
dJ_dw = dJ_dz * x.data
print(f"a = {a:.3f}, dJ/da = {dJ_da:.3f}, dJ/dz = {dJ_dz:.3f}, dJ/dw = {dJ_dw:.3f}")
print(check(J, w, answer=dJ_dw))
print("Picture: activation.svg")
draw(J, "activation.svg", detail="full", digits=3)

# %% [markdown]
# Far from z = 0 a sigmoid is flat, and lets almost no gradient through. So the more wrong this
# neuron is, the less it learns! The cure is another cost, the **log loss**: −log(a) if the answer
# should be 1, and −log(1 − a) if it should be 0. It grows steep just where the sigmoid grows flat.

# %%
for start in -1, -4, -8:
    z1, z2 = Value(start), Value(start)
    ((z1.sigmoid() - 1) ** 2).backward()
    (-z2.sigmoid().log()).backward()
    print(f"z = {start}: dJ/dz = {z1.grad:.4f} with the square, {z2.grad:.4f} with the log loss")

# %% [markdown]
# `fit` uses the log loss for a sigmoid, whose result then reads as a probability. This is called
# logistic regression. The exam results are made up.

# %%
hours, passed = [1, 2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 1, 0, 1, 1, 1]
model = Neuron(activation="sigmoid", names=["hours"])
model.fit(hours, passed)
print(f"The chance to pass after 6 hours is {model(6):.2f}")
print("Picture: logistic.png")
plot_fit(model, hours, passed, path="logistic.png")

# %% [markdown]
# ## Exercises
#
# This neuron ends in tanh. You will need tanh(0.7) = 0.604.

# %%
w, x, b = Value(0.4, "w"), Value(3, "x"), Value(-0.5, "b")
z = w * x + b
a = z.tanh()
z.label, a.label = "z", "a"
J = a**2
print("Picture: activation_worksheet.svg")
draw(J, "activation_worksheet.svg", blanks=True)

# %% [markdown]
# **1.** What is ∂J/∂w?
#
# **2.** Another neuron has J = (relu(z) − 5)², with the same w and x but z = w·x − 2. What is its
# ∂J/∂w? Can descent rescue it?
#
# **3.** For p = sigmoid(z) and J = −log(p), give ∂J/∂z as a formula in p, and simplify it. The
# slope of log(p) is 1 / p.

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
print("Exercise 1:", check(J, w, answer=answer_1))
print("Exercise 2:", check(((w * x - 2).relu() - 5) ** 2, w, answer=answer_2))
z = Value(0.8, "z")
p = z.sigmoid()
p.label = "p"
print("Exercise 3:", check(-p.log(), z, answer=answer_3))
