# %% [markdown]
# # 7. The learning rate
#
# The gradient says which way to go, but not how far. Too small a learning rate crawls, and too
# large a one never arrives. Here are the four rows at three rates.

# %%
from neuron import DivergenceError, Neuron, Value, check, lesson, plot_rates

xs, ys = [1, 2, 3, 4], [2, 4, 6, 8]
print("Picture: rates.png")
plot_rates(Neuron(w=0.1, bias=False), xs, ys, path="rates.png")

# %% [markdown]
# You can work out why. On these rows ∂J/∂w = 7.5·(w − 2), where w − 2 is the gap to the best
# weight. A step takes away lr·7.5 times that gap, so it multiplies the gap by 1 − 7.5·lr.

# %%
for lr in 0.001, 0.1, 0.2, 0.3:
    w, gaps = Value(0.1), []
    for _ in range(5):
        gaps.append(round(w.data - 2, 3))
        J = sum((w * x - y) ** 2 for x, y in zip(xs, ys)) / 8
        w.grad = 0
        J.backward()
        w.data -= lr * w.grad
    print(f"lr = {lr}: the factor is {1 - 7.5 * lr:g}, and the gaps are {gaps}")

# %% [markdown]
# A factor near 1 crawls. A negative one jumps over the bottom, and below −1 each jump lands further
# out than the last. So the rate must stay under 2 / 7.5. The 7.5 is the **curvature**, the slope of
# the gradient: the narrower the valley, the smaller the steps must be. A bias lowers the limit.

# %%
for bias in False, True:
    try:
        Neuron(w=0.1, bias=bias).fit(xs, ys, lr=0.3)
    except DivergenceError as error:
        print(f"With bias={bias}, descent is stable below {error.stable_rate:.5f}")

# %% [markdown]
# This writes a page on which you can step through descent at each of three rates.

# %%
lesson(Neuron(w=0.1, bias=False), xs, ys, "rates.html", lr=0.1)
print("Open in a browser: rates.html")

# %% [markdown]
# ## Exercises
#
# One row has x = 4 and y = 12, so J = (4·w − 12)² / 2. Start at w = 1.
#
# **1.** Give ∂J/∂w as a formula in w. What is the largest stable rate?

# %%
answer_1 = ""
w = Value(1, "w")
J = (4 * w - 12) ** 2 / 2
print("Exercise 1:", check(J, w, answer=answer_1))

# %% [markdown]
# **2.** Take one step on paper with `lr` = 0.15. What is ∂J/∂w now? Are you better off?

# %%
answer_2 = ""
J.backward()
w = Value(w.data - 0.15 * w.grad, "w")
print("Exercise 2:", check((4 * w - 12) ** 2 / 2, w, answer=answer_2))
