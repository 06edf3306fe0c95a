# %% [markdown]
# # 1. A slope, found by nudging
#
# A model learns by asking one question about each of its numbers: if this number were a little
# larger, how much would the result change? You can answer it with no calculus. Nudge the number,
# and divide the change in the result by the size of the nudge.
#
# Take J = w³ at w = 2, and try smaller and smaller nudges.

# %%
import matplotlib.pyplot as plt
import numpy as np

from neuron import Value, check, draw


def cube(w):
    return w**3


for nudge in 1, 0.1, 0.01, 0.001:
    change = cube(2 + nudge) - cube(2)
    print(f"nudge {nudge}: J changes by {change:g}, which is {change / nudge:g} times the nudge")

# %% [markdown]
# The ratio settles at 12. That is the **slope** of J at w = 2, written ∂J/∂w, or `dJ/dw` in code.
# Near w = 2, J moves 12 times as far as w does. Calculus agrees: the slope of w³ is 3·w².
#
# In the picture, each nudge is a line through two points of the curve. The smaller the nudge, the
# closer that line comes to just touching it.

# %%
ws = np.linspace(1.5, 3.1)
figure, ax = plt.subplots()
ax.plot(ws, cube(ws), color="black", label="J = w³")
for nudge in 1, 0.5, 0.001:
    slope = (cube(2 + nudge) - cube(2)) / nudge
    (line,) = ax.plot(ws, cube(2) + slope * (ws - 2), "--", label=f"nudge {nudge}: {slope:.2f}")
    ax.plot(2 + nudge, cube(2 + nudge), "o", color=line.get_color())
ax.set(xlabel="w", ylabel="J", title="The slope at w = 2")
ax.legend()
print("Picture: nudging.png")
figure.savefig("nudging.png")

# %% [markdown]
# With several inputs, nudge one and hold the others still. Each has a slope of its own, which is
# also called its **gradient**. Here is J = a·b² at a = 5 and b = 3.


# %%
def f(a, b):
    return a * b**2


nudge = 0.000001
print(f"By nudging: dJ/da = {(f(5 + nudge, 3) - f(5, 3)) / nudge:.3f}")
print(f"By nudging: dJ/db = {(f(5, 3 + nudge) - f(5, 3)) / nudge:.3f}")

# %% [markdown]
# Nudging runs the calculation again for every input, and a network can have millions.
# **Backpropagation** finds all the gradients in one pass, and this course is about how.
#
# A `Value` is a number that remembers how it was made. `J.backward()` goes back through that
# record, and leaves each gradient in `.grad`. The picture shows the record: values go to the right,
# and gradients come back to the left. The next lesson explains the numbers on its arrows.

# %%
a, b = Value(5, "a"), Value(3, "b")
J = f(a, b)
J.backward()
print(f"By backward: dJ/da = {a.grad:g}, dJ/db = {b.grad:g}")
print("Picture: nudging_graph.svg")
draw(J, "nudging_graph.svg")

# %% [markdown]
# ## Exercises
#
# Put each answer between the quotes, and run again. A number is right if it is within 1% of the
# gradient. For the first two, use a nudge of 0.001, and round nothing until you have divided.
#
# **1.** J = 1 / w at w = 4. Find ∂J/∂w by nudging. Should it be positive or negative?

# %%
answer_1 = ""
w = Value(4, "w")
print("Exercise 1:", check(1 / w, w, answer=answer_1))

# %% [markdown]
# **2.** J = aᵇ at a = 2 and b = 5. Find ∂J/∂b by nudging. A nudge of 0.1 would be 3.5% out.
#
# **3.** For the same J, give ∂J/∂a as a formula in a and b. Write it like `"3*a^2 + b"`.

# %%
answer_2 = ""
answer_3 = ""
a, b = Value(2, "a"), Value(5, "b")
print("Exercise 2:", check(a**b, b, answer=answer_2))
print("Exercise 3:", check(a**b, a, answer=answer_3))
