"""From a logistic neuron to XOR. The exam data is made up."""

from neuron import MLP, Neuron, draw, plot_fit

# A sigmoid turns w·x + b into a probability.
hours, passed = [1, 2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 1, 0, 1, 1, 1]
model = Neuron(activation="sigmoid", names=["hours"])
model.fit(hours, passed)
print(f"The chance to pass after 6 hours is {model(6):.2f}")
plot_fit(model, hours, passed, path="logistic.png")

# One neuron draws one straight boundary, and no straight line separates XOR.
X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
single = Neuron(2, activation="sigmoid")
single.fit(X, y)
print("One neuron:", single.predict(X).round(2))

# A hidden layer draws several, and the last neuron combines them.
network = MLP(2, [4, 1], output="sigmoid", seed=0)
network.fit(X, y)
print("A network: ", network.predict(X).round(2))
draw(network, "xor.svg", x=[1, 0])
