# Every relu is on, with a slope of 1. That leaves the ten weights, which multiply to 0.107.
answer_1 = "0.8^10"

# Each layer's slope is 1 + w = 0.6, so only 0.006 is left. A path can cancel as well as add.
answer_2 = "(1 - 0.4)^10"

# There is a path from each step. Each brings back h0 times the w of the nine other steps.
answer_3 = "10 * w^9 * h0"
