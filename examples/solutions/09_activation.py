# Back through the square (2·a), the tanh (1 − a²) and the product (x).
answer_1 = "2*0.604 * (1 - 0.604^2) * 3"

# z = −0.8, where relu is flat. However large the cost, this row cannot move w: the neuron is dead.
answer_2 = "0"

# −1/p × p·(1 − p). The p that made the gradient vanish cancels, and leaves the plain error.
answer_3 = "p - 1"
