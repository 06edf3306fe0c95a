"""Which line fits house prices best? The data is made up."""

from neuron import Neuron, plot_cost, plot_fit

area = [1, 2, 3, 4]  # hundreds of square metres
price = [2, 4, 6, 8]  # millions

# Of two candidate lines, the one with the lower cost fits better.
for w, b in (1.0, 3.0), (1.8, 0.4):
    print(f"price = {w} * area + {b} has the cost {Neuron(w=w, b=b).cost(area, price):g}")

# Hold the intercept at 0. Each slope is one line, and one point on a parabola of costs. The
# tangent there says which way to go.
for slope in 0.25, 2.0, 3.0:
    model = Neuron(w=slope, bias=False)
    J = model.cost(area, price)
    J.backward()
    tangent = model.w[0].grad
    advice = "raise the slope" if tangent < 0 else "lower the slope" if tangent > 0 else "stay"
    print(f"slope {slope}: J = {J.data}, tangent {tangent}, so {advice}")
    plot_fit(model, area, price, path=f"houses_{slope}.png")

# Descent follows the tangents, and stops when the slope no longer changes.
model = Neuron(w=0.25, bias=False)
history = model.fit(area, price, lr=0.05)
print(f"After {len(history.costs) - 1} steps the slope is {model.w[0]:g}")
plot_cost(model, area, price, history, path="houses_cost.png")
