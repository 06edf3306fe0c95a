# %% [markdown]
# # 15. A small language model
#
# A language model is a classifier: it sees some text, and its classes are what might come next.
# Ours sees three characters and guesses the fourth. It learns from these made-up sentences.

# %%
import math
import random

import matplotlib.pyplot as plt

from neuron import Value, check, cross_entropy, dot, draw, softmax

TEXT = (
    "the cat sat on the mat. the dog ran to the pond. the hen sat in the sun. "
    "the cat ran to the shed. the dog sat in the mud. the hen ran to the gate. "
    "the rat hid in the shed. the cat hid in the corn. the dog sat at the gate. "
    "the hen hid in the corn. the rat ran to the pond. the cat sat in the sun. "
    "the rat sat on the gate. the dog hid in the shed. the hen sat on the nest. "
)
CONTEXT = 3
alphabet = sorted(set(TEXT))
rows = [(TEXT[i - CONTEXT : i], TEXT[i]) for i in range(CONTEXT, len(TEXT))]
print(f"{len(alphabet)} characters, and {len(rows)} rows such as {rows[2:5]}")

# %% [markdown]
# The network is wider than before, so each neuron uses `dot(weights, inputs, bias)`: the whole
# weighted sum as one node, which is much quicker. Its local slopes are the ones that you know. Each
# weight gets its input, and each input gets its weight.

# %%
z = dot([Value(2, "w1"), Value(-3, "w2")], [Value(7, "x1"), Value(4, "x2")], Value(0.5, "b"))
z.label = "z"
print("Picture: dot.svg")
draw(z**2, "dot.svg", detail="full")

# %% [markdown]
# A neuron needs numbers, so each character gets a short list of them, its **embedding**. They start
# at random and are learned like any weight: this is what the gradient of an *input* is good for.
# The rest is a hidden layer of tanh neurons, and a softmax with a score for each character.

# %%
EMBEDDING, HIDDEN = 6, 20
dice = random.Random(0)


def random_values(count, spread):
    return [Value(dice.gauss(0, spread)) for _ in range(count)]


embeddings = {character: random_values(EMBEDDING, 1) for character in alphabet}
hidden_layer = [(random_values(CONTEXT * EMBEDDING, 0.3), Value(0)) for _ in range(HIDDEN)]
output_layer = [(random_values(HIDDEN, 0.05), Value(0)) for _ in alphabet]

parameters = [value for embedding in embeddings.values() for value in embedding]
for weights, bias in hidden_layer + output_layer:
    parameters += [*weights, bias]
print(len(parameters), "parameters")


def next_chances(context):
    x = [value for character in context for value in embeddings[character]]
    hidden = [dot(weights, x, bias).tanh() for weights, bias in hidden_layer]
    return softmax([dot(weights, hidden, bias) for weights, bias in output_layer])


# %% [markdown]
# To write, draw a character by those chances, add it to the text, and ask again. Squaring the
# chances first favours the likely characters, and makes for fewer slips. Untrained, it babbles.


# %%
def write(length):
    text = TEXT[:CONTEXT]
    while len(text) < length:
        chances = [p.data**2 for p in next_chances(text[-CONTEXT:])]
        text += dice.choices(alphabet, chances)[0]
    return text


print("Before:", write(70))

# %% [markdown]
# Training is still forward, backward, update. To save time, each step takes a few rows at random, a
# **mini-batch**, whose gradient is a rough guess at the gradient of them all. The rate falls as we
# go, so that the roughness dies down.

# %%
STEPS, BATCH = 400, 10
costs = []
for step in range(STEPS):
    batch = dice.sample(rows, BATCH)
    J = sum(cross_entropy(next_chances(seen), alphabet.index(then)) for seen, then in batch) / BATCH
    for parameter in parameters:
        parameter.grad = 0
    J.backward()
    lr = 0.6 * (1 - step / STEPS)
    for parameter in parameters:
        parameter.data -= lr * parameter.grad
    costs.append(J.data)
    if len(costs) % 100 == 0:
        print(f"Step {len(costs)}: the last 100 costs average {sum(costs[-100:]) / 100:.2f}")

figure, ax = plt.subplots()
ax.plot(costs, label="each mini-batch")
ax.axhline(math.log(len(alphabet)), color="black", linestyle="--", label="guessing evenly")
ax.set(xlabel="step", ylabel="cost J", ylim=0, title="Learning the next character")
ax.legend()
print("Picture: language_model.png")
figure.savefig("language_model.png")

# %% [markdown]
# The cost cannot reach 0, because many words can follow "the ". The model spreads its bets there,
# and is sure only where the text leaves no choice.

# %%
for context, _ in rows[1], rows[5], rows[7]:
    best = sorted(zip(next_chances(context), alphabet), reverse=True)[:3]
    print(f"After {context!r}:", ", ".join(f"{character!r} {p:.2f}" for p, character in best))
print("After:", write(200))

# %% [markdown]
# It has learned to spell most words, but three characters are too few to remember whether a
# sentence has had its verb. Try a longer `CONTEXT`, more `STEPS` or your own `TEXT`. Large language
# models see far more, through other kinds of layer, and get their gradients just as you did.
#
# ## Exercises
#
# Shrink the model to one number for each embedding, and one hidden neuron. It reads "ses", so the
# embedding s is used twice: z = w1·s + w2·e + w3·s, and a = tanh(z). There are two classes, with
# the scores v1·a and v2·a, and the first is right.

# %%
s, e = Value(0.5, "s"), Value(-0.4, "e")
w1, w2, w3 = Value(0.6, "w1"), Value(1.5, "w2"), Value(2.2, "w3")
v1, v2 = Value(-0.7, "v1"), Value(1.3, "v2")
a = dot([w1, w2, w3], [s, e, s]).tanh()
a.label = "a"
chances = softmax([v1 * a, v2 * a])
J = cross_entropy(chances, 0)
print(f"Given: a = {a:.5f}, and the probabilities are {chances[0]:.5f} and {chances[1]:.5f}")

# %% [markdown]
# **1.** What is ∂J/∂v2?
#
# **2.** What is ∂J/∂a?
#
# **3.** What is ∂J/∂s? It takes every rule of the course.

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
print("Exercise 1:", check(J, v2, answer=answer_1))
print("Exercise 2:", check(J, a, answer=answer_2))
print("Exercise 3:", check(J, s, answer=answer_3))
