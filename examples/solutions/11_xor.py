# The error, back along the weight v, through the tanh, and times the input.
answer_1 = "(v*a - y) * v * (1 - a^2) * x"

# The error times a. At w = v = 0, a is 0 too, so both gradients are 0 and nothing ever moves.
answer_2 = "(v*a - y) * a"
