# %% [markdown]
# # 16. Depth: gradients that vanish or explode
#
# Along a chain, slopes multiply, and a deep network is a long chain. So is a **recurrent** one,
# which reads a sequence by taking the same step again and again. Here are three steps of
# h ← tanh(w·h). Each passes its gradient back times w·(1 − h²), where h is its result.

# %%
import matplotlib.pyplot as plt

from neuron import Value, check, draw

w, h = Value(0.5, "w"), Value(1, "h0")
for t in 1, 2, 3:
    h = (w * h).tanh()
    h.label = f"h{t}"
    print(f"h{t} = {h:.3f}, and its step has the slope {w.data * (1 - h.data**2):.3f}")
J = (h - 1) ** 2
print("Picture: recurrence.svg")
draw(J, "recurrence.svg", detail="named", wrt=[w], digits=3)

# %% [markdown]
# The one w is drawn beside each step that uses it, and its three shares add up. But follow h from
# right to left: its gradient loses more than half at each step.
#
# Now take 30 steps, or layers, of one neuron each. Start from h0 = 1, let J be the last h, and see
# how much gets back.

# %%
DEPTH = 30


def gradients_through(layer):
    hs = [Value(1)]
    for _ in range(DEPTH):
        hs.append(layer(hs[-1]))
    hs[-1].backward()
    return [h.grad for h in hs]


def report(layers):
    curves = {name: gradients_through(layer) for name, layer in layers.items()}
    for name, gradients in curves.items():
        print(f"Through {DEPTH} layers of {name}: dJ/dh0 = {gradients[0]:.3g}")
    return curves


plain = report(
    {
        "1.5*h": lambda h: 1.5 * h,
        "0.5*h": lambda h: 0.5 * h,
        "sigmoid(h)": lambda h: h.sigmoid(),
    }
)

# %% [markdown]
# 1.5³⁰ is about 190,000: the gradient **explodes**, and a step of descent would be wild. 0.5³⁰ is
# about a billionth: it **vanishes**, and the early layers learn next to nothing. A sigmoid's slope
# is at most 0.25, so it shrinks the gradient even when the weight is 1.
#
# A relu that is on has a slope of exactly 1, so it takes nothing away. But the weights still
# multiply, and a relu that is off passes 0. In a chain this narrow, one of those cuts off every
# layer before it. A wide layer has other neurons to go through.

# %%
relu = report(
    {
        "relu(1.5*h)": lambda h: (1.5 * h).relu(),
        "relu(h)": lambda h: h.relu(),
        "relu(0.5*h)": lambda h: (0.5 * h).relu(),
        "relu(-0.5*h)": lambda h: (-0.5 * h).relu(),
    }
)

# %% [markdown]
# A **residual** layer adds its input to its result: h ← h + f(h). That makes two paths, and paths
# add up, so its slope is 1 plus the slope of f. Where f is flat, or dead, the gradient goes round
# it. But thirty slopes of 1 + 0.5 still explode, so f is often scaled down to begin with.

# %%
residual = report(
    {
        "h + relu(0.5*h)": lambda h: h + (0.5 * h).relu(),
        "h + 0.1*relu(0.5*h)": lambda h: h + 0.1 * (0.5 * h).relu(),
        "h + sigmoid(h)": lambda h: h + h.sigmoid(),
        "h + relu(-0.5*h)": lambda h: h + (-0.5 * h).relu(),
    }
)

# %% [markdown]
# Read each panel from right to left, as the gradient goes. On a log scale, the same factor at every
# layer makes a straight line. A deep network trains best when that line is nearly level, which is
# why the size of its first random weights is chosen with care.

# %%
figure, axes = plt.subplots(1, 3, figsize=(11, 4), sharey=True, layout="constrained")
for ax, (title, curves) in zip(axes, {"plain": plain, "relu": relu, "residual": residual}.items()):
    for (name, gradients), style in zip(curves.items(), ["-", "--", "-.", ":"]):
        note = "" if gradients[0] else ": 0, off the scale"
        ax.plot([abs(g) or float("nan") for g in gradients], style, label=name + note)
    ax.set(title=title, xlabel="layer", yscale="log")
    ax.legend(loc="lower right")
axes[0].set(ylabel="size of the gradient ∂J/∂h")
print("Picture: depth.png")
figure.savefig("depth.png")

# %% [markdown]
# ## Exercises
#
# In each, h0 = 2, and J is the last h.
#
# **1.** Ten layers each give relu(0.8·h). What is ∂J/∂h0?
#
# **2.** Ten residual layers each give h + w·h, with w = −0.4. What is ∂J/∂h0? Has the residual path
# saved it?
#
# **3.** Ten steps each give w·h, with the same w. Give ∂J/∂w as a formula in w and h0. How many
# paths lead back to w?

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
h0, w = Value(2, "h0"), Value(-0.4, "w")
J1 = J2 = J3 = h0
for _ in range(10):
    J1, J2, J3 = (0.8 * J1).relu(), J2 + w * J2, w * J3
print("Exercise 1:", check(J1, h0, answer=answer_1))
print("Exercise 2:", check(J2, h0, answer=answer_2))
print("Exercise 3:", check(J3, w, answer=answer_3))
