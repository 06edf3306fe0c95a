# %% [markdown]
# # 13. Write your own operation
#
# The backward pass knows nothing about products or sigmoids. It only asks each step for its local
# slopes. So to add an operation, give `Op` a name, a function on plain numbers, and one slope for
# each input.
#
# A relu that is off passes no gradient back. A *leaky* one lets a tenth through.

# %%
import math

import numpy as np

from neuron import MLP, Op, Value, check, draw, plot_fit


def leaky_value(z):
    return z if z > 0 else 0.1 * z


def leaky_slope(z):
    return 1.0 if z > 0 else 0.1


leaky = Op("leaky", leaky_value, leaky_slope)

w = Value(-5, "w")
J = leaky(3 * w) ** 3
print("Picture: own_operation.svg")
draw(J, "own_operation.svg")

# %% [markdown]
# The engine believes whatever slope you give it. A wrong one raises no error, and only spoils the
# training. So test it as in the first lesson: `check(J)` nudges every leaf, and compares.
#
# Try each side of a bend. This careless slope passes at w = 5, and fails at w = −5.

# %%
print("Leaky:", check(J))
careless = Op("careless", leaky_value, lambda z: 1.0)
for start in 5, -5:
    print(f"Careless, at {start}:", check(careless(3 * Value(start, "w")) ** 3))

# %% [markdown]
# Once it is right, it works wherever a built-in operation does. Here it is the activation of a
# network that learns y = x² from straight pieces.

# %%
xs = np.linspace(-2, 2, 21)
network = MLP(1, [6, 1], activation=leaky, seed=0)
network.fit(xs, xs**2, lr=0.1, steps=300)
print(f"At 1.5 the network gives {network(1.5):.1f}")
print("Picture: own_operation_fit.png")
plot_fit(network, xs, xs**2, path="own_operation_fit.png")

# %% [markdown]
# ## Exercises
#
# **1.** A bump is exp(−z²). Write its slope in place of None. The slope of exp(u) is exp(u).


# %%
def bump_slope(z):
    return None


bump = Op("bump", lambda z: math.exp(-(z**2)), bump_slope)
J = 5 * bump(Value(0.8, "a")) + 3 * bump(Value(-1.3, "b"))
print("Exercise 1:", "The answer is empty." if bump_slope(1) is None else check(J))

# %% [markdown]
# **2.** The length of the arrow (x, y) is √(x² + y²). It has two inputs, so it needs two slopes,
# and each takes both inputs. The slope of √u is 1 / (2·√u).


# %%
def slope_in_x(x, y):
    return None


def slope_in_y(x, y):
    return None


length = Op("length", math.hypot, slope_in_x, slope_in_y)
J = length(Value(5, "x"), Value(-12, "y")) ** 3
is_empty = slope_in_x(1, 1) is None or slope_in_y(1, 1) is None
print("Exercise 2:", "An answer is empty." if is_empty else check(J))
