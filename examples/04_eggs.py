# %% [markdown]
# # 4. One neuron: the price of eggs
#
# Three eggs at 10 rupees each cost 30. A **neuron** is that sum: f(x) = w·x + b. The **feature** x
# is the number of eggs, the **weight** w is the price of one, and the **bias** b is a fixed charge,
# here 0. Its result is the **prediction**, ŷ.
#
# Other books write the slope as m, the intercept as c and the learning rate as α or η. Here they
# are w, b and `lr`.

# %%
from neuron import Neuron, Value, check, draw

model = Neuron(1, w=10)
print("Three eggs cost", model(3).data)
print("Picture: eggs.svg")
draw(model, "eggs.svg", x=3)

# %% [markdown]
# A basket has several features, x1, x2 and x3, and each has a weight: its price.

# %%
print("Picture: basket.svg")
draw(Neuron(3, w=[10, 40, 25]), "basket.svg", x=[3, 4, 2])

# %% [markdown]
# To learn, a neuron needs a measure of how wrong it is. With y for the true price, the **cost** is
# J = (ŷ − y)² / 2. The square makes every error count as bad, and the half cancels the 2 in its
# slope. So ∂J/∂ŷ is just the error ŷ − y, and one more step back gives
#
# > ∂J/∂w = (ŷ − y)·x and ∂J/∂b = ŷ − y
#
# At b = 0 the prediction is right, so the cost and both gradients are 0. At b = 1 it is one rupee
# too high, and the gradients point the way back.

# %%
for b in 0, 1:
    model = Neuron(1, w=10, b=b)
    J = model.cost([3], [30])
    J.backward()
    print(f"b = {b}: J = {J.data}, dJ/dw = {model.w[0].grad}, dJ/db = {model.b.grad}")
print("Picture: eggs_backward.svg")
draw(model, "eggs_backward.svg", x=3, y=30)

# %% [markdown]
# An error of 1 hides the multiplying. Make w wrong too, and follow an error of 7 back: b gets it as
# it is, and w gets it three times over, once for each egg.

# %%
print("Picture: eggs_further_off.svg")
draw(Neuron(1, w=12, b=1), "eggs_further_off.svg", x=3, y=30)

# %% [markdown]
# A positive gradient says that raising the number raises the cost. So move each number a little
# *against* its gradient: w ← w − lr·∂J/∂w, and the same for b. This is **gradient descent**, and
# the **learning rate** `lr` says how little. Too small a rate crawls, and too large a one never
# arrives.

# %%
for lr in 0.001, 0.08, 0.25:
    w, b = Value(12), Value(1)
    predictions = []
    for _ in range(5):
        prediction = w * 3 + b
        predictions.append(round(prediction.data, 2))
        J = (prediction - 30) ** 2 / 2
        w.grad = b.grad = 0
        J.backward()
        w.data -= lr * w.grad
        b.data -= lr * b.grad
    print(f"lr = {lr}: the predictions are {predictions}")

# %% [markdown]
# ## Exercises
#
# Six eggs and two loaves really cost 140 rupees. This neuron has other ideas.

# %%
model = Neuron(2, w=[9, 35], b=5, names=["eggs", "loaves"])
J = model.cost([[6, 2]], [140])
print("Picture: eggs_worksheet.svg")
draw(model, "eggs_worksheet.svg", x=[6, 2], y=140, blanks=True)

# %% [markdown]
# **1.** What is ∂J/∂b?
#
# **2.** What is the gradient of the weight for eggs? Will descent raise or lower that weight?

# %%
answer_1 = ""
answer_2 = ""
print("Exercise 1:", check(J, model.b, answer=answer_1))
print("Exercise 2:", check(J, model.w[0], answer=answer_2))
