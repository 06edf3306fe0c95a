"""One neuron: three eggs at 10 rupees each.

Other books write the slope as m, the intercept as c and the learning rate as α or η. Here they
are w, b and lr.
"""

from neuron import Neuron, draw

model = Neuron(1, w=10)
print("Three eggs cost", model(3).data)
draw(model, "eggs.svg", x=3)

# The true price is 30 too, so there is nothing to learn: the cost and both gradients are 0.
# With b = 1 the neuron is one rupee off, and the gradients point the way back.
for b in 0, 1:
    model = Neuron(1, w=10, b=b)
    J = model.cost([3], [30])
    J.backward()
    print(f"b = {b}: J = {J.data}, dJ/dw = {model.w[0].grad}, dJ/db = {model.b.grad}")
draw(model, "eggs_backward.svg", x=3, y=30)

# A basket has several features, x1, x2 and x3, and each has a weight: its price.
draw(Neuron(3, w=[10, 40, 25]), "basket.svg", x=[3, 1, 2])
