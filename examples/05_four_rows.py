# %% [markdown]
# # 5. Gradient descent on four rows
#
# With m rows of data, the cost is the mean of their costs: J = Σ(y − ŷ)² / 2m. Every row uses the
# same w, so there is one path from w to J for each row, and the paths add up:
#
# > ∂J/∂w = Σ(ŷ − y)·x / m
#
# These four made-up rows follow y = 2·x. The neuron has no bias, and starts at w = 0.1.

# %%
from tabulate import tabulate

from neuron import Neuron, check, draw, plot_fit

xs, ys = [1, 2, 3, 4], [2, 4, 6, 8]
model = Neuron(1, w=0.1, bias=False)
print("Picture: four_rows.svg")
draw(model.cost(xs, ys), "four_rows.svg", detail="rows")

# %% [markdown]
# A step of descent has three parts: forward for the cost, backward for the gradient, and the
# update. Here are three steps with `lr` = 0.1, each with the line that it starts from.


# %%
def take_a_step(path):
    predictions = model.predict(xs)
    print(tabulate(zip(xs, ys, predictions), ["x", "y", "prediction"]))
    figure = plot_fit(model, xs, ys, path=path)

    J = model.cost(xs, ys)  # forward
    squares = (ys - predictions) ** 2
    print(f"J = ({' + '.join(f'{s:g}' for s in squares)}) / 8 = {sum(squares):g} / 8 = {J:g}")

    model.zero_grad()
    J.backward()  # backward

    (w,) = model.w
    print(f"w = {w:g} - 0.1 * ({w.grad:g}) = {w.data - 0.1 * w.grad:g}")
    w.data -= 0.1 * w.grad  # update

    print(f"Picture: {path}\n")
    return figure


take_a_step("four_rows_0.png")

# %%
take_a_step("four_rows_1.png")

# %%
take_a_step("four_rows_2.png")

# %% [markdown]
# The steps shrink by themselves, because the gradient shrinks with the errors. `fit` is this same
# loop. Left to run, it stops when w no longer changes, and the neuron can then predict new rows.

# %%
exact = Neuron(1, w=0.1, bias=False).fit(xs, ys, lr=0.1, steps=3)
print(exact.table())
model.fit(xs, ys, lr=0.1)
print(f"Descent settles at w = {model.w[0]:g}, where 6, 7, 8 predict", model.predict([6, 7, 8]))

# %% [markdown]
# On paper you might round w to one decimal after each step. The costs then differ a little, and
# descent still gets there. If your notes have 13.53, 0.93 and 0.03, those are these costs cut short
# and not rounded. If they have 108.29 for the first sum of squares, it is exactly 108.30.

# %%
rounded, rows = Neuron(1, w=0.1, bias=False), []
for step in range(3):
    on_paper = rounded.w[0].data, rounded.cost(xs, ys).data
    rows.append((step, *exact.parameters[step], exact.costs[step], *on_paper))
    rounded.fit(xs, ys, lr=0.1, steps=1)
    rounded.w[0].data = round(rounded.w[0].data, 1)
print(tabulate(rows, ["step", "exact w", "J", "rounded w", "J"]))
print("Cut to two decimals, those costs read", [row[-1] * 100 // 1 / 100 for row in rows])

# %% [markdown]
# With a bias, each row also sends its error back to b, so ∂J/∂b is the mean error.

# %%
model = Neuron(1, w=0.1, b=0)
model.cost(xs, ys).backward()
print(f"With a bias: dJ/dw = {model.w[0].grad:g}, dJ/db = {model.b.grad:g}")

# %% [markdown]
# ## Exercises
#
# The same four rows, but now the neuron starts at w = 3 and b = −1.
#
# **1.** What is ∂J/∂w?
#
# **2.** What is ∂J/∂b?

# %%
answer_1 = ""
answer_2 = ""
model = Neuron(1, w=3, b=-1)
J = model.cost(xs, ys)
print("Exercise 1:", check(J, model.w[0], answer=answer_1))
print("Exercise 2:", check(J, model.b, answer=answer_2))

# %% [markdown]
# **3.** Update both on paper, with `lr` = 0.1. What is ∂J/∂b after that step?

# %%
answer_3 = ""
model.fit(xs, ys, lr=0.1, steps=1)
print("Exercise 3:", check(model.cost(xs, ys), model.b, answer=answer_3))
