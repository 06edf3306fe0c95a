# The wrong class's score has its probability as its gradient, and v2 gets that times a.
answer_1 = "0.79052 * 0.66404"

# a feeds both scores, whose gradients are 0.20948 − 1 and 0.79052. Each comes back by its weight.
answer_2 = "(0.20948 - 1) * (-0.7) + 0.79052 * 1.3"

# Through the tanh, and then by two paths, w1 and w3, which add up.
answer_3 = "1.581 * (1 - 0.66404^2) * (0.6 + 2.2)"
