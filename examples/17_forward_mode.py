# %% [markdown]
# # 17. Forward mode, and why we go backward
#
# The chain rule does not say which end to start from. The backward pass picks one result, and asks
# of every node: how far does the result move when this node does? **Forward mode** picks one input,
# and asks: how far does this node move when the input does?
#
# The input's own slope is 1. From there, go the way that the values went:
#
# > slope of a step's result = the sum, over its inputs, of local slope × slope of that input
#
# Here it is by hand, on the graph of lesson 12. Write `p_dot` for ∂p/∂a, and so on. The local
# slopes are the numbers on the picture's arrows, only now you take them from left to right. The
# gradients in its boxes are those of the backward pass, to compare.

# %%
from collections import Counter

from neuron import MLP, Value, check, draw

a, b = Value(2, "a"), Value(2.5, "b")
p = a * b
q = p**2
J = q * p
p.label, q.label, J.label = "p", "q", "J"

a_dot, b_dot = 1, 0  # nudge a, and hold b still
p_dot = b.data * a_dot + a.data * b_dot
q_dot = 2 * p.data * p_dot
J_dot = p.data * q_dot + q.data * p_dot
print(f"dp/da = {p_dot:g}, dq/da = {q_dot:g}, dJ/da = {J_dot:g}")
print(check(J, a, answer=J_dot))
print("Picture: forward_mode.svg")
draw(J, "forward_mode.svg")

# %% [markdown]
# It agrees with the backward pass, and took the same work: one multiplication for each of the five
# arrows. But it found only ∂J/∂a. For ∂J/∂b you must start again, with `b_dot` = 1 and `a_dot` = 0.
#
# To measure that, here are the pieces of lesson 12 again. This time `arrows` keeps a tally of the
# arrows that it hands out, and so of the multiplications.

# %%
tally = Counter()


def arrows(node):
    """Each Value that went into this node, paired with the local slope for it."""
    pairs = list(node.op.arrows(node.inputs, node.numbers)) if node.op else []
    tally["arrows"] += len(pairs)
    return pairs


def inputs_first(result):
    order, seen = [], set()

    def visit(node):
        if isinstance(node, Value) and node not in seen:
            seen.add(node)
            for source in node.inputs:
                visit(source)
            order.append(node)

    visit(result)
    return order


def backward(result):
    order = inputs_first(result)
    gradient = dict.fromkeys(order, 0)
    gradient[result] = 1
    for node in reversed(order):
        for source, local in arrows(node):
            gradient[source] += gradient[node] * local
    return gradient


def work_of(one_pass, *arguments):
    tally.clear()
    one_pass(*arguments)
    return tally["arrows"]


# %% [markdown]
# Take a chain of n layers, h ← tanh(w·h), each with a weight of its own. That is three arrows a
# layer. One backward pass gives the gradients of all n weights.


# %%
def chain(n):
    weights, hs = [Value(1.2) for _ in range(n)], [Value(0.5)]
    for w in weights:
        hs.append((w * hs[-1]).tanh())
    return weights, hs


for n in 1, 10, 100:
    weights, hs = chain(n)
    print(f"n = {n}: the backward pass makes {work_of(backward, hs[-1])} multiplications")

# %% [markdown]
# Forward mode needs a pass for each weight, so expect n times as many. Skipping the layers before
# each weight would save only about half. Training has millions of weights and one cost, and that is
# why it goes backward.
#
# With one input and many results, it is the other way round. One forward pass says how every h
# moves with the first, where the backward pass must start again from each. Forward mode also needs
# no record: the slopes can travel along with the values, and be forgotten with them.
#
# ## Exercises
#
# Write `my_forward`, with `inputs_first` and `arrows`. It is `backward` in a mirror, and as short.


# %%
def my_forward(result, leaf):
    """A dictionary that gives ∂node/∂leaf for every node that went into `result`."""
    # Your code goes here.


# %% [markdown]
# It is marked on three graphs, with one pass for each leaf.
#
# **1.** A plain chain.
#
# **2.** A graph whose paths meet, so that the adding matters.
#
# **3.** A network with two hidden layers.


# %%
def mark(result):
    for leaf in [node for node in inputs_first(result) if node.op is None]:
        slope = my_forward(result, leaf)
        if slope is None:
            return "The answer is empty: my_forward has returned nothing."
        leaf.grad = slope[result]
    return check(result, gradients="stored")


print("Exercise 1:", mark((5 * Value(0.3, "x")).tanh() ** 3))

a, b = Value(0.7, "a"), Value(-1.5, "b")
s = a * b + a
print("Exercise 2:", mark(s * s.exp() + s * s))

network = MLP(1, [2, 2, 1], seed=0)
print("Exercise 3:", mark(network.cost([0.5, -2], [3, 1])))

# %% [markdown]
# When all three agree, race your pass against the backward one, on both jobs. Guess the counts for
# n = 100 before you look.

# %%
for n in 1, 10, 100:
    weights, hs = chain(n)
    ahead = sum(work_of(my_forward, hs[-1], w) for w in weights)
    if not ahead:
        print("The race is waiting for my_forward.")
        break
    print(f"{n} in, 1 out: forward {ahead}, backward {work_of(backward, hs[-1])}")
    back = sum(work_of(backward, h) for h in hs[1:])
    print(f"1 in, {n} out: forward {work_of(my_forward, hs[-1], hs[0])}, backward {back}")
