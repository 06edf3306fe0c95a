# %% [markdown]
# # 12. Write your own backward pass
#
# `backward()` is a short loop, and you know all that it does. It needs two things. The first is
# each step's local slopes. A `Value` keeps the operation that made it in `.op`, and what went into
# it in `.inputs`. An input that you made yourself is a **leaf**, and its `.op` is None.

# %%
from neuron import MLP, Value, check, draw


def arrows(node):
    """Each Value that went into this node, paired with the local slope for it."""
    return list(node.op.arrows(node.inputs, node.numbers)) if node.op else []


a, b = Value(2, "a"), Value(2.5, "b")
p = a * b
q = p**2
J = q * p
p.label, q.label, J.label = "p", "q", "J"
for node in J, q, p:
    for source, local in arrows(node):
        print(f"From {node.label} back to {source.label}, multiply by {local:g}")
print("Picture: own_backward.svg")
draw(J, "own_backward.svg")

# %% [markdown]
# The second is the right order. Above, p gets a share from J and a share from q. If it passes its
# gradient on before q has had its turn, a and b never get the second share.
#
# So list every node once, after all of its inputs. Read from the end, that list reaches a node only
# when everything that uses it is done.


# %%
def inputs_first(result):
    order, seen = [], set()

    def visit(node):
        if node not in seen:
            seen.add(node)
            for source, _ in arrows(node):
                visit(source)
            order.append(node)

    visit(result)
    return order


print("Inputs first:", [node.label for node in inputs_first(J)])

# %% [markdown]
# Here is a pass written out by hand, with just that mistake. With `gradients="stored"`, `check`
# marks whatever is in the leaves' `.grad`, by comparing it with nudging ("finite differences").

# %%
J.grad = 1
q.grad += J.grad * p.data
p.grad += J.grad * q.data
a.grad += p.grad * b.data  # too soon
b.grad += p.grad * a.data  # too soon
p.grad += q.grad * 2 * p.data
print(check(J, gradients="stored"))

# %% [markdown]
# ## Exercises
#
# Write `my_backward`, with `inputs_first` and `arrows`, and without `backward()`. Every `.grad`
# starts at 0. Begin by setting the result's own gradient. Four lines are enough.


# %%
def my_backward(result):
    """Fill in .grad for every node that went into `result`."""
    # Your code goes here.


# %% [markdown]
# It is marked on three graphs.
#
# **1.** A plain chain.
#
# **2.** A graph whose paths meet, so that the order and the adding matter.
#
# **3.** A network with two hidden layers. You should not have to change a thing.


# %%
def mark(result):
    my_backward(result)
    if result.grad == 0:
        return "The answer is empty: my_backward has not set the result's own gradient."
    return check(result, gradients="stored")


print("Exercise 1:", mark((5 * Value(0.3, "x")).tanh() ** 3))

a, b = Value(0.7, "a"), Value(-1.5, "b")
s = a * b + a
print("Exercise 2:", mark(s * s.exp() + s * s))

network = MLP(1, [2, 2, 1], seed=0)
print("Exercise 3:", mark(network.cost([0.5, -2], [3, 1])))

# %% [markdown]
# When all three agree, read `gradients`, at the end of `neuron/engine/core.py`. It is your loop.
# Its `walk` gets the order more simply: a node is always made after its inputs, so it sorts by age.
