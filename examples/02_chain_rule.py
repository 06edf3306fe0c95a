# %% [markdown]
# # 2. The chain rule
#
# A long calculation is a chain of short steps. Here is one, starting from x = 3:
#
# u = 4·x = 12, then v = u² = 144, then J = v / 10 = 14.4.
#
# Working those out is the **forward pass**. Now nudge x, and watch the nudge travel.

# %%
from neuron import Value, check, draw, explain


def chain(x):
    u = 4 * x
    v = u**2
    return x, u, v, v / 10


for name, before, after in zip("xuvJ", chain(3), chain(3.001)):
    print(f"{name} moves by {after - before:.4f}")

# %% [markdown]
# The first step made the nudge 4 times as large, the second 24 times, and the third 0.1 times. Each
# factor is the slope of one step alone, its **local slope**: 4 for 4·x, 2·u = 24 for u², and 0.1
# for v / 10. Together they make 4 × 24 × 0.1 = 9.6. That is the **chain rule**: along a chain,
# slopes multiply.
#
# The **backward pass** multiplies them starting from J, so that each product on the way is a
# gradient too. It starts at ∂J/∂J = 1, since J moves just as far as J does, and repeats one step:
#
# > gradient of a step's input = gradient of its result × local slope
#
# Read the picture from right to left. Each arrow carries its local slope.

# %%
x, u, v, J = chain(Value(3, "x"))
u.label, v.label = "u", "v"

dJ_dv = 1 * 0.1
dJ_du = dJ_dv * 2 * u.data
dJ_dx = dJ_du * 4
print(f"dJ/dv = {dJ_dv:g}, dJ/du = {dJ_du:g}, dJ/dx = {dJ_dx:g}")
print(check(J, x, answer=dJ_dx))
print("Picture: chain.svg")
draw(J, "chain.svg")

# %% [markdown]
# A step with two inputs has a local slope for each. These few will take you a long way:
#
# | Step | Slope in a | Slope in b | Going back, the gradient is |
# |---|---|---|---|
# | a + b | 1 | 1 | handed to both as it is |
# | a − b | 1 | −1 | handed to both, with its sign flipped for b |
# | a·b | b | a | multiplied by the other input |
# | a / b | 1 / b | −a / b² | |
# | aⁿ | n·aⁿ⁻¹ | | |
#
# `explain` writes both passes out. Find the rules for · and + in its last lines.

# %%
a, b, c = Value(2, "a"), Value(5, "b"), Value(-4, "c")
p = a * b
s = p + c
p.label, s.label = "p", "s"
J = s**2
print(explain(J))
print("Picture: chain_of_two_inputs.svg")
draw(J, "chain_of_two_inputs.svg")

# %% [markdown]
# The commonest slip is to stop after the outermost step. `check` knows it.

# %%
print(check(J, a, answer="2*s"))
print(check(J, a, answer="2*s*b"))

# %% [markdown]
# ## Exercises
#
# Fill in the worksheet on paper: first the values, and then the gradients.

# %%
a, b, c = Value(7, "a"), Value(4, "b"), Value(2, "c")
d = a - b
p = d * c
d.label, p.label = "d", "p"
J = p**3
print("Picture: chain_worksheet.svg")
draw(J, "chain_worksheet.svg", blanks=True)

# %% [markdown]
# **1.** What is ∂J/∂p?
#
# **2.** What is ∂J/∂b?
#
# **3.** Give ∂J/∂c as a formula. You may use any name in the picture.

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
print("Exercise 1:", check(J, p, answer=answer_1))
print("Exercise 2:", check(J, b, answer=answer_2))
print("Exercise 3:", check(J, c, answer=answer_3))
