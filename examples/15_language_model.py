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
rng = random.Random(0)


def random_values(count, spread):
    return [Value(rng.gauss(0, spread)) for _ in range(count)]


embeddings = {character: random_values(EMBEDDING, 1) for character in alphabet}
hidden_layer = [(random_values(CONTEXT * EMBEDDING, 0.3), Value(0)) for _ in range(HIDDEN)]
output_layer = [(random_values(HIDDEN, 0.05), Value(0)) for _ in alphabet]

parameters = [value for embedding in embeddings.values() for value in embedding]
for weights, bias in hidden_layer + output_layer:
    parameters += [*weights, bias]
print(len(parameters), "parameters")


def forward(context):
    inputs = [value for character in context for value in embeddings[character]]
    hidden = [dot(weights, inputs, bias).tanh() for weights, bias in hidden_layer]
    chances = softmax([dot(weights, hidden, bias) for weights, bias in output_layer])
    return inputs, hidden, chances


def next_chances(context):
    return forward(context)[-1]


# %% [markdown]
# To write, draw a character by those chances, add it to the text, and ask again. Squaring the
# chances first favours the likely characters, and makes for fewer slips. Untrained, it babbles.


# %%
def write(length):
    text = TEXT[:CONTEXT]
    while len(text) < length:
        chances = [p.data**2 for p in next_chances(text[-CONTEXT:])]
        text += rng.choices(alphabet, chances)[0]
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
    batch = rng.sample(rows, BATCH)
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
# Go back through the model that you have just trained, on one row. Of its many numbers you need
# only five, which this cell prints. The **rival** is the likeliest wrong character. The hidden
# neuron is the one whose bias has the largest gradient, and x is its input furthest from 0.
# Answer with numbers or arithmetic, not with names.

# %%
seen, then = rows[1]
inputs, hidden, chances = forward(seen)
right = alphabet.index(then)
rival = max((k for k in range(len(alphabet)) if k != right), key=lambda k: chances[k])
J = cross_entropy(chances, right)
for parameter in parameters:
    parameter.grad = 0
J.backward()

j = max(range(HIDDEN), key=lambda j: abs(hidden_layer[j][1].grad))
i = max(range(len(inputs)), key=lambda i: abs(inputs[i].data))
p_right, p_rival = chances[right].data, chances[rival].data
a, dJ_da, x = hidden[j].data, hidden[j].grad, inputs[i].data
print(f"After {seen!r} comes {then!r}, whose probability is {p_right:.4f}")
print(f"The rival is {alphabet[rival]!r}, whose probability is {p_rival:.4f}")
print(f"Hidden neuron {j} has the input x = {x:.4f}, gives a = {a:.4f}, and dJ/da = {dJ_da:.4f}")

# %% [markdown]
# **1.** What is the gradient of the bias b in the right character's score?
#
# **2.** What is the gradient of the weight v from that hidden neuron to the rival's score?
#
# **3.** What is the gradient of the weight w from x to that hidden neuron?
#
# **4.** A mini-batch has two rows: this one, and the same context followed by the rival. J is the
# mean of their costs. What is the gradient of b now?

# %%
answer_1 = ""
answer_2 = ""
answer_3 = ""
answer_4 = ""
(_, right_bias), (rival_weights, _) = output_layer[right], output_layer[rival]
hidden_weights, _ = hidden_layer[j]
right_bias.label, rival_weights[j].label, hidden_weights[i].label = "b", "v", "w"
print("Exercise 1:", check(J, right_bias, answer=answer_1))
print("Exercise 2:", check(J, rival_weights[j], answer=answer_2))
print("Exercise 3:", check(J, hidden_weights[i], answer=answer_3))
print("Exercise 4:", check((J + cross_entropy(chances, rival)) / 2, right_bias, answer=answer_4))
