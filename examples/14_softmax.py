# %% [markdown]
# # 14. Several classes: softmax
#
# To choose among three classes, use three neurons. Each gives its class a score z, also called a
# *logit*. **Softmax** turns the scores into probabilities: exp makes each positive, and dividing
# by their sum S makes them add up to 1.
#
# The cost is the log loss again, J = −log(p), where p is the probability of the right class. With
# several classes it is called **cross-entropy**. Here class 2 is right, but class 1 is ahead.

# %%
import numpy as np

from neuron import Layer, Value, check, cross_entropy, draw, plot_fit, softmax

scores = [Value(2, "z1"), Value(0.5, "z2"), Value(-1.2, "z3")]
e1, e2, e3 = (z.exp() for z in scores)
S = e1 + e2 + e3
p = e2 / S
e1.label, e2.label, e3.label, S.label, p.label = "e1", "e2", "e3", "S", "p"
J = -p.log()
print("Picture: softmax.svg")
draw(J, "softmax.svg")

# %% [markdown]
# That picture has no new rule. The wrong classes reach J only through S. The right class has two
# paths, through S and straight to the division. Now put the gradients beside the probabilities.

# %%
J.backward()
for z, e in zip(scores, [e1, e2, e3]):
    print(f"{z.label}: probability {e / S:.3f}, gradient {z.grad:.3f}")

# %% [markdown]
# Each gradient is the probability, less 1 for the right class. To see why, write the cost as
# J = log(S) − z2. The first term gives every score exp(z) / S, and the second gives z2 another −1.
#
# > gradient of a score = its probability − what that probability should be
#
# It is prediction minus target, as it was for the eggs. Descent raises the right score, and lowers
# each wrong one by as much as it was believed. The built-in `softmax` and `cross_entropy` do the
# same, and do not overflow on large scores. They count the classes from 0.

# %%
scores = [Value(2), Value(0.5), Value(-1.2)]
cross_entropy(softmax(scores), 1).backward()
print("Built in:", [round(z.grad, 3) for z in scores])

# %% [markdown]
# From the scores back, it is three ordinary neurons. This layer learns to tell fruit by its width
# and height in centimetres. The data is made up.

# %%
random = np.random.default_rng(0)
sizes = {"plum": (4.5, 5), "apple": (7.5, 6.5), "pear": (6, 9)}
kinds = [kind for kind in sizes for _ in range(30)]
X = random.normal([sizes[kind] for kind in kinds], 0.9)

model = Layer(2, 3, activation="softmax", seed=0)
model.names = ["width", "height"]
model.fit(X, kinds)
print(f"It gets {model.score(X, kinds):.0%} of its rows right")
for kind, chance in zip(model.classes, model.predict([[6.5, 8]])[0]):
    print(f"6.5 wide and 8 high: {kind} {chance:.2f}")
print("Picture: fruit.png")
plot_fit(model, X, kinds, path="fruit.png")

# %% [markdown]
# ## Exercises
#
# One feature, x = 3, gives three scores: z1 = w1·x, z2 = w2·x and z3 = w3·x. The weights are 0.2,
# 0.5 and −0.1, and class 1 is right.
#
# **1.** What is ∂J/∂z2?
#
# **2.** What is ∂J/∂w1?

# %%
answer_1 = ""
answer_2 = ""
weights = [Value(0.2, "w1"), Value(0.5, "w2"), Value(-0.1, "w3")]
z1, z2, z3 = (w * 3 for w in weights)
z1.label, z2.label, z3.label = "z1", "z2", "z3"
J = -(z1.exp() / (z1.exp() + z2.exp() + z3.exp())).log()
print("Exercise 1:", check(J, z2, answer=answer_1))
print("Exercise 2:", check(J, weights[0], answer=answer_2))
