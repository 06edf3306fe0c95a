# %% [markdown]
# # 3. Two paths add up
#
# What if a number is used twice? Here x = 4 goes into both u = x² and v = 3·x, and J = u·v.
# A nudge to x now reaches J by two paths. Let it through one at a time, and then through both.

# %%
from neuron import Value, check, draw, explain


def f(x_in_u, x_in_v):
    return x_in_u**2 * (3 * x_in_v)


nudge = 0.000001
print(f"Through u alone: {(f(4 + nudge, 4) - f(4, 4)) / nudge:.2f}")
print(f"Through v alone: {(f(4, 4 + nudge) - f(4, 4)) / nudge:.2f}")
print(f"Through both: {(f(4 + nudge, 4 + nudge) - f(4, 4)) / nudge:.2f}")

# %% [markdown]
# 96 + 48 = 144. Each path brings its own change to J, and the changes add up. To be sure, multiply
# J out: it is 3·x³, whose slope 9·x² is 144.
#
# You now have the whole of backpropagation:
#
# > Multiply along a path. Add where paths meet.

# %%
x = Value(4, "x")
u, v = x**2, 3 * x
u.label, v.label = "u", "v"
J = u * v
print(explain(J))
print("Picture: two_paths.svg")
draw(J, "two_paths.svg")

# %% [markdown]
# Follow only the path through u, and you get part of the gradient.

# %%
print(check(J, x, answer="v * 2*x"))
print(check(J, x, answer="v * 2*x + u * 3"))

# %% [markdown]
# `backward()` *adds* to an input's `.grad`, as one more path would. So a second call adds the whole
# gradient again. Set `.grad` to 0 before each pass. For a model, `zero_grad()` does that.

# %%
for call in 1, 2:
    J.backward()
    print(f"After call {call}, x.grad = {x.grad:g}")
x.grad = 0
J.backward()
print(f"Set to 0 first, x.grad = {x.grad:g}")

# %% [markdown]
# ## Exercises
#
# In this worksheet both s and a are used twice. Wait until you have all of a node's gradient before
# you pass it further back.

# %%
a, b = Value(2, "a"), Value(3, "b")
s = a + b
p, q = a * s, s**3
s.label, p.label, q.label = "s", "p", "q"
J = q - p
print("Picture: two_paths_worksheet.svg")
draw(J, "two_paths_worksheet.svg", blanks=True)

# %% [markdown]
# **1.** What is ∂J/∂s?
#
# **2.** What is ∂J/∂a?

# %%
answer_1 = ""
answer_2 = ""
print("Exercise 1:", check(J, s, answer=answer_1))
print("Exercise 2:", check(J, a, answer=answer_2))

# %% [markdown]
# **3.** J = x / (x + 2). Give ∂J/∂x as a formula with one term for each path.

# %%
answer_3 = ""
x = Value(5, "x")
print("Exercise 3:", check(x / (x + 2), x, answer=answer_3))
