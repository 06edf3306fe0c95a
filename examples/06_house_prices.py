# %% [markdown]
# # 6. House prices: the cost is a valley
#
# Which line fits price against area best? Of two candidates, the one with the lower cost. The data
# is made up: it is the four rows again, so that you know the answer.

# %%
import matplotlib.pyplot as plt
import numpy as np

from neuron import Neuron, Value, check, plot_cost

area = [1, 2, 3, 4]  # hundreds of square metres
price = [2, 4, 6, 8]  # millions

for w, b in (1.0, 3.0), (1.8, 0.4):
    print(f"price = {w} * area + {b} has the cost {Neuron(w=w, b=b).cost(area, price):g}")

# %% [markdown]
# Hold the intercept b at 0. Each slope w is then one line on the left, and one point on the right,
# where the cost against the slope is a parabola.

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
slopes = np.linspace(0, 4)
right.plot(slopes, [Neuron(w=w, bias=False).cost(area, price).data for w in slopes], "k")
for w in 0.25, 2.0, 3.0:
    model = Neuron(w=w, bias=False)
    left.plot(area, model.predict(area), label=f"w = {w}")
    right.plot(w, model.cost(area, price).data, "o", markersize=10)
left.plot(area, price, "ko", label="houses")
left.set(xlabel="area", ylabel="price", title="Three lines")
right.set(xlabel="slope w", ylabel="cost J", title="Their three costs")
left.legend()
print("Picture: houses_lines.png")
figure.savefig("houses_lines.png")

# %% [markdown]
# Descent never sees that whole curve. It has only ∂J/∂w, the tilt of the **tangent** where it
# stands. A negative tangent says to raise the slope, and a positive one to lower it.

# %%
for w in 0.25, 2.0, 3.0:
    model = Neuron(w=w, bias=False)
    J = model.cost(area, price)
    J.backward()
    tangent = model.w[0].grad
    advice = "raise the slope" if tangent < 0 else "lower the slope" if tangent > 0 else "stay"
    print(f"slope {w}: J = {J.data}, tangent {tangent}, so {advice}")
print("Picture: houses_tangent.png")
plot_cost(Neuron(w=0.25, bias=False), area, price, path="houses_tangent.png")

# %% [markdown]
# Start at 0.25 and follow the tangents. They flatten towards the bottom, and descent stops when the
# slope no longer changes.

# %%
model = Neuron(w=0.25, bias=False)
history = model.fit(area, price, lr=0.05)
print(f"After {len(history.costs) - 1} steps the slope is {model.w[0]:g}")
print("Picture: houses_descent.png")
plot_cost(model, area, price, history, path="houses_descent.png")

# %% [markdown]
# ## Exercises
#
# In another made-up town, areas 1 and 3 sell for 4 and 7. No line through 0 fits both.
#
# **1.** What is the tangent ∂J/∂w at w = 3.5?
#
# **2.** Give ∂J/∂w as a formula in w. Then set it to 0, to find where descent would stop.

# %%
answer_1 = ""
answer_2 = ""
w = Value(3.5, "w")
J = ((w * 1 - 4) ** 2 + (w * 3 - 7) ** 2) / 4
print("Exercise 1:", check(J, w, answer=answer_1))
print("Exercise 2:", check(J, w, answer=answer_2))
